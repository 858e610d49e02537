import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { cleanUpOnExit } from "./cleanup.ts";
import { listPids, type ProcessStat, readProcFile, readStat, signalIfSame } from "./proc.ts";

const FAMILY_VARIABLE = "GHIDRA_HARNESS_FAMILY";

/** Set for each process that `openSandbox` starts. */
export const SANDBOX_VARIABLE = "GHIDRA_HARNESS_SANDBOX";

export type PipedProcess = ChildProcessWithoutNullStreams;

export interface ProcessFamily {
  child: PipedProcess;
  /** Those that are still alive. */
  members(): ProcessStat[];
  /** Signals the child and everything that it started, also what has detached or lost its parent. */
  signal(name: NodeJS.Signals): void;
  /** Kills the whole family. It also happens when this process exits. */
  kill(): void;
}

/** Starts a server, an agent or a helper of theirs, beside this process and so in its sandbox. */
export function spawnFamily(
  [command = "", ...args]: readonly string[],
  options: { env: Record<string, string>; cwd?: string | undefined },
): ProcessFamily {
  if (!process.env[SANDBOX_VARIABLE]) throw new Error(`${command} was not started, as this process is in no sandbox.`);
  const mark = randomUUID();
  const child = spawn(command, args, { ...options, env: { ...options.env, [FAMILY_VARIABLE]: mark }, detached: true });
  const root = child.pid === undefined ? undefined : readStat(child.pid);

  const signal = (name: NodeJS.Signals): number => {
    if (!root) return Number(child.kill(name));
    return members(root, mark).filter((member) => signalIfSame(member, name)).length;
  };
  const kill = cleanUpOnExit(() => {
    // A member can fork between the scan and the signal, so scan until none is left.
    for (let round = 0; round < 50 && signal("SIGKILL") > 0; round += 1);
  });
  return { child, signal, kill, members: () => (root ? members(root, mark) : []) };
}

/** A process that does nothing but hold a pid. It ends with this one. */
export function spawnIdle(): PipedProcess {
  return spawn("cat");
}

function members(root: ProcessStat, mark: string): ProcessStat[] {
  const younger = listPids()
    .flatMap((pid) => readStat(pid) ?? [])
    .filter(({ alive, startTicks }) => alive && startTicks >= root.startTicks);
  const pidWasReused = younger.some(({ pid, startTicks }) => pid === root.pid && startTicks !== root.startTicks);
  const family = new Set(
    younger.filter(
      ({ pid, session }) =>
        (session === root.pid && !pidWasReused) || readProcFile(pid, "environ").includes(`${FAMILY_VARIABLE}=${mark}`),
    ),
  );
  for (const { pid } of family) {
    for (const entry of younger) if (entry.parent === pid) family.add(entry);
  }
  return [...family];
}
