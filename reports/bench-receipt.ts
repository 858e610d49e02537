// In every receipt, what could not be measured is null, never zero.

export interface Caps {
  /** A CPU list as `taskset` takes it, such as `0,2-3`. */
  cpus?: string;
  rssMiB?: number;
  cpuSeconds?: number;
  /** Processes and their threads. */
  tasks?: number;
  wallSeconds?: number;
}

export interface Usage {
  wallSeconds: number;
  cpuSeconds: number | null;
  peakRssMiB: number | null;
  peakTasks: number | null;
}

export interface Breach {
  cap: Exclude<keyof Caps, "cpus">;
  limit: number;
  observed: number;
  message: string;
}

/** What became of one process family. */
export interface FamilyReport {
  usage: Usage;
  breach: Breach | null;
  sampling: { intervalMs: number; samples: number; longestGapMs: number };
  cleanup: {
    /** Whether a last look found no process of the family alive. */
    verified: boolean;
    /** The names of the processes that had to be killed. */
    killed: string[];
    survivors: number[];
  };
}

export type CgroupLimit<Value> = Value | "unlimited" | null;

export interface Conditions {
  startedAt: string;
  versions: { harness: string; node: string; kernel: string };
  hardware: { cpu: string | null; arch: string; cores: number; memoryMiB: number; loadAverage: number | null };
  caps: { cap: keyof Caps; limit: number | string; enforcement: "kernel" | "sampled" }[];
  /** The tightest limits of the enclosing cgroup and its ancestors. The harness only reads them. */
  cgroup: { memoryMiB: CgroupLimit<number>; cores: CgroupLimit<number>; tasks: CgroupLimit<number> };
}

export interface ExecReceipt extends Conditions, FamilyReport {
  format: 1;
  kind: "exec";
  command: string[];
  /** No process can leave a pid namespace. By ancestry, one that detaches and also clears its environment is lost. */
  tracking: "pid-namespace" | "ancestry";
  outcome: "completed" | "capped" | "interrupted";
  /** As a shell gives it. Null when the command was stopped. */
  exitCode: number | null;
}
