import { METRICS, type Metric } from "../../cases/format/scenario.ts";
import {
  claimableMetrics,
  describeBehind,
  describeConditions,
  describeMethod,
  describeRatio,
  figure,
  whyNotRun,
} from "../bench-figures.ts";
import type { BenchReceipt, ExecReceipt, ScenarioResult, Side } from "../bench-receipt.ts";
import { shellWords } from "../plain-text.ts";
import type { BenchView, MetricView, ScenarioView } from "./page-data.ts";
import { verdictOf } from "./run-view.ts";

const MAX_DOTS = 200;
const BUDGET_TONES = { met: "pass", exceeded: "fail", undecided: "inconclusive", skipped: "skip" } as const;
const USAGE = [
  ["Wall time (s)", "wallSeconds", "wallSeconds"],
  [METRICS.cpuSeconds, "cpuSeconds", "cpuSeconds"],
  [METRICS.peakRssMiB, "peakRssMiB", "rssMiB"],
  ["Peak processes and threads", "peakTasks", "tasks"],
] as const;

export function scenariosView(receipt: BenchReceipt, status: 0 | 1 | 3): BenchView {
  const sides = Object.keys(receipt.servers) as Side[];
  const command = (side: Side) => shellWords(receipt.servers[side]?.command ?? []);
  return {
    verdict: verdictOf(status),
    facts: [
      ...sides.flatMap((side): [string, string][] => [
        [sides.length > 1 ? side : "server", command(side)],
        ["behind it", describeBehind(receipt.servers[side]?.behind)],
      ]),
      ["started", receipt.startedAt],
      ["isolation", receipt.isolation],
    ],
    method: describeMethod(receipt),
    scenarios: receipt.scenarios.map((scenario) => scenarioView(scenario, sides)),
  };
}

export function execView(receipt: ExecReceipt): BenchView {
  const { usage, caps, breach, cleanup, outcome, exitCode } = receipt;
  const metrics = USAGE.map(([label, used, capped]): MetricView => {
    const value = usage[used];
    const limit = caps.find(({ cap }) => cap === capped)?.limit;
    const text = figure(value) + (limit === undefined ? "" : ` of ${limit}`);
    const series = [{ name: "measured", values: value === null ? [] : [value], median: value, text }];
    return { label, series, ...(typeof limit === "number" && { limit }) };
  });
  const problems = [
    ...(breach ? [{ lead: "It was stopped at a cap.", items: [breach.message] }] : []),
    ...(cleanup.verified
      ? []
      : [{ lead: "These processes could not be ended.", items: cleanup.survivors.map(String) }]),
  ];
  return {
    verdict: verdictOf(problems.length > 0 || exitCode ? 1 : outcome === "completed" ? 0 : 3),
    facts: [
      ["command", shellWords(receipt.command)],
      ["outcome", exitCode === null ? outcome : `exit status ${exitCode}`],
      ["started", receipt.startedAt],
      ["tracking", receipt.tracking],
    ],
    method: [describeConditions(receipt)],
    scenarios: [{ name: "The command and its children", problems, budgets: [], metrics }],
  };
}

function scenarioView(scenario: ScenarioResult, sides: Side[]): ScenarioView {
  const { id, title, attempts, medians, comparison, ignored, budgets } = scenario;
  const metrics = claimableMetrics(scenario, sides).map((metric): MetricView => {
    const series = sides.map((side) => {
      const values = attempts.flatMap((one) =>
        one.side === side && one.complete ? (one.measurements[metric] ?? []) : [],
      );
      const median = medians[side]?.[metric] ?? null;
      return { name: comparison ? side : "median", values: thinned(values), median, text: figure(median) };
    });
    const limit = budgets.find((each) => each.metric === metric)?.budget;
    const ratio = comparison?.ratios[metric];
    return {
      label: METRICS[metric],
      series,
      ...(typeof limit === "number" && { limit }),
      ...(ratio && { ratio: { ...ratio, ...describeRatio(ratio) } }),
    };
  });
  const incomplete = attempts.flatMap((one) => (one.complete ? [] : `${one.side}, round ${one.round}: ${one.reason}`));
  const notRun = whyNotRun(scenario);
  const tooFew = !notRun && comparison?.differences.length === 0 && !comparison.ratios.wallMs;
  return {
    name: title ? `${id}: ${title}` : id,
    speed: comparison && !notRun ? describeSpeed(comparison) : undefined,
    ratioNote: describeRatios(scenario),
    problems: [
      notRun && { lead: "Not run.", items: [notRun] },
      comparison?.differences.length && {
        lead: "The results differ, so there is no speed claim.",
        items: comparison.differences,
      },
      incomplete.length > 0 && { lead: `${incomplete.length} incomplete, and in no figure.`, items: incomplete },
      tooFew && { lead: "Too few complete pairs for a ratio.", items: [] },
      comparison && ignored.length > 0 && { lead: "Left out of the comparison:", items: ignored },
    ].flatMap((problem) => problem || []),
    budgets: budgets.map(({ metric, budget, status }) => ({
      text: `${METRICS[metric]} at most ${budget}`,
      verdict: { word: status, tone: BUDGET_TONES[status] },
    })),
    metrics,
  };
}

function describeSpeed({
  ratios: { wallMs },
  differences,
}: NonNullable<ScenarioResult["comparison"]>): ScenarioView["speed"] {
  if (!wallMs) {
    const why = differences.length > 0 ? "their results differ" : "too few rounds were complete";
    return { text: `Neither server can be called faster, because ${why}.`, tone: "inconclusive" };
  }
  const { established, verdict } = describeRatio(wallMs);
  const range = `${figure(wallMs.low)} to ${figure(wallMs.high)} times the baseline's`;
  if (!established) {
    return { text: `Neither server is shown to be faster: the candidate's wall time is ${range}.`, tone: "skip" };
  }
  const [faster, tone] = wallMs.ratio < 1 ? (["candidate", "pass"] as const) : (["baseline", "warn"] as const);
  return { text: `The ${faster} is faster: the candidate takes ${verdict} wall time (${range}).`, tone };
}

function describeRatios({ comparison, medians }: ScenarioResult): string | undefined {
  const ofMedians = (Object.keys(comparison?.ratios ?? {}) as Metric[]).flatMap((metric) => {
    const [baseline, candidate] = [medians.baseline?.[metric], medians.candidate?.[metric]];
    return baseline && candidate ? `${METRICS[metric]} ${(candidate / baseline).toFixed(3)}` : [];
  });
  if (ofMedians.length === 0) return undefined;
  return (
    "A ratio compares the two servers within each round, and averages the rounds without their highest and lowest " +
    `fifth. That cancels a busy moment, so it can differ from the ratio of the medians: ${ofMedians.join(", ")}.`
  );
}

/** Evenly spaced in rank, with both extremes. */
function thinned(values: number[]): number[] {
  const step = Math.ceil(values.length / MAX_DOTS);
  return values.toSorted((a, b) => a - b).filter((_, rank) => rank % step === 0 || rank === values.length - 1);
}
