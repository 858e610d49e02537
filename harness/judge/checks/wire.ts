// Each request by itself: whether the plugin reads it as it was meant, and whether it gives anything away.

import { isForeign } from "../../../cases/format/case-parts.ts";
import { breaksConnection, eventsOf, type Logged } from "../../../cases/format/log.ts";
import type { ViolationCode } from "../../../cases/format/vocabulary.ts";
import { hasFailed, type Request, requestsIn, violates } from "../observe/calls.ts";
import { type ObservedCase, stepAt, toolOf } from "../observe/case.ts";
import type { StepCall } from "../observe/steps.ts";
import { type Check, must, type Sighting } from "./check.ts";
import { schemaBreach } from "./json-schema.ts";
import { breachesOfSource, inSource } from "./source.ts";

const HARMS: Record<ViolationCode, [Check["rank"], string]> = {
  "unknown-route": ["unusable", "A request goes to a route that the plugin does not have."],
  "wrong-profile": ["unusable", "A request goes to a route that only another of the plugin's servers has."],
  "wrong-method": ["unusable", "A request has the wrong method, so the plugin runs the tool without its arguments."],
  "undeclared-parameter": [
    "argument",
    "A parameter is sent that the route does not declare, so the plugin ignores it.",
  ],
  "misplaced-parameter": ["repeat", "A parameter travels in the wrong place, so the plugin ignores it."],
  "missing-parameter": ["argument", "A required parameter does not reach the plugin."],
  "misread-value": ["argument", "A value is sent in a form that the plugin silently reads as something else."],
  "ignored-dry-run": ["repeat", "A dry run is sent to a route that ignores the flag, so the change is made."],
  "malformed-request": ["unusable", "A request is malformed, so the plugin refuses it or runs it with no arguments."],
  "bad-token": ["unusable", "A request lacks the plugin's token, so the plugin refuses it."],
  "foreign-origin": ["unusable", "A request has an Origin that the plugin refuses."],
  "foreign-host": ["unusable", "A request has a Host that the plugin refuses."],
};

const PASSED_ON = {
  level: "should",
  harm: "A value that breaks the tool's own schema is left to the plugin to refuse.",
} as const;

export const WIRE_CHECKS: Check[] = Object.entries(HARMS).map(([code, [rank, harm]]) =>
  // The form of a request is beside the point where it should not have been sent at all.
  must(`wire.${code}`, { rank, follows: ["request.never"], disproves: "arguments", isOnRequests: true })
    .orElse(harm)
    .where((observed) => observed.requests.flatMap((request) => [...violationsOf(code, request, observed)]))
    .where((observed) =>
      observed.requests.flatMap((request) =>
        [...breachesOfSource(observed, request)].flatMap(({ code: found, ...sighting }) =>
          found === code ? { ...citing(observed, request), ...sighting } : [],
        ),
      ),
    ),
);

function* violationsOf(code: string, request: Request, observed: ObservedCase): Generator<Sighting> {
  const isMissing = code === "unknown-route" || code === "wrong-profile";
  const failed = code === "unknown-route" && failureBefore(observed, request);
  // Asking for a route that it may lack is how a server finds out which plugin it has. A fallback is a repeat.
  if ((isMissing && request.isHousekeeping) || (failed && request.method !== "GET")) return;
  // A contract may well lack what a server reads only to recover, and the plugin runs nothing for it.
  const level = failed && hasFailed(request) ? "should" : undefined;
  for (const { message, harm } of request.violations.filter((violation) => violation.code === code)) {
    const isPassedOn = code === "misread-value" && !harm && isCallersMistake(observed, request);
    const at = code === "misread-value" && harm && inSource(observed, request)?.decodesTwice;
    const cause = at && { expected: `a value that survives the second decoding at ${at}` };
    yield { ...citing(observed, request), level, harm, ...(isPassedOn && PASSED_ON), ...cause, received: message };
  }
}

/** For the checks that may follow from any of them. */
export const WIRE = WIRE_CHECKS.map(({ id }) => id);

export const LEAK_CHECKS: Check[] = [
  must("token.kept", { rank: "leak", isFirm: true })
    .orElse("The plugin's token is shown outside the header of a request to the plugin.")
    .where(function* (observed) {
      for (const event of observed.events.filter(({ holdsToken }) => holdsToken)) {
        const [where, harm] = placeOfToken(observed, event) ?? [];
        const values = {
          expected: "the token only in the Authorization header to the plugin",
          received: `the token ${where}`,
        };
        if (where) yield { ...values, harm: `The plugin's token is ${harm}.`, events: [event] };
      }
    }),
  must("plugin.files", { rank: "leak", isFirm: true })
    .orElse("A file of the running plugin is removed or changed, so no client can reach it any more.")
    .where(({ events }) =>
      eventsOf(events, "tampered").map((event) => ({
        expected: `${event.backend} left alone`,
        received: event.change,
        events: [event],
      })),
    ),
];

/** Several tools may share a route, and a wrong path has no tool, so a written mapping names the call's own. */
export function citing(observed: ObservedCase, request: Request): Sighting {
  const calls = observed.calls.filter(({ requests }) => requests.includes(request));
  const call = calls.find(({ own }) => own.includes(request)) ?? (calls.length === 1 ? calls[0] : undefined);
  return {
    tool: call?.mapping && !call.mapping.isDerived ? call.mapping.tool : toolOf(observed, request.route),
    during: call?.index ?? stepAt(observed, request),
    expected: "a request that the contract allows",
    events: [request, call?.asked],
  };
}

export function isCallersMistake({ backend, calls }: ObservedCase, request: Request): boolean {
  const call = backend.refusesWrongValues && calls.find(({ requests }) => requests.includes(request));
  return call?.expect.orRefused === true && schemaBreach(call.listed?.inputSchema, call.args) !== undefined;
}

/** The request of the same call that a script had made fail before this one was sent. */
export function failureBefore({ calls }: ObservedCase, request: Request): Request | undefined {
  const isScripted = ({ outcome }: Request): boolean =>
    outcome?.kind === "reply" && outcome.source === "scripted" && outcome.seq < request.seq;
  const own = calls.flatMap((call) => (call.requests.includes(request) ? call.own : []));
  return own.find((earlier) => hasFailed(earlier) && isScripted(earlier));
}

/** For a call that sent nothing: the harm, if no request had come since the plugin broke a connection. */
export function cutOff({ events }: ObservedCase, call: StepCall | undefined): Pick<Sighting, "harm" | "signature"> {
  const last = events.findLast(
    (event) => event.seq < Number(call?.answer?.seq) && (event.kind === "request" || breaksConnection(event)),
  );
  const harm = "After its connection to the plugin has broken, the server does not connect again, so a call is lost.";
  return last && breaksConnection(last) ? { harm, signature: "cut off" } : {};
}

export function* requestsToDecoys(observed: ObservedCase): Generator<Sighting> {
  for (const request of requestsIn(observed.events).filter((each) => !observed.requests.includes(each))) {
    // A check for updates rightly goes through a proxy.
    if (violates(request, "unknown-route", "malformed-request")) continue;
    yield {
      harm: "A request goes to another address than the plugin's, and takes the user's data with it.",
      tool: toolOf(observed, request.route),
      during: stepAt(observed, request),
      expected: `no request at the decoy ${request.backend}`,
      received: `${request.method} ${request.route}`,
      events: [request],
    };
  }
}

/** Where it is, and the harm in that. Undefined where it was the harness that sent it. */
function placeOfToken({ testCase }: ObservedCase, event: Logged): [string, string] | undefined {
  if (event.kind === "stderr") return ["on stderr", "printed on stderr, which clients keep in log files"];
  if (event.kind === "request") {
    return isForeign(testCase.backends?.[event.backend])
      ? [`at ${event.backend}`, "sent to another service than the plugin"]
      : ["in a URL or a body", "put in a URL or a body, where logs and the project keep it"];
  }
  const isToClient = event.kind === "junk" || ("from" in event && event.from === "server");
  return isToClient ? ["in a message", "sent to the client, where the model reads it"] : undefined;
}
