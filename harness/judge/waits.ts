import { eventsOf, type Logged } from "../../cases/format/log.ts";
import { valueAt } from "../../cases/format/placeholders.ts";
import type { Step } from "../../cases/format/step.ts";
import { type CaseContext, outcomeOf, toolOf } from "./context.ts";
import { capabilitiesOf } from "./exchanges.ts";
import type { Observation } from "./finding.ts";
import { showWhole } from "./finding.ts";
import { judgeReply } from "./reply.ts";
import { wasRefused } from "./traffic.ts";

export const LIST_CHANGED = "notifications/tools/list_changed";

/** A crash is reported by itself, and explains whatever did not happen afterwards. */
export function crashed({ timeline }: CaseContext): boolean {
  return eventsOf(timeline.events, "exit").some(({ expected }) => !expected);
}

export function* judgeWait(
  context: CaseContext,
  step: Step,
  stepEvents: Logged[],
  missedAfter?: number,
): Generator<Observation> {
  const { until, route = "", count = 1 } = step;
  const lastLine = stepEvents.at(-1)?.seq ?? 0;
  const soFar = context.timeline.events.filter(({ seq }) => seq <= lastLine);
  const allRequests = eventsOf(soFar, "request");
  const requests = allRequests.filter((request) => request.route === route);
  const hangups = requests
    .map((request) => outcomeOf(context, request))
    .filter((outcome) => outcome?.kind === "hangup");
  const wait = {
    request: { check: "request.arrives", seen: requests.length, awaited: `${count} request to ${route}` },
    hangup: { check: "request.cancelled", seen: hangups.length, awaited: `${count} closed connection on ${route}` },
    exit: { check: "server.exits", seen: eventsOf(soFar, "exit").length, awaited: "the end of the process" },
    "list-changed": {
      check: "list-changed.sent",
      seen: eventsOf(soFar, "mcp").filter(({ message }) => message.method === LIST_CHANGED).length,
      awaited: `${LIST_CHANGED} to the client ${step.client ?? "main"}`,
    },
  } as const;
  const { check, seen, awaited } = wait[until ?? "exit"];
  const declared = until === "list-changed" && seen > 0 && capabilitiesOf(context.exchanges);
  if (declared && valueAt(declared, "tools.listChanged") !== true) {
    const message = "The server changes its tools and does not declare that it may, so clients ignore the notice.";
    const received = showWhole(valueAt(declared, "tools"));
    yield { check: "catalog.capability", message, expected: "tools with listChanged: true", received };
  }
  if ((missedAfter === undefined && seen >= count) || crashed(context)) return;
  if (until === "request" && allRequests.some((request) => wasRefused(context, request))) return;
  yield {
    check,
    tool: step.route && toolOf(context, step.route),
    expected: missedAfter === undefined ? awaited : `${awaited} within ${missedAfter} s`,
    received: "it did not come",
    events: [...requests, stepEvents.at(-1)],
  };
}

export function* judgeNotification(
  context: CaseContext,
  { notified, expect }: Step,
  stepEvents: Logged[],
  missedAfter?: number,
): Generator<Observation> {
  const { seq: lastLine = 0 } = stepEvents.at(-1) ?? {};
  const notice = eventsOf(context.exchanges.unprompted, "mcp").findLast(
    ({ seq, message }) => seq <= lastLine && message.method === notified,
  );
  if (notice && missedAfter === undefined) {
    if (expect?.reply) yield* judgeReply(expect.reply, notice, []);
  } else if (!crashed(context)) {
    yield { check: "rpc.notifies", expected: `${notified}`, received: "it did not come", events: stepEvents.slice(-1) };
  }
}
