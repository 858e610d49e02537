import type { Cause } from "./causes.ts";
import { plain, shellWords, someOf } from "./plain-text.ts";
import { type CaseResult, type Finding, type Results, type StaleEntry, suiteOf } from "./results.ts";

/** A folder of its own, since a run replaces the one that it finds. */
const RERUN_OUT = ".ghidra-harness/rerun";

export function rerunCommand({ rerun }: Results["run"], id: string): string {
  const command = ["--out", RERUN_OUT, ...(rerun.command.length > 0 ? ["--", ...rerun.command] : [])];
  if (rerun.options.includes("--policy")) return shellWords(["ghidra-harness", "audit", ...rerun.options, ...command]);
  // A suite that is named has to run, so only the case's own stays.
  const isOtherSuite = (at: number): boolean =>
    rerun.options[at] === "--suite" && rerun.options[at + 1] !== suiteOf(id);
  const options = rerun.options.filter((_, at) => !isOtherSuite(at) && !isOtherSuite(at - 1));
  return shellWords(["ghidra-harness", "run", ...options, "--grep", id, ...command]);
}

/** What follows a finding's headline, in every report: the values, the tools, the log lines, and how to rerun it. */
export function findingDetails(finding: Finding, result: CaseResult, run: Results["run"], folder = "."): string[] {
  const rows: [string, string | undefined][] = [
    ["expected", finding.expected],
    ["received", finding.received],
    ["baseline", finding.unaccepted && `its entry does not hold ${someOf(finding.unaccepted, 3)}`],
    ["tools", someOf(finding.tools) || undefined],
    ...(result.cites ?? []).map((source, index): [string, string] => [index ? "" : "cites", source]),
    ["log", result.log ? `${folder}/${result.log}` : undefined],
    ...finding.logLines.map(({ line, text }): [string, string] => ["", `${line}: ${text}`]),
    ...(result.stderr?.split("\n") ?? []).map((line, index): [string, string] => [index ? "" : "stderr", `| ${line}`]),
    ["rerun", rerunCommand(run, result.id)],
  ];
  return rows.flatMap(([label, value]) => (value === undefined ? [] : [`${label.padEnd(9)} ${plain(value)}`]));
}

export function causeDetails({ finding, cases }: Cause, run: Results["run"], folder: string): string[] {
  const others = cases.slice(1).map(({ id }) => id);
  return [
    plain(finding.message),
    ...(others.length > 0 ? [`also in   ${plain(someOf(others, 4))}`] : []),
    ...findingDetails(finding, cases[0], run, folder),
  ];
}

export function describeStale(entry: StaleEntry): string {
  return `baseline entry ${entry.case} [${entry.check}]: ${entry.problem}`;
}
