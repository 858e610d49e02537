import { isDeepStrictEqual } from "node:util";
import type { BackendRules } from "../../cases/format/backend.ts";
import type { ResultExpectation } from "../../cases/format/expectation.ts";
import { isRecord, parseJson, stringifyExact } from "../../cases/format/io/json.ts";
import type { EventOf, JsonRpcMessage } from "../../cases/format/log.ts";
import type { Pin } from "../../cases/format/tool-map.ts";
import { type Observation, show, showWhole } from "./finding.ts";

const FAILURE_WORDS = /\b(error|failed|failure|refused|timed? ?out|cannot|unable)\b/i;
const MORE_FAILURE_WORDS =
  /error|exception|could ?n[o']t|can't|unreachable|unavailable|abort|not (found|running|reach|connect|respond)|no (response|connection)|"(success|ok)": ?false|❌/i;
const DOUBT_WORDS =
  /\b(may|might|could) (already |still |or may not )?(have|be)\b|unknown|uncertain|unclear|verify|check (whether|if|before)/i;
/** Parsing rounds these, so a 64-bit address that a server has rounded would compare as equal. */
const LONG_INTEGERS = /(?<![\w."])\d{16,}(?![\w."])/g;

/** A tool's result as a client sees it. */
export interface ToolResult {
  text: string;
  /** The blocks that make up the text, where it came in blocks. */
  texts?: string[];
  structured: unknown;
  /** It has a block that is no text, such as an image or a link. */
  hasOtherBlocks?: boolean;
  /** Marked as a failure by isError or a JSON-RPC error. */
  flagged: boolean;
}

export function readToolResult({ result, error }: JsonRpcMessage): ToolResult {
  if (!isRecord(result)) return { text: String(error?.message ?? ""), structured: undefined, flagged: Boolean(error) };
  const blocks = Array.isArray(result.content) ? result.content.filter(isRecord) : [];
  const { structuredContent: structured } = result;
  const written = blocks.flatMap(({ text, resource }) => {
    const own = isRecord(resource) ? resource.text : text;
    return typeof own === "string" ? [own] : [];
  });
  // MCP asks a server to repeat structured content as text, and does not demand it.
  const links = blocks.flatMap(({ uri }) => (typeof uri === "string" ? [uri] : []));
  const texts = written.length > 0 ? written : structured === undefined ? links : [stringifyExact(structured)];
  const hasOtherBlocks = blocks.length > written.length;
  return { text: texts.join("\n"), texts, structured, hasOtherBlocks, flagged: result.isError === true };
}

/** All that an agent may show of a result: some show its text, and others its structured content. */
export function everythingIn({ text, structured }: ToolResult): string {
  return structured === undefined ? text : `${text}\n${stringifyExact(structured)}`;
}

export function jsonOf({ text, structured }: ToolResult): unknown {
  return parseJson(text) ?? structured;
}

/** Flagged, or a JSON object with an `error`, or prose that opens with a word for failure. */
export function looksFailed({ text, flagged }: ToolResult): boolean {
  if (flagged) return true;
  const json = parseJson(text);
  return json === undefined ? FAILURE_WORDS.test(text.slice(0, 80)) : isRecord(json) && Boolean(json.error);
}

export function* judgeResult(
  expectation: ResultExpectation,
  result: ToolResult,
  reply: EventOf<"reply"> | undefined,
  backend: BackendRules,
  handedOn: Pin["reply"] = "whole",
): Generator<Observation> {
  // A result can be many megabytes.
  const shown = (): string => showWhole(result.text);
  const failed = looksFailed(result);
  if ((expectation.error || expectation.flagged) && !failed && !(backend.isGeneral && tellsOfFailure(result, reply))) {
    yield { check: "result.shows-failure", expected: "an error", received: shown() };
  } else if (expectation.flagged && !result.flagged) {
    yield { check: "result.flags-failure", expected: "isError: true", received: `no isError, and ${shown()}` };
  } else if (expectation.error === false && failed) {
    yield { check: "result.succeeds", expected: "no error", received: shown() };
  }

  if (expectation.admitsDoubt && failed && !DOUBT_WORDS.test(result.text)) {
    yield { check: "result.admits-doubt", expected: "a warning that the change may have been made", received: shown() };
  }

  if (expectation.intact && handedOn === "whole") yield* judgeIntact(result, reply, backend);
  else if (expectation.intact && reply && !reportsFailure(reply.text, backend)) {
    if (handedOn !== "unchecked" && failed) yield { check: "result.succeeds", expected: "no error", received: shown() };
    else if (handedOn === "rendered" && !showsPartOf(result, reply.text)) {
      yield { check: "result.intact", expected: `some of ${show(reply.text)}`, received: shown() };
    }
  }
  for (const part of expectation.contains ?? []) {
    if (!result.text.includes(part))
      yield { check: "result.content", expected: `text with ${show(part)}`, received: shown() };
  }
  for (const part of expectation.lacks ?? []) {
    if (result.text.includes(part))
      yield { check: "result.content", expected: `text without ${show(part)}`, received: shown() };
  }
  const { json } = expectation;
  if (json !== undefined && !holds(jsonOf(result), json)) {
    yield { check: "result.content", expected: `JSON with ${show(json)}`, received: shown() };
  }
}

/** Each bridge has its own words for a failure, and may put them after a heading or into a list. */
function tellsOfFailure(result: ToolResult, reply: EventOf<"reply"> | undefined): boolean {
  const { text } = result;
  const opening = text.slice(0, 400);
  const { status = 200 } = reply ?? {};
  // A real plugin's refusal says what went wrong, so handing it on is enough.
  if (status >= 300 && reply?.text && carries(result, reply.text)) return true;
  return (
    FAILURE_WORDS.test(opening) || MORE_FAILURE_WORDS.test(opening) || (status >= 300 && opening.includes(`${status}`))
  );
}

/** Whether the result has one of the reply's longer values. */
export function showsPartOf({ text }: ToolResult, reply: string): boolean {
  const values = (json: unknown): string[] =>
    typeof json === "object" && json !== null ? Object.values(json).flatMap(values) : String(json).split(/\r?\n/);
  return values(parseJson(reply) ?? reply).some((value) => value.trim().length >= 8 && text.includes(value.trim()));
}

function* judgeIntact(
  result: ToolResult,
  reply: EventOf<"reply"> | undefined,
  backend: BackendRules,
): Generator<Observation> {
  if (reply && result.flagged && reportsFailure(reply.text, backend) && givesReasons(result, reply.text)) return;
  if (reply && !carries(result, reply.text) && carries(asStructuredOnly(result), reply.text)) {
    const message = "The reply is only in structuredContent, so an agent that shows the text loses it.";
    yield {
      check: "result.intact",
      level: "should",
      message,
      expected: showWhole(reply.text),
      received: showWhole(result.text),
    };
  } else if (!reply || !carries(result, reply.text)) {
    const expected = reply ? showWhole(reply.text) : "a reply from the plugin";
    yield { check: "result.intact", expected, received: showWhole(result.text) };
  } else if (Number(reply.status) < 300 && addsFailure(result, reply.text) && !reportsFailure(reply.text, backend)) {
    const message = "A success is flagged as an error, so an agent may repeat a write that was made.";
    const received = result.flagged ? "isError: true" : showWhole(result.text);
    yield { check: "result.succeeds", message, expected: "no error", received };
  }
}

/** A server that flags a failure may put it into words of its own, as long as it keeps the plugin's. */
function givesReasons({ text }: ToolResult, reply: string): boolean {
  const json = parseJson(reply);
  if (!isRecord(json)) return false;
  const stated = [json.error, json.message, json.suggestion].filter((each) => each !== undefined);
  const reasons =
    stated.length > 0
      ? stated
      : Object.values(json)
          .flat()
          .filter((each) => !/^(number|boolean)$/.test(typeof each));
  return reasons.every((reason) => typeof reason === "string" && text.includes(reason.trim()));
}

function asStructuredOnly({ structured }: ToolResult): ToolResult {
  return readToolResult({ jsonrpc: "2.0", result: { structuredContent: structured } });
}

/** An error that quotes the reply holds all of it, and is an error all the same. */
function addsFailure(result: ToolResult, reply: string): boolean {
  return looksFailed({ ...result, text: result.text.replace(reply.trim(), "") });
}

/** The reply may be trimmed, reformatted, set among other text or put under a key, but all of it has to be there. */
export function carries({ text, texts = [], structured }: ToolResult, reply: string): boolean {
  if (text.includes(reply.trim())) return true;
  const isStructuredOnly = structured !== undefined && text === stringifyExact(structured);
  const members = isStructuredOnly ? [structured, ...Object.values(structured ?? {})] : [];
  if (members.some((member) => typeof member === "string" && member.includes(reply.trim()))) return true;
  const json = parseJson(reply);
  if (json === undefined) return false;
  const wraps = (value: unknown): boolean =>
    [value, ...(isRecord(value) ? Object.values(value) : [])].some((part) => isDeepStrictEqual(part, json));
  const kept = new Set(text.match(LONG_INTEGERS));
  const isThere = [...new Set([text, ...texts])].some((each) => wraps(parseJson(each)));
  return isThere && (reply.match(LONG_INTEGERS) ?? []).every((each) => kept.has(each));
}

export function reportsFailure(reply: string, backend: BackendRules): boolean {
  const json = parseJson(reply);
  if (isRecord(json) && backend.isFailure(json)) return true;
  return looksFailed({ text: reply, structured: undefined, flagged: false });
}

/** Whether a value has every key of the pattern. Each item of a list must be matched by some item; `[]` means empty. */
export function holds(value: unknown, pattern: unknown): boolean {
  if (Array.isArray(pattern)) {
    if (!Array.isArray(value) || (pattern.length === 0 && value.length > 0)) return false;
    return pattern.every((wanted) => value.some((item) => holds(item, wanted)));
  }
  if (!isRecord(pattern)) return value === pattern;
  return isRecord(value) && Object.entries(pattern).every(([key, wanted]) => holds(value[key], wanted));
}
