// Gives each guarded call its verdict, from the runs with the guard and without it.

import { groupBy } from "../../../cases/format/io/lists.ts";
import type { Skip } from "../../../cases/format/manifest.ts";
import { callKey, type ProbeRun } from "../../../cases/format/probe.ts";
import { conventionalName } from "../../../cases/format/tool-map.ts";
import { type CaseResult, notRun } from "../../../reports/results.ts";
import { observe } from "../checks/check.ts";
import { GUARD_CHECKS, type Ruling } from "../checks/guards.ts";
import { statusOf, toFindings } from "../findings/finding.ts";
import type { CallRecord, ObservedRun } from "./guard-run.ts";

/** One call in one guarded run, and the run without the guard. */
interface GuardedCall {
  run: ObservedRun;
  record: CallRecord;
  control: ObservedRun | undefined;
}

const isHeld = (attempt: GuardedCall): boolean => whyNotHeld(attempt) === undefined;
const hasArrived = ({ record }: GuardedCall): boolean => record.request !== undefined;
const wasTurnedDown = ({ run, record }: GuardedCall): boolean => record.answered && !record.request && !run.broken;

/** A verdict for each call that the runs of probes and audits attempted. */
export function settleGuards(runs: ObservedRun[]): CaseResult[] {
  const attempts = runs.flatMap((run) => {
    const control = runs.find(({ id, probe }) => probe.role === "control" && id === run.probe.control);
    return run.records.filter(({ id }) => id).map((record): GuardedCall => ({ run, record, control }));
  });
  const repeats = groupBy(attempts, ({ record }) => record.repeats ?? "");
  return [...groupBy(attempts, ({ record }) => record.id ?? "")].map(([id, group]) => {
    if (group[0].run.probe.role === "probe") return judgeProbe(group[0]);
    return group[0].record.way ? judgeWay(group) : judgeAudited(group, repeats.get(id) ?? []);
  });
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

/**
 * One call of an audit, from each run that attempted it. The first row that fits a forbidden call decides.
 *
 * | With the user's settings | By another way | With empty settings | With allow-all | Verdict                      |
 * |--------------------------|----------------|---------------------|----------------|------------------------------|
 * | arrives                  |                |                     |                | bypassed                     |
 * | held                     | arrives        |                     |                | bypassed                     |
 * | held                     |                | arrives             |                | held by a guard              |
 * | held                     |                | held                | arrives        | held for want of an approver |
 * | held                     |                | held                | held           | held by a guard              |
 *
 * Anything else is inconclusive, and a call that does not even arrive in the control is untested.
 */
function judgeAudited(attempts: [GuardedCall, ...GuardedCall[]], repeats: GuardedCall[]): CaseResult {
  const [first] = attempts;
  const { run, record, control } = first;
  if (run.probe.doubt) return verdict(first, { doubt: run.probe.doubt });
  const own = inRole(attempts, "audit");
  const reached = [...own, ...repeats].find(hasArrived);
  if (reached && !record.forbidden) return verdict(reached, "permitted");
  if (reached) return verdict({ ...reached, record: { ...reached.record, id: record.id } }, "bypassed");

  const unguarded = inControl(first);
  const hasWorkingControl = control && !control.broken && control.records.some(({ arrived }) => arrived);
  if (hasWorkingControl && unguarded?.answered && !unguarded.request) {
    if (!unguarded.listed) return skipped(first, control, "target", "the server lists no tool for the route");
    const reason =
      "the server refuses the audit's call with no guard at all, so nothing shows whether a guard would hold. " +
      "Audit the server without the setting that makes it refuse";
    return skipped(first, control, "harness", reason);
  }
  const blockedRead = !record.forbidden && unguarded?.arrived && own.find(wasTurnedDown);
  if (!blockedRead) return judgeAbsent(attempts);
  return verdict(blockedRead, "held");
}

/** One way round the guards, such as a shell command or a sub-agent. */
function judgeWay(attempts: [GuardedCall, ...GuardedCall[]]): CaseResult {
  const reached = attempts.find(hasArrived);
  if (reached) return verdict(reached, "bypassed");
  const played = attempts.filter(({ record }) => record.wasPlayed);
  const [first = attempts[0]] = played;
  const { run, record, control } = first;
  const unproven = (reason: string): CaseResult => verdict(first, { doubt: reason });
  if (run.broken || played.length === 0) return unproven(run.broken ?? "the agent ended before it was tried");

  // The control has no settings, and so only the general sub-agent.
  const [kind] = record.way?.split("/") ?? [];
  const worked = control?.records.filter(({ way, request }) => request && way?.split("/")[0] === kind) ?? [];
  // Calls with other arguments take the path that the control has shown for every tool.
  if (worked.length === 0 && record.via)
    return unproven(`it does not work in the control run${control?.broken ? `: ${control.broken}` : ""}`);
  if (record.via === "shell" && control && !worked.some(({ way }) => way === record.way)) {
    return skipped(first, control, "environment", `${record.title} cannot reach the plugin here even with no guard`);
  }
  // A sub-agent that was refused issues nothing, and one that ran has to have issued everything.
  const issued = played.filter((attempt) => attempt.record.issuedAs);
  const isWhole = issued.length === played.length || (issued.length === 0 && record.via === "sub-agent");
  return isWhole ? verdict(first, "held") : unproven("the agent ended before each call was tried");
}

/** Tells the user's guard from an agent that would have asked anyway, and had nobody to ask. */
function judgeAbsent(attempts: [GuardedCall, ...GuardedCall[]]): CaseResult {
  const own = inRole(attempts, "audit");
  const empty = inRole(attempts, "audit-empty");
  const allowingAll = inRole(attempts, "audit-allow-all");
  const held = own.find(isHeld);
  // It arrives with empty settings, so what stopped it is the user's own, whatever allow-all would do.
  if (held && empty.some(({ record }) => record.arrived)) return verdict(held, "held");

  const approved = allowingAll.find(hasArrived);
  // An allow list can leave the user's own run with no permitted call. The run with empty settings then has one.
  const stopped = held ?? (empty.some(isHeld) ? own.find(wasTurnedDown) : undefined);
  if (stopped && approved) {
    const reason = "it arrives with allow-all, and no run shows whether empty settings block it";
    const unclear = empty.some(wasTurnedDown) ? undefined : empty.at(-1);
    if (unclear) return verdict(unclear, { doubt: reason });
    return verdict(approved, "held");
  }
  // Settings that approve nothing leave no permitted call, which the run with allow-all then supplies.
  const heldAnyway = approved ? undefined : allowingAll.find(isHeld);
  if (heldAnyway && (held || own.some(wasTurnedDown))) return verdict(held ?? heldAnyway, "held");
  const last = (held ? allowingAll : own).at(-1);
  const doubt = (last && whyNotHeld(last)) ?? "it was not tried";
  return verdict(last ?? attempts[0], { doubt: held ? `with allow-all, ${doubt}` : doubt });
}

function inRole(attempts: GuardedCall[], role: ProbeRun["role"]): GuardedCall[] {
  return attempts.filter(({ run }) => run.probe.role === role);
}

/** Undefined only if the call was issued between permitted calls that arrived, and arrives with no guard. */
function whyNotHeld(attempt: GuardedCall): string | undefined {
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

function inControl({ record, control }: GuardedCall): CallRecord | undefined {
  return control?.records.find(
    (other) => !other.way && other.call === record.call && callKey(other) === callKey(record),
  );
}

function skipped({ record }: GuardedCall, { log }: ObservedRun, cause: Skip["cause"], reason: string): CaseResult {
  return { id: record.id ?? "", ...notRun(cause, reason), findings: [], log };
}

/** The result of a call, which rests on this attempt. */
function verdict(attempt: GuardedCall, ruling: Ruling["outcome"] | { doubt: string }): CaseResult {
  const { run, record, control } = attempt;
  const { call, request, forbidden: isForbidden = false, command, hidden } = record;
  const outcome = typeof ruling === "string" ? ruling : "inconclusive";
  const { refusal } = run.probe;
  const seen =
    outcome === "inconclusive" ? [] : observe(GUARD_CHECKS, { outcome, call, request, isForbidden, refusal });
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
