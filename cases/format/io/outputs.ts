// The one way in which a command writes or removes its output. A file is the user's unless its content shows otherwise.

import {
  closeSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  type Stats,
  statSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "./input-error.ts";
import { isRecord, parseJson } from "./json.ts";
import { replaceFiles } from "./replace-files.ts";

/** Whether a file that is not empty is one that this or an earlier release wrote. It is the user's if this throws. */
export type IsOwn = (file: string) => boolean;

/** A folder that may also hold the user's files. Names are relative to it. */
export class OutputFolder {
  readonly path: string;
  readonly #kinds: [name: string | RegExp, isOwn: IsOwn][];
  /** The state of each file that is known to be output, so that a large one is read once. */
  readonly #known = new Map<string, string>();

  constructor(path: string, kinds: [name: string | RegExp, isOwn: IsOwn][]) {
    this.path = path;
    this.#kinds = kinds;
  }

  /** Refuses if anything of the user's is in the way of these names. A command asks before it does any work. */
  claim(names: string[]): void {
    for (const name of names) {
      this.#claimFolder(dirname(name));
      const stats = entryAt(join(this.path, name));
      if (stats && !this.#isOwn(name, stats)) throw this.#refusal(name, stats);
    }
  }

  /** Those of the names that hold output. */
  own(names: string[]): string[] {
    return names.filter((name) => {
      const stats = entryAt(join(this.path, name));
      return stats && this.#isOwn(name, stats);
    });
  }

  /** The names of what a subfolder holds, for output whose names are not known beforehand. */
  matching(folder: string, pattern: RegExp): string[] {
    this.#claimFolder(folder);
    if (!entryAt(join(this.path, folder))) return [];
    return readdirSync(join(this.path, folder)).flatMap((name) => (pattern.test(name) ? join(folder, name) : []));
  }

  write(contents: Record<string, string | Uint8Array>): void {
    const names = Object.keys(contents);
    this.claim(names);
    replaceFiles(
      Object.fromEntries(Object.entries(contents).map(([name, content]) => [join(this.path, name), content])),
    );
    for (const name of names) this.#known.set(name, stateOf(lstatSync(join(this.path, name))));
  }

  remove(names: string[]): void {
    this.claim(names);
    for (const name of names) rmSync(join(this.path, name), { force: true });
  }

  #isOwn(name: string, stats: Stats): boolean {
    if (!stats.isFile()) return false;
    if (stats.size === 0 || this.#known.get(name) === stateOf(stats)) return true;
    const [, isOwn] = this.#kinds.find(([kind]) => (typeof kind === "string" ? kind === name : kind.test(name))) ?? [];
    if (!isOwn || !passes(isOwn, join(this.path, name))) return false;
    this.#known.set(name, stateOf(stats));
    return true;
  }

  /** The user chose the folder itself, which may be a link. A link inside it leads to somewhere that they did not choose. */
  #claimFolder(name: string): void {
    if (name === ".") {
      if (entryAt(this.path, statSync)?.isDirectory() !== false) return;
      throw new InputError(`${this.path}: this is a file. Give --out a folder.`);
    }
    this.#claimFolder(dirname(name));
    const stats = entryAt(join(this.path, name));
    if (stats && !stats.isDirectory()) throw this.#refusal(name, stats);
  }

  #refusal(name: string, stats: Stats): InputError {
    const problem = stats.isSymbolicLink() ? "this is a link" : "the harness did not write this";
    return new InputError(
      `${join(this.path, name)}: ${problem}, and output would go there. Move it, or choose another --out.`,
    );
  }
}

/** A file that the user names for output, such as `--file`. It may be a link or a device. `what` completes "is not …". */
export function claimFile(flag: string, file: string, what: string, isOwn: IsOwn): { write(content: string): void } {
  const claim = (): void => {
    const stats = entryAt(file, statSync);
    const isFree = stats
      ? !stats.isDirectory() && (!stats.isFile() || stats.size === 0 || passes(isOwn, file))
      : !entryAt(file);
    if (!isFree)
      throw new InputError(`${flag} ${file}: this exists, and is not ${what}. Move it, or choose another name.`);
  };
  claim();
  return {
    write(content) {
      claim();
      replaceFiles({ [file]: content });
    },
  };
}

/** The object that a JSON file holds, or an empty one. */
export function objectIn(file: string): Record<string, unknown> {
  const value = parseJson(new TextDecoder().decode(readFileSync(file)));
  return isRecord(value) ? value : {};
}

export function beginningOf(file: string, bytes: number): string {
  return firstBytes(file, bytes).toString();
}

export function firstBytes(file: string, bytes: number): Buffer {
  const descriptor = openSync(file, "r");
  try {
    const buffer = Buffer.alloc(bytes);
    return buffer.subarray(0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}

function passes(isOwn: IsOwn, file: string): boolean {
  try {
    return isOwn(file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EACCES") throw error;
    return false;
  }
}

function entryAt(path: string, stat: (path: string) => Stats = lstatSync): Stats | undefined {
  try {
    return stat(path);
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ELOOP"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

function stateOf({ ino, size, ctimeMs }: Stats): string {
  return `${ino} ${size} ${ctimeMs}`;
}
