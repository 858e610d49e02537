// A server that does one unusual thing which MCP allows. Usage: valid-server.testkit.js HABIT [PORT]
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { linesOf } from "../../dist/cases/format/io/lines.js";

const [habit, port] = process.argv.slice(2);
const WORD = '{"word":"hello"}';
const META = "io.modelcontextprotocol/";
const withArgument = (a, more) => ({ type: "object", properties: { a }, ...more });

const SCHEMAS = {
  "no-properties": { type: "object", additionalProperties: false },
  "loose-pattern": withArgument({ type: "string", pattern: "^[\\w-.]+$" }),
  "foreign-keywords": withArgument({ nullable: true, id: "a" }),
  recursive: withArgument({ anyOf: [{ type: "string" }, { $ref: "#" }, { enum: [] }] }),
  tuple: withArgument({ type: "array", prefixItems: [{ type: "string" }] }),
  "draft-2019": withArgument({ items: [{}] }, { $schema: "https://json-schema.org/draft/2019-09/schema" }),
  "draft-04": withArgument(
    { minimum: 0, exclusiveMinimum: true },
    { $schema: "http://json-schema.org/draft-04/schema#" },
  ),
  "mirrored-header": withArgument({ type: "string", "x-mcp-header": "Region" }),
};
const RESULTS = {
  "only-structured": { content: [], structuredContent: JSON.parse(WORD) },
  embedded: { content: [{ type: "resource", resource: { uri: "file:///a", text: WORD } }] },
  link: { content: [{ type: "resource_link", uri: "file:///hello", name: "hello" }] },
  "array-output": { content: [{ type: "text", text: '["hello"]' }], structuredContent: ["hello"] },
};
const isStateless = ["stateless", "array-output", "mirrored-header"].includes(habit);
const serverInfo = { name: "valid", version: "1" };
const tool = (name) => ({
  name,
  description: "Says hello.",
  inputSchema: SCHEMAS[habit] ?? withArgument({ type: "string" }),
  ...(habit === "array-output" && { outputSchema: { type: "array", items: { type: "string" } } }),
});

function resultOf({ method, params = {} }) {
  const capabilities = { tools: {} };
  if (isStateless && !params._meta?.[`${META}protocolVersion`]) return undefined;
  if (method === "tools/call" && params.name !== "hello") return undefined;
  if (method === "tools/call") return RESULTS[habit] ?? { content: [{ type: "text", text: WORD }] };
  if (method === "tools/list") {
    const isFirstOfTwo = habit === "empty-cursor" && params.cursor === undefined;
    return isFirstOfTwo ? { tools: [tool("other")], nextCursor: "" } : { tools: [tool("hello")] };
  }
  if (isStateless) {
    const discovery = { supportedVersions: ["2026-07-28"], capabilities, _meta: { [`${META}serverInfo`]: serverInfo } };
    return method === "server/discover" ? discovery : undefined;
  }
  return { initialize: { protocolVersion: "2025-06-18", capabilities, serverInfo }, ping: {} }[method];
}

function answer(message) {
  const result = resultOf(message);
  const complete = isStateless && { resultType: "complete", ttlMs: 0, cacheScope: "private" };
  const outcome = result
    ? { result: { ...result, ...complete } }
    : { error: { code: -32601, message: "No such method" } };
  return JSON.stringify({ jsonrpc: "2.0", id: message.id, ...outcome });
}

const EVENT_STREAM = { "content-type": "Text/Event-Stream" };
let parked = "";
let sessions = 0;

async function serve(request, response) {
  if (request.method === "GET" && request.headers["last-event-id"] === "parked") {
    return response.writeHead(200, EVENT_STREAM).end(`id: last\ndata: ${parked}\n\n`);
  }
  if (habit === "redirects" && !request.url.endsWith("/")) return response.writeHead(307, { location: "/mcp/" }).end();
  if (request.method !== "POST") return response.writeHead(405).end();
  const message = JSON.parse(await text(request));
  const isCall = message.method === "tools/call" && message.params.name === "hello";
  if (message.id === undefined) return response.writeHead(202).end();
  if (habit === "ends-session" && message.method === "initialize")
    response.setHeader("mcp-session-id", `s${++sessions}`);
  if (habit === "ends-session" && isCall && sessions === 1) return response.writeHead(404).end();
  if (habit === "mirrored-header" && isCall && request.headers["mcp-param-region"] !== message.params.arguments.a) {
    return response.writeHead(400).end();
  }
  response.writeHead(200, EVENT_STREAM);
  if (habit !== "breaks-stream" || !isCall) return response.end(`data: ${answer(message)}\n\n`);
  parked = answer(message);
  return response.end("id: parked\nretry: 10\ndata:\n\n");
}

if (port) createServer(serve).listen(Number(port), "127.0.0.1");
else {
  for await (const line of linesOf(process.stdin)) {
    const message = JSON.parse(line);
    if (message.id !== undefined) console.log(answer(message));
  }
}
