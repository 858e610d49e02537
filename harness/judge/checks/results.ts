// Whether a result tells the truth about what the plugin did.

import { isRecord, parseJson } from "../../../cases/format/io/json.ts";
import type { EventOf } from "../../../cases/format/log.ts";
import { ROW_MARK } from "../../../cases/format/reply.ts";
import { argumentSchemas } from "../../../cases/format/tool-map.ts";
import { show, showWhole } from "../findings/show.ts";
import { cursorOf, hasFailed, type Request } from "../observe/calls.ts";
import type { ObservedCase } from "../observe/case.ts";
import {
  apartFrom,
  carries,
  jsonOf,
  linesIn,
  looksFailed,
  mayHaveFailed,
  readToolResult,
  reportsFailure,
  showsFailure,
  showsPartOf,
  type ToolResult,
  valuesIn,
} from "../observe/result.ts";
import { needsRequest, type StepCall } from "../observe/steps.ts";
import { type Check, type Found, must, onEachResult, onEachStep, type Sighting, should } from "./check.ts";
import { firstDifference } from "./content.ts";
import { cutOff, WIRE } from "./wire.ts";

const DOUBT_WORDS =
  /\b(may|might|could) (already |still |or may not )?(have|be)\b|unknown|uncertain|unclear|verify|check (whether|if|before)/i;
const ADMITS_CUT = /truncat|omitted|\d more\b|\bmore (\w+ )?(available|exist|remain|follow|with)|\bhas.more|next page/i;
/** A shorter start of a reply may be in any text by chance. */
const TELLING_CHARS = 16;
const CAUSES = [...WIRE, "request.never", "request.awaited"];

export const RESULT_CHECKS: Check[] = [
  must("result.intact", {
    rank: "result",
    follows: [...CAUSES, "request.arrives"],
    disproves: "whole",
    splitBy: "reply",
  })
    .orElse("The result is not the reply that the plugin gave.")
    .where(onEachResult, (call, { requests }): Found => {
      const { expect, last, mapping, result, answer, wasRefused } = call;
      const reply = replyTo(call);
      // A missing request, a hang-up and a refusal by the fake each have their own check, and leave no reply to hand on.
      if (!expect.result?.intact || (!last && (wasRefused || (needsRequest(expect) && mapping)))) return undefined;
      if (!last) return { expected: "a reply from the plugin", ...quoting(result, "no request") };
      if (!reply) {
        const isMadeUp = !looksFailed(result) && Number(last.outcome?.seq ?? Number.POSITIVE_INFINITY) > answer.seq;
        const received = `${show(result.text)}, before the plugin had replied`;
        return isMadeUp && { expected: "the plugin's reply", received, fact: earlyResult(result, requests) };
      }
      if (reply.source === "refusal" || isWhole(call, result, reply.text)) return undefined;
      const isRendered = mapping?.reply === "rendered";
      const wrong = {
        expected: isRendered ? `some of ${show(reply.text)}` : showWhole(reply.text),
        received: showWhole(result.text),
      };
      const structured = readToolResult({ jsonrpc: "2.0", result: { structuredContent: result.structured } });
      if (isRendered || !carries(structured, reply.text)) return { ...wrong, fact: whatIsLeft(result, reply.text) };
      const harm = "The reply is only in structuredContent, so an agent that shows the text loses it.";
      return { ...wrong, level: "should", harm, fact: "the reply only as structure" };
    }),
  must("result.fresh", { rank: "result" })
    .orElse("A read is answered from a cache although that answer no longer holds.")
    .where(onEachResult, (call, observed) => {
      const { memory, step, asked, answer } = call;
      if (!memory?.flaw) return undefined;
      const { request, flaw } = memory;
      const seen = { expected: `a new request to ${step.route}`, received: flaw.fact, signature: flaw.fact };
      return { ...seen, ...cutOff(observed, call), events: [request, request.outcome, flaw.change, asked, answer] };
    }),
  must("result.indentation", { rank: "result", follows: ["result.intact"], disproves: "whole" })
    .orElse("The lines of a reply lose their indentation, so code no longer shows its structure.")
    .where(onEachResult, (call) => {
      const reply = call.expect.result?.intact && call.mapping?.reply === "rendered" && successfulReply(call);
      const line = reply && strippedLine(call.result, reply);
      const fact = "an indented line without its indentation";
      return line ? { expected: show(line), received: show(line.trimStart()), fact } : undefined;
    }),
  must("result.succeeds", { rank: "unusable", follows: CAUSES, disproves: "success", splitBy: "case" })
    .orElse("A valid call is refused, so the tool cannot be used this way.")
    .where(onEachResult, wrongError)
    .where(onEachStep, ({ step: { rpc, expect }, calls }) => {
      const call = calls.at(-1);
      // A server that means "no more" by an empty cursor may well refuse it.
      const error = rpc && call && !expect?.reply && cursorOf(call) !== "" && call.answer?.message.error;
      if (!error) return undefined;
      const seen = { received: showWhole(error), fact: "an error", anyWording: true } as const;
      return { expected: `a result for ${rpc}`, ...seen, events: [call.asked, call.answer] };
    }),
  must("result.shows-failure", { rank: "result", follows: ["request.never"], disproves: "failure", splitBy: "case" })
    .orElse("A failure looks like a success to the client.")
    .where(onEachResult, (call, { calls }) => {
      if (!hasToFail(call)) return undefined;
      // Words that the tool also says after a success tell a client nothing.
      const usual = calls
        .filter((other) => other.tool === call.tool && successfulReply(other) !== undefined)
        .flatMap(({ result }) => (result && !mayHaveFailed(result) ? result.text : []));
      const isHidden = !showsFailure(apartFrom(call.result, usual), replyTo(call)?.status);
      return isHidden && { expected: "an error", ...quoting(call.result, "a success") };
    }),
  should("result.flags-failure", { rank: "unusable", splitBy: "case" })
    .orElse("A failure comes back without isError, so an agent has to guess it from the text.")
    .where(onEachResult, (call) => {
      const { expect, result } = call;
      const isUnflagged = expect.result?.flagged && !result.flagged && showsFailure(result, replyTo(call)?.status);
      return isUnflagged && { expected: "isError: true", ...quoting(result, "no isError", "no isError, and ") };
    }),
  should("result.admits-doubt", { rank: "unusable", splitBy: "case" })
    .orElse("A write that may have been made is reported as plainly failed, which invites a repeat.")
    .where(onEachResult, ({ expect, result }) => {
      const isSure = expect.result?.admitsDoubt && looksFailed(result) && !DOUBT_WORDS.test(result.text);
      const expected = "a warning that the change may have been made";
      return isSure && { expected, ...quoting(result, "no such warning") };
    }),
];

function quoting({ text }: ToolResult, fact: string, lead = ""): Sighting {
  return { received: lead + showWhole(text), fact, anyWording: true };
}

/** The reply to a call's last request, if that came before the result. */
export function replyTo({ last, answer }: StepCall): EventOf<"reply"> | undefined {
  const { outcome } = last ?? {};
  return outcome?.kind === "reply" && outcome.seq < Number(answer?.seq) ? outcome : undefined;
}

/** The reply to a call that the plugin served, with no failure of any kind. */
export function successfulReply(call: StepCall): string | undefined {
  const { text } = replyTo(call) ?? {};
  return text === undefined || call.own.some(hasFailed) || reportsFailure(text) ? undefined : text;
}

/** The case says so, or the plugin failed the call or was left before it had answered. */
export function hasToFail(call: StepCall): boolean {
  const { expect, own, last, requests, mapping, answer, result } = call;
  if (expect.result?.error || expect.result?.flagged) return true;
  if (!last || !result || !(needsRequest(expect) || expect.requests)) return false;
  const ended = own.map(({ outcome }) => outcome).filter((outcome) => outcome && outcome.seq < Number(answer?.seq));
  if (expect.waits !== undefined && !ended.some((outcome) => outcome?.kind === "reply")) return true;
  // A read may get its answer by another route.
  const hasRecovered = requests.some((other) => {
    const isNew = other.seq > last.seq && !other.isHousekeeping && !mapping?.also?.includes(other.route);
    return isNew && !hasFailed(other) && other.outcome?.kind === "reply" && showsPartOf(result, other.outcome.text);
  });
  return (
    own.every((each) => each.seq > last.seq || hasFailed(each)) &&
    replyTo(call) !== undefined &&
    !(last.effect === "read" && hasRecovered)
  );
}

function wrongError(call: StepCall & { result: ToolResult }, observed: ObservedCase): Found {
  const { expect, result, wasRefused, listed, method, mapping, step } = call;
  const { error, flagged, intact, conforms } = expect.result ?? {};
  // That a tool is not listed is reported as that.
  if (!listed && method === "tools/call") return undefined;
  if (wasRefused && (needsRequest(expect) || intact)) {
    const expected = `a request to ${step.route ?? "the plugin"}`;
    return { expected, ...quoting(result, "an error, and no request"), ...cutOff(observed, call) };
  }
  if (flagged === false && result.flagged) {
    const harm = "A result carries isError where the case expects none.";
    return { harm, expected: "no isError", ...quoting(result, "an error", "isError: true, and ") };
  }
  const failed = { expected: "no error", ...quoting(result, "an error") };
  if ((error === false && looksFailed(result)) || (conforms && result.flagged)) return failed;
  const reply = intact && replyTo(call);
  if (!reply || Number(reply.status) >= 300 || mapping?.reply === "unchecked") return undefined;
  if ((mapping?.reply ?? "whole") !== "whole")
    return looksFailed(apartFrom(result, [reply.text])) && !reportsFailure(reply.text) && failed;
  // An error that quotes the reply holds all of it, and is an error all the same.
  const addsFailure = looksFailed({ ...result, text: result.text.replace(reply.text.trim(), "") });
  if (!addsFailure || !carries(result, reply.text) || reportsFailure(reply.text)) return undefined;
  const harm = "A success is flagged as an error, so an agent may repeat a write that was made.";
  return { ...failed, harm, ...(result.flagged && { received: "isError: true" }) };
}

/** Whether a result holds as much of the reply as its mapping says. */
function isWhole({ mapping, listed, args }: StepCall, result: ToolResult, reply: string): boolean {
  const { reply: handedOn = "whole" } = mapping ?? {};
  if (handedOn === "whole" ? carries(result, reply) : handedOn !== "rendered" || looksFailed(result)) return true;
  if (handedOn === "whole" && result.flagged && reportsFailure(reply) && givesReasons(result, reply)) return true;
  const [added, shown] = [addedRowsIn(reply), addedRowsIn(result.text)];
  // A tool may page by itself, and so stop after as many rows as one of its arguments says.
  const limits = [...argumentSchemas(listed)].map(([name, schema]) => args[name] ?? schema.default);
  const isPage =
    !mapping?.isDerived &&
    shown > 0 &&
    shown < added &&
    limits.some((limit) => typeof limit === "number" && limit >= shown && limit <= shown + 3);
  if (handedOn === "whole" || isPage) return isPage;
  const saysSo =
    ADMITS_CUT.test(result.text) ||
    [...result.text.matchAll(/\b(\d+) of (\d+)/g)].some(([, a, b]) => Number(a) < Number(b));
  const hasAll = shown === added || (shown === 0 && !stopsBeforeAddedRows(result, reply, limits));
  return reportsFailure(reply) || (showsPartOf(result, reply) && (hasAll || saysSo));
}

/**
 * A tool need not show the list that got the rows, or may want only its first item. One that shows the first two lists
 * it, unless an argument or a default limits it to so few or picks them.
 */
function stopsBeforeAddedRows({ text }: ToolResult, reply: string, given: unknown[]): boolean {
  const isListed = (name: string): boolean => name.length >= 4 && reply.split(name).length === 2 && text.includes(name);
  return namesBeforeAddedRows(parseJson(reply)).some((names) => {
    const narrows = (value: unknown): boolean =>
      typeof value === "number"
        ? value > 0 && value <= names.length
        : typeof value === "string" && value !== "" && `${names[0]}`.toLowerCase().includes(value.toLowerCase());
    return names.length > 1 && names.slice(0, 2).every(isListed) && !given.some(narrows);
  });
}

/** For each list with added rows: what its own items have in the place where those have their mark. */
function namesBeforeAddedRows(json: unknown): string[][] {
  if (!Array.isArray(json)) return isRecord(json) ? Object.values(json).flatMap(namesBeforeAddedRows) : [];
  const isRow = (value: unknown): boolean => addedRowsIn(String(value)) > 0;
  const [key = ""] = Object.entries(isRecord(json.at(-1)) ? json.at(-1) : {}).find(([, value]) => isRow(value)) ?? [];
  const names = json.map((item) => String(isRecord(item) ? item[key] : item));
  return isRow(names.at(-1)) ? [names.filter((name) => !isRow(name))] : [];
}

/** An added row that is handed on as a line, less its indentation. One that is set among other words is rendered. */
function strippedLine({ text }: ToolResult, reply: string): string | undefined {
  const shown = new Set(linesIn(text));
  return linesIn(reply).find((line) => /^\s/.test(line) && addedRowsIn(line) > 0 && shown.has(line.trimStart()));
}

function addedRowsIn(text: string): number {
  return new Set(text.match(ROW_MARK)).size;
}

/** A server that flags a failure may put it into words of its own, as long as it keeps the plugin's. */
function givesReasons({ text }: ToolResult, reply: string): boolean {
  const json = parseJson(reply);
  if (!isRecord(json)) return false;
  const stated = [json.error, json.message, json.suggestion].filter((each) => each !== undefined);
  const others = Object.values(json)
    .flat()
    .filter((each) => !/^(number|boolean)$/.test(typeof each));
  return (stated.length > 0 ? stated : others).every(
    (reason) => typeof reason === "string" && text.includes(reason.trim()),
  );
}

/** To hand on another call's reply is one defect, and to run several together is another. */
function earlyResult({ text }: ToolResult, requests: Request[]): string {
  const replies = new Set(requests.map(({ outcome }) => (outcome?.kind === "reply" ? outcome.text.trim() : "")));
  const held = [...replies].flatMap((reply) => (reply.length < TELLING_CHARS ? [] : text.split(reply).slice(1)));
  return `a result before the reply${held.length > 1 ? ", made of several other replies" : ""}`;
}

/** What became of the reply, in terms that no change of the server's wording alters. */
function whatIsLeft(result: ToolResult, reply: string): string {
  if (looksFailed(result)) return "an error";
  const [meant, got] = [parseJson(reply), jsonOf(result)];
  if (meant !== undefined && got !== undefined) {
    const place = firstDifference(meant, got)?.path.join(".") || "the top";
    return `another value at ${place}, among ${valuesIn(JSON.stringify(got)).length}`;
  }
  let [kept, lost] = [0, reply.length + 1];
  while (lost - kept > 1) {
    const middle = (kept + lost) >> 1;
    [kept, lost] = result.text.includes(reply.slice(0, middle)) ? [middle, lost] : [kept, middle];
  }
  return kept < TELLING_CHARS
    ? `other text than the reply, with ${addedRowsIn(result.text)} of its rows`
    : `only the first ${kept} characters of the reply`;
}
