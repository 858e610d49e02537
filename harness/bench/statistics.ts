import jStat from "jstat";

import type { Ratio } from "../../reports/bench-receipt.ts";

/** With fewer pairs, no interval is given. */
const FEWEST_PAIRS = 3;
const TRIMMED_SHARE = 0.2;

export function median(values: number[]): number {
  const sorted = values.toSorted((left, right) => left - right);
  const middle = (sorted.length - 1) / 2;
  return mean(sorted.slice(Math.floor(middle), Math.ceil(middle) + 1));
}

/**
 * The ratio of paired measurements, with an interval that misses the true ratio with probability `alpha`.
 *
 * It is the Tukey-McLaughlin interval for the 20% trimmed mean of the log ratios. A busy machine spoils single
 * rounds, and under a plain t interval one such round hides a real difference.
 */
export function estimateRatio(pairs: [baseline: number, candidate: number][], alpha: number): Ratio | null {
  const logs = pairs.map(([baseline, candidate]) => Math.log(candidate / baseline)).sort((left, right) => left - right);
  if (logs.length < FEWEST_PAIRS || !logs.every(Number.isFinite)) return null;
  const trimmed = Math.floor(logs.length * TRIMMED_SHARE);
  const kept = logs.slice(trimmed, logs.length - trimmed);
  const winsorized = logs.map((log) => Math.min(Math.max(log, Math.min(...kept)), Math.max(...kept)));
  const winsorizedMean = mean(winsorized);
  const squares = winsorized.reduce((sum, log) => sum + (log - winsorizedMean) ** 2, 0);
  const margin = criticalT(alpha, kept.length - 1) * Math.sqrt(squares / (kept.length * (kept.length - 1)));
  const centre = mean(kept);
  return { ratio: Math.exp(centre), low: Math.exp(centre - margin), high: Math.exp(centre + margin) };
}

/** The two-sided critical value of Student's t. */
export function criticalT(alpha: number, freedom: number): number {
  return jStat.studentt.inv(1 - alpha / 2, freedom);
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
