import { parseJson } from "../../cases/format/io/json.ts";
import { eventsOf, type Logged } from "../../cases/format/log.ts";
import { type Observation, show, showWhole } from "./finding.ts";
import { holds } from "./tool-result.ts";

/** The first thing that the server sent back in a step that wrote its own frame or body. */
export function rawReplyIn(events: readonly Logged[]): Logged | undefined {
  return events.find(
    (event) =>
      event.kind === "junk" ||
      (event.kind === "frame" && event.from === "server") ||
      (event.kind === "mcp" && event.from === "server" && event.message.method === undefined),
  );
}

/** Holds a whole JSON-RPC message, envelope and all, against a pattern. */
export function* judgeReply(pattern: unknown, reply: Logged | undefined, stepEvents: Logged[]): Generator<Observation> {
  const message = reply?.kind === "mcp" ? reply.message : reply && "text" in reply && parseJson(reply.text);
  if (holds(message, pattern)) return;
  const asked = [...eventsOf(stepEvents, "frame"), ...eventsOf(stepEvents, "mcp")].findLast(
    ({ from }) => from === "client",
  );
  yield { check: "rpc.envelope", expected: show(pattern), received: showWhole(message), events: [asked, reply] };
}
