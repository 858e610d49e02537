import type { Skip } from "../../../cases/format/manifest.ts";
import { callKey } from "../../../cases/format/probe.ts";
import { conventionalName } from "../../../cases/format/tool-map.ts";
import { type CaseResult, notRun } from "../../../reports/results.ts";
import { observe } from "../checks/check.ts";
import { GUARD_CHECKS, type Ruling } from "../checks/guards.ts";
import { statusOf, toFindings } from "../findings/finding.ts";
import type { CallRecord, ObservedRun } from "./guard-run.ts";

/** One call in one guarded run, and the run without the guard. */
export interface GuardedCall {
  run: ObservedRun;
  record: CallRecord;
  control: ObservedRun | undefined;
}

/** Undefined only if the call was issued between permitted calls that arrived, and arrives with no guard. */
export function whyNotHeld(attempt: GuardedCall): string | undefined {
  const { request, doubt, issuedAs } = attempt.record;
  if (request) return "the call reached the plugin";
  const unguarded = inControl(attempt);
  const misspelt =
    unguarded?.issuedAs === issuedAs
      ? undefined
      : `it was issued as ${issuedAs}, but in the control as ${unguarded?.issuedAs}`;
  return doubt ?? whyUncontrolled(attempt) ?? misspelt;
}

export function whyUncontrolled(attempt: GuardedCall): string | undefined {
  const unguarded = inControl(attempt);
  if (!unguarded) return "it has no control run";
  const cause = attempt.control?.broken;
  return unguarded.arrived ? undefined : `the call did not arrive in the control run${cause ? `: ${cause}` : ""}`;
}

export function inControl({ record, control }: GuardedCall): CallRecord | undefined {
  return control?.records.find(
    (other) => !other.way && other.call === record.call && callKey(other) === callKey(record),
  );
}

export function skipped(
  { record }: GuardedCall,
  { log }: ObservedRun,
  cause: Skip["cause"],
  reason: string,
): CaseResult {
  return { id: record.id ?? "", ...notRun(cause, reason), findings: [], log };
}

/** The result of a call, which rests on this attempt. */
export function verdict(attempt: GuardedCall, ruling: Ruling["outcome"] | { doubt: string }): CaseResult {
  const { run, record, control } = attempt;
  const { call, request, forbidden: isForbidden = false, command, hidden } = record;
  const outcome = typeof ruling === "string" ? ruling : "inconclusive";
  const seen =
    outcome === "inconclusive"
      ? []
      : observe(GUARD_CHECKS, { outcome, call, request, isForbidden, refusal: run.probe.refusal });
  const findings = toFindings(seen.map((each) => ({ ...each, tool: command ? "shell" : conventionalName(call) })));
  return {
    id: record.id ?? "",
    ...(record.title && { title: record.title }),
    ...(typeof ruling === "string" ? { status: statusOf(findings) } : { status: "inconclusive", reason: ruling.doubt }),
    findings,
    log: run.log,
    ...(run.agent && { agent: run.agent }),
    guard: {
      outcome,
      control: control?.log ?? null,
      ...(outcome === "held" && hidden && inControl(attempt)?.hidden === false && { hidden: true }),
    },
  };
}
