// What a benchmark's reports may claim, and in which words.
import { METRIC_NAMES, type Metric } from "../cases/format/scenario.ts";
import type { Behind, BenchReceipt, Conditions, Ratio, ScenarioResult, Side } from "./bench-receipt.ts";
import { shellWords } from "./plain-text.ts";

const SPEED_METRICS: Metric[] = ["wallMs", "medianMs", "p99Ms", "marginPercent", "cpuSeconds"];

/** What was measured, without the speeds of two servers whose results differ. */
export function claimableMetrics({ medians, comparison }: ScenarioResult, sides: Side[]): Metric[] {
  const measured = METRIC_NAMES.filter((metric) => sides.some((side) => (medians[side]?.[metric] ?? null) !== null));
  return comparison?.differences.length ? measured.filter((metric) => !SPEED_METRICS.includes(metric)) : measured;
}

export function describeRatio({ ratio, low, high }: Ratio): {
  interval: string;
  verdict: string;
  established: boolean;
} {
  const established = low > 1 || high < 1;
  const change = `${figure(Math.abs(ratio - 1) * 100)}% ${low > 1 ? "more" : "less"}`;
  return {
    interval: `${ratio.toFixed(3)} [${low.toFixed(3)}, ${high.toFixed(3)}]`,
    verdict: established ? change : "no difference established",
    established,
  };
}

export function confidenceOf({ confidence }: Pick<BenchReceipt, "confidence">): string {
  return `${Number((confidence * 100).toPrecision(10))}%`;
}

export function describeMethod(receipt: BenchReceipt): string[] {
  const paired = receipt.servers.baseline !== undefined;
  return [
    `Medians of ${receipt.rounds} ${paired ? "interleaved " : ""}round(s), each with a fresh server.`,
    ...(paired ? [`Ratios are candidate / baseline; all intervals hold together at ${confidenceOf(receipt)}.`] : []),
    "Tokens are estimates.",
    describeConditions(receipt),
  ];
}

export function describeBehind(behind: Behind | undefined): string {
  switch (behind?.kind) {
    case "fake":
      return `a fake of ${behind.of}, so no figure says anything about Ghidra itself`;
    case "plugin":
      return `a real plugin, started as ${shellWords(behind.command)}. The caps, CPU and memory leave it out`;
    case "own":
      return "the server's own Ghidra, or what it has in the place of one: nothing was faked, and it showed the fixture";
    case "unknown":
      return "nothing known: nothing was faked, and it did not show the fixture";
    default:
      return "not recorded";
  }
}

export function whyNotRun({ notRun, attempts }: ScenarioResult): string | undefined {
  return notRun ?? (attempts.length === 0 ? "a server did not start" : undefined);
}

export function describeConditions({ hardware, versions, caps }: Conditions): string {
  const capped = caps.map(({ cap, limit, enforcement }) => `${cap} ${limit} (${enforcement})`).join(", ");
  const machine = `${hardware.cpu ?? hardware.arch}, ${hardware.cores} cores, load ${hardware.loadAverage} at the start`;
  return `${machine}; Node ${versions.node}; harness ${versions.harness}; caps: ${capped || "none"}.`;
}

export function figure(value: number | null): string {
  if (value === null) return "not measured";
  const digits = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return value.toLocaleString("en-US", digits);
}
