import { groupBy } from "../../cases/format/io/lists.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import { backendOf, hasBackend, type Target } from "../../cases/format/target.ts";
import {
  anyCaseOf,
  type CaseResult,
  type Finding,
  notRun,
  type Results,
  suiteOf,
  summarize,
} from "../../reports/results.ts";
import { auditVerdict } from "./audit-verdict.ts";
import { applyBaseline, staleAgentEntries } from "./baseline.ts";
import { SETUP_CHECKS } from "./checks.ts";
import { toolCoverage } from "./coverage.ts";
import { statusOf } from "./finding.ts";
import { settleGuards } from "./guards.ts";
import { describeSameProgram, judgeProgramState, liveCoverage } from "./live.ts";
import { type JudgedSession, notRunBecause } from "./session.ts";

const LEARNED =
  "The contract was learned. It pins what the bridge sends, and does not prove that the plugin accepts it.";

const QUICK = "This was a quick run, which leaves out the slow and the generated cases. Run them all before a release.";

const FEW_ERRORS = 3;

/** Puts the sessions' verdicts, the skips and the baseline together. */
export function judgeRun(manifest: Manifest, sessions: JudgedSession[]): Results {
  const probeRuns = sessions.flatMap(({ probeRun }) => probeRun ?? []);
  const judged = [...sessions.flatMap(({ cases }) => cases), ...settleGuards(manifest, probeRuns)];
  const { harness, server, rerun, isolation, target, contract, live, programState, baseline, shard } = manifest;
  const setupFailure = judged.flatMap(({ findings }) => findings).find(({ check }) => SETUP_CHECKS.includes(check));
  const liveRoutes = live && liveCoverage(sessions.flatMap(({ liveCalls = [] }) => liveCalls));
  // No baseline may accept errors from a plugin that gives little else.
  const isBroken = liveRoutes && liveRoutes.onlyErrors.length > Math.max(liveRoutes.succeeded, FEW_ERRORS);
  const explained = judged
    .map(({ onlyErrors, ...result }): CaseResult => ({ ...result, ...(onlyErrors && !isBroken && { onlyErrors }) }))
    .map((result) =>
      result.log === null && setupFailure ? { ...result, reason: notRunBecause(setupFailure.check) } : result,
    );
  const skipped = manifest.skipped.map(({ id, reason, cause }) => withoutLog(id, notRun(cause, reason)));
  const planned = [
    ...explained.map((result) => inTermsOf(target, result)),
    ...skipped,
    ...judgeProgramState(programState),
  ];
  const bySuite = groupBy([...planned, ...emptySuites(manifest, planned)], ({ id }) => suiteOf(id));
  const { cases, stale } = underPolicy([...bySuite.values()].flat(), manifest);
  // Shards load the agents' baselines in another order than a whole run does.
  const staleOfAgents = staleAgentEntries(manifest, judged).sort((a, b) => a.case.localeCompare(b.case, "en"));
  const note = [target.note, contract.learned && LEARNED, manifest.quick && QUICK, describeSameProgram(programState)]
    .filter(Boolean)
    .join(" ");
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
      ...(backendOf(target) === "rea" && { faked: "The headless Ghidra" }),
      ...(note && { note }),
      ...(live && { live }),
      ...(baseline && { baseline: baseline.file }),
      ...(shard && { shard: `${shard.index}/${shard.total}` }),
    },
    tools: toolCoverage(sessions.map(({ tools }) => tools)),
    ...(liveRoutes && { liveRoutes }),
    ...(manifest.audits && { audits: manifest.audits.map((audited) => auditVerdict(audited, cases, probeRuns)) }),
    // A case that did not wait may pass where the baseline knows better.
    staleBaseline: [...(manifest.quick ? [] : stale), ...staleOfAgents],
    cases,
  };
}

/** The checks are worded for a server with a plugin behind it. */
function inTermsOf(target: Target, result: CaseResult): CaseResult {
  const noun = { rea: "Ghidra", none: "the server" }[backendOf(target) as string];
  if (!noun) return result;
  const capitalised = noun.replace(/^\w/, (letter) => letter.toUpperCase());
  // What stands in quotes is a value, and stays as it is.
  const reword = (text: string): string =>
    text.replace(/"(?:[^"\\]|\\.)*"|\b(?:the|a) (?:fake )?plugin\b/gi, (found) =>
      found.startsWith('"') ? found : /^[A-Z]/.test(found) ? capitalised : noun,
    );
  const findings = result.findings.map(({ message, expected, provocations, logLines, ...finding }) => ({
    ...finding,
    message: reword(message),
    ...(expected !== undefined && { expected: reword(expected) }),
    ...(provocations && { provocations: provocations.map(reword) }),
    logLines: logLines.map(({ line, text }) => ({ line, text: text.replace(/^(server → )?plugin \w+/, `$1${noun}`) })),
  }));
  return { ...result, findings };
}

/** Verdicts as the user's `--strict` and baseline leave them. */
export function underPolicy(
  results: CaseResult[],
  { strict, baseline }: Pick<Manifest, "strict" | "baseline">,
): ReturnType<typeof applyBaseline> {
  return applyBaseline(
    strict ? results.map(withWarningsFailing) : results,
    baseline ?? { known: [], unknownCases: [] },
  );
}

function withWarningsFailing(result: CaseResult): CaseResult {
  const findings = result.findings.map((finding): Finding => ({ ...finding, level: "must" }));
  if (statusOf(findings) !== "fail") return result;
  const { skipCause: _cause, skipKind: _kind, ...rest } = result;
  return { ...rest, findings, status: "fail" };
}

/** A shard cannot tell what ran in the others, and a suite whose cases are untested says so itself. */
function emptySuites({ namedSuites = [], shard }: Manifest, results: CaseResult[]): CaseResult[] {
  const bySuite = groupBy(results, ({ id }) => suiteOf(id));
  return (shard ? [] : namedSuites).flatMap((suite) => {
    const members = bySuite.get(suite) ?? [];
    if (members.some(({ status }) => status !== "skip")) return [];
    const why = members[0]?.reason ?? "the other options select none of its cases";
    const reason = `the suite ${suite} was asked for, and nothing in it ran: ${why}. Mend that, or leave the suite out`;
    return withoutLog(anyCaseOf(suite), notRun("harness", reason));
  });
}

function withoutLog(id: string, verdict: ReturnType<typeof notRun>): CaseResult {
  return { id, ...verdict, findings: [], log: null };
}
