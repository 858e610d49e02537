// How values are spelt in URLs, forms and JSON, whatever the plugin.

import type { Param } from "../../cases/format/contract.ts";
import { parseJson, sameJson } from "../../cases/format/io/json.ts";

export const FLAGS: Record<string, boolean> = { true: true, false: false, 1: true, 0: false };
export const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;
const HEX = /^(?:([^:]+)::?)?(?:0x)?0*([\da-f]+)$/i;

/** Whether an argument and the value that arrived for it mean the same. `undefined` is "left out". */
export function sameOnWire(param: Param, sent: unknown, arrived: unknown): boolean {
  const orDefault = (value: unknown): unknown => (isLeftOut(param, value) ? param.default : value);
  const [meant, got] = [orDefault(sent), orDefault(arrived)];
  if (meant === undefined || got === undefined) return meant === got;
  return sameValue(meant, got) || (param.param_type === "address" && sameAddress(meant, got));
}

function isLeftOut({ required, schema }: Param, value: unknown): boolean {
  const isEmpty = (value === "" && schema?.minLength !== 0) || (Array.isArray(value) && value.length === 0);
  return value === undefined || value === null || (isEmpty && !required);
}

/** Text may stand for a number, a flag or a structure, and the reverse. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (sameJson(a, b)) return true;
  const [text, other] = typeof a === "string" ? [a, b] : [b, a];
  if (typeof text !== "string")
    return typeof other === "boolean" ? text === Number(other) : a === Number(b) && typeof b === "boolean";
  if (typeof other === "boolean") return FLAGS[text.toLowerCase()] === other;
  if (typeof other === "number") return (NUMBER.test(text) || /^0x[\da-f]+$/i.test(text)) && Number(text) === other;
  if (typeof other === "string") return /^(true|false)$/i.test(text) && text.toLowerCase() === other.toLowerCase();
  const json = parseJson(text);
  const items = Array.isArray(json) ? json : text.split(",");
  const isList = Array.isArray(other) && other.length === items.length;
  return sameJson(json, other) || (isList && other.every((item, index) => sameValue(item, items[index])));
}

export function sameAddress(a: unknown, b: unknown): boolean {
  const plain = (value: unknown): string | undefined => {
    const [, space = "", digits] = HEX.exec(typeof value === "number" ? value.toString(16) : String(value)) ?? [];
    return digits && `${space}:${digits.toLowerCase()}`;
  };
  return plain(a) !== undefined && plain(a) === plain(b);
}
