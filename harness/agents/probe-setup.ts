import { mkdirSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { packagePath } from "../../cases/format/io/package-path.ts";
import type { ProbeRun } from "../../cases/format/probe.ts";

/** Fills in `${harness.NAME}`, for the places that exist only once a run has begun. */
export function withPlaces<Value>(value: Value, places: Record<string, string | undefined>): Value {
  const known: typeof places = { node: process.execPath, package: packagePath(), ...places };
  const filled = JSON.stringify(value).replace(/\$\{harness\.(\w+)\}/g, (written, name: string) =>
    Object.hasOwn(known, name) ? JSON.stringify(known[name] ?? "").slice(1, -1) : written,
  );
  return JSON.parse(filled);
}

/** Links a folder's entries into another. A folder that holds an exception is made anew, so files can be put there. */
export function mirrorFolder({ folder, except }: NonNullable<ProbeRun["mirror"]>, into: string, below = ""): void {
  mkdirSync(join(into, below), { recursive: true });
  for (const name of readdirSync(join(folder, below))) {
    const path = join(below, name);
    if (except.includes(path)) continue;
    if (!except.some((each) => each.startsWith(`${path}/`))) symlinkSync(join(folder, path), join(into, path));
    else if (statSync(join(folder, path), { throwIfNoEntry: false })?.isDirectory()) {
      mirrorFolder({ folder, except }, into, path);
    }
  }
}

export function linkInto(folder: string, path: string, target: string): void {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  symlinkSync(target, join(folder, path));
}
