// The server as a process and as a JSON-RPC peer.

import { parseJson } from "../../../cases/format/io/json.ts";
import { groupBy } from "../../../cases/format/io/lists.ts";
import { type EventOf, eventsOf, type Logged } from "../../../cases/format/log.ts";
import { LIST_CHANGED } from "../../../cases/format/mcp.ts";
import { valueAt } from "../../../cases/format/placeholders.ts";
import type { Step } from "../../../cases/format/step.ts";
import type { Inspected } from "../../../cases/format/vocabulary.ts";
import { show, showWhole } from "../findings/show.ts";
import { requestsIn } from "../observe/calls.ts";
import { type ObservedCase, stepAt, toolOf } from "../observe/case.ts";
import { holds } from "../observe/result.ts";
import { type ObservedStep, rawReplyIn } from "../observe/steps.ts";
import { wrongIds } from "../observe/wrong-ids.ts";
import { type Check, must, onEachStep, type Sighting, should } from "./check.ts";

export const SERVER_CHECKS: Check[] = [
  must("server.survives", {
    rank: "hang",
    follows: ["server.starts", "server.connects"],
    isFirm: true,
    explainedBy: "last-words",
  })
    .orElse("The server ends in the middle of a session.")
    .where(({ events }) =>
      eventsOf(events, "exit").flatMap((exit) => {
        const before = eventsOf(events, "mcp").filter(({ seq }) => seq < exit.seq);
        // One that never answered had no session, and did not start.
        const hadSession = events.some(({ kind }) => kind === "case") || before.some(({ from }) => from === "server");
        const received = exit.signal ? `killed by ${exit.signal}` : `exit status ${exit.code}`;
        const cited = [before.findLast(({ from }) => from === "client"), exit];
        return exit.expected || !hadSession ? [] : { expected: "a running server", received, events: cited };
      }),
    ),
  must("server.exits", { rank: "hang", explainedBy: "complaints" })
    .orElse("The server keeps running after its client has closed stdin.")
    .where(missedWait("exit")),
  must("stdout.json-rpc", { rank: "hang", isFirm: true, mayBeHeldBack: true })
    .orElse("Something other than JSON-RPC is sent to the client, which breaks strict clients.")
    .where((observed) =>
      eventsOf(observed.events, "junk").map((junk) => {
        const atStart = observed.log.printedAtStart.has(junk.text) || undefined;
        const during = stepAt(observed, junk);
        const when = atStart ? "as it starts or ends" : `in step ${(during ?? observed.steps.length - 1) + 1}`;
        const received = showWhole(junk.text);
        return { expected: "a JSON-RPC message", received, fact: `text ${when}`, atStart, during, events: [junk] };
      }),
    ),
  must("rpc.answered", { rank: "hang", explainedBy: "complaints" })
    .orElse("A request is left unanswered, so the client hangs.")
    .where(onEachStep, ({ unanswered, deadline, events }, observed) => {
      if (!unanswered || (observed.hasCrashed && events.length > 0)) return undefined;
      const call = unanswered === true ? undefined : unanswered;
      if (call && wrongIds(observed).has(call)) return undefined;
      const refusal = eventsOf(events, "http").findLast(({ status = 500 }) => status >= 300);
      return {
        tool: call?.method === "tools/call" ? call.tool : undefined,
        expected: deadline ? `an answer within ${deadline.seconds} s` : "an answer",
        received: refusal ? `HTTP ${refusal.status ?? refusal.error}` : "none",
        events: [call?.asked, refusal, deadline],
      };
    }),
  must("rpc.id", { rank: "hang", isFirm: true })
    .orElse("A reply does not carry the id of its request, so the client never gets it.")
    .where((observed) =>
      [...wrongIds(observed)].map(([{ asked }, reply]) => ({
        expected: `the id ${show(asked.message.id)}`,
        received: reply.message.id === undefined ? "no id" : `the id ${showWhole(reply.message.id)}`,
        fact: "another id",
        during: stepAt(observed, asked),
        events: [asked, reply],
      })),
    ),
  must("rpc.one-reply", { rank: "hang", isFirm: true })
    .orElse("A reply is sent that no open request asked for, so the client may take the wrong one.")
    .where((observed) =>
      eventsOf(observed.events, "mcp")
        .filter((reply) => observed.log.unasked.has(reply.seq) && ![...wrongIds(observed).values()].includes(reply))
        .map((reply) => ({
          expected: "one reply for each request",
          received: `another for id ${showWhole(reply.message.id)}`,
          // Ids count the session's requests, so they change with the choice of cases.
          fact: "a second reply",
          events: [reply],
        })),
    ),
  must("rpc.envelope", { rank: "hang", splitBy: "case", follows: ["http.accepts", "http.refuses", "http.status"] })
    .orElse("A request is not answered with the documented result or error code, so clients misread it.")
    .where(onEachStep, (observedStep, observed) => {
      const { step, events, calls, unanswered } = observedStep;
      const answer = step.rpc ? calls.at(-1)?.answer : rawReplyIn(events);
      const reply = step.notified ? noticeOf(observedStep, observed) : answer;
      const message = reply?.kind === "mcp" ? reply.message : reply && "text" in reply && parseJson(reply.text);
      const pattern = step.expect?.reply;
      if (!pattern || unanswered || (step.notified && !reply) || holds(message, pattern)) return undefined;
      const sent = [...eventsOf(events, "frame"), ...eventsOf(events, "mcp")].filter(({ from }) => from === "client");
      const code = valueAt(message, "error.code");
      const fact = code === undefined ? undefined : `the error ${code}`;
      const cited = [step.notified ? undefined : sent.at(-1), reply];
      return { expected: show(pattern), received: showWhole(message), fact, events: cited };
    }),
  must("rpc.notifies", { rank: "hang", splitBy: "case" })
    .orElse("A notification that clients wait for does not come.")
    .where(onEachStep, (observedStep, observed) => {
      const { step, events } = observedStep;
      const isMissing = step.notified !== undefined && !noticeOf(observedStep, observed) && !observed.hasCrashed;
      return isMissing && { expected: `${step.notified}`, received: "it did not come", events: events.slice(-1) };
    }),
  must("sdk.accepts", { rank: "other", splitBy: "case", follows: ["result.schema"] })
    .orElse("The official SDK's client rejects what the server sends, and so do the agents built on it.")
    .where(onEachStep, ({ events, calls }) =>
      eventsOf(events, "rejected").map((event) => ({
        expected: "no error",
        received: event.reason,
        events: [calls.at(-1)?.answer, event],
      })),
    ),
  must("list-changed.sent", { rank: "other", splitBy: "case" })
    .orElse("The tool list changes and a client is not told, so it keeps a wrong list.")
    .where(missedWait("list-changed")),
  should("list-changed.needed", { rank: "other", splitBy: "case" })
    .orElse("tools/list_changed is sent with no change, so clients reload the catalog for nothing.")
    .where(({ testCase, steps }) => {
      const { listChanged: most = Number.POSITIVE_INFINITY } = testCase.expect ?? {};
      const notices = announcementsIn(steps.flatMap(({ events }) => events));
      return [...groupBy(notices, ({ connection }) => connection).values()]
        .filter(({ length }) => length > most)
        .map((events) => ({ expected: `at most ${most}`, received: `${events.length}`, events }));
    }),
  must("binary.unchanged", { rank: "wrong-place", splitBy: "case" })
    .orElse("The file that was opened for analysis is changed.")
    .where(inspection("binary", "the file as it was")),
  must("cleanup.processes", { rank: "other", splitBy: "case" })
    .orElse("A process is left running, with the memory that it holds.")
    .where(inspection("processes", "no process left")),
  must("cleanup.files", { rank: "other", splitBy: "case" })
    .orElse("Temporary files are left behind, which may hold a copy of the binary.")
    .where(inspection("temporary-files", "no temporary file left")),
];

/** A crash is reported by itself, and says already that nothing came afterwards. */
export function missedWait(kind: NonNullable<Step["until"]>): Check["find"] {
  return onEachStep(({ step, events, deadline }, observed): Sighting | undefined => {
    const { until, route, count = 1, client = "main" } = step;
    if (until !== kind || observed.hasCrashed) return undefined;
    const soFar = observed.events.filter(({ seq }) => seq <= Number(events.at(-1)?.seq));
    const requests = requestsIn(soFar).filter((request) => request.route === route);
    const [seen, awaited] = {
      request: [requests, `${count} request to ${route}`],
      hangup: [requests.filter(({ outcome }) => outcome?.kind === "hangup"), `${count} closed connection on ${route}`],
      exit: [eventsOf(soFar, "exit"), "the end of the process"],
      "list-changed": [announcementsIn(soFar), `${LIST_CHANGED} to the client ${client}`],
    }[kind] as [Logged[], string];
    if (!deadline && seen.length >= count) return undefined;
    const expected = deadline ? `${awaited} within ${deadline.seconds} s` : awaited;
    const tool = route && toolOf(observed, route);
    return { tool, expected, received: "it did not come", events: [...requests, events.at(-1)] };
  });
}

export function announcementsIn(events: readonly Logged[]): EventOf<"mcp">[] {
  return eventsOf(events, "mcp").filter(({ message }) => message.method === LIST_CHANGED);
}

/** The notification that a step waited for, which may have come before its case began. */
function noticeOf({ step, events, deadline }: ObservedStep, { log }: ObservedCase): Logged | undefined {
  const isIt = ({ seq, from, message }: EventOf<"mcp">): boolean =>
    seq <= Number(events.at(-1)?.seq) && from === "server" && !("id" in message) && message.method === step.notified;
  return deadline ? undefined : eventsOf(log.events, "mcp").findLast(isIt);
}

function inspection(subject: Inspected, expected: string): Check["find"] {
  return onEachStep(({ step, events }) => {
    const [made] = eventsOf(events, "inspection");
    const isAmiss = step.inspect === subject && made?.found.length !== 0;
    return isAmiss && { expected, received: made?.found.join(", ") ?? "no inspection", events: [made] };
  });
}
