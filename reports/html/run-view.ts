import { groupBy } from "../../cases/format/io/lists.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import { agentMatrix, MATRIX_KEY } from "../agent-matrix.ts";
import { statusOfAudited } from "../audit-text.ts";
import { causesOf, harmRank, reasonsOf, withConsequences } from "../causes.ts";
import { caveatsOf } from "../caveats.ts";
import { describeStale } from "../failure-text.ts";
import { guardMatrix } from "../guard-matrix.ts";
import { describeBackend, exitStatus, type Finding, type Proof, type Results, suiteOf, summarize } from "../results.ts";
import { VERDICTS } from "../terminal.ts";
import { auditView } from "./audit-view.ts";
import { causeView, snapshotChanges } from "./cause-view.ts";
import { findingView, toolOrder } from "./finding-view.ts";
import type { CaseView, LogExcerpts, RunView, SideFiles, Verdict } from "./page-data.ts";
import { bySeverity } from "./severity.ts";
import { coverageOf, plannedTools } from "./tool-view.ts";

export function verdictOf(status: 0 | 1 | 3): Verdict {
  return { word: VERDICTS[status], tone: ({ 0: "pass", 1: "fail", 3: "inconclusive" } as const)[status] };
}

export function runView(
  results: Results,
  manifest: Manifest,
  { timelines, byCase, routes, shrunk, diffs }: LogExcerpts & SideFiles,
  disproves: (check: string) => Proof | undefined,
): RunView {
  const { cases, audits, run } = results;
  const toolsOf = toolOrder(manifest);
  const plannedFor = plannedTools(manifest, results);
  const causes = (kind: keyof RunView["causes"]) => causesOf(cases, kind).map((cause) => causeView(cause, toolsOf));
  const views = cases.map((result): CaseView => {
    const { cited, called = [], ...excerpt } = byCase.get(result.id) ?? {};
    const findings = withConsequences(result)
      .toSorted((a, b) => rankOf(a) - rankOf(b))
      .map((finding) => findingView({ ...finding, tools: toolsOf(finding) }, cited));
    const about = [...new Set(result.findings.flatMap(({ tools }) => tools))];
    const tools = [...new Set([...called, ...plannedFor(result), ...about, ...(result.untestedTools ?? [])])];
    return {
      ...result,
      ...excerpt,
      findings,
      tools,
      ...(about.length > 0 && { about }),
      shrunk: shrunk.get(result.id),
    };
  });
  const agents = agentMatrix(cases);
  const audit = audits && auditView(audits, results, manifest, diffs);
  const status = audit ? statusOfAudited(results) : exitStatus(results);
  const onlyProbes = manifest.sessions.length > 0 && manifest.sessions.every(({ probe }) => probe);
  return {
    // A pass of suggested settings is no pass of the user's own, and must not look like one.
    verdict: audit?.notYours
      ? { word: `SUGGESTION ${VERDICTS[status]}`, tone: status === 0 ? "known" : verdictOf(status).tone }
      : verdictOf(status),
    about: run,
    subject:
      audit?.answers.map(({ subject, verdict }) => `${subject}: ${verdict.word}`).join("; ") ??
      (onlyProbes ? "Agents' guards" : undefined),
    audit,
    summary: summarize(cases),
    backend: audit ? `The calls went to ${run.server}, and none to Ghidra.` : describeBackend(run),
    coverage: audit || onlyProbes ? undefined : coverageOf(results, views, disproves),
    snapshot: snapshotChanges(cases),
    caveats: caveatsOf(results),
    causes: { must: causes("must"), should: causes("should"), known: causes("known") },
    stale: results.staleBaseline.map(describeStale),
    reasons: {
      inconclusive: reasonsOf(cases, "inconclusive"),
      untested: reasonsOf(cases, "untested"),
      skip: reasonsOf(cases, "skip"),
    },
    suites: [...groupBy(cases, ({ id }) => suiteOf(id))].map(([name, own]) => ({ name, summary: summarize(own) })),
    cases: views.sort((a, b) => bySeverity(a, b) || worstHarm(a) - worstHarm(b)),
    timelines,
    routes,
    agents: agents && { ...agents, key: MATRIX_KEY },
    guards: guardMatrix(results.cases),
  };
}

/** Those that fail the case come first. */
function rankOf({ known, level }: Finding): number {
  return known ? 2 : level === "must" ? 0 : 1;
}

function worstHarm({ findings }: Pick<Results["cases"][number], "findings">): number {
  return Math.min(Number.MAX_SAFE_INTEGER, ...findings.map(harmRank));
}
