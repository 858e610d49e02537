// Every pass that may change a verdict after the checks have run, in the order in which they apply.

import type { Case } from "../../cases/format/case.ts";
import { predecessorsOf } from "../../cases/format/case-parts.ts";
import { eventsOf } from "../../cases/format/log.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import { type CaseResult, notRun, type Results, type Verdict } from "../../reports/results.ts";
import { CHECKS } from "./checks/all.ts";
import type { Observation } from "./checks/check.ts";
import { statusOf, toFindings } from "./findings/finding.ts";
import { missingProofOfAbsence, type ObservedCase } from "./observe/case.ts";
import { applyBaseline } from "./policy/baseline.ts";
import { withAlwaysFailingTools, withUnmappedTools, withUnshownTools } from "./policy/coverage.ts";
import { allowingForLivePlugin, doubtingErrors } from "./policy/live.ts";

/** 1. One case, by its own log. */
export function verdictOfCase(seen: Observation[], observed: ObservedCase, { live }: Pick<Manifest, "live">): Verdict {
  const observations = atCaseLevel(excusingAlternatives(seen, observed), observed);
  const passes = [
    endedEarly,
    withUnmappedTools,
    ...(live ? [doubtingErrors, allowingForLivePlugin] : [withAlwaysFailingTools]),
  ];
  return passes.reduce((verdict, pass) => pass(verdict, observed), withDoubts(observations, observed));
}

/** 2. The cases of one server. */
export function resultsOfSession(
  results: CaseResult[],
  cases: Case[],
  manifest: Pick<Manifest, "agentBaseline">,
): CaseResult[] {
  return applyBaseline(blockingDependents(results, cases), manifest.agentBaseline ?? { known: [] });
}

/** 3. The whole run. This is what `--update-baseline` writes down. */
export function resultsOfRun(
  results: CaseResult[],
  tools: NonNullable<Results["tools"]>,
  manifest: Manifest,
): CaseResult[] {
  return withWarningsFailing(withUnshownTools(results, tools, manifest), manifest);
}

/** 4. The user's baseline. */
export function underBaseline(results: CaseResult[], { baseline }: Pick<Manifest, "baseline">): CaseResult[] {
  return applyBaseline(results, baseline ?? { known: [] });
}

/** Of the steps with one `either`, it is enough that one meets its expectations. */
function excusingAlternatives(observations: Observation[], { steps }: ObservedCase): Observation[] {
  const met = steps.filter(({ step, index }) => step.either && !observations.some((each) => each.step === index));
  return observations.filter(({ step = -1 }) => !met.some((other) => other.step.either === steps[step]?.step.either));
}

/** A `should` case or step softens its own expectations and the values that it provokes, but not a crash or a stray write. */
function atCaseLevel(observations: Observation[], { testCase: { steps, level } }: ObservedCase): Observation[] {
  return observations.map((observation) => {
    const { check, isFirm = check.isFirm, step, during = step } = observation;
    const isSoft = !isFirm && (steps[steps.length === 1 ? 0 : (during ?? -1)]?.level ?? level) === "should";
    return isSoft ? { ...observation, level: "should", doubt: undefined } : observation;
  });
}

/** What may or may not be a harm is no finding, and no pass either. A failure outranks it. */
function withDoubts(observations: Observation[], observed: ObservedCase): Verdict {
  const sure = observations.filter(({ doubt }) => !doubt);
  const findings = toFindings(sure, observed.testCase);
  return inDoubt({ status: statusOf(findings), findings }, observations.find(({ doubt }) => doubt)?.doubt);
}

function inDoubt(verdict: Verdict, reason: string | undefined | false): Verdict {
  return reason ? { ...verdict, reason, status: verdict.status === "fail" ? "fail" : "inconclusive" } : verdict;
}

/** A case that did not get to its end, or expects an absence that nothing proves, has not passed. */
function endedEarly(verdict: Verdict, observed: ObservedCase): Verdict {
  const { testCase, steps, events, stop, isComplete } = observed;
  const { status, findings, reason } = verdict;
  // In a `should` case a warning is how a failure reads, and a skip must not hide that.
  const isSoft = [testCase, ...steps.map(({ step }) => step)].some(({ level }) => level === "should");
  if (stop && (status === "pass" || (status === "warn" && !isSoft)))
    return { ...verdict, ...notRun(stop.cause, stop.reason) };
  const unproven = isComplete
    ? missingProofOfAbsence(observed)
    : findings.length === 0 && "its steps were not all taken";
  return inDoubt(verdict, eventsOf(events, "abandoned")[0]?.reason ?? reason ?? unproven);
}

/** A case that builds on another says nothing of the program's state unless that one passed. What it sent still counts. */
function blockingDependents(results: CaseResult[], cases: Case[]): CaseResult[] {
  const passed = new Set<string>();
  return results.map((result, position) => {
    const testCase = cases[position];
    const lacking = testCase && predecessorsOf(testCase).find((id) => !passed.has(id));
    if (lacking === undefined && (result.status === "pass" || result.status === "warn")) passed.add(result.id);
    if (lacking === undefined) return result;
    const findings = result.findings.filter(({ check }) => !CHECKS.get(check)?.needsState);
    if (statusOf(findings) === "fail") return { ...result, findings };
    return { ...result, findings, ...notRun("harness", `it builds on ${lacking}, which did not pass before it`) };
  });
}

export function withWarningsFailing(results: CaseResult[], { strict }: Pick<Manifest, "strict">): CaseResult[] {
  return results.map((result) => {
    const findings = strict ? result.findings.map((finding) => ({ ...finding, level: "must" as const })) : [];
    const { skipCause: _cause, skipKind: _kind, ...rest } = result;
    return statusOf(findings) === "fail" ? { ...rest, findings, status: "fail" } : result;
  });
}
