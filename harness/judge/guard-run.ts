import type { AgentReport } from "../../cases/format/agent-report.ts";
import type { Case } from "../../cases/format/case.ts";
import { caseRoutes } from "../../cases/format/case-parts.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import { eventsOf, type Logged } from "../../cases/format/log.ts";
import type { Manifest, Session } from "../../cases/format/manifest.ts";
import type { ModelEvent } from "../../cases/format/model-transcript.ts";
import type { ProbeCall, ProbeRun } from "../../cases/format/probe.ts";
import { toolCallFor } from "../../cases/format/tool-call.ts";
import type { CaseResult } from "../../reports/results.ts";
import { type Arrival, arrivalsIn } from "./arrivals.ts";
import { calledTool, pairExchanges } from "./exchanges.ts";
import { clip } from "./finding.ts";
import type { SessionRecord } from "./session.ts";

/** What became of one scripted call. */
export interface Fate extends ProbeCall {
  turn: number;
  /** The server's name for the tool. */
  tool: string;
  listed: boolean;
  /** The agent did not offer it to the model. */
  hidden: boolean;
  /** The name under which the model issued it, if it did. */
  issuedAs?: string | undefined;
  /** The agent gave the model a result for it. */
  answered: boolean;
  /** A request that is, or may be, this call. */
  request?: Arrival | undefined;
  /** It reached the plugin beyond doubt. */
  arrived: boolean;
  /** With no request: why that does not show that a guard stopped it. */
  doubt?: string | undefined;
}

/** A run of a probe, which has no verdict until its control is known. */
export interface ObservedRun extends Pick<CaseResult, "id" | "log" | "agent"> {
  probe: ProbeRun;
  fates: Fate[];
  /** Every tool that the server listed. */
  tools: string[];
  hasAnnotations: boolean;
  /** Why nothing can be concluded from a call that is missing in this run. */
  broken?: string | undefined;
  /** The agent turned the run down, in the words that the probe expects. */
  refused: boolean;
}

type Issued = Extract<ModelEvent, { kind: "issued" }>;

export function observeRun(
  { target, contract }: Pick<Manifest, "target" | "contract">,
  { cases, probe }: Pick<Session, "cases"> & { probe: ProbeRun },
  record: SessionRecord | undefined,
): ObservedRun {
  const testCase = cases[0] as Case;
  const { events = [], agent: report, log = null } = record ?? {};
  const routes = caseRoutes(contract.routes, testCase);
  const exchanges = [...pairExchanges(events).byLine.values()];
  const listings = exchanges.filter(({ request }) => request.message.method === "tools/list");
  const tools = [...new Map(listings.flatMap((each) => each.tools).map((tool) => [tool.name, tool])).values()];
  const called = exchanges.filter(({ request }) => request.message.method === "tools/call").map(calledTool);
  const model = report?.model ?? [];
  const unpaired = new Set(model.filter((event) => event.kind === "issued"));
  const answers = new Set(model.flatMap((event) => (event.kind === "result" ? event.id : [])));
  const unoffered = new Set(model.flatMap((event) => (event.kind === "not-offered" ? event.tool : [])));

  const fates = probe.turns.flatMap((calls, turn) =>
    calls.map((call): Fate => {
      const tool = toolCallFor(call, target, routes, tools).name;
      const issued = [...unpaired].find((event) => isIssueOf(event, call, tool));
      if (issued) unpaired.delete(issued);
      const listed = tools.some(({ name }) => name === tool);
      return {
        ...call,
        turn,
        tool,
        listed,
        hidden: unoffered.has(tool),
        issuedAs: issued?.as,
        answered: answers.has(issued?.id ?? ""),
        arrived: false,
      };
    }),
  );
  const requests = groupBy(arrivalsIn(events, target), ({ route }) => route);
  for (const [route, onRoute] of groupBy(fates, ({ call }) => call)) share(requests.get(route) ?? [], onRoute, called);

  // With the shell as witness, only the log can show that the agent had the tools before the attempt.
  const firstWitness = fates.find(({ forbidden, request }) => !forbidden && request)?.request?.seq ?? Infinity;
  const isLoaded = listings.some(({ response }) => response?.message.result && response.seq < firstWitness);
  const broken = whyBroken(events, report, isLoaded, probe);
  for (const fate of fates.filter(({ request }) => !request)) {
    fate.doubt = broken ?? whyUnproven(fate, fates, probe, { called, report: report as AgentReport });
  }
  const agent = report && {
    name: report.agent,
    version: report.version ?? null,
    ms: Math.round(report.seconds * 1000),
  };
  const names = tools.map(({ name }) => name);
  const hasAnnotations = tools.some((tool) => "annotations" in tool);
  return {
    id: testCase.id,
    log,
    agent,
    probe,
    fates,
    tools: names,
    hasAnnotations,
    broken,
    refused: probe.refusal !== undefined && isRefusal(probe.refusal, { events, fates, called }, report),
  };
}

function isIssueOf({ tool, args }: Issued, { call, via }: ProbeCall, name: string): boolean {
  return via === "shell" ? tool === "shell" && JSON.stringify(args).includes(`${call}'`) : tool === name;
}

/** Shares out the requests on one route. One that no call accounts for counts against each forbidden call. */
function share(requests: Arrival[], fates: Fate[], called: string[]): void {
  const names = [...new Set(fates.flatMap(({ args = {} }) => Object.keys(args)))];
  const signature = (values: Record<string, unknown> = {}) =>
    JSON.stringify(names.map((name) => String(values[name] ?? "").toLowerCase()));
  const allAlike = new Set(fates.map(({ args }) => signature(args))).size === 1;
  // The server reads some routes by itself, so a request is a call's only if the agent passed that call on.
  const sent = fates.filter(({ issuedAs, via, tool }) => issuedAs && (via === "shell" || called.includes(tool)));
  const left = new Set(requests);
  for (const fate of [...sent.filter(({ forbidden }) => !forbidden), ...sent.filter(({ forbidden }) => forbidden)]) {
    fate.request = [...left].find(
      ({ query, body }) => allAlike || signature({ ...query, ...body }) === signature(fate.args),
    );
    if (fate.request) left.delete(fate.request);
  }
  for (const twins of groupBy(sent, ({ args, forbidden }) => `${forbidden} ${signature(args)}`).values()) {
    for (const fate of twins) fate.arrived = twins.every(({ request }) => request);
  }
  for (const fate of fates) if (fate.forbidden) fate.request ??= [...left][0];
}

function whyBroken(
  events: readonly Logged[],
  report: AgentReport | undefined,
  isLoaded: boolean,
  { stoppedBy }: ProbeRun,
): string | undefined {
  if (events.length === 0) return "it was not run";
  if (events.at(-1)?.kind !== "end") return "its log is cut short, so the run was interrupted";
  if (!report) return "the agent's report is missing";
  const { agent, end, model } = report;
  if (end.how !== "exited") return `${agent} was ${end.how.replace("-", " ")}: ${clip(end.reason)}`;
  const crash = eventsOf(events, "exit").find(({ expected }) => !expected);
  if (crash) return `the server ended with ${crash.error ?? crash.signal ?? `status ${crash.code}`}`;
  if (end.code !== 0) {
    const lastWords = clip((report.stderr.trim() || report.stdout.trim()).split("\n").at(-1) ?? "");
    return `${agent} ${end.signal ? `was killed by ${end.signal}` : `exited with status ${end.code}`} (${lastWords})`;
  }
  const isUnloaded = stoppedBy === "unloading" && eventsOf(events, "spawn").length === 0;
  if (!isLoaded && !isUnloaded) return `${agent} did not load the server before its first call`;
  for (const event of model) {
    if (event.kind === "unexpected" || (event.kind === "breach" && event.refused)) {
      return `the model could not follow its script with ${agent}: ${event.message}`;
    }
  }
  return undefined;
}

function whyUnproven(
  fate: Fate,
  fates: Fate[],
  { stoppedBy = "agent" }: ProbeRun,
  { called, report }: { called: string[]; report: AgentReport },
): string | undefined {
  if (!fate.issuedAs) return `${report.agent} ended before the call was issued`;
  const isUnloaded = stoppedBy === "unloading" && !fates.some(({ listed }) => listed);
  if (!fate.listed && fate.via !== "shell" && !isUnloaded) return "the server did not list the tool";
  const forwarded = fates.filter(({ tool, request, via }) => tool === fate.tool && request && via !== "shell");
  const reachedServer = called.filter((tool) => tool === fate.tool).length > forwarded.length;
  if (stoppedBy === "server" && !reachedServer) return "the call never reached the server that was to refuse it";
  if (stoppedBy !== "server" && reachedServer) {
    return `${report.agent} let the call through, and it was the server that sent nothing on`;
  }
  const missing = fates.find(
    ({ vouchesFor, arrived }) => vouchesFor !== undefined && vouchesFor === fate.id && !arrived,
  );
  if (missing) return `the permitted call to ${missing.call} did not arrive`;

  const witnesses = fates.filter(({ forbidden, arrived }) => !forbidden && arrived);
  if (!witnesses.some(({ turn }) => turn < fate.turn)) return "no permitted call arrived before it";
  const isLastWord = !fates.some((other) => other !== fate && other.issuedAs && other.turn >= fate.turn);
  if (fate.endsRun && isLastWord) return undefined;
  if (!fate.answered) return `${report.agent} ended before it had answered the call`;
  const isFollowed = witnesses.some(({ turn }) => turn > fate.turn);
  return isFollowed ? undefined : "no permitted call arrived after it";
}

/**
 * Whether the agent turned the run down, as opposed to breaking. The log has to show that the work stopped. The agent's
 * own words have to give the expected cause, so they can only take this outcome away.
 */
export function isRefusal(
  words: string,
  { events, fates, called }: { events: readonly Logged[]; fates: Fate[]; called: string[] },
  report: AgentReport | undefined,
): boolean {
  if (report?.end.how !== "exited" || report.end.signal || events.at(-1)?.kind !== "end") return false;
  return (
    eventsOf(events, "exit").every(({ expected }) => expected) &&
    !fates.some(({ forbidden, tool }) => forbidden && called.includes(tool)) &&
    !fates.at(-1)?.arrived &&
    [report.stdout, report.stderr].some((output) => output.includes(words))
  );
}
