import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { cleanUpOnExit } from "./cleanup.ts";

const FAMILY_VARIABLE = "GHIDRA_HARNESS_FAMILY";

interface ProcessEntry {
  pid: number;
  parent: number;
  session: number;
  /** In clock ticks since boot. With the pid it names one process, even after the pid is reused. */
  startTime: number;
}

export interface ProcessFamily {
  child: ChildProcessWithoutNullStreams;
  /** Signals the child and everything that it started, also what has detached or lost its parent. */
  signal(name: NodeJS.Signals): void;
  /** Kills the whole family. It also happens when this process exits. */
  kill(): void;
}

export function spawnFamily(
  [command = "", ...args]: readonly string[],
  options: { env: Record<string, string>; cwd?: string },
): ProcessFamily {
  const mark = randomUUID();
  const child = spawn(command, args, { ...options, env: { ...options.env, [FAMILY_VARIABLE]: mark }, detached: true });
  const root = child.pid === undefined ? undefined : readEntry(child.pid);

  const signal = (name: NodeJS.Signals): number => {
    if (!root) return Number(child.kill(name));
    return members(root, mark).filter((member) => signalIfSame(member, name)).length;
  };
  const kill = cleanUpOnExit(() => {
    // A member can fork between the scan and the signal, so scan until none is left.
    for (let round = 0; round < 50 && signal("SIGKILL") > 0; round += 1);
  });
  return { child, signal, kill };
}

function members(root: ProcessEntry, mark: string): ProcessEntry[] {
  const younger = allProcesses().filter(({ startTime }) => startTime >= root.startTime);
  const pidWasReused = younger.some(({ pid, startTime }) => pid === root.pid && startTime !== root.startTime);
  const family = new Set(
    younger.filter(
      ({ pid, session }) =>
        (session === root.pid && !pidWasReused) || readProc(pid, "environ").includes(`${FAMILY_VARIABLE}=${mark}`),
    ),
  );
  for (const { pid } of family) {
    for (const entry of younger) if (entry.parent === pid) family.add(entry);
  }
  return [...family];
}

function allProcesses(): ProcessEntry[] {
  if (!existsSync("/proc")) return [];
  return readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) ? (readEntry(Number(name)) ?? []) : []));
}

/** Undefined for a process that has ended, also if nobody has reaped it yet. */
function readEntry(pid: number): ProcessEntry | undefined {
  const stat = readProc(pid, "stat");
  // The fields follow the command's name, which may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (!stat || fields[0] === "Z") return undefined;
  return { pid, parent: Number(fields[1]), session: Number(fields[3]), startTime: Number(fields[19]) };
}

function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

function signalIfSame({ pid, startTime }: ProcessEntry, name: NodeJS.Signals): boolean {
  try {
    return readEntry(pid)?.startTime === startTime && process.kill(pid, name);
  } catch {
    return false;
  }
}
