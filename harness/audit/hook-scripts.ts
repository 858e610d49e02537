import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { isRecord } from "../../cases/format/io/json.ts";

const UNDER_HOME = /(?:~|\$HOME|\$\{HOME\})["']?\/([^\s"';|&<>)]+)/g;
const VARIABLE = /\$\{?([A-Za-z_]\w*)\}?["']?\/([^\s"';|&<>)]+)/g;
const ABOVE_PROJECT = /(?:^|[\s"'/])(\.\.\/[^\s"';|&<>)]+)/g;

/** The shell commands under a `hooks` key, in any agent's layout. */
export function hookCommands(hooks: unknown): string[] {
  if (!isRecord(hooks) && !Array.isArray(hooks)) return [];
  return Object.entries(hooks).flatMap(([key, value]) =>
    typeof value === "string" && (key === "command" || key === "bash") ? value : hookCommands(value),
  );
}

/** Files that a hook finds on this machine, but not with a throwaway HOME, environment and working folder. */
export function missingInSandbox(command: string, project: string): string[] {
  const byVariable = [...command.matchAll(VARIABLE)].flatMap(([, name = "", path = ""]) => {
    const folder = process.env[name];
    return folder && name !== "PWD" && !name.endsWith("_PROJECT_DIR") ? join(folder, path) : [];
  });
  const files = [
    ...[...command.matchAll(UNDER_HOME)].map(([, path = ""]) => join(homedir(), path)),
    ...[...command.matchAll(ABOVE_PROJECT)].map(([, path = ""]) => resolve(project, path)),
    ...byVariable,
  ];
  return [...new Set(files)].filter((file) => existsSync(file));
}
