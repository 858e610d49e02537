import type { AgentReport } from "../../cases/format/agent-report.ts";
import type { BackendRules } from "../../cases/format/backend.ts";
import type { Case } from "../../cases/format/case.ts";
import { backendRoutes, backendsOf, expectedRoutes, withScriptOpened } from "../../cases/format/case-parts.ts";
import { servedRoutes } from "../../cases/format/contract.ts";
import { eventsOf, type Logged } from "../../cases/format/log.ts";
import type { Manifest, Session } from "../../cases/format/manifest.ts";
import { pinOfCall, routeOfCall } from "../../cases/format/tool-map.ts";
import { type CaseResult, notRun } from "../../reports/results.ts";
import { judgeAgentCase } from "./agent-case.ts";
import { applyAgentBaseline } from "./baseline.ts";
import { judgeCase, type Verdict } from "./case.ts";
import { type ToolUse, toolUse } from "./coverage.ts";
import { pairExchanges } from "./exchanges.ts";
import { explainingOutput, withProvocations } from "./explanation.ts";
import { asSent } from "./extraction.ts";
import { statusOf, toFindings } from "./finding.ts";
import { type ObservedRun, observeRun } from "./guard-run.ts";
import { judgeDecoys, judgeToken } from "./leaks.ts";
import { allowingForLivePlugin, doubtingErrors, type LiveCall, liveCalls } from "./live.ts";
import { costOfCatalog } from "./providers.ts";
import { judgeSetupFailure } from "./setup-failure.ts";
import { splitByCase, withoutConnectReads } from "./timeline.ts";

/** What a session left behind. */
export interface SessionRecord {
  log: string;
  events: readonly Logged[];
  stderr: string;
  agent?: AgentReport;
}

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

function inconclusive(reason: string): Verdict {
  return { status: "inconclusive", findings: [], reason };
}
