import type { AcceptedGap, Baseline, BaselineEntry } from "../../../cases/format/baseline.ts";
import { groupBy, without } from "../../../cases/format/io/lists.ts";
import type { Manifest } from "../../../cases/format/manifest.ts";
import { someOf } from "../../../reports/plain-text.ts";
import { type CaseResult, type Finding, hasRun, type StaleEntry } from "../../../reports/results.ts";
import { CHECKS, isOfSetup } from "../checks/all.ts";
import { isFact } from "../findings/facts.ts";
import { statusOf } from "../findings/finding.ts";

/** With the ids in it that no suite has, and whether the run had only some of the default cases. */
type Loaded = Baseline & { unknownCases: string[]; isNarrow?: boolean };

const UPDATE = "Run with --update-baseline";
const REMOVE = "Remove the entry, or run with --update-baseline";

/** Marks the findings and gaps that a baseline accepts. */
export function applyBaseline(results: CaseResult[], { known, untested = [] }: Baseline): CaseResult[] {
  const entries = groupBy(known, (entry) => entry.case);
  const gaps = groupBy(untested, (gap) => gap.case);
  return results.map((result) => {
    if (isGap(result)) return withGapAccepted(result, gaps.get(result.id) ?? []);
    if (!reachedVerdict(result)) return result;
    // What a server does as it starts shows in whichever case comes first, so any entry can accept it.
    const findings = result.findings.map((finding) =>
      accepted(finding, finding.atStart ? known : (entries.get(result.id) ?? [])),
    );
    const status = statusOf(findings);
    // A failure outranks a doubt, but once the failure is accepted the doubt stands.
    return { ...result, findings, status: result.reason && status !== "fail" ? "inconclusive" : status };
  });
}

function accepted(finding: Finding, entries: BaselineEntry[]): Finding {
  const candidates = entries.filter(
    ({ check, tools = [] }) => check === finding.check && without(finding.tools, tools).length === 0,
  );
  const unheld = ({ received }: BaselineEntry): string[] =>
    (finding.facts ?? []).flatMap((fact) =>
      received?.some((stored) => isFact(stored, fact)) === false ? fact.text : [],
    );
  const entry = candidates.find((each) => unheld(each).length === 0);
  if (entry) return { ...finding, known: entry.reason };
  return candidates[0] ? { ...finding, unaccepted: [...new Set(unheld(candidates[0]))] } : finding;
}

/** The entries that are no longer true of results to which the baseline has been applied. */
export function staleEntries(results: CaseResult[], baseline: Loaded): StaleEntry[] {
  const { known, untested = [], unknownCases } = baseline;
  const byId = new Map(results.map((result) => [result.id, result]));
  const atStart = results.flatMap(({ findings }) => findings.filter((finding) => finding.atStart));
  const staleEntry = (id: string, check: string, problemIn: (result: CaseResult) => string | undefined) => {
    const result = byId.get(id);
    const problem = unknownCases.includes(id) ? "no case has this id. Remove the entry" : result && problemIn(result);
    return problem ? [{ case: id, check, problem }] : [];
  };
  return [
    ...known.flatMap((entry) =>
      staleEntry(entry.case, entry.check, (result) =>
        mayGoUnseen(entry, baseline) ? undefined : staleness(entry, result, atStart),
      ),
    ),
    ...untested.flatMap((gap) => staleEntry(gap.case, "untested", (result) => stalenessOfGap(gap, result))),
  ];
}

function mayGoUnseen({ check }: BaselineEntry, { isNarrow = false }: Loaded): boolean {
  return isNarrow && CHECKS.get(check)?.mayBeHeldBack === true;
}

function withGapAccepted(result: CaseResult, gaps: AcceptedGap[]): CaseResult {
  const [first] = gaps;
  if (!first) return result;
  const named = gaps.flatMap(({ tools = [] }) => tools);
  const unaccepted = without(result.untestedTools ?? [], named);
  if (unaccepted.length > 0) {
    return { ...result, reason: `${result.reason}. The baseline does not accept ${someOf(unaccepted)}` };
  }
  return { ...result, status: "skip", skipKind: "accepted", reason: `untested, and accepted: ${first.reason}` };
}

function staleness(
  { check, tools = [], received = [] }: BaselineEntry,
  result: CaseResult,
  atStart: Finding[],
): string | undefined {
  if (!reachedVerdict(result)) return undefined;
  const findings = [...result.findings, ...atStart].filter((finding) => finding.check === check);
  if (findings.length === 0) return `the case now passes this check. ${REMOVE}`;
  const affected = findings.flatMap((finding) => finding.tools);
  const mended = without(tools, affected);
  if (mended.length > 0) return `it no longer affects ${mended.join(", ")}. Remove them from its tools`;
  // A value that took another's place is reported once, as the finding.
  if (findings.some(({ level, known }) => level === "must" && !known)) return undefined;
  const gone = received.filter(
    (stored) => !findings.some(({ facts = [] }) => facts.some((fact) => isFact(stored, fact))),
  );
  return gone.length > 0 ? `it no longer receives ${someOf(gone, 3)}. ${UPDATE}` : undefined;
}

function stalenessOfGap({ tools = [], onSomeMachines }: AcceptedGap, result: CaseResult): string | undefined {
  if (reachedVerdict(result) && !onSomeMachines) return `the case is now tested. ${REMOVE}`;
  const tested = result.untestedTools ? without(tools, result.untestedTools) : [];
  return tested.length > 0 ? `it no longer leaves out ${someOf(tested)}. ${UPDATE}` : undefined;
}

/** The baseline that accepts this run. Entries for cases that reached no verdict stay as they are. */
export function updatedBaseline(results: CaseResult[], baseline: Loaded): Baseline {
  const { known, untested = [], unknownCases } = baseline;
  const judged = results.filter(reachedVerdict);
  const gaps = results.filter(isGap);
  const isAmong = (cases: CaseResult[], id: string): boolean =>
    unknownCases.includes(id) || cases.some((each) => each.id === id);
  // One entry is enough for what the server does as it starts. It stays with the case that has it.
  const starts = judged.filter(({ findings }) => findings.some(({ atStart }) => atStart));
  const hasEntry = ({ id, findings }: CaseResult): boolean =>
    known.some((entry) => entry.case === id && findings.some(({ check, atStart }) => atStart && check === entry.check));
  const holder = starts.find(hasEntry) ?? starts[0];
  const entries = judged.flatMap((result) => {
    const findings = result.findings.filter(({ known, atStart }) => !known && (!atStart || result === holder));
    return entriesFor(result, findings, known);
  });
  const isKept = (entry: BaselineEntry): boolean =>
    mayGoUnseen(entry, baseline)
      ? !unknownCases.includes(entry.case) &&
        !entries.some((each) => each.case === entry.case && each.check === entry.check)
      : !isAmong(judged, entry.case);
  return {
    known: [...known.filter(isKept), ...entries].sort(inOrder),
    untested: [
      ...untested.filter((gap) => !isAmong(gap.onSomeMachines ? gaps : [...judged, ...gaps], gap.case)),
      ...gaps.map(({ id, title, reason = "", untestedTools, skipCause }) => ({
        case: id,
        ...(untestedTools && { tools: untestedTools }),
        ...(skipCause === "machine" && { onSomeMachines: true }),
        reason:
          untested.find((gap) => gap.case === id)?.reason ??
          (untestedTools ? "No case calls these with success." : (title ?? reason)),
      })),
    ].sort(inOrder),
  };
}

function entriesFor({ id, title }: CaseResult, findings: Finding[], known: BaselineEntry[]): BaselineEntry[] {
  return [...groupBy(findings, ({ check }) => check)].flatMap(([check, group]) => {
    const earlier = known.find((entry) => entry.case === id && entry.check === check);
    if (!earlier && group.every(({ level }) => level === "should")) return [];
    const tools = [...new Set(group.flatMap((finding) => finding.tools))].sort();
    const received = [...new Set(group.flatMap(({ facts = [] }) => facts.map(({ text }) => text)))].sort();
    const reason = earlier?.reason ?? title ?? group[0].message;
    return { case: id, check, ...(tools.length > 0 && { tools }), received, reason };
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
  return hasRun(result) && status !== "inconclusive" && !findings.some(isOfSetup);
}

/** An agent's entries were measured on the reference bridge, so only there can they be stale. */
export function staleAgentEntries(
  { agentBaseline }: Pick<Manifest, "agentBaseline">,
  results: CaseResult[],
): StaleEntry[] {
  const stale = agentBaseline?.exact ? staleEntries(results, { ...agentBaseline, unknownCases: [] }) : [];
  // Shards load the agents' baselines in another order than a whole run does.
  return stale.sort((a, b) => a.case.localeCompare(b.case, "en"));
}
