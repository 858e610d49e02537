// Finds a value that a schema allows, so that no bridge fails for passing on what the planner made up.

import * as fc from "fast-check";
import { isRecord } from "../../cases/format/io/json.ts";
import { schemaBreach } from "../judge/checks/json-schema.ts";

type Schema = Record<string, unknown>;

const MAX_DEPTH = 8;
/** Below this depth a structure has only what it needs. */
const FULL_DEPTH = 2;
const MOST_ALTERNATIVES = 16;
const MOST_ITEMS = 256;
const FORMATS: Record<string, string> = {
  address: "0x4a1000",
  uuid: "123e4567-e89b-42d3-a456-426614174000",
  date: "2020-01-02",
  "date-time": "2020-01-02T03:04:05Z",
  email: "mark@example.com",
  uri: "https://example.com/mark",
};

/** `wanted` if it fits, and else a value near it. Undefined if none is found. */
export function fitting(root: Schema, wanted: unknown, serial: number): unknown {
  const find = (written: unknown, near: unknown, at: number, depth: number): unknown => {
    if (depth > MAX_DEPTH) return undefined;
    const schema = isRecord(written) ? written : {};
    const below = (inner: unknown, of: unknown, index: number) => find(inner, of, at * 3 + index + 1, depth + 1);
    const fits = (value: unknown) => value !== undefined && !schemaBreach({ ...schema, $defs: root.$defs }, value);
    if (!(String(schema.format) in FORMATS) && fits(near)) return near;
    for (const plain of alternativesOf(schema, root)) {
      for (const value of candidates(plain, near, at, depth, below)) if (fits(value)) return value;
    }
    return undefined;
  };
  return find(root, wanted, serial, 0);
}

function* candidates(
  schema: Schema,
  near: unknown,
  serial: number,
  depth: number,
  below: (schema: unknown, near: unknown, index: number) => unknown,
): Generator<unknown> {
  const number = (key: string, otherwise: number): number => Number(schema[key] ?? otherwise);
  if ("const" in schema) yield schema.const;
  yield* [schema.enum ?? []].flat();
  const implied = schema.properties || schema.required ? "object" : "string";
  for (const type of [schema.type ?? implied].flat()) {
    if (type === "boolean") yield true;
    else if (type === "integer" || type === "number") {
      const least = number("minimum", number("exclusiveMinimum", -Infinity));
      const most = number("maximum", number("exclusiveMaximum", Infinity));
      const step = number("multipleOf", 1);
      const near = [101 + (serial % 500), least + serial + 1, most - serial - 1, least, most, (least + most) / 2];
      for (const value of near.filter(Number.isFinite)) yield* [value, Math.ceil(value / step) * step];
    } else if (type === "array") {
      const first = [schema.prefixItems ?? []].flat();
      const length = Math.min(Math.max(number("minItems", 0), first.length, 1), number("maxItems", MOST_ITEMS));
      const items = () => Array.from({ length }, (_, index) => below(first[index] ?? schema.items, undefined, index));
      const full = depth <= FULL_DEPTH || number("minItems", 0) > 0 ? items() : [undefined];
      yield full.includes(undefined) ? [] : full;
    } else if (type === "object") {
      const properties = isRecord(schema.properties) ? schema.properties : {};
      const given = isRecord(near) ? near : {};
      const required = [schema.required ?? []].flat().map(String);
      const writable = Object.keys(properties).filter((key) => !(properties[key] as Schema).readOnly);
      const kept = writable.filter((key) => key in given);
      const optional = depth > FULL_DEPTH ? [] : schema.properties ? writable : [`key${serial}`];
      for (const keys of [...(kept.length > 0 ? [kept] : []), optional, []]) {
        const members = [...new Set([...required, ...keys])].map((key, index) => [
          key,
          below(properties[key] ?? schema.additionalProperties, given[key], index),
        ]);
        yield Object.fromEntries(members.filter(([, value]) => value !== undefined));
      }
    } else if (type === "string") {
      yield FORMATS[String(schema.format)];
      const address = (0x4a1000 + serial * 0x10).toString(16);
      for (const text of [typeof near === "string" ? near : `Mark${serial}`, `0x${address}`, address]) {
        yield text.padEnd(Math.min(number("minLength", 0), 4096), "0").slice(0, number("maxLength", Infinity));
      }
      yield* [schema.examples ?? []].flat();
      yield* matching(schema.pattern, serial);
    }
  }
}

function matching(pattern: unknown, seed: number): string[] {
  if (typeof pattern !== "string") return [];
  try {
    const texts = fc.sample(fc.stringMatching(new RegExp(pattern)), { seed, numRuns: 50 });
    // A bridge may trim a text, or take an empty one for none.
    return texts.filter((text) => /\w/.test(text) && text === text.trim());
  } catch {
    // fast-check cannot follow a lookahead or a back reference.
    return [];
  }
}

/** One schema without references or composition for each way through the choices. */
function alternativesOf(schema: Schema, root: Schema): Schema[] {
  const { $ref, allOf = [], anyOf, oneOf, ...own } = schema;
  const definition = typeof $ref === "string" ? (root.$defs as Schema | undefined)?.[$ref.split("/")[2] ?? ""] : [];
  const choices = [...[definition, allOf].flat().map((part) => [part]), ...[anyOf, oneOf].filter(Array.isArray)];
  return choices.reduce<Schema[]>(
    (sofar, choice) =>
      sofar
        .flatMap((a) => choice.filter(isRecord).flatMap((part) => alternativesOf(part, root).map((b) => merged(a, b))))
        .slice(0, MOST_ALTERNATIVES),
    [own],
  );
}

function merged(a: Schema, b: Schema): Schema {
  const [mine, theirs] = [(a.properties ?? {}) as Schema, (b.properties ?? {}) as Schema];
  const shared = Object.keys(mine).filter((key) => key in theirs);
  const both = Object.fromEntries(shared.map((key) => [key, { allOf: [mine[key], theirs[key]] }]));
  return {
    ...a,
    ...b,
    ...(Boolean(a.properties && b.properties) && { properties: { ...mine, ...theirs, ...both } }),
    ...(Boolean(a.required && b.required) && { required: [a.required, b.required].flat() }),
  };
}
