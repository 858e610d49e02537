import { type EventOf, eventsOf } from "../../../cases/format/log.ts";
import type { ObservedCall } from "./calls.ts";
import type { ObservedCase } from "./case.ts";

/** Each call that was waited for in vain, with the reply that came in its place under another id, or under none. */
export function wrongIds({ steps, events, log }: ObservedCase): Map<ObservedCall, EventOf<"mcp">> {
  const found = new Map<ObservedCall, EventOf<"mcp">>();
  // Where the server never got as far as a step, it was the opening that was waited for.
  const missed =
    steps.length === 0 ? events.map(({ seq }) => log.calls.get(seq)) : steps.map(({ unanswered }) => unanswered);
  for (const call of missed) {
    if (typeof call !== "object" || call.answer) continue;
    const { seq: since, process, connection } = call.asked;
    const reply = eventsOf(events, "mcp").find(({ seq, from, message, ...on }) => {
      const isStray = log.unasked.has(seq) || (message.method === undefined && (message.id ?? null) === null);
      return isStray && from === "server" && seq > since && on.process === process && on.connection === connection;
    });
    if (reply) found.set(call, reply);
  }
  return found;
}
