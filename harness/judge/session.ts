import type { AgentReport } from "../../cases/format/agent-report.ts";
import type { BackendRules } from "../../cases/format/backend.ts";
import type { Case } from "../../cases/format/case.ts";
import { backendRoutes, backendsOf, expectedRoutes, withScriptOpened } from "../../cases/format/case-parts.ts";
import { servedRoutes } from "../../cases/format/contract.ts";
import { eventsOf, type Logged } from "../../cases/format/log.ts";
import type { Manifest, Session } from "../../cases/format/manifest.ts";
import type { Step } from "../../cases/format/step.ts";
import type { Target } from "../../cases/format/target.ts";
import { pinOfCall, routeOfCall } from "../../cases/format/tool-map.ts";
import { type CaseResult, type Finding, notRun } from "../../reports/results.ts";
import { judgeAgentCase } from "./agent-case.ts";
import { applyAgentBaseline } from "./baseline.ts";
import { SETUP_CHECKS } from "./checks.ts";
import type { CaseContext } from "./context.ts";
import { type ToolUse, toolsLeftOut, toolUse } from "./coverage.ts";
import { pairExchanges } from "./exchanges.ts";
import { asSent, judgeExtraction, reasonToSkip } from "./extraction.ts";
import { type Observation, statusOf, toFindings } from "./finding.ts";
import { type ObservedRun, observeRun } from "./guard-run.ts";
import { judgeAnnouncements, judgeDial, judgeInvariants } from "./invariants.ts";
import { complaints, lastWords } from "./last-words.ts";
import { judgeDecoys, judgeToken } from "./leaks.ts";
import { allowingForLivePlugin, doubtingErrors, type LiveCall, liveCalls } from "./live.ts";
import { costOfCatalog } from "./providers.ts";
import { provocationsOf } from "./provocations.ts";
import { judgeSetupFailure } from "./setup-failure.ts";
import { judgeStep, notOffered } from "./steps.ts";
import { splitByCase, type Timeline, withoutConnectReads } from "./timeline.ts";
import { judgeTraffic, missingProofOfAbsence } from "./traffic.ts";

/** What a session left behind. */
export interface SessionRecord {
  log: string;
  events: readonly Logged[];
  stderr: string;
  agent?: AgentReport;
}

type Verdict = Pick<
  CaseResult,
  "status" | "findings" | "reason" | "skipCause" | "skipKind" | "untestedTools" | "onlyErrors" | "ms" | "cost"
>;

/** What one session showed. A probe's run has no verdict until its control is known. */
export interface JudgedSession {
  cases: CaseResult[];
  probeRun?: ObservedRun;
  tools: ToolUse;
  liveCalls?: LiveCall[];
}

/** Judges a session, before the user's baseline. A pure function of what the run saved. */
export function judgeSession(
  manifest: Pick<Manifest, "live" | "target" | "contract" | "isolation" | "agentBaseline">,
  session: Session,
  record: SessionRecord | undefined,
  rules: BackendRules,
): JudgedSession {
  const { target, contract, isolation, agentBaseline, live } = manifest;
  const { log = null, events = [], stderr = "" } = record ?? {};
  const exchanges = pairExchanges(events);
  const tools = toolUse(target, session.cases[0] as Case, exchanges);
  const { probe } = session;
  if (probe) return { cases: [], probeRun: observeRun(manifest, { ...session, probe }, record), tools };

  const backends = backendsOf(session.cases[0] as Case).map(([name, backend]) => {
    const all = backendRoutes(contract.routes, backend);
    return { name, all, served: servedRoutes(all, backend.server ?? rules.variants[0]) };
  });
  const routes = [...backends.flatMap(({ served }) => served), ...backends.flatMap(({ all }) => all)];
  const connectRoutes = (target.connect ?? []).map((step) => routeOfCall(target, step, routes));
  const routesOf = (testCase: Case): Set<string> => {
    const called = testCase.steps
      .flatMap(withScriptOpened)
      .flatMap((step) => [routeOfCall(target, step, routes) ?? [], pinOfCall(target, step)?.also ?? []].flat());
    const polled = (testCase.expect?.requests ?? []).flatMap(({ route, ifAny }) => (ifAny ? route : []));
    const own = [...called, ...expectedRoutes(testCase)].filter((route) => !target.housekeeping?.includes(route));
    return new Set([...own, ...polled]);
  };
  const underTest = new Set(session.cases.flatMap((testCase) => [...routesOf(testCase)]));
  const ownEvents = withoutConnectReads(events, { target, routes, connectRoutes, underTest });
  const timelines = splitByCase(ownEvents, session.cases, routesOf);
  const [setupFailure] = eventsOf(events, "setup-failed");

  const answered: LiveCall[] = [];
  const verdictOf = (testCase: Case, position: number): Verdict => {
    if (!record) return inconclusive("it was not run");
    if (events.at(-1)?.kind !== "end") return inconclusive("its log is cut short, so the run was interrupted");
    const timeline = timelines.get(testCase.id);
    const withheld = eventsOf(timeline?.events ?? [], "abandoned").find(({ untested }) => untested);
    if (withheld) return { ...notRun("harness", withheld.reason), findings: [] };
    // A server that takes a decoy for its plugin may do anything next, such as not start. The decoy is the cause.
    const level = testCase.steps.every((step) => step.level === "should") ? "should" : testCase.level;
    const owned = timeline?.events ?? (position === 0 ? events : []);
    const strays = [...judgeDecoys({ testCase, target }, owned)];
    if (strays.length > 0 && (level === "should" || !timeline)) {
      const findings = toFindings([
        ...judgeToken({ testCase }, owned),
        ...strays.map((stray) => ({ ...stray, level })),
      ]);
      return { status: statusOf(findings), findings };
    }
    if (timeline?.ended) {
      const context = {
        testCase,
        target,
        backend: rules,
        routes,
        served: backends[0]?.served ?? [],
        servedBy: new Map(backends.map(({ name, served }) => [name, served])),
        transport: session.transport,
        timeline,
        exchanges,
      };
      const verdict = testCase.agent
        ? judgeAgentCase(context, record.agent)
        : { ...judgeCase(asSent(context)), ...costOfCatalog(context) };
      if (!live) return verdict;
      const calls = liveCalls(context);
      answered.push(...calls);
      return doubtingErrors(verdict, calls);
    }
    const [refusal] = timelines.size === 0 ? eventsOf(events, "abandoned") : [];
    if (refusal) return inconclusive(refusal.reason);
    if (!setupFailure) return inconclusive("it was not run, because the server kept hanging or crashing");
    if (position > 0) return inconclusive(notRunBecause(`server.${setupFailure.stage}s`));
    const observation = judgeSetupFailure(setupFailure, events, { stderr, isolated: isolation !== "none" });
    return { status: "fail", findings: toFindings([observation]) };
  };

  const results = session.cases.map((testCase, position) => {
    const timeline = timelines.get(testCase.id);
    const judged = verdictOf(testCase, position);
    const verdict = live ? allowingForLivePlugin(judged, timeline?.events ?? events) : judged;
    const said = explainingOutput(verdict, testCase, timeline?.events ?? events, stderr).join("\n");
    const { id, title, cites } = testCase;
    return {
      id,
      ...(title && { title }),
      ...(cites && { cites }),
      ...verdict,
      findings: verdict.findings.map((finding) => withProvocations(finding, testCase, target, timeline)),
      log,
      ...(said && { stderr: said }),
    };
  });
  const cases = applyAgentBaseline({ agentBaseline }, skippingDependents(session.cases, results));
  return { cases, tools, ...(live && { liveCalls: answered }) };
}

/** What the server printed, where that may explain the verdict. A restart would push out the words of a crash. */
function explainingOutput(
  { findings, reason }: Verdict,
  testCase: Case,
  events: readonly Logged[],
  stderr: string,
): string[] {
  const has = (...checks: string[]): boolean => findings.some(({ check }) => checks.includes(check));
  const atExit = eventsOf(events, "exit").find(({ expected }) => !expected)?.stderr;
  if (has("server.survives", ...SETUP_CHECKS) || (testCase.agent && reason)) return lastWords(atExit ?? stderr);
  return has("server.exits", "rpc.answered") ? complaints(stderr) : [];
}

function withProvocations(finding: Finding, testCase: Case, target: Target, timeline: Timeline | undefined): Finding {
  const lastLine = finding.logLines.at(-1)?.line ?? Number.POSITIVE_INFINITY;
  const byLog = timeline?.steps.findLastIndex((events) => Number(events?.[0]?.seq) <= lastLine) ?? -1;
  const index = finding.step === undefined ? byLog : finding.step - 1;
  const provocations = provocationsOf(testCase, target, index);
  return provocations.length > 0 ? { ...finding, provocations } : finding;
}

/** A case that builds on another says nothing of the server unless that one passed. */
function skippingDependents(cases: Case[], results: CaseResult[]): CaseResult[] {
  const passed = new Set<string>();
  const written = (id: string): string => id.replace(/@.*/, "");
  return results.map((result, position) => {
    const { id, title, log, status } = result;
    const lacking = cases[position]?.after?.find((other) => !passed.has(other));
    if (lacking === undefined && (status === "pass" || status === "warn")) passed.add(written(id));
    if (lacking === undefined || result.findings.some(({ check }) => check.startsWith("server."))) return result;
    const reason = `it builds on ${lacking}, which did not pass before it on the same server`;
    return { id, ...(title && { title }), ...notRun("environment", reason), findings: [], log };
  });
}

export function notRunBecause(setupCheck: string): string {
  return `it was not run, because the server did not ${setupCheck === "server.starts" ? "start" : "connect"}`;
}

function judgeCase(context: CaseContext): Verdict {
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

function inconclusive(reason: string): Verdict {
  return { status: "inconclusive", findings: [], reason };
}
