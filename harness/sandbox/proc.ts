import { existsSync, readdirSync, readFileSync } from "node:fs";

const TICKS_PER_SECOND = 100;
const PF_FORKNOEXEC = 0x40;

export interface ProcessStat {
  pid: number;
  /** With the pid, this identifies a process. */
  startTicks: number;
  name: string;
  parent: number;
  session: number;
  alive: boolean;
  /** It has forked and not called exec, so it may share its memory with its parent. */
  forked: boolean;
  threads: number;
  ownCpuSeconds: number;
  /** Of all descendants that have exited and been waited for. */
  reapedCpuSeconds: number;
}

export function listPids(): number[] {
  return existsSync("/proc") ? readdirSync("/proc").map(Number).filter(Number.isInteger) : [];
}

/** Empty when the process has gone or is someone else's. */
export function readProcFile(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

export function readStat(pid: number): ProcessStat | undefined {
  const text = readProcFile(pid, "stat");
  if (!text) return undefined;
  const nameEnd = text.lastIndexOf(")");
  const fields = text.slice(nameEnd + 2).split(" ");
  /** Numbered as in proc_pid_stat(5). */
  const field = (number: number) => Number(fields[number - 3]);
  return {
    pid,
    startTicks: field(22),
    name: text.slice(text.indexOf("(") + 1, nameEnd),
    parent: field(4),
    session: field(6),
    // A process whose first thread has exited shows as a zombie while the others run on.
    alive: (fields[0] !== "Z" && fields[0] !== "X") || field(20) > 1,
    forked: (field(9) & PF_FORKNOEXEC) !== 0,
    threads: field(20),
    ownCpuSeconds: (field(14) + field(15)) / TICKS_PER_SECOND,
    reapedCpuSeconds: (field(16) + field(17)) / TICKS_PER_SECOND,
  };
}

/** False if the process has gone, if its pid now names another, or if it may not be signalled. */
export function signalIfSame({ pid, startTicks }: ProcessStat, name: NodeJS.Signals): boolean {
  try {
    return readStat(pid)?.startTicks === startTicks && process.kill(pid, name);
  } catch {
    return false;
  }
}
