import { execa } from "execa";
import { packagePath } from "../../../cases/format/io/package-path.ts";
import { median } from "../../bench/statistics.ts";
import { readStat } from "../../sandbox/proc.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";

export const CLI = packagePath("dist/harness/cli/main.js");
const ROUNDS = 3;

/** What each of the harness's own benchmarks works with. */
export interface Workbench {
  /** The server under test. */
  command: string[];
  /** For scratch files. */
  folder: string;
  sandbox: Sandbox;
  /** The built command of the release to compare with. */
  release: string | undefined;
}

export interface Row {
  name: string;
  measured: string;
  target: string;
  holds: boolean;
  detail: string;
}

export function atMost(name: string, value: number, limit: number, unit: "×" | " MiB", detail: string): Row {
  const measured = `${value.toFixed(unit === "×" ? 3 : 0)}${unit}`;
  return { name, measured, target: `at most ${limit}${unit}`, holds: value <= limit, detail };
}

/** Runs the command line. Findings are allowed, as a real bridge has some; a run with no verdict is not. */
export function harnessAt(cli: string, ...args: string[]) {
  const child = execa(process.execPath, [cli, ...args], { reject: false, stdin: "ignore" });
  const done = child.then(({ exitCode, stdout, stderr }) => {
    if (exitCode !== 0 && exitCode !== 1) throw new Error(`ghidra-harness ${args[0]} failed:\n${stdout}\n${stderr}`);
  });
  return { pid: child.pid as number, done };
}

/** The CPU is that of a command and all that it started, the servers included. */
export type Cost = Record<"seconds" | "cpuSeconds", number>;

/** The median cost of each task, over rounds in which they take turns to go first. */
export async function interleaved<Name extends string>(
  tasks: Record<Name, () => Promise<unknown>>,
): Promise<Record<Name, Cost>> {
  const timed = (Object.keys(tasks) as Name[]).map((name) => ({ name, wall: [] as number[], cpu: [] as number[] }));
  const cpuSoFar = (): number => readStat(process.pid)?.reapedCpuSeconds ?? Number.NaN;
  for (let round = 0; round < ROUNDS; round++) {
    for (const { name, wall, cpu } of round % 2 === 0 ? timed : timed.toReversed()) {
      const [start, cpuBefore] = [performance.now(), cpuSoFar()];
      await tasks[name]();
      wall.push((performance.now() - start) / 1000);
      cpu.push(cpuSoFar() - cpuBefore);
    }
  }
  const medians = timed.map(({ name, wall, cpu }) => [name, { seconds: median(wall), cpuSeconds: median(cpu) }]);
  return Object.fromEntries(medians) as Record<Name, Cost>;
}
