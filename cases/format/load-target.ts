import { existsSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { InputError } from "./input-error.ts";
import { packagePath } from "./package-path.ts";
import { type Target, TargetSchema } from "./target.ts";
import { readYamlFile } from "./yaml-file.ts";

export function builtInTargets(): string[] {
  return readdirSync(packagePath("cases", "targets")).map((file) => basename(file, ".yaml"));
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
  const file = isBuiltIn ? packagePath("cases", "targets", `${nameOrFile}.yaml`) : nameOrFile;
  const { value: target, locate } = readYamlFile(file, TargetSchema);
  if (target.extends === undefined) return target;
  if (!builtIn.includes(target.extends)) {
    throw new InputError(
      `${locate(["extends"])}: no built-in target has this name. Use one of: ${builtIn.join(", ")}.`,
    );
  }
  return { ...loadTarget(target.extends), ...target };
}
