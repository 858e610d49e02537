// When a server has come to rest, and how long it is then prepared to wait. The kernel shows both.

import { readdirSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type ProcessStat, readProcFile, readStat } from "./proc.ts";

/** Threads are read one after another, so one look may miss the one that is waking up. */
const QUIET_LOOKS = 3;
/** A server that uses this much is at work for good. One that is only kept from the cores is given longer. */
const [MOST_CPU_SECONDS, MOST_WAIT_MS] = [0.5, 10_000];
/** Their numbers on x86-64. */
const [POLL, RECVFROM, EPOLL_WAIT] = [7, 45, 232];
/** An event loop shows the time that is left, and may have rounded its deadline up. */
const LOOP_GRAIN_SECONDS = 5;

/** Waits until no thread is at work, and returns what `look` saw then. */
export async function atRest<Seen>(processes: ProcessStat[], look?: () => Seen): Promise<Seen | undefined> {
  const cpuSeconds = (): number => processes.reduce((sum, { pid }) => sum + (readStat(pid)?.ownCpuSeconds ?? 0), 0);
  const [mostCpu, deadline] = [cpuSeconds() + MOST_CPU_SECONDS, performance.now() + MOST_WAIT_MS];
  for (let quiet = 0; ; await sleep(1)) {
    const seen = look?.();
    quiet = ofEachThread(processes, "stat").some(([, stat]) => /\) [RD] [^)]*$/.test(stat)) ? 0 : quiet + 1;
    if (quiet === QUIET_LOOKS || cpuSeconds() > mostCpu || performance.now() > deadline) return seen;
  }
}

/** Only Python hands its timeouts to the kernel as they are. Other runtimes wake for timers of their own. */
export function showingTimeouts(processes: ProcessStat[]): ProcessStat[] {
  return processes.filter((each) => isPython(each) && readProcFile(each.pid, "syscall") !== "");
}

/** By thread, in seconds. */
export async function timeoutsOf(processes: ProcessStat[]): Promise<Map<string, number>> {
  const calls = (await atRest(processes, () => ofEachThread(processes, "syscall"))) ?? [];
  return new Map(calls.flatMap(([thread, call]) => timeoutIn(call).map((seconds) => [thread, seconds])));
}

function ofEachThread(processes: ProcessStat[], file: string): [thread: string, text: string][] {
  return processes.flatMap(({ pid }) => {
    try {
      return readdirSync(`/proc/${pid}/task`).map((id): [string, string] => [
        id,
        readProcFile(pid, `task/${id}/${file}`),
      ]);
    } catch {
      return [];
    }
  });
}

function isPython({ pid }: ProcessStat): boolean {
  try {
    return process.arch === "x64" && /\/python[^/]*$/.test(readlinkSync(`/proc/${pid}/exe`));
  } catch {
    return false;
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
