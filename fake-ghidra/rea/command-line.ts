import { createHash } from "node:crypto";
import { accessSync, readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Violation } from "../../cases/format/backend-events.ts";
import { parseStructure } from "../json-text.ts";
import type { Descriptor, Imported, ReaProfile } from "./profile.ts";
import { violationsOf } from "./violations.ts";

type Options = Record<string, string | true>;

export type Admission =
  { violations: Violation[] } | { imported: Imported; files: { project: string; program: string; descriptor: string } };

/** Two words name the project. Then come options, and after the script's name its argument. */
export function optionsIn([projectFolder, projectName, ...words]: string[], profile: ReaProfile): Options {
  const options = Object.entries<string | true | undefined>({ projectFolder, projectName });
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const name = word.slice(1);
    const isBare = profile.options.properties[name]?.type === "boolean" || words[0]?.startsWith("-");
    if (word.startsWith("-")) options.push([name, isBare || (words.shift() ?? true)]);
    else options.push([options.at(-1)?.[0] === "postScript" ? "scriptArgument" : word, word]);
  }
  return Object.fromEntries(options.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));
}

/** Holds a command line, and the files that it names, to what Ghidra and REA's script need of them. */
export function admit(profile: ReaProfile, options: Options, cwd: string): Admission {
  const misused = violationsOf(profile.options, options, "The command line of analyzeHeadless");
  if (misused.length > 0) return { violations: misused };
  const path = (...names: string[]): string => resolve(cwd, ...names.map((name) => String(options[name])));
  const files = { project: path("projectFolder"), program: path("import"), descriptor: path("scriptArgument") };
  const refuse = (message: string): Admission => ({ violations: [{ code: "malformed-request", message }] });

  let written: unknown;
  let digest: string;
  try {
    for (const needed of [files.project, path("scriptPath", "postScript")]) accessSync(needed);
    written = parseStructure(readFileSync(files.descriptor, "utf8"));
    digest = createHash("sha256").update(readFileSync(files.program)).digest("hex");
  } catch (error) {
    return refuse(`The command line of analyzeHeadless names what cannot be read: ${(error as Error).message}.`);
  }
  const violations = violationsOf(profile.descriptor, written, "The session's descriptor");
  if (violations.length > 0) return { violations };
  const descriptor = written as Descriptor;
  if (digest !== descriptor.target_sha256) return refuse("The imported file does not have the descriptor's digest.");
  return { files, imported: { descriptor, program: basename(files.program) } };
}
