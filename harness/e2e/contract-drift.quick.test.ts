import { expect, test } from "vitest";
import { roundTrip, startReplay } from "../../fake-ghidra/ghidra-mcp/live/replay.testkit.ts";
import { embedded, startFake } from "../../fake-ghidra/ghidra-mcp/plugin.testkit.ts";
import { workspace } from "./workspace.testkit.ts";

// A lenient fake stands for the real plugin.
const startGhidra = (contract = embedded) => startFake({ lenient: true, contract });
const changed = (path, change) => ({
  ...embedded,
  routes: embedded.routes.map((route) => (route.path === path ? { ...route, ...change(route) } : route)),
});

async function findingsOf(command) {
  const { exitCode, stdout } = await command;
  return {
    exitCode,
    found: JSON.parse(stdout).findings.map(({ kind, route, subject }) => `${route ?? subject} ${kind}`),
  };
}

test("a recording matches its source, and each core reply that is ruined is found", async () => {
  const project = workspace();
  const ghidra = await startGhidra();
  const record = () => project.cli("contract", "record", "--url", ghidra.plugin.url);
  const diff = (...flags) => project.cli("contract", "diff", "embedded", "ghidra-contract", ...flags);
  await record();
  expect(await diff()).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/No change on gui.\nCompared \d\d+ replies/),
  });

  const ruined = {
    "/decompile_function": { json: { name: "main", address: "00401192" } },
    "/disassemble_function": { json: { error: "Broken" } },
    "/get_function_by_address": { text: "main at 00401192" },
    "/get_xrefs_to": { status: 500, text: "" },
    "/list_functions": { json: { items: [], count: 0 } },
  };
  for (const [route, reply] of Object.entries(ruined)) ghidra.plugin.script(route, [reply]);
  await record();
  const { exitCode, found } = await findingsOf(diff("--json", "--allow-additive"));
  expect(exitCode).toBe(1);
  expect(found.filter((each) => !each.endsWith("added")).sort()).toEqual([
    "/decompile_function reply-field-removed",
    "/disassemble_function reply-now-error",
    "/get_function_by_address reply-type-changed",
    "/get_xrefs_to reply-now-error",
    "/list_functions reply-field-removed",
  ]);
});

test.each(["gui", "headless"])("a recording of the %s server alone also serves the other's cases", async (profile) => {
  const project = workspace();
  await project.cli("contract", "record", "--url", (await startFake({ lenient: true, profile })).plugin.url);
  const cases = ["--grep", "arguments/text/reserved-in-query", "--grep", "arguments/text/decoded-twice"];
  const { exitCode, all } = await project.cli("run", "--contract", "ghidra-contract", ...cases);
  expect([exitCode, project.statuses()["arguments/text/reserved-in-query"]], all).toEqual([0, "pass"]);
});

test("a recording of mostly errors is refused, and the earlier one stays", async () => {
  const project = workspace();
  await project.cli("contract", "record", "--url", (await startGhidra()).plugin.url);
  const earlier = project.read("ghidra-contract/replies-gui.jsonl");
  // The recording answers only a few of the reads.
  const refused = await project.cli("contract", "record", "--url", (await startReplay(roundTrip())).url);
  expect(refused).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/reads got an error.*Nothing was written/),
  });
  expect(project.read("ghidra-contract/replies-gui.jsonl")).toBe(earlier);
});

test("verify sends only reads, and lists where a plugin does not do what the fake says", async () => {
  const project = workspace();
  const verify = (url, ...flags) => project.cli("contract", "verify", "--url", url, "--json", ...flags);
  const ghidra = await startReplay(roundTrip(), ({ path, query, body }) => {
    // This plugin parses JSON text, does without an address, and minds a parameter that it does not have.
    if (path === "/get_bulk_xrefs") return body?.addresses ? { "0x40100f": [] } : {};
    if (path === "/get_xrefs_to" && !query.address) return { references: [] };
    return path === "/decompile_function" && (query.undeclared ? { error: "Unknown parameter" } : { decompiled: "" });
  });
  const { exitCode, found } = await findingsOf(verify(ghidra.url));
  expect(exitCode).toBe(1);
  expect(found).toEqual(
    expect.arrayContaining(["/get_bulk_xrefs too-strict", "/get_xrefs_to too-strict", "/decompile_function misjudged"]),
  );
  expect(ghidra.writes().map(({ route }) => route)).toEqual(["/no_such_route"]);

  await verify(ghidra.url, "--baseline", "known.yaml", "--update-baseline");
  expect(await findingsOf(verify(ghidra.url, "--baseline", "known.yaml"))).toEqual({ exitCode: 0, found: [] });
});

test("verify sees a schema that has drifted, and a refusal of what the fake takes", async () => {
  const needsCategory = ({ params }) => ({ params: params.map(({ omittable: _, ...param }) => param) });
  const ghidra = await startGhidra(changed("/get_valid_data_types", needsCategory));
  const moved = await startGhidra(changed("/list_imports", () => ({ category: "other" })));
  const verify = async ({ plugin }) =>
    (await findingsOf(workspace().cli("contract", "verify", "--url", plugin.url, "--json"))).found;
  expect(await verify(ghidra)).toContain("/get_valid_data_types too-lenient");
  expect(await verify(moved)).toContain("/list_imports category-changed");
});

test("check accepts what its baseline holds, and nothing else", async () => {
  const entry = { path: "/list", method: "GET", category: "listing", params: [] };
  const project = workspace({ "c/tests/conformance/snapshots/mcp_schema.snap": JSON.stringify({ tools: [entry] }) });
  const check = (endpoints, ...flags) => {
    project.write("c/tests/endpoints.json", JSON.stringify({ endpoints }));
    return project.cli("contract", "check", "c", "--baseline", "known.yaml", ...flags);
  };
  const drifted = { ...entry, category: "other" };
  expect((await check([drifted])).exitCode).toBe(2);
  await check([drifted], "--update-baseline");
  expect(await check([drifted])).toMatchObject({
    exitCode: 0,
    stdout: "No new drift. The baseline accepts 1 finding.",
  });
  expect((await check([{ ...entry, category: "third" }])).exitCode).toBe(1);
  expect(await check([entry])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("STALE /list [category]"),
  });

  project.write("known.yaml", "known: [{ case: a/b, check: request.once, reason: Mine }]");
  expect((await check([drifted], "--update-baseline")).stderr).toContain("this is the baseline of a run");
});
