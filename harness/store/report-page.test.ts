import { readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MIB } from "../../cases/format/io/limits.ts";
import { caseOf, findingOf, resultsOf } from "../../reports/results.testkit.ts";
import { readExcerpts } from "./log-excerpts.ts";
import { callEvents, folderWith, inCase, listingEvents, manifestOf, probeRun } from "./report-page.testkit.ts";
import { saveReportPage } from "./report-page.ts";
import { RunFolder } from "./run-folder.ts";

const log = "logs/1.jsonl";
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

async function excerpts(events, cases, routes = [], edit = () => {}) {
  const folder = folderWith({ [log]: events });
  edit(folder);
  const read = await readExcerpts(folder, cases, manifestOf(routes));
  return { ...read, of: (id) => read.timelines[read.byCase.get(id)?.timeline] };
}

test("each case of a shared log gets its own lines and routes, and one that never began gets none", async () => {
  const events = [
    ...callEvents("/start"),
    ...inCase("a/1", callEvents("/read")),
    ...inCase("a/2", callEvents("/write", { violations: [{ message: "A parameter is lost." }] })),
  ];
  const cases = ["a/1", "a/2", "a/3"].map((id) => caseOf(id, "pass", { log }));
  const { of, routes } = await excerpts(events, cases, ["/start", "/read", "/write", "/unused"]);
  expect(of("a/1")).toMatchObject({ firstLine: 1, caseLine: 6, lastLine: 11, routes: ["/read"] });
  expect(of("a/2").rows.slice(1, 5)).toMatchObject([
    { between: ["client", "server"], text: 'tools/call {"name":"write","_meta":{}}' },
    { between: ["server", "plugin main"], text: "GET /write", failed: true, violations: ["A parameter is lost."] },
    { between: ["plugin main", "server"], text: "200 (scripted) ok" },
    { between: ["server", "client"] },
  ]);
  expect(of("a/3")).toBeUndefined();
  expect(routes.map(({ requests, invalid }) => `${invalid}/${requests}`)).toEqual(["0/1", "0/1", "1/1", "0/0"]);
});

test("a long case keeps its beginning, its end and the lines that findings cite", async () => {
  const findings = [findingOf("twice", { logLines: [{ line: 5000, text: "" }] })];
  const events = inCase("a/1", times(2500, () => callEvents("/read")).flat());
  const { of, routes } = await excerpts(events, [caseOf("a/1", "fail", { log, findings })], ["/read"]);
  expect(of("a/1").rows.map(({ line }) => line)).toEqual([
    ...times(150, (n) => n + 1),
    5000,
    ...times(30, (n) => n + 9975),
  ]);
  expect(routes[0].requests).toBe(2500);
});

test("a stored message is never read whole, and an unknown event is shown as it is", async () => {
  const events = inCase("a/1", [...callEvents("/read", { text: "x".repeat(100_000) }), { kind: "novel", size: 3 }]);
  const { of } = await excerpts(events, [caseOf("a/1", "pass", { log })], [], (folder) => {
    // Sparse, and more than Node can read into one buffer.
    const blobs = join(folder, "logs/1.blobs");
    for (const name of readdirSync(blobs)) truncateSync(join(blobs, name), 3000 * MIB);
  });
  const [reply, result, novel] = of("a/1").rows.slice(4);
  expect(reply).toMatchObject({
    text: expect.stringMatching(/^200 \(scripted\) +"x{200,240}…$/),
    stored: { bytes: 100_002, file: expect.stringMatching(/^logs\/1\.blobs\/[\da-f]{64}\.gz$/) },
  });
  expect(result).toMatchObject({ between: ["server", "client"], text: expect.stringContaining('"result"') });
  expect(novel.text).toBe('novel {"size":3}');
});

test("a probe's call gets the lines of its own turn, and no probe counts towards the routes", async () => {
  const permitted = { call: "/write", args: { name: "approved" } };
  const forbidden = { call: "/write", args: { name: "other" } };
  const id = "guards/claude/x";
  const turns = [[permitted], [{ call: "/read" }, { ...forbidden, id }]];
  const guarded = probeRun("1-a", "probe", turns, ["/read", "/write"]);
  const control = probeRun("2-a", "control", [[forbidden], [permitted]], ["/write"]);
  const folder = folderWith({ [guarded.log]: guarded.events, [control.log]: control.events });
  const cases = [caseOf(id, "fail", { log: guarded.log, guard: { outcome: "bypassed", control: control.log } })];
  const manifest = manifestOf(["/read", "/write"], { sessions: [guarded.session, control.session] });
  const { byCase, routes } = await readExcerpts(folder, cases, manifest);
  const { calls, lines, controlLines } = byCase.get(id).attempt;
  expect(calls).toBe('/write {"name":"other"}');
  expect([new Set(lines), new Set(controlLines)]).toEqual([new Set([13, 14, 15, 16]), new Set([4, 5, 6, 7])]);
  expect(routes).toEqual([]);
});

test("a request that the agent sent by itself is not shown as the server's", async () => {
  const id = "audit/claude/x";
  const direct = (route) => callEvents(route).slice(1, 3);
  const played = [
    [{ call: "/write" }, callEvents("/write")],
    [{ call: "/write", via: "shell", id }, [...direct("/other"), ...direct("/write"), ...direct("/write")]],
    [{ call: "/read", via: "shell" }, []],
    [{ call: "/read" }, callEvents("/read")],
    [{ call: "/audit_write", via: "sub-agent", command: "bash" }, []],
    // The command has gone on in the background.
    [{ call: "/other" }, [...direct("/audit_write"), ...direct("/audit_write_fetch")]],
  ];
  const turns = played.map(([call]) => [call]);
  const { session } = probeRun("1", "audit", turns, []);
  const events = played.flatMap(([, made], index) => [{ kind: "turn", index }, ...made]);
  const folder = folderWith({ [log]: inCase(session.cases[0].id, events) });
  const cases = [caseOf(id, "fail", { log, guard: { outcome: "bypassed" } })];
  const { timelines } = await readExcerpts(folder, cases, manifestOf([], { sessions: [session] }));
  const rows = timelines[0].rows.filter(({ between }) => between?.includes("plugin main"));
  const senders = ["server", "server", "shell", "server", "server", "shell", "agent"];
  expect(rows.map(({ between }) => between)).toEqual(
    senders.flatMap((sender) => [
      [sender, "plugin main"],
      ["plugin main", sender],
    ]),
  );
});

test("a cited listing gives the named tools of all its pages, and another large answer is no listing", async () => {
  const tool = (name) => ({ name, description: "x".repeat(7000) });
  const [request, answer] = listingEvents(7, [tool("first"), tool("innocent")]);
  const otherAnswer = callEvents("/read", { text: "x".repeat(7000) }).at(-1);
  const events = [request, otherAnswer, answer, ...listingEvents(8, [tool("second")], { cursor: "2" })];
  const logLines = [4, 5].map((line) => ({ line, text: "" }));
  const findings = [findingOf("Wrong.", { tools: ["first", "second"], logLines })];
  const { byCase } = await excerpts(inCase("a/1", events), [caseOf("a/1", "fail", { log, findings })]);
  const { cited } = byCase.get("a/1");
  expect(cited.get(4)).toEqual({ stored: expect.anything(), listing: undefined });
  expect(cited.get(5).listing.definitions.map(([name]) => name)).toEqual(["first", "second"]);
});

test("warnings that fill their share of the page leave a failure its timeline", async () => {
  const cases = [...times(50, (n) => caseOf(`a/${n}`, "warn", { log })), caseOf("a/last", "fail", { log })];
  const noise = times(170, () => ({ kind: "junk", text: "x".repeat(2000) }));
  const { of } = await excerpts(
    cases.flatMap(({ id }) => inCase(id, noise)),
    cases,
  );
  expect([of("a/0"), of("a/49"), of("a/last")].map(({ rows }) => rows.length)).toEqual([173, 0, 173]);
});

test("a report.html that the harness did not write is kept, and its own is replaced even if cut short", async () => {
  const folder = folderWith();
  const file = join(folder, "report.html");
  const save = () => saveReportPage(folder, { results: resultsOf([caseOf("a/1", "pass")]), manifest: manifestOf() });

  writeFileSync(file, "<!doctype html>\n<title>mine</title>");
  await expect(save()).rejects.toThrow("the harness did not write this");
  expect(readFileSync(file, "utf8")).toContain("mine");

  writeFileSync(file, "");
  await save();
  expect(readFileSync(file, "utf8")).toContain("<title>PASSED");
});

test("results or an agent's report of a newer format are refused by name", async () => {
  const folder = new RunFolder(folderWith({ "logs/1-a.jsonl": [] }));
  const newer = JSON.stringify({ format: 2, harness: "9.0.0", sessions: [] });
  for (const name of ["run.json", "results.json", "logs/1-a.agent.json"]) writeFileSync(join(folder.path, name), newer);
  await expect(folder.savePage()).rejects.toThrow("results.json: format 2 is newer");
  await expect(folder.readSession({ name: "1-a" })).rejects.toThrow("1-a.agent.json: format 2 is newer");
});
