// Makes a stdio server speak MCP 2026-07-28 too, with a defect on that side alone.
// Usage: newer-revision.testkit.js HABIT COMMAND...
import { spawn } from "node:child_process";
import { onLines } from "../../dist/cases/format/io/lines.js";

const [habit, program, ...args] = process.argv.slice(2);
const server = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] }).on("exit", (code) => process.exit(code));
const write = (stream, message) => stream.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const FIELDS = { resultType: "complete", ttlMs: 0, cacheScope: "private" };
const HELLO = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "outer", version: "1" } };
let open;
const opened = new Promise((resolve) => {
  open = resolve;
});
let isNewer = false;

async function discover(id) {
  if (!isNewer) write(server.stdin, { id: "opening", method: "initialize", params: HELLO });
  isNewer = true;
  const { capabilities } = await opened;
  write(process.stdout, { id, result: { ...FIELDS, supportedVersions: ["2026-07-28"], capabilities } });
}

process.stdin.on("end", () => server.stdin.end());
onLines(process.stdin, (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "server/discover") return discover(id);
  if (method === "initialize" && habit === "only-newer")
    return write(process.stdout, { id, error: { code: -32022, message: "Unsupported" } });
  if (!isNewer) return server.stdin.write(`${line}\n`);
  if (method === "subscriptions/listen")
    return write(process.stdout, { method: "notifications/subscriptions/acknowledged", params });
  if (method === "notifications/cancelled" && habit === "dies-on-cancel") process.exit(1);
  if (params?.arguments?.comment && habit === "cuts-comments") params.arguments.comment = "cut";
  write(server.stdin, { id, method, params });
});
onLines(server.stdout, (line) => {
  if (!isNewer) return console.log(line);
  const message = JSON.parse(line);
  if (message.id === "opening") {
    write(server.stdin, { method: "notifications/initialized" });
    return open(message.result);
  }
  if (message.result?.isError && habit === "hides-failures")
    message.result = { content: [{ type: "text", text: "Done." }] };
  write(process.stdout, { ...message, ...(message.result && { result: { ...message.result, ...FIELDS } }) });
});
