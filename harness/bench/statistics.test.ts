import fc from "fast-check";
import { expect, test } from "vitest";
import { criticalT, estimateRatio, median } from "./statistics.ts";

test.each([
  [0.05, 1, 12.706],
  [0.05, 2, 4.303],
  [0.01, 7, 3.499],
  [0.001, 30, 3.646],
])("the critical t for alpha %s and %s degrees is the tabled %s", (alpha, freedom, tabled) => {
  expect(criticalT(alpha, freedom)).toBeCloseTo(tabled, 3);
});

test("the median of an odd and of an even count", () => {
  expect([median([9, 1, 10]), median([9, 1, 10, 3])]).toEqual([9, 6]);
});

/** Twelve rounds of 5% noise, on a machine that doubles one measurement in fifty. */
function simulatedRuns(trueRatio) {
  const draws = fc.sample(fc.noBias(fc.integer({ min: 1, max: 999_999 })), { seed: 6, numRuns: 72_000 });
  const uniform = () => draws.pop() / 1e6;
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const noise = () => Math.exp(0.05 * normal()) * (uniform() < 0.02 ? 2 : 1);
  const round = () => [noise(), trueRatio * noise()];
  return Array.from({ length: 1000 }, () => Array.from({ length: 12 }, round));
}

test("a 95% interval misses the true ratio in about one run of twenty", () => {
  const estimates = simulatedRuns(1).map((pairs) => estimateRatio(pairs, 0.05));
  const misses = estimates.filter(({ low, high }) => low > 1 || high < 1);
  expect(misses.length).toBeGreaterThan(25);
  expect(misses.length).toBeLessThan(75);
});

test("spoilt rounds do not hide a slowdown of 30%", () => {
  const found = simulatedRuns(1.3).filter((pairs) => estimateRatio(pairs, 0.01).low > 1);
  expect(found.length).toBeGreaterThan(990);
});

test("too few pairs, or a zero, give no ratio", () => {
  expect(estimateRatio(Array(2).fill([1, 2]), 0.05)).toBeNull();
  expect(estimateRatio([...Array(9).fill([1, 2]), [0, 1]], 0.05)).toBeNull();
});
