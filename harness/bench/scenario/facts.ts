import { createHash } from "node:crypto";
import { isRecord } from "../../../cases/format/io/json.ts";
import { nestsTooDeep } from "../../../cases/format/io/limits.ts";

const MAX_DIFFERENCES = 5;
const SHOWN_CHARS = 80;

/** What a server returned in one attempt. */
export interface Facts {
  /** Of every result, in order. */
  sha256: string;
  /** For each step, its first few distinct results, from which a difference is explained. */
  samples: unknown[][];
}

export function sha256Of(data: string | Buffer): string {
  return createHash("sha256").update(data).digest("hex");
}

/**
 * A result without its spelling: keys are sorted, and text that holds JSON is read as JSON.
 * A name in `ignore` drops that field at any depth, and `a.b` drops `b` only inside `a`. Each of `ownNames` reads alike.
 */
export function factsOf(
  value: unknown,
  ignore: readonly string[],
  ownNames: readonly string[] = [],
  path = "",
): unknown {
  if (typeof value === "string") {
    const structure = structureIn(value);
    if (structure !== undefined) return factsOf(structure, ignore, ownNames, path);
    return ownNames.reduce((text, name) => text.replaceAll(name, "<own>"), value);
  }
  if (Array.isArray(value)) return value.map((item) => factsOf(item, ignore, ownNames, path));
  if (!isRecord(value)) return value;
  const kept = Object.keys(value).filter((key) => !ignore.some((name) => `${path}.${key}`.endsWith(`.${name}`)));
  return Object.fromEntries(kept.sort().map((key) => [key, factsOf(value[key], ignore, ownNames, `${path}.${key}`)]));
}

function structureIn(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    const structure: unknown = JSON.parse(text);
    return nestsTooDeep(structure) || roundsANumber(structure) ? undefined : structure;
  } catch {
    return undefined;
  }
}

/** A double cannot tell two 64-bit addresses apart, so text that holds such a number is compared as text. */
function roundsANumber(value: unknown): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === "object" && value !== null && Object.values(value).some(roundsANumber);
}

/** Where the second server's results first depart from the first's. Empty only if they are the same. */
export function differencesBetween(expected: Facts, received: Facts): string[] {
  if (expected.sha256 === received.sha256) return [];
  const lines: string[] = [];
  for (const [step, results] of expected.samples.entries()) {
    const others = received.samples[step] ?? [];
    for (let index = 0; index < Math.max(results.length, others.length); index++) {
      const pair = [results[index] ?? results.at(-1), others[index] ?? others.at(-1)] as const;
      for (const line of differences(...pair, "result")) {
        if (lines.push(`step ${step + 1}: ${line}`) === MAX_DIFFERENCES) return lines;
      }
    }
  }
  return lines.length > 0 ? lines : ["a later pass returned another result"];
}

function* differences(left: unknown, right: unknown, path: string): Generator<string> {
  if (Array.isArray(left) && Array.isArray(right)) {
    if (left.length !== right.length) yield `${path}: ${left.length} items against ${right.length}`;
    else for (const [index, item] of left.entries()) yield* differences(item, right[index], `${path}[${index}]`);
  } else if (isRecord(left) && isRecord(right)) {
    for (const key of new Set([...Object.keys(left), ...Object.keys(right)])) {
      yield* differences(left[key], right[key], `${path}.${key}`);
    }
  } else if (left !== right) {
    yield `${path}: ${show(left)} against ${show(right)}`;
  }
}

export function show(value: unknown, most = SHOWN_CHARS): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > most ? `${text.slice(0, most)}…` : text;
}
