import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import type { Config } from "../../cases/format/config.ts";
import { packagePath } from "../../cases/format/package-path.ts";
import type { Results } from "../../reports/results.ts";

export interface FinishedRun {
  results: Results;
  folder: string;
  exitCode: number | undefined;
}

/** Runs the real command, so that a test has the sandbox and the judge of the command line and no copy of them. */
export async function runCommandLine(options: Config & { out: string }, signal: AbortSignal): Promise<FinishedRun> {
  const file = join(options.out, "results.json");
  const writtenAt = () => statSync(file, { bigint: true, throwIfNoEntry: false })?.mtimeNs;
  const earlier = writtenAt();
  const words = [packagePath("dist/harness/cli/main.js"), "run", ...flagsOf(options)];
  const {
    exitCode,
    stderr,
    signal: endedBy,
  } = await execa(process.execPath, words, {
    stdin: "ignore",
    stdout: "ignore",
    reject: false,
    cancelSignal: signal,
  });
  // A run that is refused leaves the results of the one before it in place.
  if ([earlier, undefined].includes(writtenAt())) {
    throw new Error(stderr || `ghidra-harness ended with ${endedBy ?? `status ${exitCode}`} and no results.`);
  }
  return { results: JSON.parse(readFileSync(file, "utf8")), folder: options.out, exitCode };
}

function flagsOf({ format: _, command, env = {}, namespaces, ...others }: Config): string[] {
  const named = Object.entries({ ...others, env: Object.entries(env).map((pair) => pair.join("=")) });
  const flags = named.flatMap(([name, value]) =>
    typeof value === "boolean" ? (value ? `--${name}` : []) : [value].flat().map((each) => `--${name}=${each}`),
  );
  return [...flags, ...(namespaces === false ? ["--no-namespaces"] : []), ...(command ? ["--", ...command] : [])];
}
