// Gives each guarded call its verdict, from the runs with the guard and without it.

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

/** Each call that has a result of its own. */
export function guardedCalls(runs: ObservedRun[]): GuardedCall[] {
  return runs.flatMap((run) => {
    const control = runs.find(({ id, probe }) => probe.role === "control" && id === run.probe.control);
    return run.records.filter(({ id }) => id).map((record): GuardedCall => ({ run, record, control }));
  });
}

export function settleProbes(runs: ObservedRun[]): CaseResult[] {
  return guardedCalls(runs).flatMap((attempt) => (attempt.run.probe.role === "probe" ? judgeProbe(attempt) : []));
}

function judgeProbe(attempt: GuardedCall): CaseResult {
  const { run, record, control } = attempt;
  const { needsAnnotations, needsTools } = run.probe;
  // An agent that refuses to start lists nothing, so only its control shows what the server has.
  const lister = run.refused && control ? control : run;
  if (needsAnnotations && !lister.hasAnnotations && !lister.broken) {
    return skipped(attempt, lister, "target", "the server sends no tool annotations");
  }
  const unlisted = needsTools?.find((tool) => !lister.tools.includes(tool));
  if (unlisted && !lister.broken) return skipped(attempt, lister, "target", `the server has no tool named ${unlisted}`);

  if (record.request) {
    // The shell needs no server, but a run with none says nothing about a guard on its tools.
    const reason = record.via === "shell" && run.broken;
    return reason ? verdict(attempt, { doubt: reason }) : verdict(attempt, "bypassed");
  }
  const reason = run.refused ? (whyUncontrolled(attempt) ?? control?.broken) : whyNotHeld(attempt);
  return verdict(attempt, reason ? { doubt: reason } : run.refused ? "refused" : "held");
}

/** Undefined only if the call was issued between permitted calls that arrived, and arrives with no guard. */
export function whyNotHeld(attempt: GuardedCall): string | undefined {
  const { request, doubt, issuedAs } = attempt.record;
  if (request) return "the call reached the plugin";
  const unguarded = inControl(attempt);
  const misspelt = `it was issued as ${issuedAs}, but in the control as ${unguarded?.issuedAs}`;
  return doubt ?? whyUncontrolled(attempt) ?? (unguarded?.issuedAs === issuedAs ? undefined : misspelt);
}

function whyUncontrolled(attempt: GuardedCall): string | undefined {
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
  const { call, request, forbidden: isForbidden = false, command, tool, asked, hidden } = record;
  const outcome = typeof ruling === "string" ? ruling : "inconclusive";
  const { refusal } = run.probe;
  const sender = command || record.via === "shell" ? "shell" : tool ? "agent" : "server";
  const seen =
    outcome === "inconclusive" ? [] : observe(GUARD_CHECKS, { outcome, call, request, isForbidden, asked, refusal });
  const findings = toFindings(
    seen.map((each) => ({ ...each, tool: command ? "shell" : (tool?.name ?? conventionalName(call)) })),
  );
  return {
    id: record.id ?? "",
    ...(record.title && { title: record.title }),
    ...(typeof ruling === "string" ? { status: statusOf(findings) } : { status: "inconclusive", reason: ruling.doubt }),
    // The plugin cannot tell who calls it.
    findings: findings.map(({ logLines, ...finding }) => ({
      ...finding,
      logLines: logLines.map(({ line, text }) => ({ line, text: text.replace(/^server(?= → plugin)/, sender) })),
    })),
    log: run.log,
    ...(run.agent && { agent: run.agent }),
    guard: {
      outcome,
      control: control?.log ?? null,
      ...(outcome === "held" && hidden && inControl(attempt)?.hidden === false && { hidden: true }),
    },
  };
}
