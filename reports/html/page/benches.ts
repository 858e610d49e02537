import type { BenchView, MetricView, ScenarioView } from "../page-data.ts";
import { badge, type Child, facts, firstOf, h, svg, table } from "./dom.ts";

const ROW_HEIGHT = 14;
const FIRST_ITEMS = 5;
const KEY = "A dot is one round and a tick the median, on an axis from zero. A dashed line is a cap or a budget.";

export function benchesView(benches: BenchView[]): Child {
  return benches.map(({ verdict, grounds, confidence, facts: rows, method, scenarios }) =>
    h(
      "section",
      {},
      h("h2", {}, "Benchmark ", badge(verdict)),
      h("p", { class: "grounds" }, grounds.join(" ")),
      scenarios.map(({ name, speed }) => speed && speedCard(speed, name)),
      facts(rows),
      scenarios.map((scenario) => scenarioView(scenario, confidence)),
      [KEY, ...method].map((line) => h("p", { class: "quiet" }, line)),
    ),
  );
}

function speedCard({ text, tone }: NonNullable<ScenarioView["speed"]>, scenario: string): HTMLElement {
  return h("p", { class: `card speed ${tone}` }, h("small", {}, scenario), h("strong", {}, text));
}

function scenarioView({ name, ratioNote, problems, budgets, metrics }: ScenarioView, confidence = ""): Child {
  const ratios = metrics.flatMap(({ ratio }) => ratio ?? []);
  const reach = Math.max(0.1, ...ratios.flatMap(({ low, high }) => [Math.log(low), Math.log(high)].map(Math.abs)));
  const head = [
    "metric",
    ...(ratios.length > 0 ? ["verdict"] : []),
    ...(metrics[0]?.series ?? []).map(({ name }) => h("span", { class: `series ${name}` }, name)),
    plotHeading("rounds"),
    ...(ratios.length > 0 ? [`ratio [${confidence} interval]`, plotHeading("less · 1 · more")] : []),
  ];
  const rows = metrics.map((metric) => {
    const { label, series, ratio } = metric;
    const measured = [...series.map(({ text }) => text), roundsPlot(metric)];
    if (ratios.length === 0) return [label, ...measured];
    const verdict = ratio && h(ratio.established ? "strong" : "span", {}, ratio.verdict);
    return [label, verdict, ...measured, ratio?.interval, ratio && ratioPlot(ratio, reach)];
  });
  return [
    h("h3", {}, name),
    problems.map(({ lead, items }) =>
      h(
        "div",
        { class: "card warn" },
        h("p", {}, h("strong", {}, lead)),
        firstOf(items, FIRST_ITEMS, (item) => h("pre", {}, item)),
      ),
    ),
    budgets.map(({ text, verdict }) => h("p", {}, badge(verdict), " ", text)),
    rows.length > 0 && table("figures plots", head, rows),
    ratioNote && h("p", { class: "quiet" }, ratioNote),
  ];
}

function plotHeading(text: string): HTMLElement {
  return h("div", { class: "plot-heading" }, text);
}

function roundsPlot({ label, series, limit }: MetricView): SVGElement {
  const all = [0, limit ?? 0, ...series.flatMap(({ values }) => values)];
  const [least, most] = [Math.min(...all), Math.max(...all)];
  const x = (value: number) => percent((value - least) / (most - least || 1));
  const height = ROW_HEIGHT * series.length;
  const strips = series.map(({ name, values, median }, row) => {
    const [top, middle, bottom] = [0, 0.5, 1].map((share) => (row + share) * ROW_HEIGHT);
    return svg(
      "g",
      { class: `series ${name}` },
      median !== null && [
        svg("line", { class: "stem", x1: x(0), x2: x(median), y1: middle, y2: middle }),
        svg("line", { x1: x(median), x2: x(median), y1: top, y2: bottom }),
      ],
      values.map((value) => svg("circle", { cx: x(value), cy: middle, r: 3 }, svg("title", {}, String(value)))),
    );
  });
  return svg(
    "svg",
    { height, role: "img", "aria-label": `${label} in each round` },
    upright("axis", x(0)),
    limit !== undefined && upright("limit", x(limit)),
    strips,
  );
}

/** On a logarithmic axis that all ratios of a scenario share, so that half and double lie equally far from 1. */
function ratioPlot(estimate: NonNullable<MetricView["ratio"]>, reach: number): SVGElement {
  const { ratio, low, high, interval, established } = estimate;
  const x = (value: number) => percent(0.5 + Math.log(value) / reach / 2);
  const tone = established ? (ratio > 1 ? "fail" : "pass") : "skip";
  return svg(
    "svg",
    { height: 2 * ROW_HEIGHT, role: "img", "aria-label": interval },
    upright("axis", x(1)),
    svg(
      "g",
      { class: `series ${tone}` },
      svg("line", { x1: x(low), x2: x(high), y1: "50%", y2: "50%" }),
      svg("circle", { cx: x(ratio), cy: "50%", r: 4 }),
    ),
  );
}

function upright(className: string, x: string): SVGElement {
  return svg("line", { class: className, x1: x, x2: x, y1: 0, y2: "100%" });
}

/** With a margin, so that a dot at either end is whole. */
function percent(share: number): string {
  return `${(3 + 94 * share).toFixed(2)}%`;
}
