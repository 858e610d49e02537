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

/** The two-sided critical value of Student's t, by bisection on the angle whose tangent is t / sqrt(freedom). */
export function criticalT(alpha: number, freedom: number): number {
  let [low, high] = [0, Math.PI / 2];
  for (let step = 0; step < 60; step++) {
    const angle = (low + high) / 2;
    if (centralProbability(angle, freedom) < 1 - alpha) low = angle;
    else high = angle;
  }
  return Math.sqrt(freedom) * Math.tan(high);
}

/** P(|T| < t), which is a finite series for whole degrees of freedom. */
function centralProbability(angle: number, freedom: number): number {
  const odd = freedom % 2;
  let series = 0;
  let term = Math.cos(angle) ** odd;
  for (let power = odd; power <= freedom - 2; power += 2) {
    series += term;
    term *= (Math.cos(angle) ** 2 * (power + 1)) / (power + 2);
  }
  return odd ? (2 / Math.PI) * (angle + Math.sin(angle) * series) : Math.sin(angle) * series;
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
