// In every receipt, what could not be measured is null, never zero.
import type { Budget, Metric } from "../cases/format/scenario.ts";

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

export type Side = "baseline" | "candidate";
export type Measurements = Record<Metric, number | null>;

/** One fresh server process taken through one scenario. */
export type Attempt = { side: Side; round: number; family: FamilyReport | null } & (
  | { complete: true; measurements: Measurements; factsSha256: string }
  | { complete: false; reason: string; stderr: string; log: string }
);

export interface Ratio {
  /** Candidate over baseline. */
  ratio: number;
  low: number;
  high: number;
}

export interface BudgetVerdict {
  metric: Metric;
  budget: Budget;
  /** `undecided`: not measured, or the interval spans the budget. `skipped`: a ratio, and there is no baseline. */
  status: "met" | "exceeded" | "undecided" | "skipped";
}

export interface ScenarioResult {
  id: string;
  title?: string;
  sha256: string;
  passes: number;
  /** Why a server could not be taken through it. */
  notRun?: string;
  /** Fields that were left out when results were compared. */
  ignored: string[];
  /** In the order in which they ran. */
  attempts: Attempt[];
  /** Over the complete attempts. Null for a side that has none. */
  medians: Partial<Record<Side, Measurements | null>>;
  /** Null with no baseline. Where results differ there are no ratios. */
  comparison: { pairs: number; differences: string[]; ratios: Partial<Record<Metric, Ratio>> } | null;
  budgets: BudgetVerdict[];
}

/** `own`: nothing was faked, and the server showed the fixture's functions. */
export type Behind = { kind: "fake"; of: string } | { kind: "plugin"; command: string[] } | { kind: "own" | "unknown" };

export interface ServerIdentity {
  /** Absent in older receipts. */
  behind?: Behind;
  /** With secrets masked. */
  command: string[];
  /** The SHA-256 of each word of the command that names a file. */
  files: Record<string, string>;
  serverInfo: unknown;
  catalogSha256: string | null;
}

export interface BenchReceipt extends Conditions {
  format: 1;
  kind: "scenarios";
  isolation: string;
  contract: { source: string; sha256: string };
  servers: Partial<Record<Side, ServerIdentity>>;
  rounds: number;
  /** The chance that every interval of this run holds its true ratio. */
  confidence: number;
  scenarios: ScenarioResult[];
}

/** What keeps a scenario from passing, each as the end of a sentence. */
export function problemsOf({ attempts, medians, comparison, budgets, notRun }: ScenarioResult): {
  failures: string[];
  doubts: string[];
} {
  const isIncomplete = attempts.some(({ complete }) => !complete);
  const budgetsThat = (status: BudgetVerdict["status"]) =>
    budgets.flatMap((each) => (each.status === status ? `the budget for ${each.metric} is ${status}` : []));
  const said = (...all: (string | false)[]) => all.filter((each) => each !== false);
  return {
    failures: said(
      attempts.some(({ family }) => family?.breach) && "a server broke a cap",
      (notRun ? isIncomplete : Object.values(medians).includes(null)) && "a server completed no round",
      Boolean(comparison?.differences.length) && "the servers' results differ",
      ...budgetsThat("exceeded"),
    ),
    doubts: said(
      notRun !== undefined && "it was not run",
      isIncomplete && "a round is incomplete",
      comparison !== null && !comparison.ratios.wallMs && "there is no ratio",
      ...budgetsThat("undecided"),
    ),
  };
}

export function benchExitStatus({ scenarios }: Pick<BenchReceipt, "scenarios">): 0 | 1 | 3 {
  const problems = scenarios.map(problemsOf);
  if (problems.some(({ failures }) => failures.length > 0)) return 1;
  return problems.some(({ doubts }) => doubts.length > 0) ? 3 : 0;
}
