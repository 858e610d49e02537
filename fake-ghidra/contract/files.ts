import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Static, TSchema } from "@sinclair/typebox";
import { findNodeAtLocation, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { InputError } from "../../cases/format/io/input-error.ts";
import { LIMITS, MIB } from "../../cases/format/io/limits.ts";
import { findMismatch, type ValuePath } from "../../cases/format/io/validate.ts";
import { outlineJson } from "../json-text.ts";

/** A file, or one line of a JSON Lines file. */
export interface Source {
  file: string;
  text: string;
  firstLine?: number;
  /** What to do about a fault in it, where restoring a file would not help. */
  remedy?: string;
}

const RESTORE = "Correct the file, or restore it from version control.";

export function errorAt(
  { file, text, firstLine = 1, remedy: usual = RESTORE }: Source,
  offset: number,
  problem: string,
  remedy = usual,
): InputError {
  const line = firstLine + text.slice(0, offset).split("\n").length - 1;
  return new InputError(`${file}:${line}: ${problem}. ${remedy}`);
}

function errorAtValue(source: Source, place: ValuePath, problem: string): InputError {
  const location = place.map((step) => (/^\d+$/.test(`${step}`) ? Number(step) : step));
  const tree = parseTree(source.text);
  return errorAt(source, (tree && findNodeAtLocation(tree, location)?.offset) ?? 0, problem);
}

/** The files of a folder that end so, in name order. A missing folder has none. */
export function filesIn(folder: string, ending: RegExp): string[] {
  if (!reading(folder, () => statSync(folder, { throwIfNoEntry: false }))) return [];
  return reading(folder, () => readdirSync(folder))
    .filter((name) => ending.test(name))
    .sort()
    .map((name) => join(folder, name));
}

/** Refuses a contract by the size of its files, before any of them is read. */
export function checkSize(files: string[]): void {
  let total = 0;
  for (const file of files) {
    const stats = reading(file, () => statSync(file));
    if (!stats.isFile()) throw new InputError(`${file}: this is not a regular file. Replace it with one.`);
    total += stats.size;
    if (total > LIMITS.contractBytes) {
      const limit = `${LIMITS.contractBytes / MIB} MiB`;
      throw new InputError(
        `${file}: this file takes the contract past its limit of ${limit}. Remove the largest replies.`,
      );
    }
  }
}

export function readSource(file: string): Source {
  const text = new TextDecoder().decode(reading(file, () => readFileSync(file)));
  if (text.includes("\0"))
    throw new InputError(`${file}:1: this is not UTF-8 text (UTF-16, perhaps). Save it as UTF-8.`);
  return { file, text: text.replaceAll("\r\n", "\n") };
}

export function parseJson(source: Source): unknown {
  const { tooDeepAt } = outlineJson(source.text);
  if (tooDeepAt !== undefined) {
    throw errorAt(source, tooDeepAt, `nesting goes past the limit of ${LIMITS.nesting} levels`, "Flatten the value.");
  }
  try {
    return JSON.parse(source.text);
  } catch {
    // JSON.parse does not always say where it stopped.
    const errors: ParseError[] = [];
    parseTree(source.text, errors, { disallowComments: true });
    const [first] = errors;
    throw errorAt(
      source,
      first?.offset ?? 0,
      `this is not JSON${first ? ` (${printParseErrorCode(first.error)})` : ""}`,
    );
  }
}

export function parseChecked<Schema extends TSchema>(source: Source, schema: Schema): Static<Schema> {
  const value = parseJson(source);
  const mismatch = findMismatch(schema, value, "the top level");
  if (mismatch) throw errorAtValue(source, mismatch.place, mismatch.problem);
  return value as Static<Schema>;
}

function reading<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new InputError(`${path}: cannot be read (${code}). Check that it exists and that you may read it.`);
  }
}

/** A path that is listed twice has two meanings, and the fake could serve only one. */
export function refuseRepeatedPaths(source: Source, location: string[], entries: { path: string }[]): void {
  const seen = new Set<string>();
  for (const [index, { path }] of entries.entries()) {
    if (seen.has(path)) throw errorAtValue(source, [...location, index], `${JSON.stringify(path)} is listed twice`);
    seen.add(path);
  }
}
