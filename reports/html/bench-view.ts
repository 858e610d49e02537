import { METRICS, type Metric } from "../../cases/format/scenario.ts";
import {
  claimableMetrics,
  confidenceOf,
  describeBehind,
  describeConditions,
  describeMethod,
  describeRatio,
  figure,
  whyNotRun,
} from "../bench-figures.ts";
import {
  type BenchReceipt,
  benchExitStatus,
  type ExecReceipt,
  problemsOf,
  type ScenarioResult,
  type Side,
} from "../bench-receipt.ts";
import { counted, shellWords } from "../plain-text.ts";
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

export function scenariosView(receipt: BenchReceipt): BenchView {
  const sides = Object.keys(receipt.servers) as Side[];
  const command = (side: Side) => shellWords(receipt.servers[side]?.command ?? []);
  return {
    ...judged(receipt),
    confidence: confidenceOf(receipt),
    facts: [
      ...sides.flatMap((side): [string, string][] => [
        [sides.length > 1 ? side : "server", command(side)],
        ["behind it", describeBehind(receipt.servers[side]?.behind)],
      ]),
      ["started", receipt.startedAt],
      ["isolation", receipt.isolation],
    ],
    method: describeMethod(receipt),
    scenarios: receipt.scenarios.map((scenario) => scenarioView(scenario, sides, confidenceOf(receipt))),
  };
}

/** A pass says that the figures can be trusted. It is green only if none is shown to be worse. */
function judged(receipt: BenchReceipt): Pick<BenchView, "verdict" | "grounds"> {
  const { scenarios, servers } = receipt;
  const status = benchExitStatus(receipt);
  const verdict = verdictOf(status);
  if (status !== 0) {
    const grounds = scenarios.flatMap((scenario) => {
      const problems = problemsOf(scenario)[status === 1 ? "failures" : "doubts"];
      return problems.length > 0 ? `In ${scenario.id}, ${problems.join(", and ")}.` : [];
    });
    return { verdict, grounds };
  }
  const met = scenarios.flatMap(({ budgets }) => budgets.filter((budget) => budget.status === "met")).length;
  const worse = scenarios
    .flatMap(({ comparison }) => Object.values(comparison?.ratios ?? {}))
    .filter(({ low }) => low > 1);
  const grounds = [
    `What passed: every round was complete${servers.baseline ? ", and both servers gave the same results" : ""}.`,
    met > 0
      ? `${counted(met, "budget")} held, and no other figure was judged.`
      : "No budget applied, so no figure was judged.",
    ...(worse.length > 0 ? [`The candidate is higher in ${counted(worse.length, "figure")}.`] : []),
  ];
  return { verdict: worse.length > 0 ? { ...verdict, tone: "warn" } : verdict, grounds };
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
    ...(cleanup.verified ? [] : [{ lead: "Some processes could not be ended.", items: cleanup.survivors.map(String) }]),
  ];
  return {
    verdict: verdictOf(problems.length > 0 || exitCode ? 1 : outcome === "completed" ? 0 : 3),
    grounds: [
      exitCode === null ? `The command was ${outcome}.` : `The command exited with status ${exitCode}.`,
      ...problems.map(({ lead }) => lead),
      ...(breach ? [] : [caps.length > 0 ? "It broke no cap." : "No cap was set, so no figure was judged."]),
    ],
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

function scenarioView(scenario: ScenarioResult, sides: Side[], confidence: string): ScenarioView {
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
    speed: comparison && !notRun ? describeSpeed(comparison, confidence) : undefined,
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

function describeSpeed(
  { ratios: { wallMs }, differences }: NonNullable<ScenarioResult["comparison"]>,
  confidence: string,
): ScenarioView["speed"] {
  if (!wallMs) {
    const why = differences.length > 0 ? "their results differ" : "too few rounds were complete";
    return { text: `Neither server can be called faster, because ${why}.`, tone: "inconclusive" };
  }
  const { established, verdict } = describeRatio(wallMs);
  const range = `${figure(wallMs.low)} to ${figure(wallMs.high)} times the baseline's, with ${confidence} confidence`;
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
