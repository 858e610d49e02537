import { createHash } from "node:crypto";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { createServer } from "node:net";
import { InputError } from "../../cases/format/input-error.ts";
import { makeOutFolder } from "./out-folder.ts";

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
