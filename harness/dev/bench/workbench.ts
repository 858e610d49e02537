import { execa } from "execa";
import { packagePath } from "../../../cases/format/io/package-path.ts";
import { median } from "../../bench/statistics.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";

const CLI = packagePath("dist/harness/cli/main.js");

/** What each of the harness's own benchmarks works with. */
export interface Workbench {
  /** The server under test. */
  command: string[];
  /** For scratch files. */
  folder: string;
  sandbox: Sandbox;
}

export interface Row {
  name: string;
  measured: string;
  target: string;
  holds: boolean;
  detail: string;
}

export function atMost(name: string, value: number, limit: number, unit: "×" | " MiB", detail: string): Row {
  const measured = `${value.toFixed(unit === "×" ? 2 : 0)}${unit}`;
  return { name, measured, target: `at most ${limit}${unit}`, holds: value <= limit, detail };
}

/**
 * The ratio that the harness may reach: a share of the server's own time, or a fixed cost for each call where that is
 * more. A fast server does not make the harness's work on a call any less.
 */
export function limitFor(callMs: number, { share, fixedMs }: { share: number; fixedMs: number }): number {
  return Number((1 + Math.max(share, fixedMs / callMs)).toFixed(2));
}

/** Runs the command line. Findings are allowed, as a real bridge has some; a run with no verdict is not. */
export function harness(...args: string[]) {
  const child = execa(process.execPath, [CLI, ...args], { reject: false, stdin: "ignore" });
  const done = child.then(({ exitCode, stdout, stderr }) => {
    if (exitCode !== 0 && exitCode !== 1) throw new Error(`ghidra-harness ${args[0]} failed:\n${stdout}\n${stderr}`);
  });
  return { pid: child.pid as number, done };
}

/** The median seconds of each task, over rounds in which they take turns to go first. */
export async function interleaved<Name extends string>(
  rounds: number,
  tasks: Record<Name, () => Promise<unknown>>,
): Promise<Record<Name, number>> {
  const timed = (Object.keys(tasks) as Name[]).map((name) => ({ name, seconds: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { name, seconds } of round % 2 === 0 ? timed : timed.toReversed()) {
      const start = performance.now();
      await tasks[name]();
      seconds.push((performance.now() - start) / 1000);
    }
  }
  return Object.fromEntries(timed.map(({ name, seconds }) => [name, median(seconds)])) as Record<Name, number>;
}
