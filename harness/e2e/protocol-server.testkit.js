// A server of both eras of MCP, with resources, prompts and progress. Usage: protocol-server.testkit.js HABIT [PORT]
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { linesOf } from "../../dist/cases/format/io/lines.js";

const [habit, port] = process.argv.slice(2);
const has = (name) => habit.split("+").includes(name);
const capabilities = { tools: {}, resources: {}, prompts: {} };
const failure = (code) => ({ error: { code, message: "No." } });
const hello = {
  name: "get_greeting",
  description: "Says hello.",
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: !has("no-hints") },
};
const text = { type: "text", text: "hello" };

const METHODS = {
  initialize: () => ({ protocolVersion: "2025-11-25", capabilities, serverInfo: { name: "both", version: "1" } }),
  "server/discover": () => (has("old") ? failure(-32601) : { supportedVersions: ["2026-07-28"], capabilities }),
  ping: () => ({}),
  "tools/list": () => ({ tools: [hello] }),
  "resources/list": ({ cursor }) =>
    cursor
      ? { resources: [{ uri: "a://2", name: has("nameless-resource") ? undefined : "two" }] }
      : { resources: [{ uri: "a://1", name: "one" }], nextCursor: "2" },
  "resources/read": ({ uri }) =>
    has("lost-resource") && uri === "a://2" ? failure(-32002) : { contents: [{ uri, text: "" }] },
  "prompts/list": () =>
    has("no-prompts") ? failure(-32601) : { prompts: [{ name: "p", arguments: [{ name: "a", required: true }] }] },
  "prompts/get": ({ arguments: { a } }) =>
    a && !has("picky-prompt")
      ? { messages: [{ role: has("system-prompt") ? "system" : "user", content: text }] }
      : failure(-32602),
};

let isAsked = false;

/** All that it sends for one message. */
function messagesFor({ id, method, params = {} }) {
  if (id === undefined || method === undefined) return [];
  if (typeof params !== "object" && has("trusts-params")) process.exit(1);
  if (method === "server/discover") {
    isAsked = true;
    if (has("dies")) process.exit(1);
    if (has("silent")) return [];
  }
  const outcome =
    (method === "initialize" && isAsked && has("sulks") ? undefined : METHODS[method]?.(params)) ?? failure(-32601);
  const fields = params._meta?.["io.modelcontextprotocol/protocolVersion"] && {
    ...(!has("no-result-type") && { resultType: "complete" }),
    ...(!has("no-ttl") && { ttlMs: 0 }),
    cacheScope: has("odd-scope") ? "shared" : "private",
  };
  const isRead = method === "resources/read";
  const ids = { "text-id": `${id}`, "other-id": 1, "null-id": null };
  const answer = {
    id: isRead && habit in ids ? ids[habit] : id,
    ...(outcome.error ? outcome : { result: { ...outcome, ...fields } }),
  };
  if (!isRead) return [answer];
  const progressToken = has("foreign-token") ? "nobody" : params._meta.progressToken;
  const progress = (amount) => ({ method: "notifications/progress", params: { progressToken, progress: amount } });
  return [
    progress(1),
    progress(has("stalls") ? 1 : 2),
    { id: "mine", method: has("asks-roots") ? "roots/list" : "ping" },
    answer,
    ...(has("late-progress") ? [progress(3)] : []),
  ];
}

const written = (message) => JSON.stringify({ jsonrpc: "2.0", ...message });
const sessions = new Set();
let made = 0;

/** As Python's SDK does, it names a session before it has read the request, and gives a refusal an id of its own. */
async function serve(request, response) {
  const given = request.headers["mcp-session-id"];
  if (given && !sessions.has(given)) return response.writeHead(404).end();
  if (request.method === "DELETE") return response.writeHead(200).end(`${sessions.delete(given)}`);
  if (request.method !== "POST") return response.writeHead(405).end();
  const message = await json(request);
  const session = given ?? `s${++made}`;
  const isRefused = !given && message.method !== "initialize";
  if (!isRefused || has("keeps-sessions")) sessions.add(session);
  if (message.id === undefined) return response.writeHead(202).end();
  response.writeHead(isRefused ? 400 : 200, { "content-type": "application/json", "mcp-session-id": session });
  response.end(written(isRefused ? { id: "server-error", ...failure(-32600) } : messagesFor(message).at(-1)));
}

if (port) createServer(serve).listen(Number(port), "127.0.0.1");
else {
  if (has("slow")) await sleep(2500);
  for await (const line of linesOf(process.stdin)) {
    for (const message of messagesFor(JSON.parse(line))) console.log(written(message));
  }
}
