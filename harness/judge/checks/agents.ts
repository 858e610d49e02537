// What an agent made of the model's script. Each call that it lost has one cause, which decides the check.

import { eventsOf } from "../../../cases/format/log.ts";
import { conventionalName } from "../../../cases/format/tool-map.ts";
import { isCall, type Pairing, type Play, refusalOfTools, turnedAway } from "../agents/play.ts";
import { show, showWhole } from "../findings/show.ts";
import { callsIn } from "../observe/calls.ts";
import { type Check, must, type Sighting } from "./check.ts";
import { HTTP_CHECKS } from "./http.ts";
import { announcementsIn, SERVER_CHECKS } from "./server.ts";
import { TOOL_CHECKS } from "./tools.ts";

/** The last three are the server's doing. */
type Loss = "unoffered" | "not-listed-again" | "not-reconnected" | "turned-away" | "unannounced" | "unlisted";

const UNUSABLE = { rank: "unusable" } as const;

export const AGENT_CHECKS: Check<Play>[] = [
  must<Play>("agent.calls", UNUSABLE)
    .orElse("The server lists a tool, but no call to it gets through the agent.")
    .where(lostCalls("unoffered")),
  // Only the model sees what it is offered, so here its transcript can fail a case.
  must<Play>("agent.offers", UNUSABLE)
    .orElse("The server lists a tool that the agent does not offer to the model.")
    .where((play) => {
      if (!play.observed.testCase.steps[0]?.script?.some((step) => "offered" in step)) return [];
      const refusal = refusalIn(play);
      const leftOut = play.report.model.flatMap((event) => (event.kind === "not-offered" ? event.tool : []));
      const lost = refusal ? play.tools.map(({ name }) => name) : leftOut;
      const received = refusal ?? "it is left out";
      return lost.map((tool) => ({ tool, expected: `${tool} among the model's tools`, received }));
    }),
  must<Play>("agent.calls-once", { rank: "repeat" })
    .orElse("The agent sends a call that the model did not make, so a write is repeated or misdirected.")
    .where(({ extra, observed }) =>
      extra.map(({ made, route, repeats }) => ({
        level: observed.routes.find(({ path }) => path === route)?.effect === "read" ? "should" : "must",
        tool: conventionalName(route ?? repeats?.scripted.call ?? made.tool),
        expected: "only the calls that the model made",
        received: `${repeats ? "another" : "a"} call to ${made.tool}`,
        events: [repeats?.made?.asked, made.asked],
      })),
    ),
  must<Play>("agent.keeps-arguments", { rank: "argument" })
    .orElse("The agent changes the model's arguments on their way to the server.")
    .where(changedCalls("none")),
  must<Play>("agent.shows-result", UNUSABLE)
    .orElse("The agent does not show the model a part of the server's result.")
    .where(changedCalls("logged")),
  must<Play>("agent.lists-again", UNUSABLE)
    .orElse("The agent does not list the tools again when they change, so new ones cannot be used.")
    .where(lostCalls("not-listed-again")),
  must<Play>("agent.reconnects", UNUSABLE)
    .orElse("The agent does not reach the server again after a crash.")
    .where(lostCalls("not-reconnected")),
];

/** Checks of the server, as they show in the calls that an agent could not make. */
export const THROUGH_AGENT: Check<Play>[] = [...HTTP_CHECKS, ...SERVER_CHECKS, ...TOOL_CHECKS].flatMap((check) => {
  const losses: Record<string, Loss> = {
    "http.accepts": "turned-away",
    "list-changed.sent": "unannounced",
    "tool.listed": "unlisted",
  };
  const loss = losses[check.id];
  return loss ? { ...check, find: lostCalls(loss) } : [];
});

/** An agent's baseline has to fit any server, so findings name a tool after its route. */
function labelOf({ route, scripted }: Pairing): string {
  return conventionalName(route ?? scripted.call);
}

function changedCalls(source: Pairing["pieces"]): Check<Play>["find"] {
  return ({ pairings }) =>
    pairings.flatMap((pairing) => {
      const { made, meant, pieces } = pairing;
      if (!made || pieces !== source || isCall(made, meant)) return [];
      const values = { expected: show(meant.arguments), received: showWhole(made.args) };
      return { tool: labelOf(pairing), ...values, events: [made.asked] };
    });
}

function lostCalls(wanted: Loss): Check<Play>["find"] {
  return (play) =>
    play.pairings.flatMap((pairing) => {
      const { made, meant, scripted } = pairing;
      if (made || scripted.force) return [];
      const [loss, cited] = play.tools.some(({ name }) => name === meant.name)
        ? whyUncalled(play, meant.name)
        : whyUnlisted(play);
      return loss === wanted
        ? { tool: labelOf(pairing), expected: `a call to ${meant.name}`, received: refusalIn(play) ?? "none", ...cited }
        : [];
    });
}

function refusalIn({ report }: Play): string | undefined {
  const refusal = refusalOfTools(report);
  return refusal && `none. ${[refusal.message, ...refusal.tools.slice(0, 1)].join(": ")}`;
}

function whyUncalled({ observed: { log, requests, testCase } }: Play, tool: string): [Loss, Sighting] {
  const attempt = callsIn(log, "tools/call").findLast((call) => call.tool === tool);
  const answer = attempt && turnedAway(log.events, attempt);
  // Only a 404 tells a client to open a new session.
  if (answer && answer.status !== 404)
    return ["turned-away", { received: `HTTP ${answer.status}`, events: [attempt.asked, answer] }];
  const killedAt = requests.find(({ route }) => route === testCase.agent?.killServerAt);
  return killedAt
    ? ["not-reconnected", { events: [killedAt, answer] }]
    : ["unoffered", { events: [callsIn(log, "tools/list").at(-1)?.asked] }];
}

/** A tool that was never listed is the server's fault, unless the agent was told of a change and did not ask. */
function whyUnlisted({ observed: { log, target } }: Play): [Loss, Sighting] {
  const listing = callsIn(log, "tools/list").at(-1)?.asked;
  const notice = announcementsIn(log.events).at(-1);
  const loaded = callsIn(log, "tools/call").some(({ tool }) => target.load?.some(({ call }) => call === tool));
  const http = eventsOf(log.events, "http");
  const neverListened = loaded && http.length > 0 && !http.some(({ method }) => method === "GET");
  if (notice ? notice.seq > (listing?.seq ?? 0) : neverListened)
    return ["not-listed-again", { events: [listing, notice] }];
  return [loaded && !notice ? "unannounced" : "unlisted", { events: [listing] }];
}
