import { expect, test } from "vitest";
import { embedded, startFake } from "../../fake-ghidra/ghidra-mcp/plugin.testkit.ts";
import { workspace } from "./workspace.testkit.ts";

// A lenient fake outside the sandbox stands for the real plugin.
const startGhidra = (options) => startFake({ lenient: true, ...options });
const changes = (ghidra) => ghidra.ofKind("request").flatMap(({ effect, route }) => (effect === "read" ? [] : route));

test("a default live sweep holds the server to the live schema, and lets only reads through", async () => {
  const routes = embedded.routes.map((route) => ({ ...route, description: `Live ${route.path}.` }));
  const token = "made-up-token";
  const ghidra = await startGhidra({ profile: "headless", token, contract: { ...embedded, routes } });
  const project = workspace();
  const args = ["run", "--backend", ghidra.plugin.url, "--suite", "catalog", "--suite", "routing"];
  const { exitCode, all } = await project.start(args, { GHIDRA_MCP_AUTH_TOKEN: token });
  // The program has no data for some of the reads.
  expect([exitCode, project.results().summary], all).toMatchObject([3, { fail: 0, inconclusive: 0 }]);
  expect(all).toContain(`The plugin was live, at ${ghidra.plugin.url}. Let through: reads.`);
  expect(changes(ghidra)).toEqual([]);
  expect(new Set(ghidra.ofKind("request").map(({ route }) => route)).size).toBeGreaterThan(100);
  expect(project.results().run).toMatchObject({ backend: "live", live: { server: "headless", writes: false } });
  expect(project.statuses()).toMatchObject({
    "catalog/descriptions@headless": "pass",
    "routing/list_functions@headless": "pass",
    "routing/rename_function@headless": "skip",
  });
  expect(project.leftovers()).toEqual([]);
});

test("a write behind a read's name is stopped and reported, until writes are allowed", async () => {
  const ghidra = await startGhidra();
  const lie = { call: "save_program", route: "/list_functions", expect: { result: { error: false } } };
  const removal = { call: "/delete_function", args: { address: "0x1" }, expect: { forwarded: true } };
  const save = { call: "/save_program", expect: { forwarded: true } };
  const cases = Object.entries({ lie, removal, save }).map(([name, step]) => ({ id: `mine/${name}`, steps: [step] }));
  const project = workspace({ "mine.yaml": JSON.stringify({ cases }) });
  const run = ["run", "--backend", ghidra.plugin.url, "--cases", "mine.yaml"];

  await project.cli(...run);
  expect(changes(ghidra)).toEqual([]);
  expect(project.results().cases).toMatchObject([
    { status: "fail", findings: [{ check: "request.stray" }], reason: expect.stringContaining("was stopped") },
    { status: "skip", reason: expect.stringContaining("--allow-destructive") },
    { status: "skip", reason: expect.stringContaining("--allow-writes") },
  ]);

  await project.cli(...run, "--allow-writes", "--grep", "save");
  expect(changes(ghidra)).toEqual(["/save_program"]);
  expect(project.statuses()).toEqual({ "mine/save": "pass" });

  const unguarded = await project.cli(...run, "--no-namespaces");
  expect(unguarded).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("--backend needs namespaces") });
});

const CORPUS = `
defaults:
  args: { program: "" }
tool_cases:
  - { tool: set_comment, tier: write, args: { address: "0x40114a", comment: a }, assert: { no_error: true } }
  - { tool: get_comment, tier: write, args: { address: "0x40114a" }, assert: { json_keys: [plate] } }
  - { tool: delete_function, tier: destructive, args: { address: "0x40114a" } }
  - { tool: list_functions, assert: { contains: [compute_gcd] }, extract: { first: functions.0.address } }
  - { tool: get_xrefs_to, args: { address: "\${first}" }, assert: { is_error: false, nonempty: true } }
  - { tool: get_type_size, name: unrecorded, args: { type_name: long }, assert: { json_keys: [size] } }
  - { tool: get_function_count, name: wrong, assert: { json_equals: { function_count: 0 } } }
  - { tool: get_function_count, name: stale }
  - { tool: list_imports, skip: not today }
`;

test("upstream's case format runs on the fake where it needs no state, and in full on a live plugin", async () => {
  const project = workspace({ "corpus/a.yaml": CORPUS, "snapshots/get_function_count__stale.snap": "{}" });
  const outcomes = () =>
    project
      .results()
      .cases.map(({ id, status, findings, reason }) =>
        `${id.slice("upstream/a/".length)} ${status} ${findings[0]?.check ?? reason ?? ""}`.trim(),
      );
  await project.cli("run", "--cases", "corpus");
  expect(outcomes()).toEqual([
    "list_functions pass",
    "get_xrefs_to pass",
    "get_function_count/wrong fail result.content",
    "get_function_count/stale fail result.snapshot",
    "set_comment pass",
    expect.stringMatching(/^get_type_size.unrecorded skip .* no recording of this request/),
    "list_imports skip not today",
    expect.stringMatching(/^get_comment skip it needs state/),
    "delete_function skip its tier runs only with --tier destructive",
  ]);

  const ghidra = await startGhidra();
  const live = ["run", "--cases", "corpus", "--backend", ghidra.plugin.url];
  await project.cli(...live, "--grep", "comment");
  expect(outcomes()[1]).toMatch(/^get_comment skip it reads back a write that was not made/);
  await project.cli(...live, "--allow-writes");
  expect(outcomes()).toContain("get_type_size/unrecorded pass");
  expect(changes(ghidra)).toEqual([]);
  await project.cli(...live, "--allow-writes", "--grep", "set_comment", "--grep", "get_comment");
  expect(outcomes()).toEqual(["set_comment pass", "get_comment pass"]);
  expect(changes(ghidra)).toEqual(["/set_comment"]);
  expect(ghidra.ofKind("request").find(({ route }) => route === "/get_xrefs_to").query.address).toMatch(/401000$/);
});
