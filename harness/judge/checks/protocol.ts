// What MCP asks of a server beside its tools: each revision's fields, progress, and its own requests.

import { isRecord } from "../../../cases/format/io/json.ts";
import { type EventOf, eventsOf } from "../../../cases/format/log.ts";
import { clientCapabilitiesIn, isStateless, offersStateless, STATELESS_VERSION } from "../../../cases/format/mcp.ts";
import { valueAt } from "../../../cases/format/placeholders.ts";
import { isWebSocket } from "../../../cases/format/vocabulary.ts";
import { showWhole } from "../findings/show.ts";
import { callsIn, crashAmong, type ObservedCall } from "../observe/calls.ts";
import type { ObservedCase } from "../observe/case.ts";
import { type Check, must, type Sighting } from "./check.ts";

const CACHEABLE = /^(server\/discover|resources\/read|(tools|prompts|resources|resources\/templates)\/list)$/;
const PROGRESS = "notifications/progress";

/** A call that gave a progress token, and the last progress that was reported for it. */
interface Tracked {
  call: ObservedCall;
  earlier?: EventOf<"mcp">;
}

export const PROTOCOL_CHECKS: Check[] = [
  must("mcp.discovery", { rank: "unusable", explainedBy: "complaints" })
    .orElse("After server/discover the server takes no handshake, so Claude Code and Codex cannot connect.")
    .where(({ testCase, events, steps, log }) => {
      // If no step was taken, the server did not start without the question either.
      const [question] = testCase.opening && steps.length > 0 ? callsIn(log, "server/discover", events) : [];
      if (!question || offersStateless(question.answer?.message.result) || crashAmong(events)) return undefined;
      const handshakes = handshakesAfter(question, log);
      const { asked, answer } = handshakes.at(-1) ?? {};
      const received = answer ? showWhole(answer.message.error) : "none";
      const sighting = {
        expected: "a result for initialize",
        received,
        fact: "no result",
        events: [question.asked, asked, answer],
      };
      return !handshakes.some(hasResult) && sighting;
    }),
  must("mcp.fields", { rank: "unusable" })
    .orElse(`A result lacks a field that MCP ${STATELESS_VERSION} requires, so the official client rejects it.`)
    .where(({ events, log }) =>
      events.flatMap(({ seq }) => {
        const call = log.calls.get(seq);
        if (!call || !isStateless(call.asked.message) || !hasResult(call)) return [];
        // A server of an older revision may answer the question as it likes.
        return call.method === "server/discover" && handshakesAfter(call, log).some(hasResult)
          ? []
          : lackingFields(call);
      }),
    ),
  must("mcp.progress", { rank: "other" })
    .orElse("Progress is reported for no open request, which clients take for an error of the connection.")
    .where(flawsOfProgress),
  must("mcp.client-capability", { rank: "hang" })
    .orElse("The server asks a client for something that it has not declared, and may never get an answer.")
    .where((observed) => fromServer(observed).flatMap((event) => undeclaredRequests(event, observed))),
];

function hasResult({ answer }: ObservedCall): boolean {
  return answer !== undefined && "result" in answer.message;
}

function handshakesAfter({ asked: question }: ObservedCall, log: ObservedCase["log"]): ObservedCall[] {
  return callsIn(log, "initialize").filter(
    ({ asked }) => asked.seq > question.seq && asked.process === question.process,
  );
}

/** A WebSocket carries bare JSON-RPC, which has none of these rules. */
function fromServer({ events, transport }: ObservedCase): EventOf<"mcp">[] {
  return isWebSocket(transport) ? [] : eventsOf(events, "mcp").filter(({ from }) => from === "server");
}

function lackingFields({ method, asked, answer }: ObservedCall): Sighting[] {
  const result = isRecord(answer?.message.result) ? answer.message.result : {};
  const { resultType, ttlMs, cacheScope, supportedVersions, capabilities } = result;
  const isCached = CACHEABLE.test(method) && resultType !== "input_required";
  const isDiscovery = method === "server/discover";
  const rules: [field: string, isMet: boolean, form: string][] = [
    ["resultType", resultType === "complete" || resultType === "input_required", '"complete" or "input_required"'],
    ["ttlMs", !isCached || (Number.isSafeInteger(ttlMs) && Number(ttlMs) >= 0), "an integer from 0"],
    ["cacheScope", !isCached || cacheScope === "public" || cacheScope === "private", '"public" or "private"'],
    ["supportedVersions", !isDiscovery || Array.isArray(supportedVersions), "a list"],
    ["capabilities", !isDiscovery || isRecord(capabilities), "an object"],
  ];
  return rules.flatMap(([field, isMet, form]) => {
    if (isMet) return [];
    // The official client fills these in on a discovery, and nowhere else.
    const isTolerated = isDiscovery && field !== "supportedVersions" && field !== "capabilities";
    return {
      ...(isTolerated && {
        level: "should",
        harm: `A discovery lacks a field that MCP ${STATELESS_VERSION} requires.`,
      }),
      expected: `${field} in the result of ${method}: ${form}`,
      received: field in result ? showWhole(result[field]) : "none",
      fact: `no valid ${field} for ${method}`,
      events: [asked, answer],
    };
  });
}

/** One pass over the log, since a long analysis may report thousands of times. */
function* flawsOfProgress(observed: ObservedCase): Generator<Sighting> {
  const own = new Set(fromServer(observed).filter(({ message }) => message.method === PROGRESS));
  if (own.size === 0) return;
  const given = new Map<string, Tracked>();
  for (const event of eventsOf(observed.log.events, "mcp")) {
    const call = observed.log.calls.get(event.seq);
    if (!call && (event.from !== "server" || event.message.method !== PROGRESS)) continue;
    const token = valueAt(event.message, call ? "params._meta.progressToken" : "params.progressToken");
    // Two clients may choose one token. An agent's stream may be another connection than that of its call.
    const anywhere = JSON.stringify([event.process, token]);
    const here = anywhere + event.connection;
    const tracked = call ? { call } : (given.get(here) ?? given.get(anywhere));
    if (call && tracked && token !== undefined) given.set(here, tracked).set(anywhere, tracked);
    if (call) continue;
    const flaw = own.has(event) && flawOfProgress(event, tracked, observed);
    if (flaw) yield flaw;
    if (tracked) tracked.earlier = event;
  }
}

function flawOfProgress(
  notice: EventOf<"mcp">,
  tracked: Tracked | undefined,
  { transport }: ObservedCase,
): Sighting | undefined {
  if (!tracked) {
    const received = showWhole(valueAt(notice.message, "params.progressToken"));
    return { expected: "the progressToken of a request", received, fact: "a token that nobody gave", events: [notice] };
  }
  const { call, earlier } = tracked;
  const { asked, answer } = call;
  // A task goes on after its request has been answered.
  if (answer && answer.seq < notice.seq && !valueAt(answer.message, "result.task")) {
    // On HTTP the two may have travelled on different streams.
    const level = transport === "http" ? "should" : "must";
    return {
      level,
      expected: "progress before the answer",
      received: "progress after it",
      events: [asked, answer, notice],
    };
  }
  const [amount, before] = [notice, earlier].map((event) => valueAt(event?.message, "params.progress"));
  if (typeof amount === "number" && !(typeof before === "number" && amount <= before)) return undefined;
  return {
    level: "should",
    harm: "Progress is not a number that rises, so a client cannot show it.",
    expected: typeof before === "number" ? `more than ${before}` : "a number",
    received: showWhole(amount),
    fact: "it does not rise",
    events: [earlier, notice],
  };
}

/** Each method of a client, apart from ping, is named after its capability. At 2026-07-28 a result holds the requests. */
function undeclaredRequests(event: EventOf<"mcp">, { log }: ObservedCase): Sighting[] {
  const { id, method, result } = event.message;
  const inputs = isRecord(result) && result.resultType === "input_required" && result.inputRequests;
  const wanted = isRecord(inputs) ? Object.values(inputs).map((input) => String(valueAt(input, "method"))) : [];
  if (method !== undefined && id !== undefined && method !== "ping") wanted.push(method);
  if (wanted.length === 0) return [];
  const declared = [...log.calls.values()].map(
    ({ asked }) => asked.process === event.process && clientCapabilitiesIn(asked.message),
  );
  // A client that says that its roots have changed invites the question.
  const isInvited = eventsOf(log.events, "mcp").some(
    ({ from, process, seq, message }) =>
      from === "client" &&
      process === event.process &&
      seq < event.seq &&
      message.method === "notifications/roots/list_changed",
  );
  if (isInvited) declared.push({ roots: {} });
  return wanted.flatMap((received) => {
    const [capability = ""] = received.split("/");
    const isDeclared = declared.some((each) => isRecord(each) && Object.hasOwn(each, capability));
    return isDeclared
      ? []
      : { expected: `no request that needs the capability ${capability}`, received, events: [event] };
  });
}
