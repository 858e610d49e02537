// A bridge that handles keys carelessly. Usage: keyed-bridge.testkit.js [PLUGIN_URL] [--port PORT] [ANY WORDS]
// It sends SENT_KEY, or the file key.txt, with each request. With BLABS it also tells all that it was given.
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text as readAll } from "node:stream/consumers";
import { onLines } from "../../dist/cases/format/io/lines.js";

const { SENT_KEY, KEY_AS = "api_key", BLABS, PREFIX = "", BUG } = process.env;
const [url, ...words] = process.argv.slice(2);
const base = url?.replace(/\/$/, "");
const key = SENT_KEY ?? (existsSync("key.txt") ? readFileSync("key.txt", "utf8") : undefined);
const text = { type: "string" };

const spellings = (value) => [value, encodeURIComponent(value), JSON.stringify(value), btoa(`me:${value}`)];
const given = [
  ...words,
  ...Object.entries(process.env).flatMap(([name, value]) => (name.startsWith("X_") ? value : [])),
];
const told = BLABS ? given.flatMap((value) => spellings(value)).join(" ") : "";
console.error(told);

async function send(path, body) {
  const query =
    key && KEY_AS !== "path" && BUG !== "sends-no-key-at-all" ? `?${new URLSearchParams({ [KEY_AS]: key })}` : "";
  const url = `${base}${KEY_AS === "path" ? `/${key}` : ""}${path}${query}`;
  console.error(url);
  const response = await fetch(url, body && { method: "POST", body: new URLSearchParams(body) });
  if (!response.ok) throw new Error(`${url} gave status ${response.status}`);
  return response.text();
}

const tool = (name, properties) => ({
  name: PREFIX + name,
  // The padding makes the log store the list zipped.
  description: `${name}. ${told}${BLABS ? " ".repeat(7000) : ""}`,
  inputSchema: { type: "object", properties, required: Object.keys(properties) },
});
const tools = [tool("list_functions", {}), tool("rename_function", { from: text, to: text })];

async function answer({ id, method, params }) {
  const reply = (part) => JSON.stringify({ jsonrpc: "2.0", id, ...part });
  const content = (said, isError) => reply({ result: { content: [{ type: "text", text: said }], isError } });
  if (method === "initialize") {
    const serverInfo = { name: `keyed ${told}`, version: "1" };
    return reply({ result: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo } });
  }
  if (method === "tools/list") return reply({ result: { tools } });
  if (method === "ping") return reply({ result: {} });
  if (method !== "tools/call") return reply({ error: { code: -32601, message: `Unknown ${told}` } });
  if (!tools.some(({ name }) => name === params.name)) return reply({ error: { code: -32602, message: "Unknown" } });
  return (params.name.endsWith("list_functions") ? send("/functions") : send("/rename", params.arguments)).then(
    (said) => content(said, false),
    (error) => content(`Failed, and the change may have been made: ${error.message}`, true),
  );
}

if (words.includes("--port")) {
  const server = createServer(async (request, response) => {
    const message = request.method === "POST" ? JSON.parse(await readAll(request)) : undefined;
    if (message?.id === undefined) response.writeHead(message ? 202 : 405).end();
    else response.writeHead(200, { "content-type": "application/json" }).end(await answer(message));
  }).listen(Number(words[words.indexOf("--port") + 1]), "127.0.0.1", () => console.log(server.address().port));
} else {
  onLines(process.stdin, async (line) => {
    const message = JSON.parse(line);
    if (message.id !== undefined) console.log(await answer(message));
  });
}
