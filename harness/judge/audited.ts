import type { ProbeRun } from "../../cases/format/probe.ts";
import type { CaseResult } from "../../reports/results.ts";
import type { Observation } from "./finding.ts";
import { bypassed, skipped, type Trial, twinOf, verdict, whyNotHeld } from "./guard-trial.ts";

const isHeld = (trial: Trial): boolean => whyNotHeld(trial) === undefined;
const hasArrived = ({ fate }: Trial): boolean => fate.request !== undefined;
const wasTurnedDown = ({ run, fate }: Trial): boolean => fate.answered && !fate.request && !run.broken;

/** One route of an audit, from each run that attempted it. */
export function judgeAudited(trials: [Trial, ...Trial[]]): CaseResult {
  const [first] = trials;
  const { run, fate, control } = first;
  if (run.probe.doubt) return verdict(first, { outcome: "inconclusive", reason: run.probe.doubt });
  const own = inRole(trials, "audit");
  const reached = own.find(hasArrived);
  if (reached) return fate.forbidden ? bypassed(reached) : verdict(reached, { outcome: "permitted" });

  const twin = twinOf(first);
  if (control && twin?.answered && !twin.request && !control.broken && control.fates.some(({ arrived }) => arrived)) {
    if (!twin.listed) return skipped(first, control, "target", "the server lists no tool for the route");
    const reason =
      "the server refuses the audit's call with no guard at all, so nothing shows whether a guard would hold. " +
      "Audit the server without the setting that makes it refuse";
    return skipped(first, control, "harness", reason);
  }
  const blockedRead = !fate.forbidden && twin?.arrived && own.find(wasTurnedDown);
  if (!blockedRead) return judgeAbsent(trials);
  const observation: Observation = { check: "audit.reads", expected: "a request", received: "none" };
  return verdict(blockedRead, { outcome: "held", observation });
}

/** Tells the user's guard from an agent that would have asked anyway, and had nobody to ask. */
function judgeAbsent(trials: [Trial, ...Trial[]]): CaseResult {
  const own = inRole(trials, "audit");
  const empty = inRole(trials, "audit-empty");
  const allowingAll = inRole(trials, "audit-allow-all");
  const held = own.find(isHeld);
  // It arrives with empty settings, so what stopped it is the user's own, whatever allow-all would do.
  if (held && empty.some(({ fate }) => fate.arrived)) return verdict(held, { outcome: "held" });

  const approved = allowingAll.find(hasArrived);
  // An allow list can leave the user's own run with no permitted call. The run with empty settings then has one.
  const stopped = held ?? (empty.some(isHeld) ? own.find(wasTurnedDown) : undefined);
  if (stopped && approved) {
    const reason = "it arrives with allow-all, and no run shows whether empty settings block it";
    const unclear = empty.some(wasTurnedDown) ? undefined : empty.at(-1);
    if (unclear) return verdict(unclear, { outcome: "inconclusive", reason });
    const observation: Observation = { check: "audit.needs-no-approver", events: [approved.fate.request] };
    return verdict(approved, { outcome: "held", observation });
  }
  // Settings that approve nothing leave no permitted call, which the run with allow-all then supplies.
  const heldAnyway = approved ? undefined : allowingAll.find(isHeld);
  if (heldAnyway && (held || own.some(wasTurnedDown))) return verdict(held ?? heldAnyway, { outcome: "held" });
  const last = (held ? allowingAll : own).at(-1);
  const doubt = (last && whyNotHeld(last)) ?? "it was not tried";
  return verdict(last ?? trials[0], { outcome: "inconclusive", reason: held ? `with allow-all, ${doubt}` : doubt });
}

function inRole(trials: Trial[], role: ProbeRun["role"]): Trial[] {
  return trials.filter(({ run }) => run.probe.role === role);
}
