// How a tool's result reads to a client: whether it failed, and how much of the plugin's reply it holds.

import { isDeepStrictEqual } from "node:util";
import { isRecord, parseJson, stringifyExact } from "../../../cases/format/io/json.ts";
import type { JsonRpcMessage } from "../../../cases/format/log.ts";

/** Prose that opens so is a failure beyond doubt. */
const PLAIN_FAILURE = /\b(error|failed|failure|refused|timed? ?out|cannot|unable)\b/i;
/** Each server has its own words for one, and may put them after a heading. */
const ANY_FAILURE = new RegExp(
  `${PLAIN_FAILURE.source}|(error|exception)\\b|could ?n[o']t|can't|unreachable|unavailable|unauthori[sz]ed|\\babort` +
    "|\\b(invalid|bad request|denied|disconnected|offline)\\b|not (found|running|reach|connect|respond|implemented)|no (response|connection)|❌" +
    "|connection (was )?(reset|closed|lost)|broken pipe|hang up|\\bE(CONN[A-Z]+|PIPE)\\b",
  "i",
);
const NO_FAILURE = /\b(no|0|without) (error|failure)s?\b|\b(error|failure|failed)s?["']?: ?(none|null|false|0)\b/gi;
const FAILED_STATUS = /^(error|fail(ed|ure)?|rejected|[45]\d\d)$/i;
const GOOD_STATUS = /^(ok|success(ful)?|2\d\d)$/i;
/** Libraries put what a tool returns under such a key. */
const WRAPPERS = ["result", "message", "detail", "reason"];
/** Parsing rounds these, so a 64-bit address that a server has rounded would compare as equal. */
const LONG_INTEGERS = /(?<![\w."])\d{16,}(?![\w."])/g;
/** Dates, times, durations and the numbers that count them. */
const MOMENT =
  /\d{4}-\d\d-\d\d(?:[T ][\d:.,]+\S*)?|\b\d\d:\d\d:\d\d\S*|\b[\d.]+ ?(?:ms|s|seconds)\b|\b[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?\b|\b\d+\.\d{3,}(?:e-\d+)?/g;

/** A tool's result as a client sees it. */
export interface ToolResult {
  text: string;
  /** The blocks that make up the text, where it came in blocks. */
  texts?: string[];
  structured?: unknown;
  /** It has a block that is no text, such as an image or a link. */
  hasOtherBlocks?: boolean;
  /** Marked as a failure by isError or a JSON-RPC error. */
  flagged: boolean;
}

export function readToolResult({ result, error }: JsonRpcMessage): ToolResult {
  if (!isRecord(result)) return { text: String(error?.message ?? ""), flagged: Boolean(error) };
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

/** Many checks read one result, which can be many megabytes. */
const parsed = new WeakMap<ToolResult, unknown>();

function jsonInText(result: ToolResult): unknown {
  if (!parsed.has(result)) parsed.set(result, parseJson(result.text));
  return parsed.get(result);
}

export function jsonOf(result: ToolResult): unknown {
  return jsonInText(result) ?? result.structured;
}

/** It is a failure beyond doubt, so a server may be blamed for it. */
export function looksFailed(result: ToolResult): boolean {
  const opensWithOne = (prose: string): boolean => PLAIN_FAILURE.test(prose.slice(0, 80).replace(NO_FAILURE, ""));
  return result.flagged || tellsOfFailure(jsonInText(result) ?? result.text, opensWithOne);
}

/** Its first sentence may tell of a failure, so it does not show that the call worked. */
export function mayHaveFailed(result: ToolResult): boolean {
  const opensWithOne = (prose: string): boolean => {
    const [sentence = ""] = prose
      .trim()
      .slice(0, 80)
      .split(/\n|\. /);
    return ANY_FAILURE.test(sentence.replace(NO_FAILURE, ""));
  };
  return looksFailed(result) || tellsOfFailure(jsonInText(result) ?? result.text, opensWithOne);
}

/** The result less the lines and values of some other texts, whose words say nothing of this call. Structure stays whole. */
export function apartFrom(result: ToolResult, others: string[]): ToolResult {
  if (jsonInText(result) instanceof Object) return result;
  const parts = others.flatMap(valuesIn).filter((part) => ANY_FAILURE.test(part));
  return parts.length > 0
    ? { flagged: result.flagged, text: parts.reduce((rest, part) => rest.replaceAll(part, ""), result.text) }
    : result;
}

/** A client can tell that the call failed. `status` is the plugin's, which is enough to hand on. */
export function showsFailure(result: ToolResult, status = 200): boolean {
  const namesOne = (prose: string): boolean => {
    const opening = prose.slice(0, 400).replace(NO_FAILURE, "");
    return ANY_FAILURE.test(opening) || (status >= 300 && new RegExp(`\\b${status}\\b`).test(opening));
  };
  const json = jsonInText(result) ?? parseJson(result.texts?.[0] ?? "");
  return (
    result.flagged || (isRecord(json) && json.connected === false) || tellsOfFailure(json ?? result.text, namesOne)
  );
}

/** Structure is judged by its keys, whatever words its data holds. Only prose is searched. */
function tellsOfFailure(value: unknown, inProse: (text: string) => boolean, depth = 0): boolean {
  const within = (part: unknown): boolean =>
    depth < 3 && tellsOfFailure(typeof part === "string" ? (parseJson(part) ?? part) : part, inProse, depth + 1);
  if (typeof value === "string") return inProse(value);
  if (Array.isArray(value)) return value.length === 1 && within(value[0]);
  if (!isRecord(value)) return false;
  const { errors, success, ok, isError } = value;
  const { error = value.error_message ?? value.errorMessage, status = value.status_code } = value;
  const isSet = (part: unknown): boolean =>
    Boolean(part) && (typeof part !== "object" || Object.keys(part ?? {}).length > 0);
  if (isSet(error) || success === false || ok === false || isError === true || FAILED_STATUS.test(`${status}`))
    return true;
  if (success === true || ok === true || GOOD_STATUS.test(`${status}`)) return false;
  return (
    (isSet(errors) && Object.values(value).filter(isSet).length === 1) || WRAPPERS.some((key) => within(value[key]))
  );
}

/** A result or a request may say when it was made. */
export function withoutMoments(text: string): string {
  return text.replace(MOMENT, "");
}

export function reportsFailure(reply: string): boolean {
  return looksFailed({ text: reply, flagged: false });
}

/** The reply may be trimmed, reformatted, set among other text or put under a key, but all of it has to be there. */
export function carries({ text, texts = [], structured }: ToolResult, reply: string): boolean {
  if (text.includes(reply.trim())) return true;
  const isStructuredOnly = structured !== undefined && text === stringifyExact(structured);
  const members = isStructuredOnly ? [structured, ...Object.values(structured ?? {})] : [];
  if (members.some((member) => typeof member === "string" && member.includes(reply.trim()))) return true;
  const json = parseJson(reply);
  const wraps = (value: unknown): boolean =>
    [value, ...(isRecord(value) ? Object.values(value) : [])].some((part) =>
      typeof part === "string" ? part.includes(reply.trim()) : json !== undefined && isDeepStrictEqual(part, json),
    );
  // Some libraries give each item of a list a block of its own.
  const amidProse = text.slice(text.search(/[[{]/), Math.max(text.lastIndexOf("}"), text.lastIndexOf("]")) + 1);
  const readings = [
    ...[...new Set([text, ...texts, amidProse])].map(parseJson),
    texts.map((each) => parseJson(each) ?? each),
  ];
  const kept = new Set(text.match(LONG_INTEGERS));
  return readings.some(wraps) && (reply.match(LONG_INTEGERS) ?? []).every((each) => kept.has(each));
}

/** Whether the result has one of the reply's longer values. */
export function showsPartOf({ text }: ToolResult, reply: string): boolean {
  return valuesIn(reply).some((value) => value.length >= 8 && text.includes(value));
}

/** The lines of a text, or those of each value if it is JSON. */
export function linesIn(text: string): string[] {
  const leaves = (json: unknown): string[] =>
    typeof json === "object" && json !== null ? Object.values(json).flatMap(leaves) : String(json).split(/\r?\n/);
  return leaves(parseJson(text) ?? text);
}

export function valuesIn(text: string): string[] {
  return linesIn(text).map((line) => line.trim());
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
