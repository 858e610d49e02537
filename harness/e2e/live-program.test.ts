import { expect, test } from "vitest";
import { keepingChanges } from "../../fake-ghidra/ghidra-mcp/live/program.testkit.ts";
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

test("the round trips pass on the fixture with --allow-writes alone, and again after that", async () => {
  const ghidra = await startReplay(roundTrip(), keepingChanges());
  const names = ["witness", "name", "comment", "label", "type", "prototype", "bookmark", "dry-run"];
  for (const _ of [1, 2]) {
    const { exitCode, all, results } = await run(ghidra, ROUND_TRIP);
    expect(exitCode, all).toBe(0);
    expect(results.cases).toMatchObject(names.map((name) => ({ id: `round-trip/${name}@headless`, status: "pass" })));
  }
  expect(new Set(ghidra.writes().map(({ query }) => query.program))).toEqual(new Set(["sample.elf"]));
});

test("a write that is reported and never happened fails on the read-back, whoever lost it", async () => {
  const lost = [{ status: "pass" }, { status: "fail", findings: [{ check: "write.read-back" }] }];
  const ghidra = await startReplay(roundTrip(), keepingChanges());
  const { results } = await run(ghidra, [...ROUND_TRIP, "--grep", "name", "--", ...mutant("drops-writes")]);
  expect(ghidra.writes()).toEqual([]);
  expect(results.cases).toMatchObject(lost);

  const lies = await startReplay(roundTrip(), keepingChanges({ loses: "/set_bookmark" }));
  expect((await run(lies, [...ROUND_TRIP, "--grep", "bookmark"])).results.cases).toMatchObject(lost);
});

test("a dry run that makes its change fails", async () => {
  const ghidra = await startReplay(roundTrip(), keepingChanges({ ignoresDryRun: true }));
  expect((await run(ghidra, [...ROUND_TRIP, "--grep", "dry-run"])).statuses).toEqual(["witness pass", "dry-run fail"]);
});

test("a write that the plugin turns down is not the server's failure", async () => {
  const plugin = keepingChanges();
  const ghidra = await startReplay(roundTrip(), (request) =>
    request.body?.new_name ? { error: "Locked" } : plugin(request),
  );
  const { results } = await run(ghidra, [...ROUND_TRIP, "--grep", "name"]);
  expect(results.cases[1]).toMatchObject({
    status: "untested",
    findings: [],
    reason: expect.stringContaining("Locked"),
  });
});

test("without --allow-writes, the answers suite sends a live plugin only reads", async () => {
  const ghidra = await startReplay(roundTrip(), keepingChanges());
  const { statuses } = await run(ghidra, ["--suite", "answers"]);
  expect(statuses).toEqual(
    expect.arrayContaining(["list_functions pass", "rename_function skip", "save_program skip"]),
  );
  expect(ghidra.writes()).toEqual([]);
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
  const plugin = keepingChanges();
  const ghidra = await startReplay(exchanges, (request) => intercept?.(request) || plugin(request));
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
