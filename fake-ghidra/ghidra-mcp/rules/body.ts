import { isRecord, parseExact } from "../../../cases/format/io/json.ts";
import { LIMITS } from "../../../cases/format/io/limits.ts";
import { outlineJson, parseStructure, QUOTED, quote } from "../../json-text.ts";
import { type Decoded, decodeQuery } from "./query.ts";

export interface DecodedBody extends Decoded<unknown> {
  /** Completes "The body …" where none of it reaches the tool as it was meant. */
  malformed?: string;
  /** The object as it was parsed, which remembers the digits of its long numbers. */
  json?: Record<string, unknown>;
}

const LENIENT_TOKEN = new RegExp(String.raw`${QUOTED}|'([^'\\]*(?:\\.[^'\\]*)*)'?|[^\s"'{}[\]:,]+`, "gs");

export function emptyBody(malformed?: string): DecodedBody {
  return { fields: [], seen: new Map(), malformed };
}

/** Reads a body as the plugin's JSON parser does, whatever its Content-Type. */
export function decodeJsonBody(text: string): DecodedBody {
  if (text.trim() === "") return emptyBody();
  const json = parseObject(text) ?? (text.trimStart().startsWith("{") ? parseObject(quoteLeniently(text)) : undefined);
  if (typeof json === "string") return emptyBody(json);
  if (!json) return emptyBody("is not a JSON object, so the plugin reads it as empty");
  const entries = Object.entries(json);
  return { fields: entries.map(([name, value]) => ({ name, value })), seen: new Map(entries), json };
}

function parseObject(text: string): Record<string, unknown> | string | undefined {
  const { keys, tooDeepAt } = outlineJson(text);
  if (tooDeepAt !== undefined) return `nests past the harness's limit of ${LIMITS.nesting} levels`;
  try {
    const value: unknown = parseExact(text);
    if (!isRecord(value)) return undefined;
    return Object.keys(value).length === keys ? value : "repeats a key, so the plugin reads it as empty";
  } catch {
    return undefined;
  }
}

/** The plugin also takes single quotes and bare words. */
function quoteLeniently(text: string): string {
  return text.replace(LENIENT_TOKEN, (token, singleQuoted: string | undefined) => {
    if (singleQuoted !== undefined) {
      return `"${singleQuoted.replace(/\\.|"/gs, (piece) => (piece === '"' ? '\\"' : piece === "\\'" ? "'" : piece))}"`;
    }
    return /^("|(true|false|null|-?(0|[1-9]\d*)(\.\d+)?)$)/.test(token) ? token : JSON.stringify(token);
  });
}

/** The headless server's hand-written routes take a form, or JSON that they cut at commas and never unescape. */
export function decodeFlatBody(text: string, contentType: string): DecodedBody {
  if (!contentType.includes("application/json")) {
    const isJson = Object.keys(parseStructure(text) ?? {}).length > 0;
    if (isJson) return emptyBody("is JSON under another Content-Type, which this route reads as a form");
    return decodeQuery(parseStructure(text) ? "" : text, "headless");
  }
  const meant = decodeJsonBody(text);
  if (meant.malformed) return meant;
  const unquote = (piece: string) => piece.trim().replace(/^"|"$/g, "");
  const seen = new Map<string, unknown>();
  for (const pair of text.trim().slice(1, -1).split(",")) {
    const cut = pair.indexOf(":");
    if (cut >= 0) seen.set(unquote(pair.slice(0, cut)), unquote(pair.slice(cut + 1)));
  }
  const fields = meant.fields.map(({ name, value }) => {
    const arrived = seen.get(name) ?? "";
    if (value !== null && arrived === (typeof value === "string" ? value : JSON.stringify(value)))
      return { name, value: arrived };
    return {
      name,
      value,
      damage: `is ${quote(value)}, but this route's flat JSON parser reads the text ${quote(arrived)}`,
    };
  });
  return { fields, seen };
}
