// What `init` refuses to learn, and what it takes from the real plugin.
import { once } from "node:events";
import { createServer } from "node:http";
import { describe, test } from "vitest";
import { parse } from "yaml";
import { NODE, workspace } from "./workspace.testkit.ts";

const BRIDGE = `import { createInterface } from "node:readline";
const [given, ...habits] = process.argv.slice(2);
const has = (habit) => habits.includes(habit);
let url = has("is-told") ? undefined : has("ignores-url") ? "http://127.0.0.1:8080" : has("keeps-slash") ? given : given.replace(/\\/$/, "");
async function send(path, body) {
  const init = body && { method: "POST", body: JSON.stringify(body) };
  const reply = await fetch(url + (has("doubles-slash") ? "/" : "") + path, init);
  if (!reply.ok) throw new Error("It may have been done: " + (await reply.text()));
  return reply.text();
}
const tools = {
  list_functions: [[], () => send("/functions")],
  get_function: [["name"], ({ name }) => has("wrong-route") ? send("/delete_function", { name }) : send("/function?" + new URLSearchParams({ name }))],
  rename_function: [["old_name", "new_name"], async ({ old_name, new_name }) => {
    const said = await send("/rename", has("crosses") ? { oldName: new_name, newName: old_name } : { oldName: old_name, newName: new_name });
    if (has("saves")) await send("/save", {});
    return said;
  }],
};
if (has("is-told")) tools.set_server = [["url"], async (args) => (url = args.url)];
if (has("saves-at-start")) await send("/save", {}).catch(() => {});
if (has("asks-for-tools")) {
  const { offered = [] } = await send("/tools").then(JSON.parse).catch(() => ({}));
  for (const name of Object.keys(tools)) if (!offered.includes(name)) delete tools[name];
}
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const said = (isError) => (text) => ({ content: [{ type: "text", text: String(text) }], isError });
  const listed = Object.entries(tools).map(([name, [required]]) => ({ name, description: "Does it.",
    inputSchema: { type: "object", required, properties: Object.fromEntries(required.map((key) => [key, { type: "string" }])) } }));
  const result = method === "tools/call" ? await tools[params.name][1](params.arguments).then(said(false), said(true))
    : method === "tools/list" ? { tools: listed } : { ...params, capabilities: { tools: {} }, serverInfo: { name: "b", version: "1" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}`;
const REPLIES = {
  "/tools": '{"offered": ["list_functions", "get_function", "rename_function"]}',
  "/functions": "entry at 00401000",
  "/function?name=entry": '{"size": 18446744073709551557}',
};

const command = (...habits) => ["--", NODE, "bridge.mjs", `\${url}`, ...habits];
const checksIn = (project) => project.results().cases.flatMap(({ findings }) => findings.map(({ check }) => check));
const exampleOf = (text, path) => Object.values(parse(text).paths[path].get.responses[200].content ?? {})[0]?.example;

async function startPlugin({ onTestFinished }) {
  const seen = [];
  const server = createServer(({ method, url }, response) => {
    seen.push(`${method} ${url}`);
    response.writeHead(REPLIES[url] ? 200 : 404, { "content-type": "text/plain" }).end(REPLIES[url]);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return { seen, url: `http://127.0.0.1:${server.address().port}` };
}

describe.concurrent("init", () => {
  test.for([
    ["doubles-slash", "an empty segment", "wire.unknown-route"],
    ["ignores-url", `It ignores \${url}, and goes to 8080`, "server.connects"],
    ["crosses", "sends old_name as newName", "argument.intact"],
    ["saves", "POST /save during rename_function", "request.stray"],
    ["saves-at-start", "POST /save by itself", "request.stray"],
  ])("reports a bridge that %s, and only the mended one passes", async ([habit, report, check], context) => {
    const project = workspace({ "bridge.mjs": BRIDGE }, context);
    context.expect((await project.cli("init", ...command(habit))).all).toContain(report);
    const { exitCode, all } = await project.cli("run", "--suite", "routing");
    context.expect([exitCode, checksIn(project)], all).toEqual([1, context.expect.arrayContaining([check])]);
    const mended = await project.cli("run", "--suite", "routing", ...command());
    context.expect(mended.exitCode, mended.all).toBe(0);
  });

  test("does not map a tool whose verb contradicts its route", async (context) => {
    const project = workspace({ "bridge.mjs": BRIDGE }, context);
    const { all } = await project.cli("init", ...command("wrong-route"));
    context.expect(all).toContain("get_function, since its name says get, and it sends POST /delete_function");
    context.expect((await project.cli("run", "--suite", "routing")).exitCode).toBe(3);
  });

  test("leaves it to the run to give the URL with a final slash", async (context) => {
    const project = workspace({ "bridge.mjs": BRIDGE }, context);
    await project.cli("init", ...command());
    const run = async (...habits) => (await project.cli("run", "--grep", "url-slash", ...command(...habits))).exitCode;
    context.expect([await run(), await run("keeps-slash")]).toEqual([0, 1]);
  });

  test("tells a bridge its plugin's address by the tool that it has for that", async (context) => {
    const project = workspace({ "bridge.mjs": BRIDGE }, context);
    const { all } = await project.cli("init", "--", NODE, "bridge.mjs", "-", "is-told");
    context.expect(all).toContain("Learned what 3 of 4 tools send");
    const run = await project.cli("run", "--suite", "routing");
    context.expect(run.exitCode, run.all).toBe(0);
  });

  test("takes a saved reply for a bridge that asks its plugin for its tools", async (context) => {
    const project = workspace({ "bridge.mjs": BRIDGE, "tools.json": REPLIES["/tools"] }, context);
    const first = await project.cli("init", ...command("asks-for-tools"));
    context.expect([first.exitCode, first.all]).toEqual([3, context.expect.stringContaining("--reply FILE")]);
    const { all } = await project.cli("init", "--reply", "tools.json");
    context.expect(all).toContain("Learned what 3 of 3 tools send");
    const run = await project.cli("run", "--suite", "routing");
    context.expect(run.exitCode, run.all).toBe(0);
    const wrong = await project.cli("init", "--reply", "/other=tools.json");
    context.expect([wrong.exitCode, wrong.all]).toEqual([2, context.expect.stringContaining("never asks for /other")]);
  });

  test("asks a running plugin for its first replies and its reads, and sends it no write", async (context) => {
    const project = workspace({ "bridge.mjs": BRIDGE }, context);
    const { url, seen } = await startPlugin(context);
    const { all } = await project.cli("init", "--backend", url, ...command("asks-for-tools"));
    context.expect(new Set(seen), all).toEqual(new Set(Object.keys(REPLIES).map((path) => `GET ${path}`)));
    context.expect(exampleOf(project.read("ghidra-openapi.yaml"), "/function")).toBe(REPLIES["/function?name=entry"]);
    context.expect(project.read("ghidra-harness.yaml")).not.toContain(url);
    const run = await project.cli("run", "--suite", "routing");
    context.expect(run.exitCode, run.all).toBe(0);
  });

  test("is followed by a recording of a plugin that has no /mcp/schema", async (context) => {
    const project = workspace({ "bridge.mjs": BRIDGE, "mine/openapi.yaml": "mine" }, context);
    const { url } = await startPlugin(context);
    await project.cli("init", ...command());
    const { exitCode, all } = await project.cli("contract", "record", "--url", url);
    context.expect(exitCode, all).toBe(0);
    context.expect(exampleOf(project.read("ghidra-contract/openapi.yaml"), "/functions")).toBe(REPLIES["/functions"]);
    const run = await project.cli("run", "--suite", "routing", "--contract", "ghidra-contract/openapi.yaml");
    context.expect(run.exitCode, run.all).toBe(0);
    const refused = await project.cli("contract", "record", "--url", url, "--out", "mine");
    context.expect([refused.exitCode, project.read("mine/openapi.yaml")]).toEqual([2, "mine"]);
  });
});
