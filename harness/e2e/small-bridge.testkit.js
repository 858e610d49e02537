// A bridge with three tools, to the plugin of plugin-source.test.ts. With TWICE, it encodes a query twice.
import { onLines } from "../../dist/cases/format/io/lines.js";

const encode = (text) => encodeURIComponent(process.env.TWICE ? encodeURIComponent(text) : text);
const TOOLS = {
  search_functions: { names: ["name"], request: ({ name }) => [`/search?name=${encode(name)}`] },
  list_strings: { names: ["filter"], request: ({ filter }) => [`/strings?filter=${encode(filter)}`] },
  rename_function: {
    names: ["address", "name"],
    request: (args) => ["/rename", { method: "POST", body: JSON.stringify(args) }],
  },
};

async function call({ name, arguments: args }) {
  try {
    const [path, init] = TOOLS[name].request(args);
    const response = await fetch(process.argv[2].replace(/\/$/, "") + path, init);
    return { content: [{ type: "text", text: await response.text() }], isError: !response.ok };
  } catch (error) {
    return { content: [{ type: "text", text: String(error) }], isError: true };
  }
}

const tools = Object.entries(TOOLS).map(([name, { names }]) => ({
  name,
  description: name,
  inputSchema: {
    type: "object",
    properties: Object.fromEntries(names.map((each) => [each, { type: "string" }])),
    required: names,
  },
}));
const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "small", version: "1" },
  }),
  "tools/list": () => ({ tools }),
  "tools/call": call,
};

onLines(process.stdin, async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined)
    console.log(JSON.stringify({ jsonrpc: "2.0", id, result: (await METHODS[method]?.(params)) ?? {} }));
});
