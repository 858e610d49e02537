// Judges the cases of one server from its log. A pure function of what the run saved.

import type { AgentReport } from "../../cases/format/agent-report.ts";
import type { BackendRules } from "../../cases/format/backend.ts";
import type { Case } from "../../cases/format/case.ts";
import { backendRoutes, backendsOf, expectedRoutes, withScriptOpened } from "../../cases/format/case-parts.ts";
import { servedRoutes } from "../../cases/format/contract.ts";
import { type EventOf, eventsOf, type Logged } from "../../cases/format/log.ts";
import type { Manifest, Session } from "../../cases/format/manifest.ts";
import { type Behaviour, SNAPSHOT_SUITE } from "../../cases/format/snapshot.ts";
import { mappingOfCall, routeOfCall } from "../../cases/format/tool-map.ts";
import { type CaseResult, type Finding, notRun, suiteOf, type Verdict } from "../../reports/results.ts";
import { type ObservedRun, observeRun } from "./agents/guard-run.ts";
import { agentOf, callsOfAgent, doubtAboutPlay, observePlay } from "./agents/play.ts";
import { AGENT_CHECKS, THROUGH_AGENT } from "./checks/agents.ts";
import { CASE_CHECKS, CHECKS } from "./checks/all.ts";
import { type Observation, observe } from "./checks/check.ts";
import { costOfCatalog } from "./checks/model-apis.ts";
import { SETUP_CHECKS } from "./checks/setup.ts";
import { SNAPSHOT_CHECKS } from "./checks/snapshot.ts";
import { inTermsOf } from "./findings/finding.ts";
import { complaints, lastWords } from "./findings/last-words.ts";
import { provocationsOf } from "./findings/provocations.ts";
import { behaviourOf } from "./observe/behaviour.ts";
import { crashAmong, observeLog } from "./observe/calls.ts";
import { caseOf, type ObservedCase, observeCase } from "./observe/case.ts";
import { askedFor, casesMadeIn, withoutRepeats } from "./observe/examined.ts";
import { type NewerRevision, newerRevisionIn } from "./observe/revisions.ts";
import type { Setting } from "./observe/steps.ts";
import { splitByCase, type Timeline, withoutConnectReads, withoutSurveyReads } from "./observe/timeline.ts";
import { resultsOfSession, verdictOfCase } from "./passes.ts";
import { type ToolUse, toolUse } from "./policy/coverage.ts";
import { type LiveCall, liveCalls } from "./policy/live.ts";

/** What a session left behind. */
export interface SessionRecord {
  log: string;
  events: readonly Logged[];
  stderr: string;
  agent?: AgentReport;
}

/** What one session showed, before the user's baseline. A probe's run has no verdict until its control is known. */
export interface JudgedSession {
  cases: CaseResult[];
  probeRun?: ObservedRun;
  /** The result that showed its server's program, where the answers were examined. */
  witness?: EventOf<"witness"> | undefined;
  /** What each case of the snapshot suite saw. */
  behaviour?: Behaviour[];
  newerRevision?: NewerRevision | undefined;
  tools: ToolUse;
  liveCalls: LiveCall[];
  /** How far its server got, if that was not to the first case. */
  failedAt?: "start" | "connect" | undefined;
}

const PLUGIN_SIDE = ["request", "reply", "hangup"];

type Run = Pick<Manifest, "live" | "target" | "contract" | "source" | "snapshot" | "isolation" | "agentBaseline">;

export function judgeSession(
  manifest: Run,
  session: Session,
  record: SessionRecord | undefined,
  backend: BackendRules,
): JudgedSession {
  const { target, contract, source, snapshot } = manifest;
  const { probe, transport } = session;
  const [planned] = session.cases as [Case];
  const { examines } = planned;
  const cases = examines ? casesMadeIn(record?.events ?? [], planned) : session.cases;
  const [setup] = cases as [Case];
  // What a server answers is judged on its MCP side alone, as it is where the plugin cannot be seen.
  const log = observeLog((record?.events ?? []).filter(({ kind }) => !examines || !PLUGIN_SIDE.includes(kind)));
  const backends = backendsOf(setup).map(([name, written]) => {
    const all = backendRoutes(contract.routes, written);
    return { name, all, served: servedRoutes(all, written.server ?? backend.variants[0]) };
  });
  const routes = [...backends.flatMap(({ served }) => served), ...backends.flatMap(({ all }) => all)];
  const servedBy = new Map(backends.map(({ name, served }) => [name, served]));
  const setting: Setting = { target, source, snapshot, backend, routes, servedBy, transport, log };
  if (probe) {
    const probeRun = observeRun(manifest, { cases, probe }, record, log);
    return { cases: [], probeRun, tools: toolUse(setting, setup, []), liveCalls: [] };
  }

  const routesOf = (testCase: Case): string[] => {
    const called = testCase.steps
      .flatMap(withScriptOpened)
      .flatMap((step) => [routeOfCall(target, step, routes) ?? [], mappingOfCall(target, step)?.also ?? []].flat());
    const polled = (testCase.expect?.requests ?? []).flatMap(({ route, ifAny }) => (ifAny ? route : []));
    const used = [...called, ...expectedRoutes(testCase)].filter((route) => !target.housekeeping?.includes(route));
    return [...used, ...polled];
  };
  const played = setup.agent && new Set(callsOfAgent(setting, setup).later.map(({ asked }) => asked.seq));
  const events = withoutConnectReads(
    withoutSurveyReads(log.events, cases),
    target,
    routes,
    new Set(cases.flatMap(routesOf)),
    played,
  );
  const timelines = splitByCase(events, cases, routesOf);
  const [failure] = eventsOf(events, "setup-failed");
  const once = examines && withoutRepeats(examines);
  const observedCases: ObservedCase[] = [];
  const behaviour: Behaviour[] = [];
  const judged = (observed: ObservedCase, more: Observation[] = []): Verdict => {
    // Its calls repeat those of other cases, with replies that no plugin would give. They show nothing else.
    const isOfSnapshot = suiteOf(observed.testCase.id) === SNAPSHOT_SUITE && !observed.testCase.definedAt;
    if (isOfSnapshot && more.length === 0) behaviour.push(behaviourOf(observed));
    else observedCases.push(observed);
    const seen = [...more, ...observe(isOfSnapshot && more.length === 0 ? SNAPSHOT_CHECKS : CASE_CHECKS, observed)];
    return verdictOfCase(once ? once(observed.testCase.id, seen) : seen, observed, manifest);
  };

  const verdictOf = (testCase: Case, timeline: Timeline | undefined): Verdict => {
    if (!record) return inconclusive("it was not run");
    if (events.at(-1)?.kind !== "end") return inconclusive("its log is cut short, so the run was interrupted");
    const [abandoned] = eventsOf(timeline?.events ?? (timelines.size === 0 ? events : []), "abandoned");
    if (timeline && abandoned?.untested) return { ...notRun("harness", abandoned.reason), findings: [] };
    if (timeline?.ended) {
      const marks = timeline.events.filter(({ kind }) => kind === "case" || kind === "case-end");
      const ms = Math.round((marks.at(-1)?.ms ?? 0) - (testCase.agent ? 0 : (marks[0]?.ms ?? 0)));
      if (!testCase.agent) {
        const observed = observeCase(setting, testCase, timeline);
        return { ...judged(observed), ms, ...costOfCatalog(observed) };
      }
      if (!record.agent) return inconclusive("the agent's report is missing");
      const doubt = doubtAboutPlay(setting, testCase, record.agent);
      const about = { ms, agent: agentOf(record.agent) };
      if (doubt) return { ...inconclusive(doubt), ...about };
      const play = observePlay(setting, testCase, timeline, record.agent);
      return { ...judged(play.observed, observe([...AGENT_CHECKS, ...THROUGH_AGENT], play)), ...about };
    }
    if (abandoned && !timeline) return inconclusive(abandoned.reason);
    if (!failure) return inconclusive("it was not run, because the server kept hanging or crashing");
    if (testCase !== setup) return inconclusive(notRunBecause(failure.stage));
    const observed = caseOf(setting, testCase, { events, steps: [], ended: false }, [], { isComplete: false });
    const isolated = manifest.isolation !== "none";
    return judged(observed, observe(SETUP_CHECKS, { failure, events, stderr: record.stderr, isolated }));
  };

  const results = cases.map((testCase): CaseResult => {
    const { id, title, cites } = testCase;
    const timeline = timelines.get(id);
    const verdict = verdictOf(testCase, timeline);
    const stderr = explainingOutput(verdict, testCase, timeline?.events ?? events, record?.stderr ?? "").join("\n");
    const findings = verdict.findings.map((finding) => explained(finding, testCase, setting, timeline));
    const about = { id, ...(title && { title }), ...(cites && { cites }) };
    return { ...about, ...verdict, findings, log: record?.log ?? null, ...(stderr && { stderr }) };
  });
  return {
    cases: resultsOfSession(examines ? askedFor(results, examines) : results, cases, manifest),
    witness: eventsOf(events, "witness")[0],
    behaviour,
    newerRevision: newerRevisionIn(session, log),
    tools: toolUse(setting, setup, observedCases),
    liveCalls: observedCases.flatMap(liveCalls),
    failedAt: timelines.size === 0 ? failure?.stage : undefined,
  };
}

export function notRunBecause(stage: string): string {
  return `it was not run, because the server did not ${stage}`;
}

function inconclusive(reason: string): Verdict {
  return { status: "inconclusive", findings: [], reason };
}

/** What the server printed, where that may explain the verdict. A restart would push out the words of a crash. */
function explainingOutput(
  { findings, reason }: Verdict,
  { agent }: Case,
  events: readonly Logged[],
  stderr: string,
): string[] {
  const wanted = findings.map(({ check }) => CHECKS.get(check)?.explainedBy);
  const atExit = crashAmong(events)?.stderr;
  if (wanted.includes("last-words") || (agent && reason)) return lastWords(atExit ?? stderr);
  return wanted.includes("complaints") ? complaints(stderr) : [];
}

/** The finding with what the case had done to the server by then. */
function explained(
  finding: Finding,
  testCase: Case,
  { target, backend }: Setting,
  timeline: Timeline | undefined,
): Finding {
  // Its steps were chosen by the answers, so their numbers tell a reader nothing.
  if (testCase.examines) return { ...finding, step: undefined };
  const lastLine = finding.logLines.at(-1)?.line ?? Number.POSITIVE_INFINITY;
  const byLog = timeline?.steps.findLastIndex((events) => Number(events?.[0]?.seq) <= lastLine) ?? -1;
  const provocations = provocationsOf(testCase, target, finding.step === undefined ? byLog : finding.step - 1);
  const told = provocations.length > 0 ? { ...finding, provocations } : finding;
  return backend.names ? inTermsOf(backend.names.inFindings, told) : told;
}
