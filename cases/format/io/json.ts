// JSON.parse rounds a 64-bit address. These two keep the text that such a value came from, to give it back unchanged.
import { type Node, parseTree } from "jsonc-parser";
import { nestsTooDeep } from "./limits.ts";

const LONG_NUMBER = /[:,[]\s*-?(?:[\d.]{16}|[\d.]{1,16}e[+-]?\d{3})/i;

const sources = new WeakMap<object, string>();

export function parseExact(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (LONG_NUMBER.test(text) && !nestsTooDeep(value)) remember(value, parseTree(text), text);
  return value;
}

/** One line of JSON. An object or a list from `parseExact` has its numbers as they were written. */
export function stringifyExact(value: unknown): string {
  const source = typeof value === "object" && value !== null ? sources.get(value) : undefined;
  return source?.replace(/[\r\n]+/g, " ") ?? JSON.stringify(value);
}

/** An object with a further member, whose numbers `stringifyExact` keeps. */
export function withExactMember<Value extends object>(value: Value, key: string, member: unknown): Value {
  const joined = { ...value, [key]: member };
  if (!isRecord(member) || !sources.has(member)) return joined;
  sources.set(
    joined,
    `${JSON.stringify({ ...value, [key]: undefined }).slice(0, -1)},"${key}":${stringifyExact(member)}}`,
  );
  return joined;
}

function remember(value: unknown, node: Node | undefined, text: string): void {
  if (typeof value !== "object" || value === null || !node?.children) return;
  const source = text.slice(node.offset, node.offset + node.length);
  if (!LONG_NUMBER.test(source)) return;
  sources.set(value, source);
  for (const [index, child] of node.children.entries()) {
    const [key, member] = child.type === "property" ? (child.children ?? []) : [{ value: index }, child];
    remember(Reflect.get(value, key?.value), member, text);
  }
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function sameJson(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b;
  const others = new Map(Object.entries(b));
  const entries = Object.entries(a);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    entries.length === others.size &&
    entries.every(([key, value]) => others.has(key) && sameJson(value, others.get(key)))
  );
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
