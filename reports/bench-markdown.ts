import { METRICS } from "../cases/format/scenario.ts";
import {
  claimableMetrics,
  confidenceOf,
  describeBehind,
  describeMethod,
  describeRatio,
  figure,
  whyNotRun,
} from "./bench-figures.ts";
import type { BenchReceipt, Ratio, ScenarioResult, Side } from "./bench-receipt.ts";
import { code, escaped, list, markdownTable } from "./markdown.ts";
import { shellWords } from "./plain-text.ts";

/** A table for each scenario, to paste into a pull request. */
export function benchMarkdown(receipt: BenchReceipt): string {
  const sides = Object.keys(receipt.servers) as Side[];
  const paired = sides.length > 1;
  const blocks = [
    Object.entries(receipt.servers)
      .flatMap(([side, { command, behind }]) => [
        `- ${paired ? side : "server"}: ${code(shellWords(command))}`,
        `  - behind it: ${escaped(describeBehind(behind))}`,
      ])
      .join("\n"),
    ...receipt.scenarios.flatMap((scenario) => scenarioBlocks(scenario, sides, confidenceOf(receipt))),
    describeMethod(receipt).join("\n"),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function scenarioBlocks(scenario: ScenarioResult, sides: Side[], confidence: string): string[] {
  const { id, title, attempts, comparison, ignored, budgets } = scenario;
  const heading = `### ${id}${title ? `: ${escaped(title)}` : ""}`;
  const notRun = whyNotRun(scenario);
  const incomplete = attempts.flatMap((attempt) =>
    attempt.complete ? [] : `${attempt.side}, round ${attempt.round}: ${code(attempt.reason)}`,
  );
  return [
    heading,
    notRun ? `**Not run:** ${code(notRun)}` : "",
    list("**The results differ, so there is no speed claim.**", comparison?.differences.map(code) ?? []),
    table(scenario, sides, confidence),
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

function table(scenario: ScenarioResult, sides: Side[], confidence: string): string {
  const { medians, comparison } = scenario;
  const claims = comparison !== null && Object.keys(comparison.ratios).length > 0;
  const rows = claimableMetrics(scenario, sides).map((metric) => [
    METRICS[metric],
    ...sides.map((side) => figure(medians[side]?.[metric] ?? null)),
    ...ratioCells(comparison?.ratios[metric]),
  ]);
  if (rows.length === 0) return "";
  const columns = [
    ...(comparison ? sides : ["median"]),
    ...(claims ? [`ratio [${confidence} interval]`, "verdict"] : []),
  ];
  const tooFew = comparison?.differences.length === 0 && !claims;
  return markdownTable([["", ...columns], ...rows]) + (tooFew ? "\n\nToo few complete pairs for a ratio." : "");
}

function ratioCells(estimate: Ratio | undefined): string[] {
  if (!estimate) return [];
  const { interval, verdict, established } = describeRatio(estimate);
  return [interval, established ? `**${verdict}**` : verdict];
}
