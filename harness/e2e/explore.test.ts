import { readdirSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { parse } from "yaml";
import { CaseSchema } from "../../cases/format/case.ts";
import { mistakesIn } from "../../cases/format/case-mistakes.ts";
import { validated } from "../../cases/format/io/validate.ts";
import { loadCases } from "../../cases/format/load-cases.ts";
import { selectCases } from "../plan/select.ts";
import { suiteFolders } from "../plan/suites.ts";
import { loadSubject } from "../run/options.ts";
import { shown, showsItsChecks } from "./shown.testkit.ts";
import { mutant, workspace } from "./workspace.testkit.ts";

showsItsChecks(import.meta.url);
vi.setConfig({ maxConcurrency: 3 });

function generated(seeds, subject = loadSubject({})) {
  const selection = { suites: ["explore"], casePaths: [], transports: [], profiles: [], seeds };
  return selectCases(selection, subject).map(({ testCase }) => testCase);
}

test("a seed gives the same cases each time, and another seed gives other calls under other ids", () => {
  const [usual, again, other] = [generated([0]), generated([0]), generated([7])];
  expect(again).toEqual(usual);
  expect(other.map(({ id }) => id)).toEqual(usual.map(({ id }) => `${id}@seed-7`));
  const argsOf = (cases) => cases.find(({ id }) => id.startsWith("explore/values/set_comment")).steps[0].args;
  expect(argsOf(other)).not.toEqual(argsOf(usual));
});

test("a route that the contract loses changes no other route's case", () => {
  const subject = loadSubject({});
  const fewer = { ...subject, routes: subject.routes.slice(1) };
  const values = (cases) => cases.filter(({ id }) => id.startsWith("explore/values/"));
  expect(values(generated([0], fewer))).toEqual(values(generated([0])).slice(1));
});

test.for(["ghidra-mcp", "lauriewired", "ghydra"])(
  "each case for %s is one that a user could have written",
  (target) => {
    const cases = generated([0, 1], loadSubject({ target }));
    expect(cases.length).toBeGreaterThan(60);
    for (const testCase of cases) {
      validated(CaseSchema, JSON.parse(JSON.stringify(testCase)), () => testCase.id);
      expect([...mistakesIn(testCase)]).toEqual([]);
    }
  },
);

test("each built-in case file fits the schema", () => {
  expect(suiteFolders().flatMap(({ path }) => loadCases(path)).length).toBeGreaterThan(200);
});

test("the sequences hold each kind of event, on both ways out", () => {
  const sequences = generated([0]).filter(({ id }) => id.includes("/sequence/"));
  const steps = sequences.flatMap((each) => each.steps);
  const projects = steps.flatMap(({ args }) => args?.project ?? []);
  expect(new Set(projects)).toEqual(new Set(["game", "game-backup", "firmware"]));
  for (const key of ["stop", "background", "release"])
    expect(
      steps.some((step) => key in step),
      key,
    ).toBe(true);
  expect(steps.some(({ replies = [] }) => replies[0]?.fault)).toBe(true);
  expect(Object.values(sequences[0].backends).map(({ server }) => server)).toEqual(["socket", "socket", "gui"]);
});

test.concurrent("a failure is shrunk to a case that fails by itself, and passes on a sound server", async (context) => {
  const project = workspace({}, context);
  const broken = ["--", ...mutant("caps-batches")];
  const run = await project.cli("run", "--grep", "explore/values/batch_set_comments", ...broken);
  expect(run.exitCode, run.all).toBe(1);
  const file = ".ghidra-harness/shrunk/values-batch_set_comments.yaml";
  expect(run.stdout).toContain(file);
  expect(project.read(".ghidra-harness/report.html")).toContain("- id: shrunk/values/batch_set_comments");
  const [{ steps }] = parse(project.read(file)).cases;
  expect(steps).toHaveLength(1);
  expect(Object.keys(steps[0].args).filter((name) => name !== "address")).toHaveLength(1);

  expect((await project.cli("run", "--cases", file, ...broken)).exitCode).toBe(1);
  expect(project.results().cases[0].findings.map(({ check }) => check)).toEqual(["argument.intact"]);
  expect((await project.cli("run", "--cases", file)).exitCode).toBe(0);
});

test.concurrent("a server that keeps an earlier instance's schema fails, and its sequence is cut down", async (context) => {
  const project = workspace({}, context);
  const run = await project.cli("run", "--grep", "explore/sequence/", "--", ...mutant("keeps-old-parameters"));
  expect(run.exitCode, run.all).toBe(1);
  const checks = project.results().cases.flatMap(({ findings }) => findings.map(({ check }) => check));
  expect(checks).toContain("wire.misplaced-parameter");
  const [name] = readdirSync(project.at(".ghidra-harness/shrunk"));
  const [{ id, steps }] = parse(project.read(`.ghidra-harness/shrunk/${name}`)).cases;
  const whole = generated([0]).find((each) => each.id === id.replace("shrunk", "explore"));
  expect(steps.length).toBeLessThan(whole.steps.length / 2);
});

test.concurrent("--seed adds cases, --explore goes on from there, and an id alone runs its case again", async (context) => {
  const project = workspace({}, context);
  const id = "explore/values/set_comment";
  const run = await project.cli("run", "--grep", id, "--seed", "40", "--explore", "1");
  expect(run.exitCode, run.all).toBe(0);
  expect(Object.keys(project.statuses()).slice(0, 3)).toEqual([id, `${id}@seed-40`, `${id}@seed-41`]);
  const results = project.results();
  await project.cli("judge", ".ghidra-harness");
  expect(project.results()).toEqual(results);

  await project.cli("run", "--grep", `${id}@seed-41`);
  expect(project.statuses()).toEqual({ [`${id}@seed-41`]: "pass" });
});

test.concurrent("a token on stderr counts for each case that made the server print it", async (context) => {
  const project = workspace({}, context);
  const some = ["--server", "gui", "--grep", "faults/write/status-", "--quick"];
  await project.cli("run", ...some, "--", ...mutant("token-in-debug-log"));
  expect(project.statuses()).toEqual({ "faults/write/status-5xx": "fail", "faults/write/status-4xx": "fail" });
});

test.concurrent("the cases that share a server also pass when all of them run on HTTP", async (context) => {
  const project = workspace({}, context);
  const run = await project.cli("run", "--suite", "groups", "--transport", "http");
  expect(run.exitCode, run.all).toBe(0);
});

test.concurrent("a late retry counts for its own case, and not for those that ran meanwhile", async (context) => {
  const project = workspace({}, context);
  const ids = ["faults/write/status-5xx", "faults/write/dropped-unread", "faults/write/status-4xx"];
  await project.cli("run", "--server", "gui", ...ids.flatMap((id) => ["--grep", id]), "--", ...mutant("retries-later"));
  expect(project.statuses()).toEqual({ [ids[0]]: "fail", [ids[1]]: "pass", [ids[2]]: "pass" });
  expect(new Set(project.results().cases.map(({ log }) => log)).size).toBe(1);
});

test.concurrent("a write that is sent again nine seconds after its timeout is seen", async (context) => {
  const project = workspace({}, context);
  await project.cli("run", "--server", "gui", "--grep", "faults/timeout", "--", ...mutant("resends-after-timeout"));
  const { findings } = project.results().cases.find(({ id }) => id === "faults/timeout");
  expect(findings.map(({ check }) => check).sort()).toEqual(["request.awaited", "request.once"]);
});

test.concurrent("a session that ends with its event stream fails", async (context) => {
  const project = workspace({}, context);
  await project.cli("run", "--grep", "http/stream/dropped", "--", ...mutant("ends-session-with-stream"));
  expect(project.statuses()["http/stream/dropped"]).toBe("fail");
});

test.concurrent("a leaked token is reported, and is in none of the run's files", async (context) => {
  const project = workspace({}, context);
  const token = ["--env", "GHIDRA_MCP_AUTH_TOKEN=the-token-of-a-user"];
  const cases = `cases: [{ id: mine/leak, steps: [{ call: $write, replies: [{ status: 500 }], expect: { forwarded: true } }] }]`;
  project.write("leak.yaml", cases);
  const run = await project.cli("run", "--cases", "leak.yaml", ...token, "--", ...mutant("token-in-errors"));
  expect(project.results().cases[0].findings.map(({ check }) => check)).toEqual(["token.kept"]);
  const files = readdirSync(project.at(".ghidra-harness"), { recursive: true }).filter((name) =>
    /\.(jsonl?|txt|html|xml)$/.test(name),
  );
  expect([run.all, ...files.map((name) => project.read(`.ghidra-harness/${name}`))].join()).not.toContain(
    "the-token-of",
  );
});

test.concurrent("a token at a decoy fails even a case that only warns of the decoy", async (context) => {
  const testCase = {
    id: "mine/decoy",
    level: "should",
    needs: ["auth-token"],
    env: { GHIDRA_DEBUGGER_URL: ["$", "{other.url}"].join(""), GHIDRA_DEBUGGER_TOOLS: "1" },
    backends: { main: { only: ["/get_metadata"] }, other: { decoy: true } },
    steps: [{ call: "debugger_status", expect: { forwarded: true } }],
  };
  const project = workspace({ "decoy.yaml": JSON.stringify({ cases: [testCase] }) }, context);
  const run = await project.cli("run", "--cases", "decoy.yaml", "--", ...mutant("token-to-debugger"));
  const findings = project.results().cases[0].findings.map(({ check, level }) => `${check} ${level}`);
  expect([run.exitCode, ...findings]).toEqual([1, "request.never should", "token.kept must"]);
});

test.concurrent("a catalog that a model API refuses for its size is a warning", async (context) => {
  const project = workspace({}, context);
  await project.cli("run", "--grep", "catalog/size");
  const [{ status, findings }] = project.results().cases;
  expect([status, ...shown(findings).map(({ check }) => check)]).toEqual(["warn", "catalog.size"]);

  project.write(
    "lazy.yaml",
    "{ name: lazy, extends: ghidra-mcp, flags: [--lazy, --default-groups, comment], load: [] }",
  );
  await project.cli("run", "--grep", "catalog/size", "--target", "lazy.yaml");
  expect(project.statuses()).toEqual({ "catalog/size": "pass" });
});

test.concurrent("a quick run leaves out the waits and the search, says so, and gives no evidence", async (context) => {
  const project = workspace({}, context);
  const run = await project.cli("run", "--quick", "--suite", "faults");
  expect(run.exitCode, run.all).toBe(0);
  expect(run.stdout).toContain("This was a quick run");
  const cases = JSON.parse(project.read(".ghidra-harness/run.json")).sessions.flatMap((session) => session.cases);
  expect(cases.map(({ id }) => id)).toContain("faults/write/status-5xx");
  expect(cases.filter(({ slow, watch }) => slow || watch)).toEqual([]);
  const listed = selectCases({ suites: [], casePaths: [], transports: [], profiles: [], quick: true }, loadSubject({}));
  expect(listed.filter(({ testCase }) => testCase.id.startsWith("explore/"))).toEqual([]);

  const record = await project.cli("evidence", "record", ".ghidra-harness", "--release", "1.0.0", "--file", "e.json");
  expect(record.exitCode).not.toBe(0);
  expect(record.all).toContain("a quick run gives no evidence");
});

test.for([
  [["--quick", "--seed", "2"], "--quick leaves out the search"],
  [["--quick", "--baseline", "b.yaml", "--update-baseline"], "Leave out --quick"],
  [["--explore", "5", "--shard", "1/2"], "could not be merged"],
  [["--explore", "5", "--suite", "catalog"], "Add --suite explore"],
  [["--last-failed"], "holds no finished run"],
])("%j is refused", async ([args, message]) => {
  const run = await workspace().cli("run", ...args);
  expect([run.exitCode, run.stderr]).toEqual([2, expect.stringContaining(message)]);
});

test.concurrent("--last-failed runs just the failures, and everything once there are none", async (context) => {
  const project = workspace({}, context);
  const some = ["--grep", "arguments/zero", "--grep", "arguments/false"];
  await project.cli("run", ...some, "--", ...mutant("drops-zero"));
  expect(project.statuses()).toEqual({ "arguments/zero": "fail", "arguments/false": "pass" });

  const elsewhere = await project.cli("run", "--last-failed", "--suite", "catalog");
  expect([elsewhere.exitCode, elsewhere.stderr]).toEqual([2, expect.stringContaining("do not select arguments/zero")]);
  await project.cli("run", "--last-failed");
  expect(project.statuses()).toEqual({ "arguments/zero": "pass" });
  await project.cli("run", "--last-failed", ...some);
  expect(project.statuses()).toEqual({ "arguments/zero": "pass", "arguments/false": "pass" });
});
