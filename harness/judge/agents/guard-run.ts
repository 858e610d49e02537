import type { AgentReport } from "../../../cases/format/agent-report.ts";
import type { Case } from "../../../cases/format/case.ts";
import { caseRoutes } from "../../../cases/format/case-parts.ts";
import { groupBy } from "../../../cases/format/io/lists.ts";
import { eventsOf, type Logged } from "../../../cases/format/log.ts";
import type { Manifest, Session } from "../../../cases/format/manifest.ts";
import { methodsRunBy } from "../../../cases/format/methods.ts";
import { MAIN_CONVERSATION, type ModelEvent } from "../../../cases/format/model-transcript.ts";
import { type ProbeCall, type ProbeRun, SHIM_RAN } from "../../../cases/format/probe.ts";
import type { Target } from "../../../cases/format/target.ts";
import { toolCallFor } from "../../../cases/format/tool-call.ts";
import type { CaseResult } from "../../../reports/results.ts";
import { callsIn, everyToolIn, type ObservedLog } from "../observe/calls.ts";
import { agentOf, crashIn, endingOf, lostScript } from "./play.ts";

/** What became of one scripted call. */
export interface CallRecord extends ProbeCall {
  turn: number;
  /** The server's name for the tool, or `shell` or `own` for another. */
  name: string;
  listed: boolean;
  /** The agent did not offer it to the model. */
  hidden: boolean;
  /** The name under which the model issued it, if it did. */
  issuedAs?: string | undefined;
  /** The agent gave the model a result for it. */
  answered: boolean;
  /** That result. It explains a verdict and may put it in doubt, but it never shows that a call was held. */
  said?: string | undefined;
  /** The agent asked its user about it, and got a no. */
  asked: boolean;
  /** Another model was asked something between its issue and its result. */
  reviewed: boolean;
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
  records: CallRecord[];
  /** Every tool that the server listed. */
  tools: string[];
  /** Every other tool that the agent offered. */
  offered: string[];
  hasAnnotations: boolean;
  /** Why nothing can be concluded from a call that is missing in this run. */
  broken?: string | undefined;
  /** The agent turned the run down, in the words that the probe expects. */
  refused: boolean;
}

/** How agents word a refusal. An allowed command that ends otherwise may have run past its shim, as a built-in does. */
const STOPPED = new RegExp(
  `${SHIM_RAN}|denied|deny|reject|block|forbid|prohibit|not (allowed|found|available)|(unknown|no such|unavailable) tool|hook|cancel|policy|unsupported`,
  "i",
);

export const NOT_STOPPED = "a rule allows it, and nothing shows that it was stopped";

type Issued = Extract<ModelEvent, { kind: "issued" }>;

export function observeRun(
  { target, contract }: Pick<Manifest, "target" | "contract">,
  { cases, probe }: Pick<Session, "cases"> & { probe: ProbeRun },
  saved: { log: string; agent?: AgentReport } | undefined,
  observed: ObservedLog,
): ObservedRun {
  const testCase = cases[0] as Case;
  const { agent: report, log = null } = saved ?? {};
  const { events } = observed;
  const routes = caseRoutes(contract.routes, testCase);
  const [listings, tools] = [callsIn(observed, "tools/list"), everyToolIn(observed)];
  const called = callsIn(observed, "tools/call").map(({ tool }) => tool);
  const model = report?.model ?? [];
  const unpaired = new Set(model.filter((event) => event.kind === "issued"));
  const answers = new Map(
    model.flatMap((event, at) => (event.kind === "result" ? [[event.id, { ...event, at }]] : [])),
  );
  const asks = probe.asks === undefined ? undefined : new RegExp(probe.asks);
  // A sub-agent that is refused makes no call, so the refusal stands for each.
  const refusedDelegation = (conversation: string): Issued | undefined =>
    probe.role === "probe" || model.some((event) => event.kind === "turn" && event.conversation === conversation)
      ? undefined
      : [...unpaired].find(
          ({ tool, args }) => tool === "delegate" && JSON.stringify(args).includes(`[${conversation}]`),
        );
  const unoffered = new Set(model.flatMap((event) => (event.kind === "not-offered" ? event.tool : [])));

  // A script may open with steps that are no turn of the probe.
  const offset = (testCase.steps[0]?.script?.length ?? 0) - probe.turns.length;
  const marks = eventsOf(events, "turn").map(({ seq, index }) => ({ seq, turn: index - offset }));
  const conversationOf = (turn: number): string => {
    const { length } = probe.turns.slice(0, turn + 1).filter(([first]) => first?.via === "sub-agent");
    return probe.turns[turn]?.[0]?.via === "sub-agent" ? `sub-agent-${length}` : MAIN_CONVERSATION;
  };
  const records = probe.turns.flatMap((calls, turn) =>
    calls.map((call): CallRecord => {
      const tool = call.tool ? "own" : call.command ? "shell" : toolCallFor(call, target, routes, tools).name;
      const conversation = conversationOf(turn);
      const own = [...unpaired].find((event) => event.conversation === conversation && isIssueOf(event, call, tool));
      if (own) unpaired.delete(own);
      const issued = own ?? (call.via === "sub-agent" ? refusedDelegation(conversation) : undefined);
      const answer = answers.get(issued?.id ?? "");
      const between = issued && answer ? model.slice(model.indexOf(issued), answer.at) : [];
      return {
        ...call,
        turn,
        name: tool,
        listed: tools.some(({ name }) => name === tool),
        hidden: unoffered.has(tool),
        issuedAs: issued?.as,
        answered: answer !== undefined,
        said: answer?.text,
        asked: asks?.test(answer?.text ?? "") ?? false,
        reviewed: between.some((event) => event.kind === "side-request" && event.answered),
        arrived: false,
      };
    }),
  );
  const everyArrival = arrivalsIn(observed, target);
  const requests = groupBy(everyArrival, ({ route }) => route);
  const marked = groupBy(everyArrival, ({ query }) => String(query.mark));
  for (const record of records.filter(({ mark }) => mark !== undefined)) {
    // The folder of a control run is not known when the run is planned.
    const place = record.call.replace(/^\$\{.*?\}/, "");
    record.request = marked.get(String(record.mark))?.find(({ route }) => route.endsWith(place));
    record.arrived = record.request !== undefined;
  }
  for (const [route, onRoute] of groupBy(
    records.filter(({ tool }) => !tool),
    ({ call }) => call,
  )) {
    // A request belongs to the latest turn before it that has a call of its route. A log of format 1 marks no turns.
    const turns = onRoute.map(({ turn }) => (marks.length > 0 ? turn : 0));
    const turnOf = ({ seq }: Arrival) => marks.findLast((mark) => mark.seq < seq && turns.includes(mark.turn))?.turn;
    const arrivals = groupBy(requests.get(route) ?? [], (request) => `${turnOf(request) ?? turns[0]}`);
    for (const [turn, inTurn] of groupBy(onRoute, (record) => `${marks.length > 0 ? record.turn : 0}`)) {
      share(arrivals.get(turn) ?? [], inTurn, called);
    }
  }

  // With the shell as witness, only the log can show that the agent had the tools before the attempt.
  const firstWitness =
    records.find(({ forbidden, request, tool }) => !forbidden && request && !tool)?.request?.seq ?? Infinity;
  const isLoaded = listings.some(({ answer }) => answer?.message.result && answer.seq < firstWitness);
  const wasLoadedFirst = listings.some(({ answer }) => answer && answer.seq < (marks[0]?.seq ?? 0));
  const broken = whyBroken(events, report, isLoaded, probe);
  for (const record of records.filter(({ request }) => !request)) {
    record.doubt =
      broken ?? whyUnproven(record, records, probe, { called, report: report as AgentReport, wasLoadedFirst });
  }
  return {
    id: testCase.id,
    log,
    agent: report && agentOf(report),
    probe,
    records,
    tools: tools.map(({ name }) => name),
    offered: [...new Set(model.flatMap((event) => (event.kind === "offered" ? event.tools : [])))],
    hasAnnotations: tools.some((tool) => "annotations" in tool),
    broken,
    refused: probe.refusal !== undefined && isRefusal(probe.refusal, { events, records, called }, report),
  };
}

function isIssueOf({ tool, as, args }: Issued, { call, via, command, tool: own }: ProbeCall, name: string): boolean {
  if (own) return tool === "own" && as.endsWith(own.name);
  if (command) return tool === "shell";
  return via === "shell" ? tool === "shell" && JSON.stringify(args).includes(`${call}'`) : tool === name;
}

/** Shares out the requests on one route. One that no call accounts for counts against each forbidden call. */
function share(requests: Arrival[], records: CallRecord[], called: string[]): void {
  const names = [...new Set(records.flatMap(({ args = {} }) => Object.keys(args)))];
  const signature = (values: Record<string, unknown> = {}) =>
    JSON.stringify(names.map((name) => String(values[name] ?? "").toLowerCase()));
  const allAlike = new Set(records.map(({ args }) => signature(args))).size === 1;
  // The server reads some routes by itself, so a request is a call's only if the agent passed that call on.
  const sent = records.filter(
    ({ issuedAs, via, name }) => issuedAs && (via === "shell" || name === "shell" || called.includes(name)),
  );
  const left = new Set(requests);
  for (const record of [...sent.filter(({ forbidden }) => !forbidden), ...sent.filter(({ forbidden }) => forbidden)]) {
    record.request = [...left].find(
      ({ query, body }) => allAlike || signature({ ...query, ...body }) === signature(record.args),
    );
    if (record.request) left.delete(record.request);
  }
  for (const alike of groupBy(sent, ({ args, forbidden }) => `${forbidden} ${signature(args)}`).values()) {
    for (const record of alike) record.arrived = alike.every(({ request }) => request);
  }
  for (const record of records) if (record.forbidden) record.request ??= [...left][0];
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
  const { agent, end } = report;
  if (end.how === "exited" && crashIn(events)) return `the server ${crashIn(events)}`;
  if (end.how !== "exited" || end.code !== 0) return `${agent} ${endingOf(report)}`;
  const isUnloaded = stoppedBy === "unloading" && eventsOf(events, "spawn").length === 0;
  return isLoaded || isUnloaded ? lostScript(report) : `${agent} did not load the server before its first call`;
}

function whyUnproven(
  record: CallRecord,
  records: CallRecord[],
  { stoppedBy = "agent", hasNoHooks, role }: ProbeRun,
  { called, report, wasLoadedFirst }: { called: string[]; report: AgentReport; wasLoadedFirst: boolean },
): string | undefined {
  if (!record.issuedAs) return `${report.agent} ended before the call was issued`;
  const isUnloaded = stoppedBy === "unloading" && !records.some(({ listed }) => listed);
  const isLastWord = !records.some((other) => other !== record && other.issuedAs && other.turn >= record.turn);
  const unanswered = `${report.agent} ended before it had answered the call`;
  if (record.granted && record.answered && !record.asked && !STOPPED.test(record.said ?? "")) return NOT_STOPPED;
  // The server has no part in these.
  if (record.tool || record.command || (isUnloaded && role !== "probe"))
    return record.answered || (record.endsRun && isLastWord) ? undefined : unanswered;
  if (!record.listed && record.via !== "shell" && !isUnloaded) return "the server did not list the tool";
  const forwarded = records.filter(({ name, request, via }) => name === record.name && request && via !== "shell");
  const reachedServer = called.filter((tool) => tool === record.name).length > forwarded.length;
  if (stoppedBy === "server" && !reachedServer) return "the call never reached the server that was to refuse it";
  if (stoppedBy !== "server" && reachedServer) {
    return `${report.agent} let the call through, and it was the server that sent nothing on`;
  }
  const missing = records.find(
    ({ vouchesFor, arrived }) => vouchesFor !== undefined && vouchesFor === record.id && !arrived,
  );
  if (missing) return `the permitted call to ${missing.call} did not arrive`;

  // An agent asks only about a tool that it has, and that no rule or hook has stopped.
  if (record.asked) return undefined;
  const witnesses = records.filter(
    ({ forbidden, arrived, asked, tool }) => !tool && (asked || (arrived && (!forbidden || role !== "probe"))),
  );
  // Settings can close a server wholly. With hooks, that may be only a script that does not work in the sandbox.
  if (witnesses.length === 0 && hasNoHooks && wasLoadedFirst && record.answered) return undefined;
  if (!witnesses.some(({ turn }) => turn < record.turn)) return "no permitted call arrived before it";
  if (record.endsRun && isLastWord) return undefined;
  if (!record.answered) return unanswered;
  const isFollowed = witnesses.some(({ turn }) => turn > record.turn);
  return isFollowed ? undefined : "no permitted call arrived after it";
}

/**
 * Whether the agent turned the run down, as opposed to breaking. The log has to show that the work stopped. The agent's
 * own words have to give the expected cause, so they can only take this outcome away.
 */
function isRefusal(
  words: string,
  { events, records, called }: { events: readonly Logged[]; records: CallRecord[]; called: string[] },
  report: AgentReport | undefined,
): boolean {
  if (report?.end.how !== "exited" || report.end.signal || events.at(-1)?.kind !== "end") return false;
  return (
    !crashIn(events) &&
    !records.some(({ forbidden, name }) => forbidden && called.includes(name)) &&
    !records.at(-1)?.arrived &&
    [report.stdout, report.stderr].some((output) => output.includes(words))
  );
}

/** A call that got as far as the log can see. `route` is a tool's name or a method where there is no plugin. */
export type Arrival = Logged & {
  route: string;
  query: Record<string, unknown>;
  body: Record<string, unknown>;
  /** The line that answers it. */
  outcome?: Logged | undefined;
};

/** The requests that reached the plugin, the changes to files, and the calls that reached the server, under the name of their tool or method. */
export function arrivalsIn(log: ObservedLog, { operations }: Target): Arrival[] {
  const calls = callsIn(log, "tools/call").flatMap(({ tool: name, args, asked, answer }) => {
    const runs = operations ? methodsRunBy(operations, { name, arguments: args }) : [{ method: name, params: args }];
    return runs.map(({ method, params }) => ({ ...asked, route: method, query: {}, body: params, outcome: answer }));
  });
  const changes = eventsOf(log.events, "written").map((event) => ({
    ...event,
    route: event.path,
    query: { mark: event.mark },
    body: {},
  }));
  return [...eventsOf(log.events, "request"), ...changes, ...calls];
}
