import { expect, test, vi } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { NAMES } from "../../fake-ghidra/rea/sample.ts";
import { generateElf64 } from "../../fixtures/generators/elf64.ts";
import { withConsequences } from "../../reports/causes.ts";
import { suiteOf } from "../../reports/results.ts";
import { writtenCases } from "../plan/suites.ts";
import { NODE, workspace } from "./workspace.testkit.ts";

vi.setConfig({ maxConcurrency: 4 });

const mutant = (name) => ["--", NODE, packagePath("dist/fixtures/rea-stand-in/mutants.js"), name];
const CASES = writtenCases("rea").map(({ testCase }) => testCase);

/** Each mutant of the stand-in, and the one check by which each of these cases must catch it. */
const MUTANTS = {
  "imports-writable": { "rea/handshake/launch": "wire.missing-parameter" },
  "trusts-any-greeting": { "rea/handshake/stranger": "request.never" },
  "never-relaunches": { "rea/handshake/retry": "result.succeeds" },
  "ignores-offset": { "rea/listing": "argument.intact" },
  "drops-carriage-returns": { "rea/pseudocode": "result.intact" },
  "promises-text": { "rea/output-schemas": "result.schema" },
  "skips-a-row": { "rea/30000-procedures": "pages.exact" },
  "renames-a-row": { "rea/30000-procedures": "result.intact" },
  "untyped-failures": { "rea/timeout/decompiler": "result.content" },
  "restarts-on-failure": { "rea/timeout/decompiler": "request.never" },
  "answers-newest-call": { "rea/timeout/no-reply": "result.intact", "rea/cancel": "result.intact" },
  "hides-failures": { "rea/crash": "result.shows-failure" },
  "marks-the-binary": { "rea/binary-unchanged": "binary.unchanged" },
  "keeps-folder": { "rea/cleanup/close": "cleanup.files" },
  "renames-folder": { "rea/cleanup/exit": "cleanup.files" },
  "leaves-a-helper": { "rea/cleanup/exit": "cleanup.processes" },
  "never-kills": { "rea/cleanup/exit-while-busy": "cleanup.processes" },
};

test("every case has a mutant", () => {
  expect(new Set(Object.values(MUTANTS).flatMap(Object.keys))).toEqual(new Set(CASES.map(({ id }) => id)));
});

test("the fake's names are those of the binary that it is given", () => {
  const symbols = generateElf64().files[0].symbols.map(({ name, address }) => ({ value: name, address }));
  expect(NAMES).toMatchObject(symbols);
});

test.concurrent("the stand-in passes every suite under its own name, and nothing is left", async (context) => {
  const project = workspace({}, context);
  const { exitCode, all } = await project.cli("run", "--target", "rea");
  expect(project.statuses(), all).toMatchObject(Object.fromEntries(CASES.map(({ id }) => [id, "pass"])));
  const passed = project.results().cases.filter(({ status }) => status === "pass");
  expect([...new Set(passed.map(({ id }) => suiteOf(id)))].sort()).toEqual([
    "arguments",
    "catalog",
    "explore",
    "faults",
    "rea",
    "routing",
  ]);
  expect([exitCode, project.results().run.server]).toEqual([0, "the built-in rea-stand-in"]);
  expect(project.leftovers()).toEqual([]);
});

test.concurrent.for([
  ["ignores-direction", "routing/procedure_references", "argument.intact"],
  ["hides-not-found", "faults/each-read/xrefs", "result.shows-failure"],
  ["normalises-names", "explore/values/procedure_info", "argument.intact"],
])("%s is caught by %s", async ([name, id, check], context) => {
  const project = workspace({}, context);
  const { all } = await project.cli("run", "--target", "rea", "--grep", id, ...mutant(name));
  const findings = project.results().cases.flatMap(withConsequences);
  expect([...new Set(findings.map((finding) => finding.check))], all).toEqual([check]);
});

test.concurrent.for(Object.entries(MUTANTS))("%s is caught", async ([name, checks], context) => {
  // There is no point in waiting for what the mutant never tidies up.
  const kept = { "cleanup.files": "temporary-files", "cleanup.processes": "processes" }[Object.values(checks)[0]];
  const hurried = (step) => (kept && step.inspect === kept ? { ...step, within: 0.2 } : step);
  const cases = CASES.filter(({ id }) => id in checks).map((each) => ({ ...each, steps: each.steps.map(hurried) }));
  const project = workspace({ "cases.yaml": JSON.stringify({ cases }) }, context);
  const { all } = await project.cli("run", "--target", "rea", "--cases", "cases.yaml", ...mutant(name));
  const found = project.results().cases.map((result) => [
    result.id,
    withConsequences(result)
      .map(({ check }) => check)
      .join(),
  ]);
  expect(Object.fromEntries(found), all).toEqual(checks);
  expect(project.leftovers()).toEqual([]);
});

test.concurrent("a version with no profile gets the cases that call no tool, and the others are untested", async (context) => {
  const project = workspace({ "mine.yaml": "{ name: mine, extends: rea, versions: [3.2.0] }" }, context);
  const run = (target) =>
    project.cli("run", "--target", target, "--grep", "rea/", "--grep", "catalog/names", ...mutant("later-version"));
  const { exitCode, stdout } = await run("rea");
  expect(stdout).toContain('is "rea-stand-in" "3.2.0", and the target rea has a profile only for 3.1.0');
  expect(exitCode).toBe(3);
  expect(project.statuses()).toMatchObject({ "catalog/names": "pass", "rea/listing": "untested" });
  expect(project.results().tools.called).toBe(0);
  expect(
    (await project.cli("run", "--target", "mine.yaml", "--grep", "listing", ...mutant("later-version"))).exitCode,
  ).toBe(0);
});
