// Looks for a plugin in the repository of its bridge.

import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { pluginFiles, RUN_IN_GHIDRA } from "./files.ts";

/** The paths that hold it, from the working folder. `bridge` are the files that the server's command names. */
export function findPlugin(bridge: readonly string[]): string[] | undefined {
  const tops = [repositoryOf(resolve(".")) ?? resolve("."), ...bridge.flatMap((path) => repositoryOf(path) ?? [])];
  for (const top of new Set(tops)) {
    const files = pluginFiles([top], bridge, RUN_IN_GHIDRA);
    const servers = files.filter(({ servesAt }) => servesAt);
    // A Python server that never uses Ghidra is something else.
    if (servers.every(({ path }) => path.endsWith(".py")) && !files.some(({ usesGhidra }) => usesGhidra)) continue;
    const moduleOf = ({ path }: { path: string }) => /^(.*\/)?src\/main(?=\/)/.exec(path)?.[0];
    // Folders, so that a run sees the files that are added later.
    return servers.every(moduleOf)
      ? [...new Set(files.flatMap((file) => moduleOf(file) ?? []))]
      : [relative(".", top) || "."];
  }
  return undefined;
}

function repositoryOf(path: string): string | undefined {
  if (existsSync(join(path, ".git"))) return path;
  return path === dirname(path) ? undefined : repositoryOf(dirname(path));
}
