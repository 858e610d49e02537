import { readdirSync, readFileSync } from "node:fs";

const TICKS_PER_SECOND = 100;
const PF_FORKNOEXEC = 0x40;

export interface ProcessStat {
  pid: number;
  /** With the pid, this identifies a process. */
  startTicks: number;
  name: string;
  parent: number;
  alive: boolean;
  /** It has forked and not called exec, so it may share its memory with its parent. */
  forked: boolean;
  threads: number;
  ownCpuSeconds: number;
  /** Of all descendants that have exited and been waited for. */
  reapedCpuSeconds: number;
}

export function listPids(): number[] {
  return readdirSync("/proc").map(Number).filter(Number.isInteger);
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
    // A process whose first thread has exited shows as a zombie while the others run on.
    alive: (fields[0] !== "Z" && fields[0] !== "X") || field(20) > 1,
    forked: (field(9) & PF_FORKNOEXEC) !== 0,
    threads: field(20),
    ownCpuSeconds: (field(14) + field(15)) / TICKS_PER_SECOND,
    reapedCpuSeconds: (field(16) + field(17)) / TICKS_PER_SECOND,
  };
}

export interface Memory {
  rssMiB: number;
  /** The kernel's own high-water mark of the largest process, which also sees a spike between two samples. */
  largestPeakMiB: number;
}

export function readMemory(processes: ProcessStat[]): Memory {
  // Reading proportional sizes walks the page tables, so it is done only while forks share pages.
  const sharing = processes.length > 1 && processes.some(({ forked }) => forked);
  const memory = { rssMiB: 0, largestPeakMiB: 0 };
  for (const { pid, forked } of processes) {
    const status = readProcFile(pid, "status");
    const shares = sharing ? readProcFile(pid, "smaps_rollup") : "";
    memory.rssMiB += shares.includes("Pss_Anon")
      ? mebibytes(shares, "Pss_Anon") + mebibytes(shares, "Pss_Shmem") + (forked ? 0 : mebibytes(status, "RssFile"))
      : mebibytes(status, "VmRSS");
    memory.largestPeakMiB = Math.max(memory.largestPeakMiB, mebibytes(status, "VmHWM"));
  }
  return memory;
}

function mebibytes(table: string, key: string): number {
  const at = table.indexOf(`\n${key}:`);
  return at < 0 ? 0 : Number.parseInt(table.slice(at + key.length + 2), 10) / 1024;
}
