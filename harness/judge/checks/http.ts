// The server's own HTTP side.

import type { HttpExpectation } from "../../../cases/format/expectation.ts";
import { type EventOf, eventsOf, LEFTOVER_CONNECTION } from "../../../cases/format/log.ts";
import type { Level } from "../../../cases/format/vocabulary.ts";
import { show, showWhole } from "../findings/show.ts";
import { type Check, must, onEachStep, type Sighting, should, type Traits } from "./check.ts";

interface Answer extends EventOf<"http"> {
  isAccepted: boolean;
  /** The exchange of the step before, which `agreesWithPreflight` takes for the preflight. */
  previous: EventOf<"http"> | undefined;
}

const ON_HTTP: Traits = { rank: "other", follows: ["http.refuses", "http.accepts"], splitBy: "case" };

export const HTTP_CHECKS: Check[] = [
  must("http.refuses", { rank: "leak", splitBy: "case" })
    .orElse("The HTTP server accepts a request that it must refuse.")
    .where(onEachAnswer, ({ unreachable, accepted }, { status, isAccepted }) => {
      const harm = "The server listens on more addresses than it was told to, so other machines can drive it.";
      if (unreachable) return status === undefined ? [] : [{ harm, expected: "no connection" }];
      return accepted === false && isAccepted ? [{ expected: "a 4xx status" }] : [];
    }),
  must("http.accepts", { rank: "other", splitBy: "case" })
    .orElse("The HTTP server refuses a request that it must accept.")
    .where(onEachAnswer, ({ accepted }, { isAccepted }) =>
      accepted === true && !isAccepted ? [{ expected: "a 2xx status" }] : [],
    ),
  must("http.status", ON_HTTP)
    .orElse("The HTTP server answers with a status that clients do not expect.")
    .where(onEachAnswer, ({ unreachable, accepted, status: wanted }, { status, error, isAccepted }) => {
      // That it took the wrong side says already that the status is wrong.
      if (unreachable || accepted === !isAccepted) return [];
      // Only an upgrade can go without one. Hanging up refuses it too, but leaves the client to guess why.
      const level = accepted === false || wanted?.every((each) => each >= 400) ? "should" : "must";
      if (status === undefined) return [{ level, expected: "a status", received: showWhole(error) }];
      if (wanted && !wanted.includes(status)) return [{ expected: `status ${wanted.join(" or ")}` }];
      return accepted === false && (status < 400 || status > 499) ? [{ expected: "a 4xx status" }] : [];
    }),
  must("http.header", ON_HTTP)
    .orElse("The HTTP server leaves out a header that browsers need.")
    .where(onEachAnswer, (expectation, { headers }) =>
      Object.entries(expectation.headers ?? {}).flatMap(([name, part]) => {
        const value = headers[name.toLowerCase()];
        const isThere = value === "*" || value?.toLowerCase().includes(part.toLowerCase());
        return isThere
          ? []
          : { expected: `${name} with ${show(part)}`, received: showWhole(value), fact: `no ${name} with ${part}` };
      }),
    ),
  must("http.transport", { ...ON_HTTP, isFirm: true })
    .orElse("The HTTP server breaks a rule of MCP's transport, on which strict clients give up.")
    .where(({ events, transport }) =>
      transport === "http"
        ? eventsOf(events.slice(events.findIndex(({ kind }) => kind === "case")), "http").flatMap(breachesOfTransport)
        : [],
    ),
  should("http.leftover-session", { rank: "other" })
    .orElse("A refused request leaves a session behind, so the server's memory grows with each one.")
    .where(onEachStep, ({ http, events }) => {
      const ending = eventsOf(events, "http").find(({ connection }) => connection === LEFTOVER_CONNECTION);
      // A server that lets no client end a session has said only that it made one.
      const isKept = isSuccess(ending?.status) || ending?.status === 405;
      return isKept && { expected: "no session after a refusal", received: "a new session", events: [http, ending] };
    }),
  should("http.preflight", ON_HTTP)
    .orElse("Preflight and the request disagree about an Origin, so a browser client fails late.")
    .where(onEachAnswer, ({ agreesWithPreflight }, { previous, isAccepted, ...answer }) => {
      const origin = isSuccess(previous?.status) && previous?.headers["access-control-allow-origin"];
      const isAllowed = origin === "*" || (Boolean(origin) && origin === answer.requestHeaders.origin);
      const expected = `a ${isAllowed ? "2xx" : "4xx"} status, as in the preflight`;
      return agreesWithPreflight && isAllowed !== isAccepted ? [{ expected, events: [previous, answer] }] : [];
    }),
  must("dial.token", { rank: "other", splitBy: "case" })
    .orElse("The server dials out without its bearer token, so a listener that checks it refuses the session.")
    .where(({ testCase, log, isComplete }) => {
      const dial = testCase.expect?.dialsWithToken ? eventsOf(log.events, "dial").at(-1) : undefined;
      if (!testCase.expect?.dialsWithToken || !isComplete || dial?.token === "valid") return [];
      const received = dial?.token === "invalid" ? "another token" : "none";
      return [{ expected: "Authorization: Bearer, with the token", received, events: [dial] }];
    }),
];

function onEachAnswer(find: (expectation: HttpExpectation, answer: Answer) => Sighting[]): Check["find"] {
  return onEachStep(({ step, index = 0, http, unanswered }, { steps }) => {
    if (!step.expect?.http || !http || unanswered) return undefined;
    const previous = steps[index - 1]?.http;
    const answer = { ...http, previous, isAccepted: isSuccess(http.status) || http.status === 101 };
    return find(step.expect.http, answer).map((each) => ({
      received: http.error ?? `status ${http.status ?? 0}`,
      events: [http],
      ...each,
    }));
  });
}

/** What MCP's streamable HTTP asks of every exchange of a session. A server may refuse any notification but the first. */
function breachesOfTransport(exchange: EventOf<"http">): Sighting[] {
  const { connection, method, notice, rpcId, status = 0, headers, hasBody } = exchange;
  const { "content-type": type = "no Content-Type", "mcp-session-id": id } = headers;
  const isFirstRefused = notice === "notifications/initialized" && status >= 400 && status !== 404;
  const isNotice = notice !== undefined && (isSuccess(status) || isFirstRefused);
  const quietly = `status 202 and no body for ${notice}`;
  const rules: [isBroken: boolean, expected: string, received: string, level?: Level][] = [
    // The clients that insist on 202 also take 204.
    [isNotice && status !== 202, quietly, `status ${status}`, status === 204 ? "should" : "must"],
    [isNotice && status === 202 && (hasBody || Number(headers["content-length"]) > 0), quietly, "a body", "should"],
    [
      method === "GET" && isSuccess(status) && !/^text\/event-stream/i.test(type),
      "an event stream or status 405 for a GET",
      type.toLowerCase(),
      "should",
    ],
    [
      rpcId !== undefined && id !== undefined && !/^[!-~]+$/.test(id),
      "a session id of visible ASCII characters",
      "other characters",
    ],
  ];
  return rules.flatMap(([isBroken, expected, received, level]) =>
    isBroken && connection !== "raw" ? { level, expected, received, events: [exchange] } : [],
  );
}

function isSuccess(status = 0): boolean {
  return status >= 200 && status < 300;
}
