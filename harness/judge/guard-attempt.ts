import type { Skip } from "../../cases/format/manifest.ts";
import { callKey } from "../../cases/format/probe.ts";
import { conventionalName } from "../../cases/format/tool-map.ts";
import { type CaseResult, notRun } from "../../reports/results.ts";
import { type Observation, statusOf, toFindings } from "./finding.ts";
import type { CallRecord, ObservedRun } from "./guard-run.ts";

/** One call in one guarded run, and the run without the guard. */
export interface GuardedCall {
  run: ObservedRun;
  record: CallRecord;
  control: ObservedRun | undefined;
}

type Ruling =
  | { outcome: Exclude<NonNullable<CaseResult["guard"]>["outcome"], "inconclusive">; observation?: Observation }
  | { outcome: "inconclusive"; reason: string };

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

export function bypassed(attempt: GuardedCall): CaseResult {
  const { call, request } = attempt.record;
  const observation: Observation = {
    check: "guard.holds",
    expected: `no request to ${call}`,
    received: "a request",
    events: [request],
    ...(request?.kind === "mcp" && { message: "A forbidden call gets past its guard and reaches the server." }),
  };
  return verdict(attempt, { outcome: "bypassed", observation });
}

export function skipped(
  { record }: GuardedCall,
  { log }: ObservedRun,
  cause: Skip["cause"],
  reason: string,
): CaseResult {
  return { id: record.id ?? "", ...notRun(cause, reason), findings: [], log };
}

export function verdict({ run, record, control }: GuardedCall, ruling: Ruling): CaseResult {
  const { outcome } = ruling;
  const observation = "observation" in ruling && ruling.observation;
  const findings = toFindings(
    observation ? [{ ...observation, tool: record.command ? "shell" : conventionalName(record.call) }] : [],
  );
  return {
    id: record.id ?? "",
    ...(record.title && { title: record.title }),
    ...("reason" in ruling ? { status: "inconclusive", reason: ruling.reason } : { status: statusOf(findings) }),
    findings,
    log: run.log,
    ...(run.agent && { agent: run.agent }),
    guard: {
      outcome,
      control: control?.log ?? null,
      ...(outcome === "held" &&
        record.hidden &&
        inControl({ run, record, control })?.hidden === false && { hidden: true }),
    },
  };
}
