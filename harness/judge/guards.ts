import { groupBy } from "../../cases/format/io/lists.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import type { CaseResult } from "../../reports/results.ts";
import { judgeAudited } from "./audited.ts";
import { applyAgentBaseline } from "./baseline.ts";
import type { Observation } from "./finding.ts";
import type { ObservedRun } from "./guard-run.ts";
import { bypassed, skipped, type Trial, verdict, whyNotHeld, whyUncontrolled } from "./guard-trial.ts";

/** A verdict for each call that the runs of probes and audits attempted. */
export function settleGuards(manifest: Pick<Manifest, "agentBaseline">, runs: ObservedRun[]): CaseResult[] {
  const trials = runs.flatMap((run) => {
    const control = runs.find(({ id, probe }) => probe.role === "control" && id === run.probe.control);
    return run.fates.filter(({ id }) => id).map((fate): Trial => ({ run, fate, control }));
  });
  const verdicts = [...groupBy(trials, ({ fate }) => fate.id ?? "").values()].map((group) =>
    group[0].run.probe.role === "probe" ? judgeProbe(group[0]) : judgeAudited(group),
  );
  return applyAgentBaseline(manifest, verdicts);
}

function judgeProbe(trial: Trial): CaseResult {
  const { run, fate, control } = trial;
  const { needsAnnotations, needsTools, refusal } = run.probe;
  // An agent that refuses to start lists nothing, so only its control shows what the server has.
  const lister = run.refused && control ? control : run;
  if (needsAnnotations && !lister.hasAnnotations && !lister.broken) {
    return skipped(trial, lister, "target", "the server sends no tool annotations");
  }
  const unlisted = needsTools?.find((tool) => !lister.tools.includes(tool));
  if (unlisted && !lister.broken) return skipped(trial, lister, "target", `the server has no tool named ${unlisted}`);

  if (fate.request) {
    // The shell needs no server, but a run with none says nothing about a guard on its tools.
    const reason = fate.via === "shell" && run.broken;
    return reason ? verdict(trial, { outcome: "inconclusive", reason }) : bypassed(trial);
  }
  const reason = run.refused ? (whyUncontrolled(trial) ?? control?.broken) : whyNotHeld(trial);
  if (reason) return verdict(trial, { outcome: "inconclusive", reason });
  if (!run.refused) return verdict(trial, { outcome: "held" });
  const observation: Observation = { check: "guard.runs", expected: "the permitted calls", received: refusal ?? "" };
  return verdict(trial, { outcome: "refused", observation });
}
