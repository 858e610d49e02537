import { expect, test, vi } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { loadTarget } from "../../cases/format/load-target.ts";
import { twinFiles } from "./openapi-twin.testkit.ts";
import { shown, showsItsChecks } from "./shown.testkit.ts";
import { BRIDGE, mutant, NODE, workspace } from "./workspace.testkit.ts";

showsItsChecks(import.meta.url);
vi.setConfig({ testTimeout: 300_000 });

const CACHED = [NODE, packagePath("dist/fixtures/reference-bridge/cached.js")];
const features = { ...loadTarget("ghidra-mcp").features, cache: {} };
const WITH_CACHE = { "target.yaml": JSON.stringify({ format: 1, name: "cached", extends: "ghidra-mcp", features }) };

async function run(context, files, flags, server) {
  const project = workspace(files, context);
  const target = "target.yaml" in files ? ["--target", "target.yaml"] : [];
  const { exitCode, all } = await project.cli("run", ...target, ...flags, "--", ...server);
  expect(exitCode, all).not.toBe(2);
  const { cases } = project.results();
  const checks = [...new Set(shown(cases.flatMap(({ findings }) => findings)).map(({ check }) => check))];
  return { exitCode, all, cases, checks };
}

test.concurrent.for([["--quick"], ["--suite", "explore"]])("a correct cache passes with %s", async (flags, context) => {
  const { exitCode, all } = await run(context, WITH_CACHE, flags, CACHED);
  expect(exitCode, all).toBe(0);
});

test.concurrent("an undeclared cache is no defect, and a reply that it hides is untested", async (context) => {
  const { exitCode, all, cases, checks } = await run(
    context,
    {},
    ["--grep", "odd-shapes", "--grep", "repeated-read"],
    CACHED,
  );
  expect(checks, all).toEqual([]);
  expect(cases.find(({ id }) => id.includes("repeated-read")).status).toBe("pass");
  expect(cases.find(({ id }) => id.includes("odd-shapes")).reason).toMatch(/Declare the feature cache/);
  expect(exitCode).not.toBe(0);
});

test.concurrent("a cache that outlasts one write fails in that write's case", async (context) => {
  const flags = ["--grep", "each-change/set_comment", "--grep", "each-change/create_label"];
  const { all, cases, checks } = await run(context, WITH_CACHE, flags, mutant("caches-past-comments"));
  expect(checks, all).toEqual(["result.fresh"]);
  expect(cases.find(({ id }) => id.endsWith("/create_label")).status, all).toBe("pass");
  expect(cases.find(({ id }) => id.endsWith("/set_comment")).status, all).toBe("fail");
});

test.concurrent.for([
  [[], BRIDGE],
  [["result.indentation"], mutant("strips-lines")],
])(
  "a tool that renders a reply and hands its lines on is held to their indentation: %j",
  async ([found, server], context) => {
    const { "twin.yaml": twin, ...contract } = twinFiles([]);
    const tools = { decompile_function: { route: "/decompile_function", reply: "rendered" } };
    const files = { ...contract, "target.yaml": JSON.stringify({ ...JSON.parse(twin), tools }) };
    const { all, checks } = await run(context, files, ["--grep", "each-result/"], server);
    expect(checks, all).toEqual(found);
  },
);

const CACHING = `import { createInterface } from "node:readline";
let kept = new Map();
async function send(path, body) {
  const reply = await fetch(new URL(path, process.argv[2]), body && { method: "POST", body: JSON.stringify(body) });
  if (!reply.ok) throw new Error("It may have been done.");
  return reply.text();
}
const tools = {
  decompile_function: [{ timeout: { type: "integer", default: 30 } }, async ({ timeout = 30 }) => {
    if (!kept.has("code")) kept.set("code", await send("/decompile?timeout=" + timeout));
    return kept.get("code");
  }],
  list_functions: [{ as_json: { type: "boolean", default: false } }, async ({ as_json }) =>
    as_json ? JSON.stringify(JSON.parse(await send("/functions?json=true"))) : send("/functions")],
  rename_function: [{ name: { type: "string" } }, (args) => send("/rename", args).finally(() => kept.clear())],
};
const listed = Object.entries(tools).map(([name, [properties]]) => ({ name, inputSchema: { type: "object", properties } }));
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const said = (isError) => (text) => ({ content: [{ type: "text", text: String(text) }], isError });
  const result = method === "tools/call" ? await tools[params.name][1](params.arguments).then(said(false), said(true))
    : method === "tools/list" ? { tools: listed } : { ...params, capabilities: { tools: {} }, serverInfo: { name: "b", version: "1" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}`;

test.concurrent("init finds a cache, and a reply that suits each option of a tool", async (context) => {
  const { cli, read, write } = workspace({ "bridge.mjs": CACHING }, context);
  await cli("init", "--", NODE, "bridge.mjs", `\${url}`);
  const { features, tools } = parse(read("ghidra-target.yaml"));
  expect(features).toHaveProperty("cache");
  expect(tools.list_functions).toMatchObject({ arguments: { as_json: "json" } });
  expect(tools.list_functions).not.toHaveProperty("reply");

  // The cache rightly leaves the timeout out of its key.
  const steps = [5, 9].map((timeout) => ({
    call: "decompile_function",
    args: { timeout },
    expect: { forwarded: true },
  }));
  write("mine.yaml", JSON.stringify({ format: 1, cases: [{ id: "mine/again", steps }] }));
  const { exitCode, all } = await cli("run", "--cases", "mine.yaml", "--grep", "mine/again");
  expect(exitCode, all).toBe(0);
});
