import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { InputError } from "../../cases/format/input-error.ts";
import { replaceFiles } from "../../cases/format/replace-files.ts";

export const DEFAULT_OUT = ".ghidra-harness";

/** Makes a folder for output, which ignores itself in git. One that holds the user's own files is left as it is. */
export function makeOutFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw new InputError(`--out ${folder}: cannot be made (${(error as Error).message}). Choose another folder.`);
  }
  const isOwn = basename(resolve(folder)) === DEFAULT_OUT || readdirSync(folder).length === 0;
  const file = join(folder, ".gitignore");
  if (isOwn && !existsSync(file)) replaceFiles({ [file]: "*\n" });
}
