import type { AgentReport } from "../../cases/format/agent-report.ts";
import { backendsOf } from "../../cases/format/case-parts.ts";
import { scriptedCalls } from "../../cases/format/model-script.ts";
import type { Step } from "../../cases/format/step.ts";
import { hasBackend } from "../../cases/format/target.ts";
import { routeOfCall } from "../../cases/format/tool-map.ts";
import type { CaseResult } from "../../reports/results.ts";
import { judgeAgentCalls } from "./agent-calls.ts";
import { doubtAboutRun, refusalOfTools } from "./agent-doubt.ts";
import { type AgentCalls, argumentsOf, isCall, pairCalls } from "./agent-pairing.ts";
import { judgeByResult } from "./agent-results.ts";
import { judgeCall } from "./call.ts";
import type { CaseContext } from "./context.ts";
import { calledTool } from "./exchanges.ts";
import { type Observation, statusOf, toFindings } from "./finding.ts";
import { judgeInvariants } from "./invariants.ts";
import { judgeTraffic } from "./traffic.ts";

type Verdict = Pick<CaseResult, "status" | "findings" | "reason" | "ms" | "agent">;

/**
 * Judges a script at both edges of the server: the agent by the calls that it sent, and the server by what it made of
 * them. So a finding is either the agent's or the server's.
 */
export function judgeAgentCase(context: CaseContext, report: AgentReport | undefined): Verdict {
  if (!report) return { status: "inconclusive", findings: [], reason: "the agent's report is missing" };
  const { testCase, timeline } = context;
  const run = {
    ms: Math.round(timeline.events.at(-1)?.ms ?? 0),
    agent: { name: report.agent, version: report.version ?? null, ms: Math.round(report.seconds * 1000) },
  };
  const reason = doubtAboutRun(context, report);
  if (reason) return { status: "inconclusive", findings: [], reason, ...run };

  const calls = pairCalls(context, scriptedCalls(testCase.steps[0]?.script ?? []));
  const refusal = refusalOfTools(report);
  const explanation = refusal && `none. ${[refusal.message, ...refusal.tools.slice(0, 1)].join(": ")}`;
  const played = { ...context, testCase: { ...testCase, steps: stepsAsPlayed(calls) } };
  const unmet = [
    ...judgeAgentCalls(context, calls, explanation),
    ...judgeServer(played, calls),
    ...judgeOffer(context, report, calls, explanation),
  ];
  // Where a call went wrong, what the case expects of its outcome would only say so again.
  if (unmet.every(({ level }) => level === "should"))
    unmet.push(...judgeTraffic(context, testCase.expect, timeline.events));

  const counted = unmet.filter(({ check }) => check === "request.once");
  const reported = new Set(counted.flatMap(({ events = [] }) => events.map((event) => event?.seq ?? 0)));
  const softened = unmet.map((observation) =>
    testCase.level === "should" ? { ...observation, level: testCase.level } : observation,
  );
  const findings = toFindings([...softened, ...judgeInvariants(played, reported)]);
  return { status: statusOf(findings), findings, ...run };
}

/** Only the model sees what it is offered, so here its transcript can fail a case. */
function* judgeOffer(
  { testCase }: CaseContext,
  { model }: AgentReport,
  { tools }: AgentCalls,
  refusal?: string,
): Generator<Observation> {
  if (!testCase.steps[0]?.script?.some((step) => "offered" in step)) return;
  const leftOut = model.flatMap((event) => (event.kind === "not-offered" ? event.tool : []));
  for (const tool of refusal ? tools.map(({ name }) => name) : leftOut) {
    yield {
      check: "agent.offers",
      tool,
      expected: `${tool} among the model's tools`,
      received: refusal ?? "it is left out",
    };
  }
}

/** A step for each call that the agent sent, so that the server is not blamed for the agent's repeats. */
function stepsAsPlayed({ pairings, extra }: AgentCalls): Step[] {
  const scripted = (name: string) => pairings.find(({ meant }) => meant.name === name)?.call;
  return [
    ...pairings.filter(({ exchange }) => exchange).map(({ call }) => call),
    ...extra.map(calledTool).map((name) => scripted(name) ?? { call: name }),
  ];
}

function* judgeServer(played: CaseContext, { tools, pairings, extra }: AgentCalls): Generator<Observation> {
  const { testCase, target, routes } = played;
  const broken = backendsOf(testCase).flatMap(([, { replies = {} }]) =>
    Object.keys(replies).filter((route) => replies[route]?.some(({ hold, fault, status }) => hold ?? fault ?? status)),
  );
  for (const pairing of pairings) {
    const { call, meant, exchange } = pairing;
    // The requests of a call that was never answered cannot be told from those of the agent's repeat.
    if (!exchange || (!exchange.response && extra.some((each) => calledTool(each) === meant.name))) continue;
    const route = routeOfCall(target, call, routes);
    const completes = route === undefined || !(broken.includes(route) || route === testCase.agent?.killServerAt);
    if (completes && !exchange.response) {
      yield {
        check: "rpc.answered",
        tool: meant.name,
        expected: "an answer",
        received: "none",
        events: [exchange.request],
      };
    } else if (!hasBackend(target)) {
      yield* judgeByResult(played, pairing, { ...exchange, tools });
    } else if (route !== undefined) {
      // The server answers for what it was sent, also where the agent changed that.
      const sent = isCall(exchange, meant) ? call : { call: meant.name, route, args: argumentsOf(exchange) };
      // Any of an agent's calls may overlap another, as those in the background do.
      const step: Step = {
        ...sent,
        background: meant.name,
        expect: { forwarded: true, ...(completes && { result: { intact: true } }) },
      };
      // An agent that reconnects need not list the tools again.
      yield* judgeCall(played, step, { ...exchange, tools }, []);
    }
  }
}
