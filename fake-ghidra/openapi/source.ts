// An OpenAPI file, of which a part is checked, and its reference followed, only when a reader asks for that part.

import { unescape as percentDecoded } from "node:querystring";
import { type Static, type TObject, Type } from "@sinclair/typebox";
import { InputError } from "../../cases/format/io/input-error.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { LIMITS } from "../../cases/format/io/limits.ts";
import { findMismatch, type Locate, pathOfPointer, type ValuePath } from "../../cases/format/io/validate.ts";
import { readYamlFile } from "../../cases/format/io/yaml-file.ts";

/** References can make a small file stand for a huge or endless value. */
const MAX_VALUES = 1_000_000;
const TOO_MANY_VALUES = `its references expand to more than the limit of ${MAX_VALUES} values. Write it out`;
/** Keys that only document, wherever they stand. */
const PROSE = /^(x-.*|summary|description|deprecated|examples?|externalDocs|tags|operationId)$/;

/** A value, and where it is written. */
export interface Part<Value = unknown> {
  value: Value;
  place: ValuePath;
}

export function child({ value, place }: Part, key: string | number): Part {
  const isOwn = typeof value === "object" && value !== null && Object.hasOwn(value, key);
  return { value: isOwn ? Reflect.get(value, key) : undefined, place: [...place, key] };
}

export function children(part: Part): [string, Part][] {
  const keys = typeof part.value === "object" ? Object.keys(part.value ?? {}) : [];
  return keys.map((key) => [key, child(part, key)]);
}

export function isProse(key: string): boolean {
  return PROSE.test(key);
}

export class Source {
  readonly root: Part<Record<string, unknown>>;
  readonly #locate: Locate;
  readonly #notes = new Map<string, string>();
  #values = 0;

  constructor(file: string) {
    const { value, locate } = readYamlFile(file, Type.Object({}), { takesJsonNumbers: true });
    this.root = { value, place: [] };
    this.#locate = locate;
  }

  /** What the fake does not support, each at its first place. */
  get notes(): string[] {
    return [...this.#notes.values()];
  }

  note(place: ValuePath, text: string): void {
    if (!this.#notes.has(text)) this.#notes.set(text, `${this.#locate(place)}: ${text}.`);
  }

  refuse(place: ValuePath, problem: string): never {
    throw new InputError(`${this.#locate(place)}: ${problem}.`);
  }

  /** Counts one value that was made from the file. */
  spend(place: ValuePath, depth = 0): void {
    if (++this.#values > MAX_VALUES || depth > LIMITS.nesting) this.refuse(place, TOO_MANY_VALUES);
  }

  /** The object that a part is or refers to. A key without a value counts as absent. */
  read<Shape extends TObject>(part: Part, shape: Shape): Part<Static<Shape>> {
    return this.checked(this.followed(part), shape);
  }

  checked<Shape extends TObject>({ value: written, place }: Part, shape: Shape): Part<Static<Shape>> {
    const given = isRecord(written) && Object.entries(written).filter(([, each]) => each !== null);
    const value = given ? Object.fromEntries(given) : (written ?? {});
    const mismatch = findMismatch(shape, value, place.join("."));
    if (mismatch) this.refuse([...place, ...mismatch.place], `this is not valid OpenAPI: ${mismatch.problem}`);
    return { value: value as Static<Shape>, place };
  }

  /** A misspelt key would otherwise loosen the contract unseen. */
  noteOtherKeys({ value, place }: Part<object>, { properties }: TObject): void {
    for (const key of Object.keys(value).filter((each) => !Object.hasOwn(properties, each) && !isProse(each))) {
      this.note([...place, key], `the key "${key}" means nothing here, and is ignored`);
    }
  }

  followed(first: Part): Part {
    const seen = new Set<unknown>();
    let part = first;
    for (let next = this.target(part); next; next = this.target(part)) {
      if (seen.has(next.value)) this.refuse(first.place, `the $ref ${child(first, "$ref").value} leads in a circle`);
      seen.add(next.value);
      part = next;
    }
    return part;
  }

  /** Undefined for a part that is no reference. */
  target(part: Part): Part | undefined {
    const { value: reference, place } = child(part, "$ref");
    if (reference === null) this.refuse(place, "the $ref is empty, since # starts a comment. Put it in quotes");
    if (typeof reference !== "string") return undefined;
    if (!reference.startsWith("#")) {
      this.refuse(place, `the $ref ${reference} leads out of the file, and is not fetched. Bundle it into this file`);
    }
    return this.#find(reference) ?? this.refuse(place, `a $ref leads nowhere: the file has no ${reference}`);
  }

  /** A copy of an example or another literal value, with the references into this file replaced. */
  data(part: Part, depth = 0): unknown {
    const { value, place } = part;
    this.spend(place, depth);
    if (value instanceof InputError) throw value;
    if (typeof value !== "object" || value === null) return value;
    const { value: reference } = child(part, "$ref");
    const target = typeof reference === "string" && reference.startsWith("#/") && this.#find(reference);
    if (target) return this.data(target, depth + 1);
    const entries = Object.entries(value).map(([key, each]) => [key, this.data({ value: each, place }, depth + 1)]);
    return Array.isArray(value) ? entries.map(([, each]) => each) : Object.fromEntries(entries);
  }

  #find(reference: string): Part | undefined {
    const found = reference.startsWith("#/")
      ? pathOfPointer(percentDecoded(reference)).reduce(child, this.root as Part)
      : anchored(this.root, reference.slice(1));
    return found?.value === undefined ? undefined : found;
  }
}

function anchored(root: Part, anchor: string): Part | undefined {
  const parts = [root];
  for (const part of parts) {
    if (child(part, "$anchor").value === anchor) return part;
    for (const [, each] of children(part)) parts.push(each);
  }
  return undefined;
}
