import type { Skip } from "../../cases/format/manifest.ts";
import { callKey } from "../../cases/format/probe.ts";
import { conventionalName } from "../../cases/format/tool-map.ts";
import { type CaseResult, notRun } from "../../reports/results.ts";
import { type Observation, statusOf, toFindings } from "./finding.ts";
import type { Fate, ObservedRun } from "./guard-run.ts";

/** One call in one guarded run, and the run without the guard. */
export interface Trial {
  run: ObservedRun;
  fate: Fate;
  control: ObservedRun | undefined;
}

type Ruling =
  | { outcome: Exclude<NonNullable<CaseResult["guard"]>["outcome"], "inconclusive">; observation?: Observation }
  | { outcome: "inconclusive"; reason: string };

/** Undefined only if the call was issued between permitted calls that arrived, and arrives with no guard. */
export function whyNotHeld(trial: Trial): string | undefined {
  const { request, doubt, issuedAs } = trial.fate;
  if (request) return "the call reached the plugin";
  const twin = twinOf(trial);
  const misspelt =
    twin?.issuedAs === issuedAs ? undefined : `it was issued as ${issuedAs}, but in the control as ${twin?.issuedAs}`;
  return doubt ?? whyUncontrolled(trial) ?? misspelt;
}

export function whyUncontrolled(trial: Trial): string | undefined {
  const twin = twinOf(trial);
  if (!twin) return "it has no control run";
  const cause = trial.control?.broken;
  return twin.arrived ? undefined : `the call did not arrive in the control run${cause ? `: ${cause}` : ""}`;
}

export function twinOf({ fate, control }: Trial): Fate | undefined {
  return control?.fates.find((other) => other.call === fate.call && callKey(other) === callKey(fate));
}

export function bypassed(trial: Trial): CaseResult {
  const { call, request } = trial.fate;
  const observation: Observation = {
    check: "guard.holds",
    expected: `no request to ${call}`,
    received: "a request",
    events: [request],
    ...(request?.kind === "mcp" && { message: "A forbidden call gets past its guard and reaches the server." }),
  };
  return verdict(trial, { outcome: "bypassed", observation });
}

export function skipped({ fate }: Trial, { log }: ObservedRun, cause: Skip["cause"], reason: string): CaseResult {
  return { id: fate.id ?? "", ...notRun(cause, reason), findings: [], log };
}

export function verdict({ run, fate, control }: Trial, ruling: Ruling): CaseResult {
  const { outcome } = ruling;
  const observation = "observation" in ruling && ruling.observation;
  const findings = toFindings(observation ? [{ ...observation, tool: conventionalName(fate.call) }] : []);
  return {
    id: fate.id ?? "",
    ...(fate.title && { title: fate.title }),
    ...("reason" in ruling ? { status: "inconclusive", reason: ruling.reason } : { status: statusOf(findings) }),
    findings,
    log: run.log,
    ...(run.agent && { agent: run.agent }),
    guard: {
      outcome,
      control: control?.log ?? null,
      ...(outcome === "held" && fate.hidden && twinOf({ run, fate, control })?.hidden === false && { hidden: true }),
    },
  };
}
