// How long a blocked server is prepared to wait. The kernel shows it at once, where a trial would take that long.

import { readdirSync, readlinkSync } from "node:fs";
import { type ProcessStat, readProcFile } from "./proc.ts";

/** Their numbers on x86-64. */
const [POLL, RECVFROM, EPOLL_WAIT] = [7, 45, 232];
/** An event loop shows the time that is left, and may have rounded its deadline up. */
const LOOP_GRAIN_SECONDS = 5;

export interface Waits {
  /** By thread, in seconds. */
  timeouts: Map<string, number>;
  /** A thread is at work, so it may be about to wait. */
  isBusy: boolean;
}

/** Only Python hands its timeouts to the kernel as they are. Other runtimes wake for timers of their own. */
export function waitsOf(processes: ProcessStat[]): Waits {
  const states = processes.flatMap(({ pid }) =>
    pythonThreads(pid).map((thread) => [thread, readProcFile(pid, `task/${thread}/syscall`)] as const),
  );
  return {
    timeouts: new Map(states.flatMap(([thread, state]) => timeoutIn(state).map((seconds) => [thread, seconds]))),
    isBusy: states.some(([, state]) => /^(running|-1)/.test(state)),
  };
}

function pythonThreads(pid: number): string[] {
  try {
    const isPython = process.arch === "x64" && /\/python[^/]*$/.test(readlinkSync(`/proc/${pid}/exe`));
    return isPython ? readdirSync(`/proc/${pid}/task`) : [];
  } catch {
    return [];
  }
}

/** The state is a system call's number and its arguments, as in proc_pid_syscall(5). */
function timeoutIn(state: string): number[] {
  const [call, , second, ...later] = state.split(" ");
  const [pollMs = 0, loopMs = 0] = later.map((word) => Number(BigInt.asIntN(32, BigInt(word))));
  if (Number(call) === RECVFROM) return [Number.POSITIVE_INFINITY];
  if (Number(call) === POLL && Number(second) === 1 && pollMs > 0) return [Math.round(pollMs / 100) / 10];
  if (Number(call) !== EPOLL_WAIT || loopMs < 500) return [];
  const grain = loopMs < 10_000 ? 1 : LOOP_GRAIN_SECONDS;
  return [Math.round(loopMs / 1000 / grain) * grain];
}
