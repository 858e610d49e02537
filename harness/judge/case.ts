import { eventsOf, type Logged } from "../../cases/format/log.ts";
import type { Step } from "../../cases/format/step.ts";
import { type CaseResult, notRun } from "../../reports/results.ts";
import type { CaseContext } from "./context.ts";
import { toolsLeftOut } from "./coverage.ts";
import { judgeExtraction, reasonToSkip } from "./extraction.ts";
import { type Observation, statusOf, toFindings } from "./finding.ts";
import { judgeAnnouncements, judgeDial, judgeInvariants } from "./invariants.ts";
import { judgeStep, notOffered } from "./steps.ts";
import { judgeTraffic, missingProofOfAbsence } from "./traffic.ts";

export type Verdict = Pick<
  CaseResult,
  "status" | "findings" | "reason" | "skipCause" | "skipKind" | "untestedTools" | "onlyErrors" | "ms" | "cost"
>;

/** Judges a case whose steps the harness's own client took. */
export function judgeCase(context: CaseContext): Verdict {
  const { testCase, timeline } = context;
  const [abandoned] = eventsOf(timeline.events, "abandoned");
  const begun = testCase.steps.slice(0, timeline.steps.length - (abandoned ? 1 : 0));
  const absences = begun.map((step, index) => notOffered(context, step, index));
  const absence = absences.find(Boolean);
  const taken = absence ? begun.slice(0, absences.indexOf(absence)) : begun;
  const completed = taken.length === testCase.steps.length && eventsOf(timeline.events, "deadline").length === 0;

  // A shared server's start belongs to no case in particular, so expectations leave it out.
  const span = testCase.shared ? timeline.events.slice(timeline.events.findIndex(isCaseStart)) : timeline.events;
  const bySteps = taken.map((step, index) => [
    ...judgeStep(context, step, index),
    ...judgeExtraction(context, step, index),
  ]);
  const isExcused = ({ either }: Step = {}): boolean =>
    either !== undefined && taken.some((step, index) => step.either === either && bySteps[index]?.length === 0);
  const unmet: Observation[] = [
    ...bySteps.flatMap((observations, index) =>
      isExcused(taken[index])
        ? []
        : observations.map((each) => (testCase.steps.length > 1 ? { ...each, step: index } : each)),
    ),
    ...(completed
      ? [...judgeTraffic(context, testCase.expect, span), ...judgeAnnouncements(context), ...judgeDial(context)]
      : []),
  ];
  const counted = unmet.filter(({ check }) => check === "request.once" || check === "request.never");
  const reported = new Set(counted.flatMap(({ events = [] }) => events.map((event) => event?.seq ?? 0)));
  const broken = [...judgeInvariants(context, reported)].filter(
    (observation) => !faultsForbiddenRequest(observation, unmet),
  );
  const findings = toFindings([...unmet, ...broken].map((observation) => atCaseLevel(context, observation, unmet)));

  const marks = timeline.events.filter(({ kind }) => kind === "case" || kind === "case-end");
  const ms = Math.round((marks.at(-1)?.ms ?? 0) - (marks[0]?.ms ?? 0));
  const status = statusOf(findings);
  // In a `should` case a warning is how a failure reads, and a skip must not hide that.
  const hasFailed =
    status === "fail" || (status === "warn" && [testCase, ...taken].some(({ level }) => level === "should"));
  if (absence && !hasFailed) return { ...notRun("server", absence), findings, ms };
  const lacking = !hasFailed && reasonToSkip(context);
  // No file that a reviewer sees caused this skip, so a release gate must not accept it.
  if (lacking) return { ...notRun("environment", lacking), findings, ms };
  const unproven = completed ? missingProofOfAbsence(context) : findings.length === 0 && "its steps were not all taken";
  const doubt = abandoned?.reason ?? unproven;
  if (!doubt) return { status, findings, ms, ...(status === "pass" && toolsLeftOut(context)) };
  return { status: status === "fail" ? status : "inconclusive", findings, reason: doubt, ms };
}

/** The form of a request is beside the point where it should not have been sent at all. */
function faultsForbiddenRequest({ check, events: [request] = [] }: Observation, unmet: Observation[]): boolean {
  return (
    check.startsWith("wire.") && unmet.some((each) => each.check === "request.never" && each.events?.includes(request))
  );
}

function isCaseStart({ kind }: Logged): boolean {
  return kind === "case";
}

/** A `should` case or step softens its own expectations and the values that it provokes, but not a crash or a stray write. */
function atCaseLevel({ testCase, timeline }: CaseContext, observation: Observation, unmet: Observation[]): Observation {
  const isOwn = unmet.includes(observation);
  if (!isOwn && !observation.check.startsWith("wire.")) return observation;
  const [first] = observation.events ?? [];
  const provokedBy = isOwn ? -1 : timeline.steps.findIndex((events) => first && events.includes(first));
  const step = testCase.steps[testCase.steps.length === 1 ? 0 : (observation.step ?? provokedBy)];
  return (step?.level ?? testCase.level) === "should" ? { ...observation, level: "should" } : observation;
}
