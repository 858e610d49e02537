import { groupBy } from "../cases/format/io/lists.ts";
import type { Level } from "../cases/format/vocabulary.ts";
import type { CaseResult, Finding, Status } from "./results.ts";

/** One harm, however many cases it shows in. The finding is the first case's, with the tools of all. */
export interface Cause {
  finding: Finding;
  cases: [CaseResult, ...CaseResult[]];
}

/** What keeps everything else from being tested, then what changes or gives away the user's work, and then the rest. */
const MOST_HARMFUL_FIRST = [
  /^server\.(starts|connects)/,
  /^(guard\.holds|request\.never|program\.|binary\.)/,
  /^(request\.(once|stray)|agent\.calls-once|wire\.(misplaced-parameter|ignored-dry-run)|tool\.(dry-run|prefix|distinct))/,
  /^(token\.|http\.refuses|plugin\.files)/,
  /^(argument\.|wire\.(misread-value|missing-parameter|undeclared-parameter)|agent\.keeps-arguments|request\.(arrives|order))/,
  /^(result\.(shows-failure|intact|content)|pages\.)/,
  /^(server\.|rpc\.|stdout\.|request\.)/,
  /^(wire\.|result\.|tool\.listed|agent\.)/,
  /./,
];

export function harmRank({ check }: Pick<Finding, "check">): number {
  return MOST_HARMFUL_FIRST.findIndex((pattern) => pattern.test(check));
}

/** What tells apart findings of one check that have different causes. Cases that differ only in their values share it. */
function signatureOf(
  { check, expected = "", received = "", provocations = [] }: Finding,
  { title = "" }: CaseResult,
): string {
  if (check === "wire.misread-value") return /, (?:which|and|but) ((?:\S+ ){1,5})/.exec(received)?.[1] ?? "";
  // One bug loses `false`, and another loses an empty text.
  if (check.startsWith("argument.")) return /: (false|0|""|null)$/.exec(expected)?.[1] ?? "";
  if (/^(?!tool\.listed)(wire|tool|catalog|server|stdout|token|agent|guard|audit)\./.test(check)) return "";
  const last = provocations.findLast((sentence) => !sentence.startsWith("The server was started"));
  if (last === undefined) return check === "result.intact" || check === "request.arrives" ? "" : title;
  return last.replace(/ (with )?["{[].*|(?<!\S)\S*[/\d]\S*/g, "");
}

/** The causes at one level that no baseline accepts, or else those that one does. The most harmful come first. */
export function causesOf(cases: readonly CaseResult[], kind: Level | "known"): Cause[] {
  const found = cases.flatMap((result) =>
    result.findings
      .filter(({ level, known }) => (known ? "known" : level) === kind)
      .map((finding) => ({ result, finding })),
  );
  const groups = groupBy(found, ({ finding, result }) =>
    JSON.stringify([finding.check, finding.message, finding.known, signatureOf(finding, result)]),
  );
  const worstFirst = [...groups.values()].sort(([a], [b]) => harmRank(a.finding) - harmRank(b.finding));
  return worstFirst.map(([first, ...others]) => ({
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
