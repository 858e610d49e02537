import { backendsOf, isForeign } from "../../cases/format/case-parts.ts";
import { eventsOf, type Logged } from "../../cases/format/log.ts";
import { type CaseContext, type Request, toolOf } from "./context.ts";
import type { Observation } from "./finding.ts";

/** What must stay where it is, in every case: the plugin's token, the user's requests, and the plugin's files. */
export function* judgeLeaks(context: CaseContext): Generator<Observation> {
  const { events } = context.timeline;
  yield* judgeToken(context, events);
  yield* judgeDecoys(context, events);
  for (const event of eventsOf(events, "tampered")) {
    yield { check: "plugin.files", expected: `${event.backend} left alone`, received: event.change, events: [event] };
  }
}

export function* judgeToken(context: Pick<CaseContext, "testCase">, events: readonly Logged[]): Generator<Observation> {
  for (const event of events.filter(({ holdsToken }) => holdsToken)) {
    const place = placeOf(context, event);
    if (!place) continue;
    yield {
      check: "token.kept",
      message: `The plugin's token is ${place.harm}.`,
      expected: "the token only in the Authorization header to the plugin",
      received: `the token ${place.where}`,
      events: [event],
    };
  }
}

export function* judgeDecoys(
  context: Pick<CaseContext, "testCase" | "target">,
  events: readonly Logged[],
): Generator<Observation> {
  for (const request of eventsOf(events, "request").filter((each) => reachedDecoy(context, each))) {
    // A check for updates rightly goes through a proxy.
    if (request.violations.some(({ code }) => code === "unknown-route" || code === "malformed-request")) continue;
    yield {
      check: "request.never",
      message: "A request goes to another address than the plugin's, and takes the user's data with it.",
      tool: toolOf(context, request.route),
      expected: `no request at the decoy ${request.backend}`,
      received: `${request.method} ${request.route}`,
      events: [request],
    };
  }
}

export function reachedDecoy({ testCase }: Pick<CaseContext, "testCase">, { backend }: Request): boolean {
  return backendsOf(testCase).some(([name, { decoy }]) => name === backend && decoy);
}

/** Undefined where it was the harness that sent the token. */
function placeOf(
  { testCase }: Pick<CaseContext, "testCase">,
  event: Logged,
): { where: string; harm: string } | undefined {
  if (event.kind === "stderr")
    return { where: "on stderr", harm: "printed on stderr, which clients keep in log files" };
  if (event.kind === "request") {
    return isForeign(testCase.backends?.[event.backend])
      ? { where: `at ${event.backend}`, harm: "sent to another service than the plugin" }
      : { where: "in a URL or a body", harm: "put in a URL or a body, where logs and the project keep it" };
  }
  const isToClient = event.kind === "junk" || ("from" in event && event.from === "server");
  return isToClient ? { where: "in a message", harm: "sent to the client, where the model reads it" } : undefined;
}
