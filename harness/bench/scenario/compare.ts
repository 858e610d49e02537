import { type Budget, METRIC_NAMES, type Metric, type Scenario } from "../../../cases/format/scenario.ts";
import type {
  Attempt,
  BudgetVerdict,
  Measurements,
  Ratio,
  ScenarioResult,
  Side,
} from "../../../reports/bench-receipt.ts";
import { estimateRatio, median } from "../statistics.ts";
import { differencesBetween, type Facts, sha256Of } from "./facts.ts";

export const CONFIDENCE = 0.99;

/** The kernel counts CPU time in steps of 10 ms, so a ratio of smaller figures would be mostly rounding. */
const LEAST_CPU_SECONDS = 0.1;

type Complete = Attempt & { complete: true };

export interface ScenarioRun {
  scenario: Scenario;
  attempts: Attempt[];
  notRun?: string | undefined;
  /** By digest. */
  facts: Map<string, Facts>;
}

/** Turns attempts into medians, ratios and budget verdicts. */
export function summarize(runs: ScenarioRun[], sides: Side[]): ScenarioResult[] {
  // Each further interval is a further chance of a false claim, so they share one error rate.
  const alpha = (1 - CONFIDENCE) / runs.flatMap(({ scenario }) => comparedMetrics(scenario)).length;
  return runs.map(({ scenario, attempts, facts, notRun }) => {
    const complete = attempts.filter((attempt) => attempt.complete);
    const medians = Object.fromEntries(sides.map((side) => [side, mediansOf(complete, side)]));
    const comparison = sides.includes("baseline") ? compare(scenario, complete, facts, alpha) : null;
    const budgets = (Object.entries(scenario.budgets ?? {}) as [Metric, Budget][]).map(([metric, budget]) => ({
      metric,
      budget,
      status:
        typeof budget === "number"
          ? judgeValue(budget, medians.candidate?.[metric] ?? null)
          : comparison
            ? judgeRatio(Number.parseFloat(budget), comparison.ratios[metric])
            : ("skipped" as const),
    }));
    const { id, title, repeat: passes = 1, ignore: ignored = [] } = scenario;
    const sha256 = sha256Of(JSON.stringify(scenario));
    return { id, title, sha256, passes, ignored, medians, comparison, budgets, attempts, ...(notRun && { notRun }) };
  });
}

function comparedMetrics({ repeat = 1, budgets = {} }: Scenario): Metric[] {
  const always: Metric[] = ["wallMs", "cpuSeconds", "peakRssMiB", ...(repeat > 1 ? (["medianMs"] as const) : [])];
  return METRIC_NAMES.filter((metric) => always.includes(metric) || typeof budgets[metric] === "string");
}

function mediansOf(complete: Complete[], side: Side): Measurements | null {
  const own = complete.filter((attempt) => attempt.side === side);
  if (own.length === 0) return null;
  const entries = METRIC_NAMES.map((metric) => {
    const values = own.flatMap(({ measurements }) => measurements[metric] ?? []);
    return [metric, values.length > 0 ? median(values) : null];
  });
  return Object.fromEntries(entries) as Measurements;
}

function compare(
  scenario: Scenario,
  complete: Complete[],
  facts: Map<string, Facts>,
  alpha: number,
): ScenarioResult["comparison"] {
  const baselines = complete.filter(({ side }) => side === "baseline");
  const pairs = baselines.flatMap((baseline) => {
    const candidate = complete.find(({ side, round }) => side === "candidate" && round === baseline.round);
    return candidate ? [[baseline.measurements, candidate.measurements] as const] : [];
  });

  const [first] = baselines;
  const odd = first && [...baselines, ...complete].find(({ factsSha256 }) => factsSha256 !== first.factsSha256);
  if (odd) {
    const lines = differencesBetween(facts.get(first.factsSha256) as Facts, facts.get(odd.factsSha256) as Facts);
    const who = `baseline against ${odd.side === "baseline" ? "itself" : "candidate"} in round ${odd.round}`;
    return { pairs: pairs.length, differences: lines.map((line) => `${who}, ${line}`), ratios: {} };
  }

  const ratios = comparedMetrics(scenario).flatMap((metric) => {
    const values = pairs.map(([baseline, candidate]): [number, number] => [
      baseline[metric] ?? Number.NaN,
      candidate[metric] ?? Number.NaN,
    ]);
    const tooCoarse = metric === "cpuSeconds" && Math.min(...values.flat()) < LEAST_CPU_SECONDS;
    const estimate = tooCoarse ? null : estimateRatio(values, alpha);
    return estimate ? [[metric, estimate] as const] : [];
  });
  return { pairs: pairs.length, differences: [], ratios: Object.fromEntries(ratios) };
}

function judgeValue(limit: number, value: number | null): BudgetVerdict["status"] {
  if (value === null) return "undecided";
  return value > limit ? "exceeded" : "met";
}

function judgeRatio(limit: number, ratio: Ratio | undefined): BudgetVerdict["status"] {
  if (ratio && ratio.low > limit) return "exceeded";
  return ratio && ratio.high <= limit ? "met" : "undecided";
}
