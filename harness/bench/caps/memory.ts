import { type ProcessStat, readProcFile } from "../../sandbox/proc.ts";

interface Memory {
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

export function mebibytes(table: string, key: string): number {
  const at = table.indexOf(`\n${key}:`);
  return at < 0 ? 0 : Number.parseInt(table.slice(at + key.length + 2), 10) / 1024;
}
