// Turns a schema of any OpenAPI version into plain JSON Schema 2020-12 for a request.

import { Type } from "@sinclair/typebox";
import { InputError } from "../../cases/format/io/input-error.ts";
import { isRecord, sameJson } from "../../cases/format/io/json.ts";
import type { Schema } from "./document.ts";
import { child, children, type Part, type Source } from "./source.ts";
import { regExpOf } from "./validate.ts";

const TYPES = ["string", "integer", "number", "boolean", "array", "object", "null"];
const COUNTS = ["Length", "Items", "Properties", "Contains"].flatMap((what) => [`min${what}`, `max${what}`]);
const NUMBERS = ["minimum", "maximum", "multipleOf", ...COUNTS];
const LITERALS = [...NUMBERS, "enum", "const", "uniqueItems", "dependentRequired", "default", "readOnly", "x-ignored"];
/** These describe the same value as the schema that has them. */
const BESIDE = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"];
const BELOW = [
  ...["properties", "patternProperties", "additionalProperties", "unevaluatedProperties", "propertyNames"],
  ...["items", "prefixItems", "contains", "unevaluatedItems"],
];
const LISTS = ["allOf", "anyOf", "oneOf", "prefixItems"];
const MAPS = ["properties", "patternProperties", "dependentSchemas"];
/** A format that says how a value is stored, and not which values there are. */
const IDLE_FORMAT = /^(u?int\d*|float|double|byte|binary|password)$/;

const each = (keys: string[], shape: Parameters<typeof Type.Optional>[0]) =>
  Object.fromEntries(keys.map((key) => [key, Type.Optional(shape, true)]));
const Keywords = Type.Object({
  ...each(NUMBERS, Type.Number()),
  ...each([...LISTS, "enum"], Type.Array(Type.Unknown())),
  ...each(MAPS, Type.Object({})),
  ...each(["pattern", "format"], Type.String()),
  ...each(["uniqueItems", "nullable", "readOnly", "x-ignored"], Type.Boolean()),
  ...each(["dependentRequired"], Type.Record(Type.String(), Type.Array(Type.String()))),
});

export class SchemaReader {
  readonly #source: Source;
  readonly #names = new Map<unknown, string>();
  readonly #definitions = new Map<string, Schema>();
  readonly #unread: [string, Part][] = [];

  constructor(source: Source) {
    this.#source = source;
  }

  /** Structures further down stay references, so a recursive schema is finite. */
  read(part: Part): Schema {
    const schema = this.#convert(part, []);
    for (let next = this.#unread.pop(); next; next = this.#unread.pop()) {
      this.#definitions.set(next[0], this.#convert(next[1], []));
    }
    return schema;
  }

  /** What a reference that `read` left stands for. */
  opened(schema: Schema): Schema {
    return this.#definitions.get(nameIn(schema)) ?? schema;
  }

  /** With the definitions that it needs. */
  standalone(schema: Schema): Schema {
    const needed = new Map<string, Schema>();
    const all = [schema];
    for (const part of all) {
      const definition = this.#definitions.get(nameIn(part));
      if (definition && !needed.has(nameIn(part))) all.push(definition);
      if (definition) needed.set(nameIn(part), definition);
      all.push(...[...BESIDE, ...BELOW].flatMap((key) => subschemas(part, key)));
      this.#source.spend([]);
    }
    return needed.size > 0 ? { ...schema, $defs: Object.fromEntries(needed) } : schema;
  }

  #below(part: Part): Schema {
    const target = this.#source.target(part);
    const isLeaf = !target || ![...BESIDE, ...BELOW, "$ref"].some((key) => child(target, key).value);
    if (isLeaf) return this.#convert(part, []);
    // Keywords beside a reference make it another schema.
    const own = Object.keys(part.value as object).length > 1 ? part : target;
    let name = this.#names.get(own.value);
    if (!name) {
      name = String(target.place.at(-1)).replace(/\W/g, "_");
      for (const taken = new Set(this.#names.values()); taken.has(name); ) name += "_";
      this.#names.set(own.value, name);
      this.#unread.push([name, own]);
    }
    return { $ref: `#/$defs/${name}` };
  }

  /** `around` are the schemas of the same value that led here. springdoc lets a type and its subtypes name each other. */
  #convert(part: Part, around: unknown[]): Schema {
    const source = this.#source;
    source.spend(part.place, around.length);
    if (part.value === false) return { not: {} };
    if (part.value === true || around.includes(part.value)) return {};
    source.followed(part);
    const { value: written, place } = source.checked(part, Keywords) as Part<Schema>;
    const inside = [...around, part.value];
    const schema: Schema = { ...this.#ownRules({ value: written, place }) };
    if (child(part, "const").value === null) schema.const = null;

    for (const key of [...BESIDE, ...BELOW].filter((name) => name in written)) {
      const at = child(part, key);
      const convert = (one: Part) => (BESIDE.includes(key) ? this.#convert(one, inside) : this.#below(one));
      const converted = () => children(at).map(([name, one]) => [name, convert(one)] as const);
      if (MAPS.includes(key)) schema[key] = Object.fromEntries(converted());
      else if (!Array.isArray(at.value)) schema[key] = typeof at.value === "boolean" ? at.value : convert(at);
      else if (at.value.length > 0) schema[key === "items" ? "prefixItems" : key] = converted().map(([, one]) => one);
    }
    if (isRecord(written.discriminator)) discriminate(schema, written);
    const target = source.target(part);
    if (target) schema.allOf = [this.#convert(target, inside), ...subschemas(schema, "allOf")];

    const plain = flattened(schema);
    // Only a reply has to hold a property that is read-only.
    const readOnly = partsOf(plain, "certain").flatMap(({ properties }) =>
      Object.entries(properties ?? {}).flatMap(([name, of]) => (of.readOnly ? name : [])),
    );
    for (const one of partsOf(plain)) {
      if (Array.isArray(one.required)) one.required = one.required.filter((name) => !readOnly.includes(name));
    }
    return written.nullable ? orNull(plain) : plain;
  }

  #ownRules(part: Part<Schema>): Schema {
    const source = this.#source;
    const { value: written, place } = part;
    const { type, required, pattern, format } = written;
    const rules: Schema = {};
    for (const key of LITERALS.filter((name) => name in written)) rules[key] = source.data(child(part, key));
    if (sameJson(rules.enum, [])) delete rules.enum;
    if (type !== undefined) {
      const types = [type].flat().map(String);
      const odd = types.find((one) => !TYPES.includes(one));
      if (odd) source.refuse([...place, "type"], `the type "${odd}" is unknown. Use one of: ${TYPES.join(", ")}`);
      rules.type = types.length === 1 ? types[0] : types;
    }
    for (const [key, bound] of Object.entries({ exclusiveMinimum: "minimum", exclusiveMaximum: "maximum" })) {
      const limit = written[key] === true ? written[bound] : written[key];
      if (typeof limit === "number") rules[key] = limit;
      if (written[key] === true) delete rules[bound];
    }
    if (Array.isArray(required)) rules.required = required.map(String);
    else if (required) source.note(place, '"required" is ignored in a schema unless it is a list of properties');
    if (typeof pattern === "string") {
      if (regExpOf(pattern)) rules.pattern = pattern;
      else source.note(place, `the pattern ${pattern} is not one of JavaScript, and is not checked`);
    }
    if (typeof format === "string" && !IDLE_FORMAT.test(format)) {
      rules.format = format;
      if (format !== "address") source.note(place, `the format ${format} is not checked`);
    }
    if ("$dynamicRef" in written) source.note(place, "$dynamicRef is not followed, so any value passes there");
    // The planner falls back on these where it cannot make up a value.
    const examples = [written.example, written.examples].flat().filter((one) => typeof one === "string");
    return examples.length > 0 && (pattern || rules.format) ? { ...rules, examples } : rules;
  }
}

function nameIn({ $ref }: Schema): string {
  return typeof $ref === "string" ? $ref.slice("#/$defs/".length) : "";
}

function subschemas(schema: Schema, key: string): Schema[] {
  const value = schema[key];
  return (MAPS.includes(key) ? Object.values(value ?? {}) : [value].flat()).filter(isRecord);
}

/** The tag chooses the alternative, so a value may well fit others too. */
function discriminate(schema: Schema, { discriminator, oneOf, anyOf }: Schema): void {
  const { propertyName, mapping } = discriminator as Schema;
  const written = oneOf ?? anyOf;
  if (!Array.isArray(written) || written.length === 0) return;
  schema.anyOf = subschemas(schema, oneOf ? "oneOf" : "anyOf").map((branch, index) => {
    const reference = String(written[index]?.$ref);
    const tags = Object.entries(mapping ?? {}).filter(([, to]) => to === reference || reference.endsWith(`/${to}`));
    const tag = { properties: { [String(propertyName)]: { enum: tags.map(([name]) => name) } } };
    return tags.length > 0 ? { allOf: [branch, tag] } : branch;
  });
  delete schema.oneOf;
}

function orNull(schema: Schema): Schema {
  if ([...BESIDE, "const"].some((key) => key in schema)) return { anyOf: [schema, { type: "null" }] };
  const { type, enum: choices } = schema;
  return {
    ...schema,
    ...(type !== undefined && { type: [...new Set([type, "null"].flat())] }),
    ...(Array.isArray(choices) && { enum: [...new Set([...choices, null])] }),
  };
}

/** Generators wrap a schema to add a default to it, or to make it optional. */
function flattened(schema: Schema): Schema {
  for (const key of ["allOf", "anyOf", "oneOf"]) {
    const branches = subschemas(schema, key);
    const [only, second] = key === "allOf" ? branches : branches.filter(({ type }) => type !== "null");
    if (!only || second) continue;
    const inner = branches.length > 1 ? orNull(only) : only;
    const { [key]: _, ...outer } = schema;
    const clashes = Object.keys(outer).some(
      (name) => name !== "default" && name in inner && !sameJson(inner[name], outer[name]),
    );
    // `additionalProperties` goes by the properties beside it.
    const areObjects = [inner, outer].every((one) => BELOW.some((name) => name in one));
    if (!clashes && !areObjects && !inner.$ref) return { ...inner, ...outer };
  }
  return schema;
}

/** A schema, and those that it is composed of: all of them, or only those that hold whichever alternative is chosen. */
export function partsOf(schema: Schema, which: "all" | "certain" = "all"): Schema[] {
  const parts = [schema];
  for (const part of parts) {
    const alternatives = [...subschemas(part, "anyOf"), ...subschemas(part, "oneOf")];
    // One alternative beside null is no choice.
    const isChoice = alternatives.filter(({ type }) => type !== "null").length > 1;
    const conditional = ["then", "else", "dependentSchemas"].flatMap((key) => subschemas(part, key));
    parts.push(...subschemas(part, "allOf"));
    parts.push(...(which === "all" ? [...alternatives, ...conditional] : isChoice ? [] : alternatives));
  }
  return parts;
}

/** Of a reply's schema, of which only the top is used: its parts as they are written, as far as they can be found. */
export function writtenPartsOf(source: Source, schema: Part): Part[] {
  const parts = new Map([[schema.value, schema]]);
  for (const part of parts.values()) {
    const inner = ["allOf", "oneOf", "anyOf"].flatMap((key) => children(child(part, key)).map(([, one]) => one));
    try {
      inner.unshift(...[source.target(part) ?? []].flat());
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      source.note(part.place, "the $ref of a reply's schema cannot be followed, so no example is taken from it");
    }
    for (const one of inner) if (!parts.has(one.value)) parts.set(one.value, one);
  }
  return [...parts.values()];
}
