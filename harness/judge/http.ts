import type { HttpExpectation } from "../../cases/format/expectation.ts";
import type { EventOf } from "../../cases/format/log.ts";
import { eventsOf, type Logged } from "../../cases/format/log.ts";
import type { Level } from "../../cases/format/vocabulary.ts";
import { type Observation, show, showWhole } from "./finding.ts";

const INITIALIZED = "notifications/initialized";

/** `previous` is the exchange of the step before, which `agreesWithPreflight` takes for the preflight. */
export function* judgeHttp(
  expectation: HttpExpectation,
  exchange: EventOf<"http">,
  previous: EventOf<"http"> | undefined,
): Generator<Observation> {
  const { status = 0, headers } = exchange;
  const cited = { received: exchange.error ?? `status ${status}`, events: [exchange] };
  const accepted = isSuccess(status) || status === 101;

  if (expectation.unreachable) {
    const message = "The server listens on more addresses than it was told to, so other machines can drive it.";
    if (exchange.status !== undefined) yield { ...cited, check: "http.refuses", message, expected: "no connection" };
    return;
  }
  if (expectation.accepted === true && !accepted) {
    yield { ...cited, check: "http.accepts", expected: "a 2xx status" };
    return;
  }
  if (expectation.accepted === false && accepted) {
    yield { ...cited, check: "http.refuses", expected: "a 4xx status" };
    return;
  }
  if (exchange.status === undefined) {
    // Only an upgrade gets here. Hanging up refuses it too, but leaves the client to guess why.
    const wantsRefusal = expectation.accepted === false || expectation.status?.every((wanted) => wanted >= 400);
    const level = wantsRefusal ? "should" : "must";
    yield { ...cited, check: "http.status", level, expected: "a status", received: showWhole(exchange.error) };
  } else if (expectation.status && !expectation.status.includes(status)) {
    yield { ...cited, check: "http.status", expected: `status ${expectation.status.join(" or ")}` };
  } else if (expectation.accepted === false && (status < 400 || status > 499)) {
    yield { ...cited, check: "http.status", expected: "a 4xx status" };
  }
  for (const [name, part] of Object.entries(expectation.headers ?? {})) {
    const value = headers[name.toLowerCase()];
    if (value === "*" || value?.toLowerCase().includes(part.toLowerCase())) continue;
    yield { ...cited, check: "http.header", expected: `${name} with ${show(part)}`, received: showWhole(value) };
  }
  if (expectation.agreesWithPreflight) {
    const allowedOrigin =
      previous && isSuccess(previous.status ?? 0) && previous.headers["access-control-allow-origin"];
    const allowed =
      allowedOrigin === "*" || (Boolean(allowedOrigin) && allowedOrigin === exchange.requestHeaders.origin);
    const expected = `a ${allowed ? "2xx" : "4xx"} status, as in the preflight`;
    if (allowed !== accepted) yield { ...cited, check: "http.preflight", expected, events: [previous, exchange] };
  }
}

/** What MCP's streamable HTTP asks of every exchange of a session. A server may refuse any notification but the first. */
export function* judgeTransport(events: readonly Logged[]): Generator<Observation> {
  for (const exchange of eventsOf(events, "http")) {
    const { connection, method, notice, rpcId, status = 0, headers } = exchange;
    if (connection === "raw") continue;
    const type = headers["content-type"]?.toLowerCase() ?? "no Content-Type";
    const broken = (expected: string, received: string, level?: Level): Observation => ({
      check: "http.transport",
      level,
      expected,
      received,
      events: [exchange],
    });
    if (notice !== undefined && (isSuccess(status) || (notice === INITIALIZED && status >= 400 && status !== 404))) {
      const expected = `status 202 and no body for ${notice}`;
      // The clients that insist on 202 also take 204.
      if (status !== 202) yield broken(expected, `status ${status}`, status === 204 ? "should" : "must");
      else if (Number(headers["content-length"]) > 0) yield broken(expected, "a body", "should");
    } else if (method === "GET" && isSuccess(status) && !type.startsWith("text/event-stream")) {
      yield broken("an event stream or status 405 for a GET", type, "should");
    }
    const id = headers["mcp-session-id"];
    if (rpcId !== undefined && id !== undefined && !/^[!-~]+$/.test(id)) {
      yield broken("a session id of visible ASCII characters", "other characters");
    }
  }
}

function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}
