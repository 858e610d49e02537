import type { Param } from "../../../cases/format/contract.ts";
import { isRecord } from "../../../cases/format/io/json.ts";
import { parseStructure, quote } from "../../json-text.ts";
import { isHandWritten } from "./routes.ts";

const INTEGER = /^[+-]?\d+$/;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
/** Text is parsed for these. For `any`, the tool is handed the text as it is. */
const STRUCTURED_TYPES = new Set(["array", "object", "json"]);
/** What survives Java's rendering of an object, `{a={b=c}}`, and its lenient parser. */
const BARE_WORD = /^[^\s{}[\]:,=;/\\#"']+$/;

/** Where the plugin's source knows more than its schema says: 64-bit integers, and "strings" that must be objects. */
const LONGS = new Set(["/create_memory_block size"]);
const MAPS = new Set(["/batch_apply_documentation variable_types", "/batch_apply_documentation variable_renames"]);
/** A "string" that the tool parses so leniently that a plain object gets through. */
const REPARSED = new Set(["/set_variables variables"]);

/** A value in its parameter's own type, where it is text that the plugin would read as one. */
export function fromText(param: Param, value: unknown): unknown {
  if (typeof value !== "string") return value;
  if (param.type === "integer") return INTEGER.test(value) ? Number(value) : value;
  if (param.type === "number") return DECIMAL.test(value.trim()) ? Number(value) : value;
  if (param.type === "boolean") return /^(true|false)$/i.test(value) ? value.length === 4 : value;
  return STRUCTURED_TYPES.has(param.type) || isHandWritten(param) ? (parseStructure(value) ?? value) : value;
}

/** Whether the plugin cannot tell this value from a parameter that was left out. */
export function meansLeftOut(param: Param, value: unknown): boolean {
  return value === undefined || value === null || (value === "" && !param.allow_empty && !param.default);
}

/** What the plugin silently makes of a value, if that is not what was sent. */
export function misreading(path: string, param: Param, sent: unknown): string | undefined {
  if (sent === param.default || meansLeftOut(param, sent)) return undefined;
  const value = fromText(param, sent);
  const fallback = param.default ? `its default, ${param.default}` : "unset";
  switch (param.type) {
    case "integer":
      if (typeof value !== "number") return fallback;
      if (Math.abs(value + 0.5) > 2 ** 31 && !LONGS.has(`${path} ${param.name}`))
        return typeof sent === "string" ? fallback : "the nearest 32-bit integer";
      return Number.isInteger(value) ? undefined : String(Math.trunc(value));
    case "number":
      return typeof value === "number" ? undefined : fallback;
    case "boolean":
      if (typeof value === "boolean") return undefined;
      return sent === "" && param.source === "query" ? fallback : "false";
    case "array":
      return Array.isArray(value) ? undefined : "no list at all";
    case "object":
      return isRecord(value) ? undefined : "an empty object";
    case "string":
      if (REPARSED.has(`${path} ${param.name}`) && isRecord(sent) && hasOnlyBareWords(sent)) return undefined;
      if (typeof sent === "string")
        return isRecord(value) && MAPS.has(`${path} ${param.name}`)
          ? "left out: it takes only a native object"
          : undefined;
      if (typeof sent === "number")
        return Number.isInteger(sent) ? `a decimal, such as ${quote(`${sent}.0`)}` : undefined;
      return typeof sent === "object" && !isHandWritten(param)
        ? "Java's rendering of it, which is not JSON"
        : undefined;
    default:
      return undefined;
  }
}

function hasOnlyBareWords(value: unknown): boolean {
  if (typeof value === "string") return BARE_WORD.test(value);
  return isRecord(value) && Object.entries(value).flat().every(hasOnlyBareWords);
}
