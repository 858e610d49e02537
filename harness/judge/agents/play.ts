// Sets an agent's script beside the calls that it made, so that a finding is either the agent's or the server's.

import { isDeepStrictEqual } from "node:util";
import type { AgentReport } from "../../../cases/format/agent-report.ts";
import type { Case } from "../../../cases/format/case.ts";
import { backendsOf, onlyLooks } from "../../../cases/format/case-parts.ts";
import { type EventOf, eventsOf, type Logged } from "../../../cases/format/log.ts";
import {
  fillPlaceholders,
  keptPiece,
  NOT_SHOWN,
  type ScriptedCall,
  scriptedCalls,
} from "../../../cases/format/model-script.ts";
import { MAIN_CONVERSATION, type RuleBreach } from "../../../cases/format/model-transcript.ts";
import type { Step } from "../../../cases/format/step.ts";
import { hasBackend, type Target } from "../../../cases/format/target.ts";
import { type ToolCallParams, toolCallFor } from "../../../cases/format/tool-call.ts";
import { type ListedTool, routeOfCall, writtenMappings } from "../../../cases/format/tool-map.ts";
import type { CaseResult } from "../../../reports/results.ts";
import { lastWords } from "../findings/last-words.ts";
import { callsIn, crashAmong, everyToolIn, type ObservedCall } from "../observe/calls.ts";
import { caseOf, type ObservedCase } from "../observe/case.ts";
import { everythingIn } from "../observe/result.ts";
import { type ObservedStep, type Setting, stepCall } from "../observe/steps.ts";
import type { Timeline } from "../observe/timeline.ts";

/** One call of the script, and the tools/call that the agent made of it. */
export interface Pairing {
  /** With each kept piece filled in from the result that the server gave. */
  scripted: ScriptedCall;
  route: string | undefined;
  meant: ToolCallParams;
  /** Where the pieces that it passes on come from. The log cannot know the output of the agent's shell. */
  pieces: "none" | "logged" | "unknown";
  made: ObservedCall | undefined;
}

export interface Play {
  /** The server's side: a step for each call that the agent sent, so that the server is not blamed for its repeats. */
  observed: ObservedCase;
  report: AgentReport;
  /** Every tool that the server listed. */
  tools: ListedTool[];
  pairings: Pairing[];
  /** What the agent sent beyond the script and the target's own calls, each with the scripted call of the same tool. */
  extra: { made: ObservedCall; route: string | undefined; repeats: Pairing | undefined }[];
}

export function observePlay(setting: Setting, testCase: Case, timeline: Timeline, report: AgentReport): Play {
  const { target, routes, log } = setting;
  const tools = everyToolIn(log);
  const script = scriptedCalls(testCase.steps[0]?.script ?? []);
  const { opening, later } = callsOfAgent(setting, testCase);
  const unpaired = new Set(later);
  const kept = new Map<string, string>();
  // A call that was lost must not be paired with the arrival of another call of the same tool.
  const isUnclaimed = (made: ObservedCall) =>
    !script.some((call) => isCall(made, toolCallFor(call, target, routes, tools)));
  const pairings = script.map((written): Pairing => {
    const used: string[] = [];
    const scripted = fillPlaceholders(written, (name) => {
      used.push(name);
      return kept.get(name) ?? NOT_SHOWN;
    });
    const pieces = used.length === 0 ? "none" : used.every((name) => kept.has(name)) ? "logged" : "unknown";
    const meant = toolCallFor(scripted, target, routes, tools);
    const candidates = [...unpaired].filter(({ tool }) => tool === meant.name);
    const made = candidates.find((each) => isCall(each, meant)) ?? candidates.find(isUnclaimed);
    if (made) unpaired.delete(made);
    for (const [name, pattern] of Object.entries(scripted.keep ?? {})) {
      if (made?.result) kept.set(name, keptPiece(pattern, everythingIn(made.result)));
    }
    return { scripted, route: routeTakenBy(setting, scripted), meant, pieces, made };
  });
  const others = [...opening, ...unpaired].map((made) => {
    const repeats = pairings.find(({ meant }) => meant.name === made.tool);
    return { made, repeats, route: repeats ? repeats.route : routeOfCall(target, { call: made.tool }, routes) };
  });

  const broken = backendsOf(testCase).flatMap(([, { replies = {} }]) =>
    Object.keys(replies).filter((route) => replies[route]?.some(({ hold, fault, status }) => hold ?? fault ?? status)),
  );
  const sent = pairings.flatMap(({ scripted, route, meant, made }) => {
    if (!made) return [];
    const completes = route === undefined || !(broken.includes(route) || route === testCase.agent?.killServerAt);
    // The server answers for what it was sent, also where the agent changed that. Any of an agent's calls may overlap.
    const { call, args } = isCall(made, meant) ? scripted : { call: meant.name, args: made.args };
    const expect: Step["expect"] = hasBackend(target)
      ? { forwarded: true, ...(completes && { result: { intact: true } }) }
      : { result: { flagged: false } };
    // The requests of a call that was never answered cannot be told from those of the agent's repeat.
    const isRepeated = !made.answer && others.some((other) => other.made.tool === made.tool);
    const isJudged = !isRepeated && (hasBackend(target) ? route !== undefined : !scripted.force);
    const keeps = hasBackend(target) ? [] : Object.values(scripted.keep ?? {});
    const step: Step = { call, args, route, background: meant.name, ...(isJudged && { expect }) };
    return { step, made, keeps, isDue: completes && !isRepeated };
  });
  const all = [...sent.map(({ step }) => step), ...others.map(({ made, route }) => ({ call: made.tool, route }))];
  const steps = all.map((step, index): ObservedStep => {
    const { made, keeps, isDue } = sent[index] ?? {};
    // An agent that reconnects need not list the tools again.
    const calls =
      made && "expect" in step ? [{ ...stepCall(setting, { ...made, tools }, step, all, timeline), keeps }] : [];
    return { step, events: [], calls, unanswered: isDue && !made?.answer && made };
  });

  const extra = others.filter(({ made }) => !opensWith(target, made.tool));
  // What the case expects of the outcome rests on the script, so it says nothing of the server if the agent left that.
  const isComplete =
    pairings.every(({ scripted, meant, pieces, made }) =>
      made ? pieces === "unknown" || isCall(made, meant) : scripted.force,
    ) && extra.every(({ route }) => routes.find(({ path }) => path === route)?.effect === "read");
  const observed = caseOf(setting, testCase, timeline, steps, {
    expect: isComplete ? testCase.expect : undefined,
    isComplete: true,
  });
  return { observed, report, tools, pairings, extra };
}

/** A script cannot say which of a tool's routes a call is for, so its arguments decide. */
function routeTakenBy({ target, routes }: Setting, scripted: ScriptedCall): string | undefined {
  const { call, args = {} } = scripted;
  const ways = writtenMappings(target).filter(({ tool }) => tool === call);
  const way =
    ways.find(({ examples = [] }) => examples.some((example) => isDeepStrictEqual(example, args))) ??
    ways.find((mapping) => Object.keys(args).every((name) => Object.hasOwn(mapping.arguments ?? args, name)));
  return way ? way.route : routeOfCall(target, scripted, routes);
}

/**
 * The model opens with the target's calls, if the server needs them, and then plays the script. That may call the same
 * tool, so a call is of the opening only while enough are left for the script.
 */
export function callsOfAgent({ target, routes, log }: Setting, { steps }: Case) {
  const tools = everyToolIn(log);
  const meant = scriptedCalls(steps[0]?.script ?? []).map((call) => toolCallFor(call, target, routes, tools).name);
  const later = callsIn(log, "tools/call").filter((call) => !turnedAway(log.events, call));
  const isSpare = ({ tool }: ObservedCall): boolean =>
    later.filter((call) => call.tool === tool).length > meant.filter((name) => name === tool).length;
  const opening: ObservedCall[] = [];
  while (later[0] && opensWith(target, later[0].tool) && isSpare(later[0])) opening.push(...later.splice(0, 1));
  return { opening, later };
}

function opensWith({ connect = [], load = [] }: Target, tool: string): boolean {
  return [...connect, ...load].some(({ call }) => call === tool);
}

export function isCall({ tool, args }: ObservedCall, meant: ToolCallParams): boolean {
  return tool === meant.name && isDeepStrictEqual(args, meant.arguments);
}

/** The HTTP answer that kept a call from being run, as when its session is unknown. */
export function turnedAway(events: Logged[], { asked }: ObservedCall): EventOf<"http"> | undefined {
  const answer = eventsOf(events, "http").find(
    ({ seq, connection, rpcId }) => seq > asked.seq && connection === asked.connection && rpcId === asked.message.id,
  );
  return (answer?.status ?? 0) >= 300 ? answer : undefined;
}

/** A model API's refusal of the tools on offer. A real one ends the run just so, which makes the log a fair one. */
export function refusalOfTools({ model }: AgentReport): RuleBreach | undefined {
  return model.filter((event) => event.kind === "breach").find(({ refused, about }) => refused && about === "tools");
}

/**
 * Why the call log of this run cannot be trusted to show what the agent does, if it cannot.
 * This is the only say that an agent's output and the model's transcript have in a verdict.
 */
export function doubtAboutPlay({ log }: Setting, testCase: Case, report: AgentReport): string | undefined {
  const { agent, end, model } = report;
  if (end.how !== "exited") return `${agent} ${endingOf(report)}`;
  const listings = callsIn(log, "tools/list");
  if (!listings.some(({ answer }) => answer?.message.result !== undefined)) {
    const crash = crashIn(log.events);
    return `${agent} never loaded the server, ${crash ? `which ${crash}` : `and ${endingOf(report)}`}`;
  }
  if (refusalOfTools(report)) return undefined;
  if (lostScript(report)) return lostScript(report);
  if (!model.some((event) => event.kind === "finished" && event.conversation === MAIN_CONVERSATION)) {
    return `${agent} did not finish the script, and ${endingOf(report)}`;
  }
  if (end.code !== 0) return `${agent} ${endingOf(report)}`;
  if (onlyLooks(testCase)) {
    const hasTools = listings.some(({ tools }) => tools.length > 0);
    return hasTools ? undefined : `the server listed no tool, so nothing shows what ${agent} would offer`;
  }
  const isEmpty = callsIn(log, "tools/call").length === 0;
  return isEmpty
    ? `no call from ${agent} reached the server: it listed the tools too late, or dropped them`
    : undefined;
}

/** Follows the agent's name. */
export function endingOf({ end, stderr, stdout }: AgentReport): string {
  if (end.how !== "exited") return `was ${end.how.replace("-", " ")}: ${lastWords(end.reason).join(" | ")}`;
  const said = end.code !== 0 && lastWords(stderr.trim() || stdout.trim()).join(" | ");
  return `${end.signal ? `was killed by ${end.signal}` : `exited with status ${end.code}`}${said ? ` (${said})` : ""}`;
}

export function crashIn(events: readonly Logged[]): string | undefined {
  const exit = crashAmong(events);
  return exit && `ended with ${exit.error ?? exit.signal ?? `status ${exit.code}`}`;
}

export function lostScript({ agent, model }: AgentReport): string | undefined {
  const [message] = model.flatMap((event) =>
    event.kind === "unexpected" || (event.kind === "breach" && event.refused) ? event.message : [],
  );
  return message && `the model could not follow its script with ${agent}: ${message}`;
}

export function agentOf({ agent, version, seconds }: AgentReport): NonNullable<CaseResult["agent"]> {
  return { name: agent, version: version ?? null, ms: Math.round(seconds * 1000) };
}
