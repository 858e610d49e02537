import { groupBy } from "../../cases/format/io/lists.ts";
import { agentMatrix, MATRIX_KEY } from "../agent-matrix.ts";
import { auditText, nextAfterAudit } from "../audit-text.ts";
import { causesOf, reasonsOf } from "../causes.ts";
import { caveatsOf } from "../caveats.ts";
import { describeStale } from "../failure-text.ts";
import { guardMatrix } from "../guard-matrix.ts";
import { type CaseResult, describeBackend, exitStatus, type Results, suiteOf, summarize } from "../results.ts";
import { VERDICTS } from "../terminal.ts";
import type { CauseView, LogExcerpts, RunView, Verdict } from "./page-data.ts";
import { bySeverity } from "./severity.ts";

const MAX_FINDINGS = 30;

export function verdictOf(status: 0 | 1 | 3): Verdict {
  return { word: VERDICTS[status], tone: ({ 0: "pass", 1: "fail", 3: "inconclusive" } as const)[status] };
}

export function runView(results: Results, { timelines, byCase, routes }: LogExcerpts): RunView {
  const shown = results.cases.map(withFewFindings);
  const causes = (kind: keyof RunView["causes"]): CauseView[] =>
    causesOf(shown, kind).map(({ finding, cases }) => ({
      finding: { ...finding, logLines: [] },
      ids: cases.map(({ id }) => id),
    }));
  const { audits } = results;
  const agents = agentMatrix(results.cases);
  return {
    verdict: verdictOf(exitStatus(results)),
    about: results.run,
    audit: audits && {
      answers: audits.map((each) => auditText(each, Number.POSITIVE_INFINITY)),
      next: nextAfterAudit(audits, results.run),
    },
    summary: summarize(results.cases),
    backend: describeBackend(results.run),
    caveats: caveatsOf(results),
    causes: { must: causes("must"), should: causes("should"), known: causes("known") },
    stale: results.staleBaseline.map(describeStale),
    reasons: {
      inconclusive: reasonsOf(shown, "inconclusive"),
      untested: reasonsOf(shown, "untested"),
      skip: reasonsOf(shown, "skip"),
    },
    suites: [...groupBy(shown, ({ id }) => suiteOf(id))].map(([name, cases]) => ({ name, summary: summarize(cases) })),
    cases: shown.map((result) => ({ ...result, ...byCase.get(result.id) })).sort(bySeverity),
    timelines,
    // An audit's control reaches every route, so a count by route would say nothing about the settings.
    routes: audits ? [] : routes,
    agents: agents && { ...agents, key: MATRIX_KEY },
    guards: guardMatrix(results.cases),
  };
}

/** Those that fail the case come first, so they are the last to be left out. */
function withFewFindings(result: CaseResult): CaseResult & { findingsLeftOut?: number } {
  const rank = ({ known, level }: CaseResult["findings"][number]) => (known ? 2 : level === "must" ? 0 : 1);
  const findings = result.findings.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_FINDINGS);
  return { ...result, findings, findingsLeftOut: result.findings.length - findings.length || undefined };
}
