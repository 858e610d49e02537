// A bridge that keeps one connection to its plugin, as many do that speak JSON over TCP.
import { beforeAll, describe, test } from "vitest";
import { NODE, workspace } from "./workspace.testkit.ts";

const BRIDGE = `import { connect } from "node:net";
import { createInterface } from "node:readline";
const has = (bug) => process.env.BUG === bug;
let [socket, lines, turn] = [undefined, undefined, Promise.resolve()];
async function exchange(method, params) {
  if (!socket || (socket.destroyed && !has("stays-cut-off"))) {
    socket = connect(process.argv[2], "127.0.0.1").on("error", () => {});
    const reader = createInterface(socket).on("error", () => {});
    socket.on("close", () => reader.close());
    lines = reader[Symbol.asyncIterator]();
  }
  socket.write(JSON.stringify({ id: 1, method, params }) + "\\n");
  const reply = await lines.next().then(({ value }) => JSON.parse(value)).catch(() => {
    socket.destroy();
    throw new Error("The connection broke. The change may have been made.");
  });
  if (reply.error) throw new Error(JSON.stringify(reply.error));
  return typeof reply.result === "string" ? reply.result : JSON.stringify(reply.result);
}
const send = (...call) => (turn = turn.catch(() => {}).then(() => exchange(...call)));
const tools = { list_functions: ["listFunctions"], rename_function: ["renameFunction", "name"], set_comment: ["setComment", "text"] };
const listed = Object.entries(tools).map(([name, [, ...required]]) => ({ name, description: name,
  inputSchema: { type: "object", required, properties: Object.fromEntries(required.map((key) => [key, { type: "string" }])) } }));
const said = (isError) => (text) => ({ content: [{ type: "text", text: String(text) }], isError });
const methods = {
  initialize: (params) => ({ ...params, capabilities: { tools: {}, resources: {} }, serverInfo: { name: "b", version: "1" } }),
  "tools/list": () => ({ tools: listed }),
  "tools/call": ({ name, arguments: args }) => send(tools[name][0], args).then(said(false), said(true)),
  "resources/list": () => ({ resources: [{ uri: "ghidra://strings", name: "strings" }] }),
  "resources/templates/list": () => ({ resourceTemplates: [] }),
  "resources/read": async ({ uri }) => ({ contents: [{ uri, text: await send("getStrings", {}).catch(String) }] }),
};
createInterface(process.stdin).on("close", () => process.exit()).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: (await methods[method]?.(params)) ?? {} }));
});`;
const FILES = [
  "bridge.mjs",
  "ghidra-harness.yaml",
  "ghidra-target.yaml",
  "ghidra-openapi.yaml",
  "ghidra-snapshot.yaml",
];

describe.concurrent("a bridge with one connection", () => {
  let files = {};
  beforeAll(async () => {
    const removals = [];
    const project = workspace({ "bridge.mjs": BRIDGE }, { onTestFinished: (remove) => removals.push(remove) });
    await project.cli("init", "--", NODE, "bridge.mjs", `\${main.port}`);
    files = Object.fromEntries(FILES.map((name) => [name, project.read(name)]));
    return removals[0];
  });

  test("has the routes of its resources learned", async (context) => {
    const project = workspace(files, context);
    const { all } = await project.cli("run", "--grep", "catalog/resources");
    context.expect(project.statuses(), all).toEqual({ "catalog/resources": "pass" });
  });

  test("that does not connect again fails the cases that break it, and no other", async (context) => {
    const project = workspace(files, context);
    const failing = async (bug) => {
      const cases = ["faults/write/", "faults/each-"].flatMap((id) => ["--grep", id]);
      await project.cli("run", "--quick", ...cases, "--env", `BUG=${bug}`);
      return project.results().cases.filter(({ status }) => !["pass", "skip"].includes(status));
    };
    context.expect(await failing("none")).toEqual([]);
    const cases = await failing("stays-cut-off");
    context
      .expect(cases.map(({ id }) => id))
      .toEqual([
        "faults/write/late-retry",
        "faults/write/dropped",
        "faults/write/unknown-outcome",
        "faults/write/broken-reply",
        "faults/each-write/rename_function",
        "faults/each-write/set_comment",
      ]);
    for (const { findings } of cases) context.expect(findings[0].message).toContain("does not connect again");
  });

  test("keeps an accepted print to stdout when a few cases do not show it", async (context) => {
    const entry = { case: "catalog/resources", check: "stdout.json-rpc", reason: "It prints." };
    const project = workspace({ ...files, "known.yaml": JSON.stringify({ known: [entry] }) }, context);
    const { exitCode, all } = await project.cli("run", "--grep", entry.case, "--baseline", "known.yaml");
    context.expect(exitCode, all).toBe(0);
    await project.cli("run", "--grep", entry.case, "--baseline", "known.yaml", "--update-baseline");
    context.expect(project.read("known.yaml")).toContain(entry.check);
  });

  test("is held to call every tool when its config lists all the suites", async (context) => {
    const covers = async (suites) => {
      const config = `${files["ghidra-harness.yaml"]}suite: [${suites}]\n`;
      const project = workspace({ ...files, "ghidra-harness.yaml": config }, context);
      await project.cli("run", "--shard", "1/9", "--quick");
      return JSON.parse(project.read(".ghidra-harness/run.json")).coversTools;
    };
    context.expect(await covers("catalog, routing, arguments, faults")).toBe(true);
    context.expect(await covers("catalog, routing")).toBeUndefined();
  });
});
