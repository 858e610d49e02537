import { randomBytes } from "node:crypto";
import {
  accessSync,
  chmodSync,
  constants,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";

/**
 * Writes these files, by path, aside and then renames them, so that a full disk leaves each of them as it was.
 * It does not ask whose they are, so output goes through `outputs.ts`.
 */
export function replaceFiles(contents: Record<string, string | Uint8Array>): void {
  const staged: [aside: string, target: string][] = [];
  try {
    for (const [file, content] of Object.entries(contents)) {
      try {
        const stats = statSync(file, { throwIfNoEntry: false });
        // Such as /dev/stdout, which a rename would destroy.
        if (stats && !stats.isFile()) {
          writeFileSync(file, content);
          continue;
        }
        if (stats) accessSync(file, constants.W_OK);
        else mkdirSync(dirname(file), { recursive: true });
        const target = stats ? realpathSync(file) : file;
        const aside = join(dirname(target), `.${basename(target)}.${randomBytes(6).toString("hex")}.partial`);
        staged.push([aside, target]);
        writeFileSync(aside, content);
        if (stats) chmodSync(aside, stats.mode);
      } catch (error) {
        // A failed write names no file, and the one that is aside means nothing to the user.
        throw Object.assign(error as Error, { path: file });
      }
    }
    for (const [aside, target] of staged) renameSync(aside, target);
  } finally {
    for (const [aside] of staged) rmSync(aside, { force: true });
  }
}
