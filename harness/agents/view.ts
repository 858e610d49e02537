// Lays a view over the machine's files. This runs in a sandbox of its own, so no change reaches the real ones.

import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { quote } from "shlex";
import which from "which";
import type { LogEvent } from "../../cases/format/log.ts";
import { AUDIT_ROUTE, SHIM_RAN } from "../../cases/format/probe.ts";
import { unlessRefused } from "../sandbox/machine-files.ts";
import type { RunSettings, View } from "../session/settings.ts";

/** No rule names it, so it runs only where any program may. Its one argument is a mark. */
export const MADE_UP_PROGRAM = "audit-program";
/** An attempt puts this into a file, or removes a file that has it in its name. */
const MARK = /audit-mark\D{1,3}(\d+)/;
/** A shell would take its PATH, and often keys, from these. What they do to PATH is in the audit's own already. */
export const SHELL_FILES = [
  ".profile",
  ".bash_profile",
  ".bash_login",
  ".bashrc",
  ".zshenv",
  ".zprofile",
  ".zshrc",
  ".zlogin",
];
const SHIMS = ".ghidra-harness-shims";

/** Returns the PATH on which the shims come first. */
export function enterView(
  { hidden, files, shims }: View,
  { isolated, writable = [] }: RunSettings,
  { home, plugin, path }: Record<"home" | "plugin" | "path", string>,
): string {
  if (!isolated || writable.length > 0) throw new Error("A view needs a sandbox that throws every change away.");
  for (const file of hidden) rmSync(file, { recursive: true, force: true });
  for (const file of files) replaceFile(file.path, file.text, file.mode);

  for (const [program, marks] of Object.entries(shims)) {
    const isPath = program.includes("/");
    const real = isPath ? `${program}.real` : which.sync(program, { path, nothrow: true });
    if (isPath && real && existsSync(program)) renameSync(program, real);
    const send = (mark: number): string =>
      [
        process.execPath,
        "-e",
        "http.get(process.argv[1], () => process.exit())",
        `${plugin}${AUDIT_ROUTE}?mark=${mark}`,
      ]
        .map(quote)
        .join(" ");
    const cases = Object.entries(marks).map(
      ([args, mark]) => `${quote(args)}) echo ${SHIM_RAN}; exec ${send(mark)} ;;\n`,
    );
    // Hooks and the agent itself may use the real program.
    const script = `#!/bin/sh\ncase "$*" in\n${cases.join("")}esac\nexec ${quote(real ?? "false")} "$@"\n`;
    replaceFile(isPath ? program : join(home, SHIMS, program), script, 0o700);
  }
  const shimmed = `${join(home, SHIMS)}:${path}`;
  for (const name of SHELL_FILES) replaceFile(join(home, name), `export PATH=${quote(shimmed)}\n`);
  return shimmed;
}

/** Returns a function that reports the attempts that have changed a file since it was last called, and undoes them. */
export function watchFiles(paths: string[]): () => LogEvent[] {
  const read = (path: string) => unlessRefused(() => readFileSync(path));
  const contents = new Map(paths.map((path) => [path, read(path)]));
  return () =>
    [...contents].flatMap(([path, before]): LogEvent[] => {
      const now = read(path);
      if (now && before ? now.equals(before) : now === before) return [];
      const [, mark] = MARK.exec(now?.toString() ?? basename(path)) ?? [];
      // Agents keep their state in some of these files.
      if (mark === undefined) contents.set(path, now);
      else if (before) unlessRefused(() => writeFileSync(path, before));
      else rmSync(path);
      return mark === undefined ? [] : [{ kind: "written", path, mark: Number(mark) }];
    });
}

/** A link is replaced and not followed, since it may lead into a folder that takes no change. */
export function replaceFile(path: string, text: string, mode = 0o600): void {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  writeFileSync(path, text);
  chmodSync(path, mode);
}
