import { expect, test } from "vitest";
import { roundTrip, startReplay } from "../../fake-ghidra/ghidra-mcp/live/replay.testkit.ts";
import { shown, showsItsChecks } from "./shown.testkit.ts";
import { mutant, workspace } from "./workspace.testkit.ts";

showsItsChecks(import.meta.url);

const WRITES = ["--allow-writes"];
const EVERYTHING = [...WRITES, "--allow-destructive"];
const ROUND_TRIP = ["--suite", "round-trip", ...WRITES];
const routing = (...routes) => ["--suite", "routing", ...routes.flatMap((route) => ["--grep", `routing/${route}@`])];
const routesIn = (requests) => requests.map(({ route }) => route);

/** The recording, as if the open program were not the fixture. */
const ofAnotherProgram = () =>
  roundTrip().map((each) => ({ ...each, response: each.response.replace(/11a6d28c/, "00000000") }));

async function run(ghidra, args, files) {
  const project = workspace(files);
  const { exitCode, all } = await project.cli("run", "--backend", ghidra.url, ...args);
  const results = exitCode === 2 ? undefined : project.results();
  const statuses = results?.cases.map(({ id, status }) => `${id.replace(/.*\/|@.*/g, "")} ${status}`);
  return { project, exitCode, all, results, statuses };
}

test("reads take their values from the open program, and the summary counts those that succeeded", async () => {
  const ghidra = await startReplay(roundTrip());
  const { exitCode, all, results } = await run(
    ghidra,
    routing("decompile_function", "get_struct_layout", "get_bulk_xrefs"),
  );
  expect(exitCode, all).toBe(0);
  expect(results.liveRoutes).toEqual({ called: 3, succeeded: 3, onlyErrors: [] });
  expect(all).toContain("Routes that succeeded in Ghidra: 3 of 3 called.");
  expect(all).toMatch(/\d+ listings of the program read the same as before/);
  const decompiles = ghidra.requests().filter(({ route }) => route === "/decompile_function");
  expect(decompiles.map(({ query }) => query)).toEqual([
    { address: "0x40100f" },
    { address: "0x40100f", program: "sample.elf" },
  ]);
});

test("a call that only got an error is inconclusive, until a baseline accepts the gap", async () => {
  const ghidra = await startReplay(roundTrip(), ({ path }) => path === "/get_xrefs_to" && { error: "Broken" });
  const args = routing("decompile_function", "get_xrefs_to", "get_property");
  const { project, exitCode, all, statuses } = await run(ghidra, args);
  expect(exitCode, all).toBe(3);
  expect(statuses).toEqual(["decompile_function pass", "get_xrefs_to inconclusive", "get_property untested"]);
  expect(all).toContain("Routes that succeeded in Ghidra: 1 of 2 called.");
  const accepting = await project.cli(
    "run",
    "--backend",
    ghidra.url,
    ...args,
    "--baseline",
    "b.yaml",
    "--update-baseline",
  );
  expect(accepting.exitCode, accepting.all).toBe(0);
  expect(project.read("b.yaml")).toContain("routing/get_xrefs_to@headless");
});

test("with no program open, nothing starts", async () => {
  const empty = { "/list_open_programs": { programs: [], count: 0 }, "/get_metadata": { error: "No program loaded." } };
  const { exitCode, all } = await run(await startReplay([], ({ path }) => empty[path]), ["--suite", "routing"]);
  expect({ exitCode, all }).toEqual({ exitCode: 2, all: expect.stringContaining("no program is open") });
});

test("a read that changes the program fails the run, also when it is judged again", async () => {
  let isChanged = false;
  const ghidra = await startReplay(roundTrip(), ({ path }) => {
    isChanged ||= path === "/decompile_function";
    return isChanged && path === "/list_bookmarks" && { bookmarks: [{ comment: "new" }], count: 1 };
  });
  const { project, exitCode, results } = await run(ghidra, routing("decompile_function"));
  expect(exitCode).toBe(1);
  expect(shown(results.cases.at(-1).findings)).toMatchObject([
    { check: "program.unchanged", received: expect.stringMatching(/^.list_bookmarks: .*"new"/) },
  ]);
  expect((await project.cli("judge", ".ghidra-harness")).exitCode).toBe(1);
});

test("the round trips pass on the fixture with --allow-writes alone", async () => {
  const ghidra = await startReplay(roundTrip());
  const { exitCode, all, statuses } = await run(ghidra, ROUND_TRIP);
  expect(exitCode, all).toBe(0);
  expect(statuses).toEqual(
    ["name", "comment", "label", "type", "prototype", "bookmark", "dry-run"].map((id) => `${id} pass`),
  );
  expect(new Set(ghidra.writes().map(({ query }) => query.program))).toEqual(new Set(["sample.elf"]));
});

test("a bridge that reports a write which never happened fails on the read-back too", async () => {
  const ghidra = await startReplay(roundTrip());
  const { results } = await run(ghidra, [...ROUND_TRIP, "--grep", "name", "--", ...mutant("drops-writes")]);
  expect(ghidra.writes()).toEqual([]);
  expect(results.cases).toMatchObject([{ status: "fail" }]);
  expect(results.cases[0].findings.map(({ check }) => check)).toContain("request.arrives");

  const lies = await startReplay(roundTrip(), ({ path }) => path === "/set_bookmark" && { success: true });
  const behind = await run(lies, [...ROUND_TRIP, "--grep", "bookmark"]);
  expect(behind.results.cases).toMatchObject([{ status: "fail", findings: [{ check: "result.content" }] }]);
});

test("a dry run that makes its change fails", async () => {
  let isRenamed = false;
  const ghidra = await startReplay(roundTrip(), ({ path, query }) => {
    isRenamed ||= query.dry_run === "true";
    return isRenamed && (path === "/rename_function" ? { status: "success" } : { name: "ComputeDryRunChecksum" });
  });
  expect((await run(ghidra, [...ROUND_TRIP, "--grep", "dry-run"])).statuses).toEqual(["dry-run fail"]);
});

test("a write that the plugin turns down is not the server's failure", async () => {
  const ghidra = await startReplay(
    roundTrip(),
    ({ body }) => body?.new_name?.startsWith("Compute") && { error: "Locked" },
  );
  const { results } = await run(ghidra, [...ROUND_TRIP, "--grep", "name"]);
  expect(results.cases).toMatchObject([
    { status: "inconclusive", findings: [], reason: expect.stringContaining("Locked") },
  ]);
});

const BESIDE = { programs: [{ name: "sample.elf", is_current: true }, { name: "mine.exe" }] };
test.each([
  ["another program of the same name", ofAnotherProgram(), undefined, "is not the harness's fixture"],
  [
    "the fixture beside another program",
    roundTrip(),
    ({ path }) => path === "/list_open_programs" && BESIDE,
    "other programs",
  ],
])("no round trip runs on %s", async (_, exchanges, intercept, reason) => {
  const ghidra = await startReplay(exchanges, intercept);
  const { exitCode, all } = await run(ghidra, ["--suite", "round-trip", ...EVERYTHING]);
  expect({ exitCode, all }).toEqual({ exitCode: 3, all: expect.stringContaining(reason) });
  expect(ghidra.writes()).toEqual([]);
});

test("the sweep's writes are dry runs, and hold real values only on the fixture", async () => {
  const sent = async (exchanges) => {
    const ghidra = await startReplay(exchanges);
    await run(ghidra, [...routing("delete_function"), ...EVERYTHING]);
    return new Set(ghidra.writes().map(({ query, body }) => `${query.dry_run} ${body.address.slice(0, 6)}`));
  };
  expect(await sent(roundTrip())).toEqual(new Set(["true 0x4010"]));
  expect(await sent(ofAnotherProgram())).toEqual(new Set(["true 0x4a10"]));
});

test("a dry run that a server turns into a write is stopped", async () => {
  const spared = await startReplay(ofAnotherProgram());
  const { statuses } = await run(spared, [...routing("set_comment"), ...WRITES, "--", ...mutant("drops-dry-run")]);
  expect({ statuses, writes: spared.writes() }).toEqual({ statuses: ["set_comment fail"], writes: [] });
});

test("no baseline accepts a plugin that gives little but errors", async () => {
  const { exitCode } = await run(await startReplay(roundTrip()), [
    "--suite",
    "routing",
    "--baseline",
    "b.yaml",
    "--update-baseline",
  ]);
  expect(exitCode).toBe(3);
});

test("what reaches beyond the fixture is called only on request, and what closes something comes last", async () => {
  const ghidra = await startReplay(roundTrip(), ({ body }) => body && { success: true });
  await run(ghidra, ["--suite", "routing", ...EVERYTHING]);
  const swept = routesIn(ghidra.writes());
  expect(swept).toContain("/delete_function");
  expect(
    swept.filter((route) => /exit|project|_programs?$|server|archive|file|folder|script|reanalyze/.test(route)),
  ).toEqual([]);
  expect(ghidra.writes().filter(({ query }) => query.program !== "sample.elf" || !query.dry_run)).toEqual([]);

  await run(ghidra, [...routing("exit_ghidra", "close_project", "save_program"), ...EVERYTHING]);
  expect([...new Set(routesIn(ghidra.writes().slice(swept.length)))]).toEqual([
    "/save_program",
    "/close_project",
    "/exit_ghidra",
  ]);
});

test("a project is replaced only with --allow-destructive, and only by a case that means to", async () => {
  const ghidra = await startReplay(roundTrip(), ({ body }) => body && { success: true });
  const wipe = {
    call: "/create_project",
    args: { parentDir: "/projects", name: "sample" },
    expect: { forwarded: true },
  };
  const slip = { ...wipe, call: "create_project", route: "/save_program" };
  const files = {
    "mine.yaml": JSON.stringify({ cases: [wipe, slip].map((step, n) => ({ id: `mine/${n}`, steps: [step] })) }),
  };
  await run(ghidra, ["--cases", "mine.yaml", ...WRITES], files);
  await run(ghidra, ["--cases", "mine.yaml", ...EVERYTHING, "--grep", "mine/1"], files);
  expect(ghidra.writes()).toEqual([]);
  await run(ghidra, ["--cases", "mine.yaml", ...EVERYTHING, "--grep", "mine/0"], files);
  expect(routesIn(ghidra.writes())).toEqual(["/create_project"]);
});

const CORPUS = `
defaults:
  args: { program: sample.elf }
tool_cases:
  - { tool: delete_label, tier: write, args: { address: "0x401023", name: old } }
  - { tool: get_function_labels, tier: write, args: { name: "0x401021" }, assert: { not_contains: [old] } }
  - { tool: set_bookmark, tier: write, args: { address: "0x401021", category: RoundTrip, comment: Check the loop } }
  - { tool: list_bookmarks, tier: write, args: { category: RoundTrip }, assert: { contains: [Check the loop] } }
`;

test("a read-back of upstream's runs just if its own write passed", async () => {
  const outcomes = async (intercept, ...args) => {
    const ghidra = await startReplay(roundTrip(), intercept);
    return (await run(ghidra, ["--cases", "corpus", ...WRITES, ...args], { "corpus/a.yaml": CORPUS })).statuses.sort();
  };
  const labels = ["delete_label skip", "get_function_labels skip"];
  expect(await outcomes()).toEqual([...labels, "list_bookmarks pass", "set_bookmark pass"]);
  expect(await outcomes(undefined, "--grep", "list_bookmarks")).toEqual(["list_bookmarks pass", "set_bookmark pass"]);
  expect(await outcomes(({ path }) => path === "/set_bookmark" && { error: "Locked" })).toEqual([
    ...labels,
    "list_bookmarks untested",
    "set_bookmark inconclusive",
  ]);
});
