import { existsSync, readdirSync } from "node:fs";
import { InputError } from "./io/input-error.ts";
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
  const { value: target, locate } = readYamlFile(file, TargetSchema);
  if (target.extends === undefined) return target;
  if (!builtIn.includes(target.extends)) {
    throw new InputError(
      `${locate(["extends"])}: no built-in target has this name. Use one of: ${builtIn.join(", ")}.`,
    );
  }
  return { ...loadTarget(target.extends), ...target };
}

export const DEFAULT_TARGET = "ghidra-mcp";
