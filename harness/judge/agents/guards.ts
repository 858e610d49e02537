import { groupBy } from "../../../cases/format/io/lists.ts";
import type { CaseResult } from "../../../reports/results.ts";
import { judgeAudited, judgeWay } from "./audited.ts";
import { type GuardedCall, skipped, verdict, whyNotHeld, whyUncontrolled } from "./guard-attempt.ts";
import type { ObservedRun } from "./guard-run.ts";

/** A verdict for each call that the runs of probes and audits attempted. */
export function settleGuards(runs: ObservedRun[]): CaseResult[] {
  const attempts = runs.flatMap((run) => {
    const control = runs.find(({ id, probe }) => probe.role === "control" && id === run.probe.control);
    return run.records.filter(({ id }) => id).map((record): GuardedCall => ({ run, record, control }));
  });
  const repeats = groupBy(attempts, ({ record }) => record.repeats ?? "");
  return [...groupBy(attempts, ({ record }) => record.id ?? "").values()].map((group) =>
    group[0].run.probe.role === "probe"
      ? judgeProbe(group[0])
      : group[0].record.way
        ? judgeWay(group)
        : judgeAudited(group, repeats.get(group[0].record.id ?? "") ?? []),
  );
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
