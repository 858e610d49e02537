import { randomBytes } from "node:crypto";
import { listPids, type ProcessStat, readProcFile, readStat } from "../../sandbox/proc.ts";

export interface Member extends ProcessStat {
  /** Counted from the root when the process was first seen. Infinite for an orphan that was found by its mark. */
  generation: number;
  samples: number;
}

/** The name of an environment variable that only one family has. Families can nest, so each has its own. */
export function newFamilyMark(): string {
  return `GHIDRA_HARNESS_FAMILY_${randomBytes(8).toString("hex")}`;
}

/** A process and all its descendants, also those that were re-parented or have exited. */
export class Family {
  cpuSeconds = 0;
  /** Parents come before their children. */
  readonly #members = new Map<number, Member>();
  readonly #outsiders = new Set<number>();
  readonly #mark: string;
  readonly #startTicks: number;
  #awaitedCredit = 0;

  constructor(rootPid: number, mark: string) {
    const root = readStat(rootPid);
    this.#mark = mark;
    this.#startTicks = root?.startTicks ?? 0;
    if (root) this.#admit(root, 0);
  }

  /** Takes a sample, and returns the members that are alive. */
  refresh(): Member[] {
    const pids = new Set(listPids());
    this.#updateMembers(pids);
    for (const pid of this.#outsiders) if (!pids.has(pid)) this.#outsiders.delete(pid);
    for (const pid of pids) if (!this.#members.has(pid) && !this.#outsiders.has(pid)) this.#classify(pid);
    return [...this.#members.values()].filter(({ alive }) => alive);
  }

  #updateMembers(pids: Set<number>): void {
    let reaped = 0;
    let alreadyCounted = 0;
    for (const [pid, before] of this.#members) {
      const now = pids.has(pid) ? readStat(pid) : undefined;
      if (now?.startTicks === before.startTicks) {
        this.cpuSeconds += now.ownCpuSeconds - before.ownCpuSeconds;
        reaped += now.reapedCpuSeconds - before.reapedCpuSeconds;
        this.#members.set(pid, { ...before, ...now, samples: before.samples + 1 });
      } else {
        alreadyCounted += before.ownCpuSeconds + before.reapedCpuSeconds;
        this.#members.delete(pid);
      }
    }
    // A parent is credited with the whole time of a child that it reaps, part of which earlier samples have counted.
    // A child may go just after its parent was read, so that credit can come one sample late.
    const fresh = Math.max(0, reaped - this.#awaitedCredit);
    this.cpuSeconds += Math.max(0, fresh - alreadyCounted);
    this.#awaitedCredit = Math.max(0, alreadyCounted - fresh);
  }

  #classify(pid: number): void {
    const stat = readStat(pid);
    if (!stat) return;
    const parent = this.#members.get(stat.parent);
    if (parent) {
      this.#admit(stat, parent.generation + 1);
    } else if (stat.startTicks < this.#startTicks) {
      this.#outsiders.add(pid);
    } else {
      const environment = readProcFile(pid, "environ");
      if (environment.includes(`${this.#mark}=`)) this.#admit(stat, Number.POSITIVE_INFINITY);
      // The environment is empty in the middle of an exec, and an unknown parent may yet prove to be a member.
      else if (environment && this.#outsiders.has(stat.parent)) this.#outsiders.add(pid);
    }
  }

  #admit(stat: ProcessStat, generation: number): void {
    this.#members.set(stat.pid, { ...stat, generation, samples: 0 });
    this.cpuSeconds += stat.ownCpuSeconds + stat.reapedCpuSeconds;
  }
}
