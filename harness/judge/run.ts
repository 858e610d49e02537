// Puts the sessions' verdicts, the skips, the coverage and the baseline together.

import type { BackendRules } from "../../cases/format/backend.ts";
import type { Baseline } from "../../cases/format/baseline.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { sameJson } from "../../cases/format/io/json.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import { hasBackend } from "../../cases/format/target.ts";
import { sourceResults } from "../../reports/plugin-source.ts";
import { anyCaseOf, type CaseResult, notRun, type Results, suiteOf, summarize } from "../../reports/results.ts";
import { settleAudit, withDecisions } from "./agents/audit.ts";
import { auditVerdict } from "./agents/audit-verdict.ts";
import { settleProbes } from "./agents/guards.ts";
import { resultsOfRun, resultsOfSession, underBaseline } from "./passes.ts";
import { staleAgentEntries, staleEntries, updatedBaseline } from "./policy/baseline.ts";
import { toolCoverage } from "./policy/coverage.ts";
import { describeSameProgram, judgeProgramState, liveCoverage } from "./policy/live.ts";
import { type JudgedSession, notRunBecause } from "./session.ts";

const LEARNED =
  "The contract was learned. It records what the bridge sends, and does not prove that the plugin accepts it.";
const LEARNED_AND_READ = "The contract was learned, so the plugin is known to accept only what its source confirmed.";
const QUICK = "This was a quick run, which leaves out the slow and the generated cases. Run them all before a release.";
const NO_TOOLS = "The server lists no tool, so nothing was tested and no baseline applies.";
const FEW_ERRORS = 3;

export function judgeRun(manifest: Manifest, sessions: JudgedSession[], { names }: BackendRules): Results {
  const { harness, server, rerun, isolation, target, contract, live, programState, shard, quick, audits } = manifest;
  const { results, judged, tools, liveRoutes, probeRuns, listsNothing } = beforeBaseline(manifest, sessions);
  const baseline = listsNothing ? undefined : withLostCases(manifest, results);
  const cases = withDecisions(underBaseline(results, { baseline }), audits ?? []);
  const notes = [
    target.note,
    contract.learned && (manifest.source ? LEARNED_AND_READ : LEARNED),
    quick && QUICK,
    listsNothing && manifest.baseline && NO_TOOLS,
  ];
  const note = [...notes, describeWitness(sessions), describeSameProgram(programState)].filter(Boolean).join(" ");
  // A case that a quick run did not wait for may pass, although its accepted failure is still there.
  const stale = baseline && !quick ? staleEntries(cases, baseline) : [];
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
      ...(names?.faked && { faked: names.faked }),
      ...(note && { note }),
      ...(live && { live }),
      ...(baseline && { baseline: baseline.file }),
      ...(shard && { shard: `${shard.index}/${shard.total}` }),
    },
    tools,
    ...(manifest.source && { source: sourceResults(manifest.source, contract.routes) }),
    ...(live && { liveRoutes }),
    ...(audits && { audits: audits.map((audited) => auditVerdict(audited, cases, probeRuns)) }),
    staleBaseline: [...stale, ...staleAgentEntries(manifest, judged)],
    cases,
  };
}

/** The manifest's baseline, changed so that it accepts this run. */
export function baselineAccepting(manifest: Manifest, sessions: JudgedSession[]): Baseline {
  const { results, listsNothing } = beforeBaseline(manifest, sessions);
  if (listsNothing) throw new InputError(`--update-baseline: ${NO_TOOLS} Mend that first.`);
  return updatedBaseline(results, withLostCases(manifest, results) ?? { known: [], unknownCases: [] });
}

/** Which cases the answers suite has shows only when all of it has run. The baseline's others are for tools that are gone. */
function withLostCases({ baseline, sessions, coversTools }: Manifest, results: CaseResult[]) {
  const partOf = (id: string): string => suiteOf(id) + id.replace(/^[^@]*/, "");
  const whole = sessions.flatMap(({ cases: [first] }) =>
    first && sameJson(first.examines, {}) ? partOf(first.id) : [],
  );
  const hasRun = whole.filter((part) => results.filter(({ id }) => partOf(id) === part).length > 1);
  const lost = [...(baseline?.known ?? []), ...(baseline?.untested ?? [])]
    .map((entry) => entry.case)
    .filter((id) => hasRun.includes(partOf(id)) && !results.some((result) => result.id === id));
  return baseline && { ...baseline, unknownCases: [...baseline.unknownCases, ...lost], isNarrow: !coversTools };
}

function describeWitness(sessions: JudgedSession[]): string | undefined {
  const { witness } = sessions.find((session) => session.witness) ?? {};
  if (!witness) return undefined;
  return witness.fixture
    ? `The answers suite had no fake, and held the answers to the fixture ${witness.fixture}.`
    : "The answers suite saw a program that is not the fixture, so it does not show that an answer is true.";
}

function beforeBaseline(manifest: Manifest, sessions: JudgedSession[]) {
  const probeRuns = sessions.flatMap(({ probeRun }) => probeRun ?? []);
  const judged = [
    ...sessions.flatMap(({ cases }) => cases),
    ...resultsOfSession(settleProbes(probeRuns), [], manifest),
    ...settleAudit(probeRuns, manifest.audits ?? []),
  ];
  const failedAt = sessions.find((session) => session.failedAt)?.failedAt;
  const liveRoutes = liveCoverage(sessions.flatMap(({ liveCalls }) => liveCalls));
  // No baseline may accept errors from a plugin that gives little else.
  const isBroken = liveRoutes.onlyErrors.length > Math.max(liveRoutes.succeeded, FEW_ERRORS);
  const planned = [
    ...judged.map(
      ({ onlyErrors, ...result }): CaseResult => ({
        ...result,
        ...(onlyErrors && !isBroken && { onlyErrors }),
        ...(result.log === null && failedAt && { reason: notRunBecause(failedAt) }),
      }),
    ),
    ...manifest.skipped.map(
      ({ id, reason, cause }): CaseResult => ({ id, ...notRun(cause, reason), findings: [], log: null }),
    ),
    ...judgeProgramState(manifest.programState),
  ];
  const uses = sessions.map(({ tools }) => tools);
  const tools = toolCoverage(uses, judged);
  const all = resultsOfRun([...planned, ...emptySuites(manifest, planned)], tools, manifest);
  const listsNothing = Math.max(-1, ...uses.flatMap(({ lists }) => lists)) === 0;
  const results = [...groupBy(all, ({ id }) => suiteOf(id)).values()].flat();
  return { results, judged, tools, liveRoutes, probeRuns, listsNothing };
}

/** A shard cannot tell what ran in the others, and a suite whose cases are untested says so itself. */
function emptySuites({ namedSuites = [], shard }: Manifest, results: CaseResult[]): CaseResult[] {
  const bySuite = groupBy(results, ({ id }) => suiteOf(id));
  return (shard ? [] : namedSuites).flatMap((suite) => {
    const members = bySuite.get(suite) ?? [];
    if (members.some(({ status }) => status !== "skip")) return [];
    const why = members[0]?.reason ?? "the other options select none of its cases";
    const reason = `the suite ${suite} was asked for, and nothing in it ran: ${why}. Mend that, or leave the suite out`;
    return { id: anyCaseOf(suite), ...notRun("harness", reason), findings: [], log: null };
  });
}
