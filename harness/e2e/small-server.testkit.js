// A server that holds a made-up program of its own, with one defect that BUG names. CALLS is a file to note calls in.
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const { BUG: bug, CALLS: calls } = process.env;
const program = new Map([
  ["main", {}],
  ["helper", {}],
  ["unwind_stub", { isBroken: true }],
]);
let working = 0;

function find(name) {
  if (!program.has(name)) throw new Error(`No function ${name}.`);
  return program.get(name);
}

const tool = (readOnlyHint, params, run) => ({ readOnlyHint, params, run });
const tools = {
  list_functions: tool(true, [], () => JSON.stringify([...program.keys()])),
  list_variables: tool(true, ["name"], ({ name }) => {
    find(name);
    return `[{"name":"local_8","id":${bug === "big-id" ? "4611686018427387911" : 7}}]`;
  }),
  decompile_function: tool(true, ["name"], async ({ name }) => {
    if (find(name).isBroken && bug === "null-decompile") return program.nothing.code;
    working += 1;
    await new Promise((done) => (working > 2 && bug === "pool-deadlock") || setTimeout(done, 10));
    working -= 1;
    return `void ${name}(void) {}`;
  }),
  get_comment: tool(true, ["name"], ({ name }) => find(name).comment ?? "(none)"),
  set_comment: tool(false, ["name", "comment"], ({ name, comment }) => {
    const target = find(name);
    if (bug === "no-transaction") throw new Error("No transaction is open.");
    if (bug !== "write-lost") target.comment = comment;
    return "Done.";
  }),
  get_or_create_project: tool(undefined, [], () => "Done."),
  ...(bug === "lying-hint" && { delete_function: tool(true, ["name"], ({ name }) => `${program.delete(name)}`) }),
};

const methods = {
  initialize: () => ({
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "small", version: "1" },
  }),
  ping: () => ({}),
  "tools/list": () => ({
    tools: Object.entries(tools).map(([name, { readOnlyHint, params }]) => ({
      name,
      description: "Does what its name says.",
      annotations: { readOnlyHint },
      inputSchema: {
        type: "object",
        properties: Object.fromEntries(params.map((each) => [each, { type: "string" }])),
        required: params,
      },
    })),
  }),
  async "tools/call"({ name, arguments: args, _meta }) {
    if (calls) appendFileSync(calls, `${name}\n`);
    if (!tools[name] || (bug === "needs-progress-token" && !_meta?.progressToken)) throw new Error("value");
    try {
      return { content: [{ type: "text", text: await tools[name].run(args) }] };
    } catch (error) {
      return { isError: true, content: [{ type: "text", text: `Error: ${error.message}` }] };
    }
  },
};

async function answer({ id, method, params = {} }) {
  if (typeof params !== "object" && bug === "params-crash") process.exit(139);
  try {
    return id !== undefined && JSON.stringify({ jsonrpc: "2.0", id, result: await methods[method](params) });
  } catch (error) {
    return JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32603, message: error.message } });
  }
}

if (process.argv[2] === "--http") {
  const server = createServer(async (request, response) => {
    const reply = request.method === "POST" && (await answer(await json(request)));
    response.writeHead(reply ? 200 : request.method === "POST" ? 202 : 405, { "content-type": "application/json" });
    response.end(reply || "");
  }).listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
} else {
  let rest = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop();
    for (const line of lines) answer(JSON.parse(line)).then((reply) => reply && console.log(reply));
  }
  process.exit();
}
