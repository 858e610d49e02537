import { setTimeout as sleep } from "node:timers/promises";
import type { Breach, Caps, FamilyReport, Usage } from "../../../reports/bench-receipt.ts";
import { signalIfSame } from "../../sandbox/proc.ts";
import { Family, type Member } from "./family.ts";
import { readMemory } from "./memory.ts";

export const SAMPLE_INTERVAL_MS = 50;
const CLEANUP_DEADLINE_MS = 10_000;

const SAMPLED_CAPS = [
  { cap: "rssMiB", usage: "peakRssMiB", name: "memory cap (--max-rss)", unit: "MiB" },
  { cap: "tasks", usage: "peakTasks", name: "task cap (--max-tasks)", unit: "tasks" },
  { cap: "cpuSeconds", usage: "cpuSeconds", name: "CPU cap (--max-cpu)", unit: "s" },
  { cap: "wallSeconds", usage: "wallSeconds", name: "wall-time cap (--max-wall)", unit: "s" },
] as const;

interface WatchOptions {
  pid: number;
  mark: string;
  caps: Caps;
  /** How many generations from `pid` down only launch the command. Their memory and tasks are left out. */
  launchers?: number;
  onSample?(running: Member[]): void;
  onBreach(breach: Breach): void;
}

/** Samples a process family against its caps until it is stopped. */
export class Watch {
  readonly usage: Usage = { wallSeconds: 0, cpuSeconds: null, peakRssMiB: null, peakTasks: null };
  /** As of the last sample. */
  running: Member[] = [];
  rssMiB: number | null = null;
  breach: Breach | null = null;
  readonly #sampling = { intervalMs: SAMPLE_INTERVAL_MS, samples: 0, longestGapMs: 0 };
  readonly #startedAt = performance.now();
  readonly #options: WatchOptions;
  readonly #family: Family;
  readonly #timer: NodeJS.Timeout;
  #stopped: Promise<FamilyReport> | undefined;

  constructor(options: WatchOptions) {
    this.#options = options;
    this.#family = new Family(options.pid, options.mark);
    this.#timer = setInterval(() => this.sample(), SAMPLE_INTERVAL_MS);
  }

  get stopping(): boolean {
    return this.#stopped !== undefined;
  }

  sample(): void {
    const { usage } = this;
    const elapsedMs = Math.round(performance.now() - this.#startedAt);
    const gapMs = elapsedMs - Math.round(usage.wallSeconds * 1000);
    this.#sampling.longestGapMs = Math.max(this.#sampling.longestGapMs, gapMs);
    this.#sampling.samples++;
    this.running = this.#family.refresh().filter(({ generation }) => generation >= (this.#options.launchers ?? 0));
    usage.wallSeconds = elapsedMs / 1000;
    usage.cpuSeconds = hundredths(this.#family.cpuSeconds);
    // A child on its way to exec borrows its parent's memory, which would count twice.
    const memory = readMemory(this.running.filter(({ forked, samples }) => !forked || samples > 0));
    this.rssMiB = memory.rssMiB > 0 ? hundredths(memory.rssMiB) : null;
    if (this.rssMiB !== null) {
      usage.peakRssMiB = Math.max(usage.peakRssMiB ?? 0, this.rssMiB, hundredths(memory.largestPeakMiB));
    }
    const tasks = this.running.reduce((sum, { threads }) => sum + threads, 0);
    if (tasks > 0) usage.peakTasks = Math.max(usage.peakTasks ?? 0, tasks);
    this.#options.onSample?.(this.running);
    if (this.breach) return;
    this.breach = findBreach(this.#options.caps, usage);
    if (this.breach) this.#options.onBreach(this.breach);
  }

  /** Kills what is left of the family, and looks again until two samples in a row find nothing. */
  stop(): Promise<FamilyReport> {
    // Deferred, because the last sample may find a breach, whose handler calls this again.
    this.#stopped ??= Promise.resolve().then(() => this.#killFamily());
    return this.#stopped;
  }

  async #killFamily(): Promise<FamilyReport> {
    clearInterval(this.#timer);
    this.sample();
    const killed = this.running.map(({ name }) => name);
    const deadline = performance.now() + CLEANUP_DEADLINE_MS;
    let left = this.#family.refresh();
    for (let emptySamples = 0; emptySamples < 2 && performance.now() < deadline; ) {
      for (const member of left) signalIfSame(member, "SIGKILL");
      await sleep(5);
      left = this.#family.refresh();
      emptySamples = left.length === 0 ? emptySamples + 1 : 0;
    }
    const cleanup = { verified: left.length === 0, killed, survivors: left.map(({ pid }) => pid) };
    return { usage: this.usage, breach: this.breach, sampling: this.#sampling, cleanup };
  }
}

function findBreach(caps: Caps, usage: Usage): Breach | null {
  for (const { cap, name, unit, usage: key } of SAMPLED_CAPS) {
    const [limit, observed] = [caps[cap], usage[key]];
    if (limit === undefined || observed === null || observed <= limit) continue;
    return { cap, limit, observed, message: `stopped by the ${name}: ${observed} ${unit} is over ${limit}` };
  }
  return null;
}

function hundredths(value: number): number {
  return Math.round(value * 100) / 100;
}
