import { groupBy } from "../cases/format/io/lists.ts";
import { withConsequences } from "./causes.ts";
import { findingDetails } from "./failure-text.ts";
import { plain } from "./plain-text.ts";
import { type CaseResult, type Finding, nothingRan, type Results, suiteOf, summarize } from "./results.ts";

/** JUnit XML. Whatever makes the run exit non-zero is a failure or an error here too, so a CI page cannot look green. */
export function junitReport(results: Results): string {
  const cases = [...results.cases, ...runProblems(results)];
  const suites = [...groupBy(cases, ({ id }) => suiteOf(id))].flatMap(([name, members]) => [
    `  <testsuite name="${xml(name)}" ${totals(members)}>`,
    ...members.map((result) => `    ${testCase(result, results)}`),
    "  </testsuite>",
  ]);
  const root = `<testsuites name="ghidra-harness" ${totals(cases)}>`;
  return ['<?xml version="1.0" encoding="UTF-8"?>', root, ...suites, "</testsuites>", ""].join("\n");
}

function runProblems({ staleBaseline, cases }: Results): CaseResult[] {
  const problem = (id: string, status: CaseResult["status"], reason: string): CaseResult => ({
    id,
    status,
    reason,
    findings: [],
    log: null,
  });
  return [
    ...staleBaseline.map((entry) => problem(`baseline/${entry.case} ${entry.check}`, "fail", entry.problem)),
    ...(nothingRan({ cases }) ? [problem("run/any-case", "inconclusive", "No case ran.")] : []),
  ];
}

function totals(cases: CaseResult[]): string {
  const { total, fail, untested, inconclusive, skip, known } = summarize(cases);
  return `tests="${total}" failures="${fail}" errors="${untested + inconclusive}" skipped="${skip + known}"`;
}

function testCase(result: CaseResult, { run }: Results): string {
  const { id, status, findings, reason = "", ms = 0 } = result;
  const printed = withConsequences(result);
  const details = printed
    .flatMap((finding) => [headline(finding), ...findingDetails(finding, result, run)])
    .map(xml)
    .join("\n");
  const failing = printed.find(({ level, known }) => level === "must" && !known);
  // GitLab shows the body of a failure or an error, and not its message.
  const body = {
    pass: "",
    warn: `<system-out>${details}</system-out>`,
    fail: `<failure type="${xml(failing?.check ?? "baseline")}" message="${xml(failing?.message ?? reason)}">${details || xml(reason)}</failure>`,
    known: `<skipped message="${xml(`known failure: ${findings.find(({ known }) => known)?.known}`)}"/>`,
    skip: `<skipped message="${xml(reason)}"/>`,
    untested: `<error type="untested" message="${xml(reason)}">${xml(reason)}</error>`,
    inconclusive: `<error type="inconclusive" message="${xml(reason)}">${xml(reason)}</error>`,
  }[status];
  return `<testcase classname="${xml(suiteOf(id))}" name="${xml(id)}" time="${(ms / 1000).toFixed(3)}">${body}</testcase>`;
}

function headline({ level, check, message }: Finding): string {
  return `${level} [${check}] ${message}`;
}

function xml(text: string): string {
  return plain(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
