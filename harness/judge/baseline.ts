import type { AcceptedGap, Baseline, BaselineEntry } from "../../cases/format/baseline.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import { someOf } from "../../reports/plain-text.ts";
import { type CaseResult, type Finding, hasRun, type StaleEntry } from "../../reports/results.ts";
import { SETUP_CHECKS } from "./checks.ts";
import { statusOf } from "./finding.ts";

/** With the ids in it that no suite has. */
type Loaded = Baseline & { unknownCases: string[] };

const UPDATE = "Run with --update-baseline";
const REMOVE = "Remove the entry, or run with --update-baseline";

/** Marks the findings and gaps that the baseline accepts, and lists its entries that are no longer true. */
export function applyBaseline(
  results: CaseResult[],
  { known, untested = [], unknownCases }: Loaded,
): { cases: CaseResult[]; stale: StaleEntry[] } {
  const entries = groupBy(known, (entry) => entry.case);
  const gaps = groupBy(untested, (gap) => gap.case);
  const cases = results.map((result) =>
    isGap(result)
      ? withGapAccepted(result, gaps.get(result.id) ?? [])
      : withFindingsAccepted(result, entries.get(result.id) ?? []),
  );

  const byId = new Map(cases.map((result) => [result.id, result]));
  const unknown = new Set(unknownCases);
  const staleEntry = (id: string, check: string, problemIn: (result: CaseResult) => string | undefined) => {
    const result = byId.get(id);
    const problem = unknown.has(id) ? "no case has this id. Remove the entry" : result && problemIn(result);
    return problem ? [{ case: id, check, problem }] : [];
  };
  const stale = [
    ...known.flatMap((entry) => staleEntry(entry.case, entry.check, (result) => staleness(entry, result))),
    ...untested.flatMap((gap) => staleEntry(gap.case, "untested", (result) => stalenessOfGap(gap, result))),
  ];
  return { cases, stale };
}

function withFindingsAccepted(result: CaseResult, entries: BaselineEntry[]): CaseResult {
  if (!reachedVerdict(result)) return result;
  const findings = result.findings.map((finding): Finding => {
    const candidates = entries.filter(
      ({ check, tools = [] }) => check === finding.check && isWithin(finding.tools, tools),
    );
    const entry = candidates.find(({ received }) => !received || isWithin(finding.pins ?? [], received));
    if (entry) return { ...finding, known: entry.reason };
    return candidates[0]
      ? { ...finding, unaccepted: beyond(finding.pins ?? [], candidates[0].received ?? []) }
      : finding;
  });
  const status = statusOf(findings);
  // A failure outranks a doubt, but once the failure is accepted the doubt stands.
  return { ...result, findings, status: result.reason && status !== "fail" ? "inconclusive" : status };
}

function withGapAccepted(result: CaseResult, gaps: AcceptedGap[]): CaseResult {
  const [first] = gaps;
  if (!first) return result;
  const unaccepted = beyond(
    result.untestedTools ?? [],
    gaps.flatMap(({ tools = [] }) => tools),
  );
  if (unaccepted.length > 0) {
    return { ...result, reason: `${result.reason}. The baseline does not accept ${someOf(unaccepted)}` };
  }
  return { ...result, status: "skip", skipKind: "accepted", reason: `untested, and accepted: ${first.reason}` };
}

function staleness({ check, tools = [], received = [] }: BaselineEntry, result: CaseResult): string | undefined {
  if (!reachedVerdict(result)) return undefined;
  const findings = result.findings.filter((finding) => finding.check === check);
  if (findings.length === 0) return `the case now passes this check. ${REMOVE}`;
  const mended = beyond(
    tools,
    findings.flatMap((finding) => finding.tools),
  );
  if (mended.length > 0) return `it no longer affects ${mended.join(", ")}. Remove them from its tools`;
  // A value that took another's place is reported once, as the finding.
  if (findings.some(({ level, known }) => level === "must" && !known)) return undefined;
  const gone = beyond(
    received,
    findings.flatMap(({ pins = [] }) => pins),
  );
  return gone.length > 0 ? `it no longer receives ${someOf(gone, 3)}. ${UPDATE}` : undefined;
}

function stalenessOfGap({ tools = [] }: AcceptedGap, result: CaseResult): string | undefined {
  if (reachedVerdict(result)) return `the case is now tested. ${REMOVE}`;
  const tested = result.untestedTools ? beyond(tools, result.untestedTools) : [];
  return tested.length > 0 ? `it no longer leaves out ${someOf(tested)}. ${UPDATE}` : undefined;
}

/** The baseline that accepts this run. Entries for cases that reached no verdict stay as they are. */
export function updatedBaseline(results: CaseResult[], { known, untested = [], unknownCases }: Loaded): Baseline {
  const judged = results.filter(reachedVerdict);
  const gaps = results.filter(isGap);
  const idsOf = (cases: CaseResult[]): Set<string> => new Set([...cases.map(({ id }) => id), ...unknownCases]);
  const [renewed, renewedGaps] = [idsOf(judged), idsOf([...judged, ...gaps])];
  return {
    known: [
      ...known.filter((entry) => !renewed.has(entry.case)),
      ...judged.flatMap((each) => entriesFor(each, known)),
    ].sort(inOrder),
    untested: [
      ...untested.filter((gap) => !renewedGaps.has(gap.case)),
      ...gaps.map(({ id, title, reason = "", untestedTools }) => ({
        case: id,
        ...(untestedTools && { tools: untestedTools }),
        reason: untested.find((gap) => gap.case === id)?.reason ?? title ?? reason,
      })),
    ].sort(inOrder),
  };
}

function entriesFor({ id, title, findings }: CaseResult, known: BaselineEntry[]): BaselineEntry[] {
  const byCheck = groupBy(
    findings.filter((finding) => !finding.known),
    ({ check }) => check,
  );
  return [...byCheck].flatMap(([check, group]) => {
    const earlier = known.find((entry) => entry.case === id && entry.check === check);
    if (!earlier && group.every(({ level }) => level === "should")) return [];
    const tools = [...new Set(group.flatMap((finding) => finding.tools))].sort();
    const received = [...new Set(group.flatMap(({ pins = [] }) => pins))].sort();
    const reason = earlier?.reason ?? title ?? group[0].message;
    return [{ case: id, check, ...(tools.length > 0 && { tools }), received, reason }];
  });
}

function inOrder(a: { case: string; check?: string }, b: { case: string; check?: string }): number {
  return `${a.case} ${a.check}` < `${b.case} ${b.check}` ? -1 : 1;
}

/** A call that a live program can only answer with an error is as untested as one that was never made. */
function isGap({ status, onlyErrors }: CaseResult): boolean {
  return status === "untested" || (status === "inconclusive" && onlyErrors === true);
}

function reachedVerdict(result: CaseResult): boolean {
  const { status, findings } = result;
  return hasRun(result) && status !== "inconclusive" && !findings.some(({ check }) => SETUP_CHECKS.includes(check));
}

function beyond(values: string[], accepted: string[]): string[] {
  const held = new Set(accepted);
  return values.filter((value) => !held.has(value));
}

function isWithin(values: string[], accepted: string[]): boolean {
  return beyond(values, accepted).length === 0;
}

type Source = Pick<Manifest, "agentBaseline">;

/** Marks the shortcomings that are known of each agent. */
export function applyAgentBaseline({ agentBaseline }: Source, results: CaseResult[]): CaseResult[] {
  return agentBaseline ? applyBaseline(results, { known: agentBaseline.known, unknownCases: [] }).cases : results;
}

export function staleAgentEntries({ agentBaseline }: Source, results: CaseResult[]): StaleEntry[] {
  return agentBaseline?.exact ? applyBaseline(results, { known: agentBaseline.known, unknownCases: [] }).stale : [];
}
