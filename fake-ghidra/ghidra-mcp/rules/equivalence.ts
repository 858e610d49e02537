import type { Param } from "../../../cases/format/contract.ts";
import { isRecord, sameJson } from "../../../cases/format/io/json.ts";
import { parseStructure } from "../../json-text.ts";
import { fromText, meansLeftOut } from "./values.ts";

const ADDRESS = /^(?:([^:]+)::?)?(?:0[xX])?0*(0|[1-9a-fA-F][0-9a-fA-F]*)$/;

/** Whether the plugin treats a tool argument and the value that arrived for it alike. `undefined` is "left out". */
export function sameToPlugin(param: Param, sent: unknown, arrived: unknown): boolean {
  if (sameJson(sent, arrived)) return true;
  // Where the plugin misreads an object for a string, that is a violation of its own.
  if (param.type === "string" && typeof sent === "string" && isRecord(arrived)) {
    return sameJson(parseStructure(sent), arrived);
  }
  // A server may turn a number into text, but not the reverse: the plugin reads 42 as "42.0".
  const meant = param.type === "string" && typeof sent === "number" ? String(sent) : sent;
  return sameJson(bound(param, meant), bound(param, arrived));
}

/** One spelling for all that the plugin binds to the same value. */
export function bound(param: Param, given: unknown): unknown {
  const value = meansLeftOut(param, given) ? leftOut(param) : given;
  if (param.type === "string" && typeof value === "boolean") return String(value);
  if (param.param_type === "address" && typeof value === "string") return canonicalAddress(value);
  return fromText(param, value);
}

function leftOut(param: Param): unknown {
  if (param.default !== "") return param.default;
  return param.type === "boolean" ? false : undefined;
}

function canonicalAddress(text: string): string {
  const match = ADDRESS.exec(text.trim());
  return match ? `address ${match[1] ?? ""}:${match[2]?.toLowerCase()}` : `name ${text.trim()}`;
}
