// A bridge to several plugins, from port 8192 on. BUG names a defect to switch on.
import { onLines } from "../../dist/cases/format/io/lines.js";

const { BUG } = process.env;
const FIRST = 8192;
let current = FIRST;

async function send(port, path, init) {
  const response = await fetch(`http://127.0.0.1:${port}${path}`, init);
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response.text();
}

function post(path, { port = current, ...args }) {
  if (BUG === "sticky") current = port;
  if (BUG === "unknown-falls-back" && port > FIRST + 3) port = FIRST;
  const init = { method: "POST", body: JSON.stringify(args) };
  return send(port, path, init).catch((error) =>
    BUG === "falls-back" && error.cause?.code === "ECONNREFUSED" ? send(FIRST, path, init) : Promise.reject(error),
  );
}

const [text, port] = [{ type: "string" }, { type: "integer" }];
const TOOLS = {
  list_functions: [{ port }, [], ({ port = current }) => send(port, "/functions")],
  list_strings: [{}, [], () => send(BUG === "one-tool-stays" ? FIRST : current, "/strings")],
  rename_function: [{ address: text, name: text, port }, ["address", "name"], (args) => post("/rename", args)],
  set_comment: [
    { address: text, comment: text, port },
    ["address", "comment"],
    (args) => post("/comment", BUG === "one-tool-ignores" ? { ...args, port: undefined } : args),
  ],
  use_instance: [
    { port },
    ["port"],
    async ({ port }) => {
      const isUp = await fetch(`http://127.0.0.1:${port}/version`).catch(() => false);
      if (isUp && BUG !== "never-switches") current = port;
      if (!isUp && BUG !== "silent-miss") throw new Error(`Nothing listens on port ${port}.`);
      return `Now on port ${port}.`;
    },
  ],
};

const METHODS = {
  initialize: async ({ protocolVersion }) => {
    await send(FIRST, "/version").catch(() => {});
    return { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "ports", version: "1" } };
  },
  "tools/list": () => ({
    tools: Object.entries(TOOLS).map(([name, [properties, required]]) => ({
      name,
      description: name,
      inputSchema: { type: "object", properties, required },
    })),
  }),
  "tools/call": ({ name, arguments: args = {} }) =>
    TOOLS[name][2](args).then(
      (reply) => ({ content: [{ type: "text", text: reply }] }),
      (error) => ({ content: [{ type: "text", text: String(error) }], isError: true }),
    ),
};

onLines(process.stdin, async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined)
    console.log(JSON.stringify({ jsonrpc: "2.0", id, result: (await METHODS[method]?.(params)) ?? {} }));
});
