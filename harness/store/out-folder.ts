import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, realpathSync } from "node:fs";
import { createServer } from "node:net";
import { basename, resolve } from "node:path";
import { InputError } from "../../cases/format/io/input-error.ts";
import { OutputFolder } from "../../cases/format/io/outputs.ts";

export const DEFAULT_OUT = ".ghidra-harness";

/** Makes a folder for output, which ignores itself in git. One that holds the user's own files is left as it is. */
export function makeOutFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw new InputError(`--out ${folder}: cannot be made (${(error as Error).message}). Choose another folder.`);
  }
  const names = readdirSync(folder);
  const isOwn = basename(resolve(folder)) === DEFAULT_OUT || names.length === 0;
  if (isOwn && !names.includes(".gitignore")) new OutputFolder(folder, []).write({ ".gitignore": "*\n" });
}

/** Makes the folder and keeps other runs out of it. Returns the function that lets them in again. */
export async function lockFolder(folder: string): Promise<() => void> {
  makeOutFolder(folder);
  if (process.platform !== "linux") return () => {};

  // An abstract socket has no file, and the kernel frees it however this process ends, so no lock goes stale.
  const name = `\0ghidra-harness-${createHash("sha256").update(realpathSync(folder)).digest("hex")}`;
  const lock = createServer().listen(name).unref();
  await once(lock, "listening").catch(() => {
    throw new InputError(`${folder}: another run is writing here. Wait for it, or choose another --out.`);
  });
  return () => lock.close();
}
