import { eventsOf } from "../../cases/format/log.ts";
import { conventionalName, routeOfCall } from "../../cases/format/tool-map.ts";
import { type AgentCalls, argumentsOf, isCall, turnedAway } from "./agent-pairing.ts";
import { type CaseContext, exchangesIn } from "./context.ts";
import { calledTool } from "./exchanges.ts";
import { type Observation, show, showWhole } from "./finding.ts";
import { LIST_CHANGED } from "./waits.ts";

type Cause = Pick<Observation, "check" | "events" | "received">;

/** Holds what crossed the server's MCP side against the script. `refusal` only explains a call that is missing. */
export function* judgeAgentCalls(
  context: CaseContext,
  { tools, pairings, extra }: AgentCalls,
  refusal?: string,
): Generator<Observation> {
  const { target, routes } = context;
  // An agent's baseline has to fit any server, so findings name a tool after its route.
  const label = (call: string) => conventionalName(routeOfCall(target, { call }, routes) ?? call);

  for (const { call, meant, pieces, exchange } of pairings) {
    const tool = label(call.call);
    if (!exchange && !call.force) {
      const cause = tools.some(({ name }) => name === meant.name)
        ? whyUncalled(context, meant.name)
        : whyUnlisted(context);
      yield { tool, expected: `a call to ${meant.name}`, received: refusal ?? "none", ...cause };
    } else if (exchange && pieces !== "unknown" && !isCall(exchange, meant)) {
      const check = pieces === "logged" ? "agent.shows-result" : "agent.keeps-arguments";
      yield {
        check,
        tool,
        expected: show(meant.arguments),
        received: showWhole(argumentsOf(exchange)),
        events: [exchange.request],
      };
    }
  }

  const opening = [...(target.connect ?? []), ...(target.load ?? [])].map(({ call }) => call);
  for (const exchange of extra.filter((each) => !opening.includes(calledTool(each)))) {
    const scripted = pairings.find(({ meant }) => meant.name === calledTool(exchange));
    const call = scripted?.call.call ?? calledTool(exchange);
    const isRead = routes.find(({ path }) => path === routeOfCall(target, { call }, routes))?.effect === "read";
    yield {
      check: "agent.calls-once",
      level: isRead ? "should" : "must",
      tool: label(call),
      expected: "only the calls that the model made",
      received: `${scripted ? "another" : "a"} call to ${calledTool(exchange)}`,
      events: [scripted?.exchange?.request, exchange.request],
    };
  }
}

function whyUncalled(context: CaseContext, tool: string): Cause {
  const { events } = context.timeline;
  const attempt = exchangesIn(context, events, "tools/call").findLast((each) => calledTool(each) === tool);
  const answer = attempt && turnedAway(context, attempt);
  // Only a 404 tells a client to open a new session.
  if (answer && answer.status !== 404) {
    return { check: "http.accepts", received: `HTTP ${answer.status}`, events: [attempt.request, answer] };
  }
  const killedAt = eventsOf(events, "request").find(({ route }) => route === context.testCase.agent?.killServerAt);
  if (killedAt) return { check: "agent.reconnects", events: [killedAt, answer] };
  return { check: "agent.calls", events: [exchangesIn(context, events, "tools/list").at(-1)?.request] };
}

/** A tool that was never listed is the server's fault, unless the agent was told of a change and did not ask. */
function whyUnlisted(context: CaseContext): Cause {
  const { events } = context.timeline;
  const listing = exchangesIn(context, events, "tools/list").at(-1)?.request;
  const notice = eventsOf(events, "mcp").findLast(({ message }) => message.method === LIST_CHANGED);
  const loaded = exchangesIn(context, events, "tools/call").some((each) =>
    context.target.load?.some(({ call }) => call === calledTool(each)),
  );
  const http = eventsOf(events, "http");
  const neverListened = loaded && http.length > 0 && !http.some(({ method }) => method === "GET");
  if (notice ? notice.seq > (listing?.seq ?? 0) : neverListened)
    return { check: "agent.lists-again", events: [listing, notice] };
  return { check: loaded && !notice ? "list-changed.sent" : "tool.listed", events: [listing] };
}
