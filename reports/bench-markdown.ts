import { METRIC_NAMES, METRICS, type Metric } from "../cases/format/scenario.ts";
import type { BenchReceipt, Conditions, Ratio, ScenarioResult, Side } from "./bench-receipt.ts";
import { plain, shellWords } from "./plain-text.ts";

const SPEED_METRICS: Metric[] = ["wallMs", "medianMs", "p99Ms", "marginPercent", "cpuSeconds"];

/** A table for each scenario, to paste into a pull request. */
export function benchMarkdown(receipt: BenchReceipt): string {
  const sides = Object.keys(receipt.servers) as Side[];
  const paired = sides.length > 1;
  const method = [
    `Medians of ${receipt.rounds} ${paired ? "interleaved " : ""}round(s), each with a fresh server.`,
    paired && `Ratios are candidate / baseline; all intervals hold together at ${receipt.confidence * 100}%.`,
    "Tokens are estimates. The backend is a fake, so no figure says anything about Ghidra itself.",
    describeConditions(receipt),
  ];
  const blocks = [
    sides
      .map((side) => `- ${paired ? side : "server"}: ${code(shellWords(receipt.servers[side]?.command ?? []))}`)
      .join("\n"),
    ...receipt.scenarios.flatMap((scenario) => scenarioBlocks(scenario, sides)),
    method.filter(Boolean).join("\n"),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

export function describeConditions({ hardware, versions, caps }: Conditions): string {
  const capped = caps.map(({ cap, limit, enforcement }) => `${cap} ${limit} (${enforcement})`).join(", ");
  const machine = `${hardware.cpu ?? hardware.arch}, ${hardware.cores} cores, load ${hardware.loadAverage} at the start`;
  return `${machine}; Node ${versions.node}; harness ${versions.harness}; caps: ${capped || "none"}.`;
}

function scenarioBlocks(scenario: ScenarioResult, sides: Side[]): string[] {
  const { id, title, attempts, comparison, ignored, budgets } = scenario;
  const heading = `### ${id}${title ? `: ${escaped(title)}` : ""}`;
  if (attempts.length === 0) return [heading, "Not run, because a server did not start."];
  const incomplete = attempts.flatMap((attempt) =>
    attempt.complete ? [] : `${attempt.side}, round ${attempt.round}: ${code(attempt.reason)}`,
  );
  return [
    heading,
    list("**The results differ, so there is no speed claim.**", comparison?.differences.map(code) ?? []),
    table(scenario, sides),
    ignored.length > 0 && comparison ? `Left out of the comparison: ${ignored.map(code).join(", ")}.` : "",
    list(
      `Incomplete, and in no figure (${incomplete.length} of the ${attempts.length} attempts that ran):`,
      incomplete,
    ),
    list(
      "Budgets:",
      budgets.map(({ metric, budget, status }) => `${METRICS[metric]} at most ${budget}: **${status}**`),
    ),
  ];
}

function table({ medians, comparison }: ScenarioResult, sides: Side[]): string {
  const claims = comparison !== null && Object.keys(comparison.ratios).length > 0;
  const rows = METRIC_NAMES.flatMap((metric) => {
    const values = sides.map((side) => medians[side]?.[metric] ?? null);
    if (values.every((value) => value === null)) return [];
    if (comparison?.differences.length && SPEED_METRICS.includes(metric)) return [];
    return [[METRICS[metric], ...values.map(figure), ...(claims ? ratioCells(comparison.ratios[metric]) : [])]];
  });
  if (rows.length === 0) return "";
  const columns = [...(comparison ? sides : ["median"]), ...(claims ? ["ratio [interval]", "verdict"] : [])];
  const tooFew = comparison?.differences.length === 0 && !claims;
  return markdownTable([["", ...columns], ...rows]) + (tooFew ? "\n\nToo few complete pairs for a ratio." : "");
}

export function markdownTable(rows: string[][]): string {
  const [head = [], ...body] = rows;
  const widths = head.map((_, column) => Math.max(3, ...rows.map((row) => row[column]?.length ?? 0)));
  const line = (cells: string[]) => `| ${widths.map((width, at) => (cells[at] ?? "").padEnd(width)).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...body].map(line).join("\n");
}

function ratioCells(estimate: Ratio | undefined): string[] {
  if (!estimate) return [];
  const { ratio, low, high } = estimate;
  const change = `${figure(Math.abs(ratio - 1) * 100)}%`;
  const verdict = low > 1 ? `**${change} more**` : high < 1 ? `**${change} less**` : "no difference established";
  return [`${ratio.toFixed(3)} [${low.toFixed(3)}, ${high.toFixed(3)}]`, verdict];
}

export function figure(value: number | null): string {
  if (value === null) return "not measured";
  const digits = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return value.toLocaleString("en-US", digits);
}

function list(lead: string, items: string[]): string {
  return items.length === 0 ? "" : `${lead}\n\n${items.map((item) => `- ${item}`).join("\n")}`;
}

/** A code span that text from a server cannot break out of. */
function code(text = ""): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const [fence, space] = ["`".repeat(longestRun + 1), longestRun > 0 ? " " : ""];
  return `${fence}${space}${plain(text)}${space}${fence}`;
}

function escaped(text: string): string {
  return plain(text).replace(/[\\`*_[\]<>&|~@#]/g, "\\$&");
}
