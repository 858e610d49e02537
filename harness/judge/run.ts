import { groupBy } from "../../cases/format/group-by.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import { hasBackend } from "../../cases/format/target.ts";
import { type CaseResult, type Results, suiteOf, summarize } from "../../reports/results.ts";
import { staleAgentEntries } from "./agent-baseline.ts";
import { applyBaseline } from "./baseline.ts";
import { SETUP_CHECKS } from "./checks.ts";
import { toolCoverage } from "./coverage.ts";
import { settleGuards } from "./guards.ts";
import { type JudgedSession, notRunBecause } from "./session.ts";

/** Puts the sessions' verdicts, the skips and the baseline together. */
export function judgeRun(manifest: Manifest, sessions: JudgedSession[]): Results {
  const probeRuns = sessions.flatMap(({ probeRun }) => probeRun ?? []);
  const judged = [...sessions.flatMap(({ cases }) => cases), ...settleGuards(manifest, probeRuns)];
  const { harness, server, rerun, isolation, target, contract, live, baseline, shard } = manifest;
  const setupFailure = judged.flatMap(({ findings }) => findings).find(({ check }) => SETUP_CHECKS.includes(check));
  const explained = judged.map((result) =>
    result.log === null && setupFailure ? { ...result, reason: notRunBecause(setupFailure.check) } : result,
  );
  const skipped = manifest.skipped.map(
    ({ id, reason, cause }): CaseResult => ({ id, status: "skip", findings: [], log: null, reason, skipCause: cause }),
  );
  const bySuite = [...groupBy([...explained, ...skipped], ({ id }) => suiteOf(id)).values()].flat();
  const { cases, stale } = applyBaseline(bySuite, baseline ?? { known: [], unknownCases: [] });
  // Shards load the agents' baselines in another order than a whole run does.
  const staleOfAgents = staleAgentEntries(manifest, judged).sort((a, b) => a.case.localeCompare(b.case, "en"));
  return {
    format: 1,
    summary: summarize(cases),
    run: {
      harness,
      server,
      rerun,
      isolation,
      target: target.name,
      contract: contract.source,
      backend: live ? "live" : hasBackend(target) ? "fake" : "none",
      ...(target.note && { note: target.note }),
      ...(live && { live }),
      ...(baseline && { baseline: baseline.file }),
      ...(shard && { shard: `${shard.index}/${shard.total}` }),
    },
    tools: toolCoverage(sessions.map(({ tools }) => tools)),
    staleBaseline: [...stale, ...staleOfAgents],
    cases,
  };
}
