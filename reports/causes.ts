import { groupBy } from "../cases/format/io/lists.ts";
import type { Level } from "../cases/format/vocabulary.ts";
import type { CaseResult, Finding, Status } from "./results.ts";

/** One harm, however many cases it shows in. The finding is the first case's, with the tools of all. */
export interface Cause {
  finding: Finding;
  cases: [CaseResult, ...CaseResult[]];
}

/** The causes at one level that no baseline accepts, or else those that one does. */
export function causesOf(cases: readonly CaseResult[], kind: Level | "known"): Cause[] {
  const found = cases.flatMap((result) =>
    result.findings
      .filter(({ level, known }) => (known ? "known" : level) === kind)
      .map((finding) => ({ result, finding })),
  );
  const groups = groupBy(found, ({ finding }) => `${finding.check} ${finding.message} ${finding.known}`);
  return [...groups.values()].map(([first, ...others]) => ({
    finding: { ...first.finding, tools: [...new Set([first, ...others].flatMap(({ finding }) => finding.tools))] },
    cases: [first.result, ...others.map(({ result }) => result)],
  }));
}

export function reasonsOf(cases: readonly CaseResult[], status: Status): { reason: string; ids: string[] }[] {
  const matching = cases.filter((result) => result.status === status);
  return [...groupBy(matching, ({ reason = "" }) => reason)].map(([reason, group]) => ({
    reason,
    ids: group.map(({ id }) => id),
  }));
}
