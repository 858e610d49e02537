import { groupBy } from "../cases/format/io/lists.ts";
import type { Level } from "../cases/format/vocabulary.ts";
import type { CaseResult, Finding, Status } from "./results.ts";

/** With the checks that fail because of it. */
export type Folded = Finding & { consequences?: string[] };

/** One harm, however many cases it shows in. The finding is the first case's, with the tools of all. */
export interface Cause {
  finding: Folded;
  cases: [CaseResult, ...CaseResult[]];
  /** Each case's own finding. */
  found: { result: CaseResult; finding: Folded }[];
}

/** Results of an earlier release have no rank. */
export function harmRank({ rank = Number.MAX_SAFE_INTEGER }: Pick<Finding, "rank">): number {
  return rank;
}

function kindOf({ level, known }: Finding): Level | "known" {
  return known ? "known" : level;
}

/** A case's findings as they are printed. A consequence goes under its cause, unless that is accepted or only warns. */
export function withConsequences({ findings }: Pick<CaseResult, "findings">): Folded[] {
  const causeOf = (finding: Finding): Finding | undefined => {
    const cause = findings.find((other) => other.check === finding.followsFrom && kindOf(other) === kindOf(finding));
    return cause && (causeOf(cause) ?? cause);
  };
  return findings
    .filter((finding) => !causeOf(finding))
    .map((finding) => {
      const consequences = [...new Set(findings.flatMap((other) => (causeOf(other) === finding ? other.check : [])))];
      return consequences.length > 0 ? { ...finding, consequences } : finding;
    });
}

/** The causes at one level that no baseline accepts, or else those that one does. The most harmful come first. */
export function causesOf(cases: readonly CaseResult[], kind: Level | "known"): Cause[] {
  const found = cases.flatMap((result) =>
    withConsequences(result)
      .filter((finding) => kindOf(finding) === kind)
      .map((finding) => ({ result, finding })),
  );
  const groups = groupBy(found, ({ finding }) =>
    JSON.stringify([finding.check, finding.message, finding.known, finding.signature]),
  );
  const worstFirst = [...groups.values()].sort(([a], [b]) => harmRank(a.finding) - harmRank(b.finding));
  return worstFirst.map(([first, ...others]) => ({
    finding: { ...first.finding, tools: [...new Set([first, ...others].flatMap(({ finding }) => finding.tools))] },
    cases: [first.result, ...new Set(others.flatMap(({ result }) => (result === first.result ? [] : result)))],
    found: [first, ...others],
  }));
}

export function reasonsOf(cases: readonly CaseResult[], status: Status): { reason: string; ids: string[] }[] {
  const matching = cases.filter((result) => result.status === status);
  return [...groupBy(matching, ({ reason = "" }) => reason)].map(([reason, group]) => ({
    reason,
    ids: group.map(({ id }) => id),
  }));
}
