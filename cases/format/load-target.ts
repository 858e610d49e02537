import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { InputError } from "./io/input-error.ts";
import { readOwnYaml } from "./io/own-yaml.ts";
import { packagePath } from "./io/package-path.ts";
import { readYamlFile } from "./io/yaml-file.ts";
import { type Target, TargetSchema } from "./target.ts";

export function builtInTargets(): string[] {
  return readdirSync(packagePath("cases", "families"));
}

/** A built-in target by name, or a user's from its file. */
export function loadTarget(nameOrFile: string): Target {
  const builtIn = builtInTargets();
  const isBuiltIn = builtIn.includes(nameOrFile);
  if (!isBuiltIn && !existsSync(nameOrFile)) {
    throw new InputError(
      `--target ${nameOrFile}: no such target or file. Use a file or one of: ${builtIn.join(", ")}.`,
    );
  }
  const file = isBuiltIn ? packagePath("cases", "families", nameOrFile, "target.yaml") : nameOrFile;
  const { value, locate } = (isBuiltIn ? readOwnYaml : readYamlFile)(file, TargetSchema);
  const beside = (path: string): string => (isAbsolute(path) ? path : join(dirname(file), path));
  const target: Target = {
    ...value,
    ...(value.contract && { contract: beside(value.contract) }),
    ...(value.source && { source: [value.source].flat().map(beside) }),
    ...(value.suiteFolders && { suiteFolders: value.suiteFolders.map(beside) }),
  };
  const lost = target.suiteFolders?.find((folder) => !statSync(folder, { throwIfNoEntry: false })?.isDirectory());
  if (lost) throw new InputError(`${locate(["suiteFolders"])}: ${lost} is no folder. Check the path.`);
  if (target.extends === undefined) return withOwnSuites(target, !target.suites);
  if (!builtIn.includes(target.extends)) {
    throw new InputError(
      `${locate(["extends"])}: no built-in target has this name. Use one of: ${builtIn.join(", ")}.`,
    );
  }
  return withOwnSuites({ ...loadTarget(target.extends), ...target }, !target.suites);
}

/** Unless a target lists its suites, those of its own folders run by default too. */
function withOwnSuites(target: Target, isImplied: boolean): Target {
  const own = (isImplied ? (target.suiteFolders ?? []) : []).flatMap((parent) =>
    readdirSync(parent, { withFileTypes: true }).flatMap((entry) => (entry.isFile() ? [] : entry.name)),
  );
  if (own.length === 0) return target;
  return { ...target, suites: [...new Set([...(target.suites ?? loadTarget(DEFAULT_TARGET).suites ?? []), ...own])] };
}

export const DEFAULT_TARGET = "ghidra-mcp";
