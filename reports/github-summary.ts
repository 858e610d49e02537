import { groupBy } from "../cases/format/io/lists.ts";
import type { Level } from "../cases/format/vocabulary.ts";
import { type AgentMatrix, agentMatrix, MATRIX_KEY, matrixMarkdown } from "./agent-matrix.ts";
import { causesOf, reasonsOf } from "./causes.ts";
import { caveatsOf } from "./caveats.ts";
import { causeDetails, describeStale } from "./failure-text.ts";
import { guardMatrix } from "./guard-matrix.ts";
import { code, codeBlock, escaped, markdownTable } from "./markdown.ts";
import { shortened, someOf } from "./plain-text.ts";
import {
  describeBackend,
  describeCoverage,
  exitStatus,
  type Results,
  STATUSES,
  type Status,
  suiteOf,
  summarize,
} from "./results.ts";
import { counts, VERDICTS } from "./terminal.ts";

const MAX_IN_A_SECTION = 30;
const MAX_LINE_CHARS = 500;
const CUT_SHORT = "The summary ends here, at GitHub's size limit. The rest is in `report.html`.\n";

/** A step summary as blocks of Markdown, with the most important first. What a server wrote is only ever in code. */
export function githubSummary(results: Results, folder: string): string[] {
  const { cases, run, staleBaseline } = results;
  const causes = (level: Level): string[] =>
    causesOf(cases, level).map((cause) => {
      const heading = `${code(short(cause.cases[0].id))} ${code(`[${cause.finding.check}]`)}`;
      return `${heading}\n\n${codeBlock(causeDetails(cause, run, folder).map(short))}`;
    });
  const reasons = (status: Status): string[] =>
    reasonsOf(cases, status).map(({ reason, ids }) => `- ${code(short(`${someOf(ids, 2)}: ${reason}`))}`);
  const stale = staleBaseline.map((entry) => `- ${code(short(describeStale(entry)))}`);
  const agents = agentMatrix(cases);
  return [
    `## ghidra-harness: ${VERDICTS[exitStatus(results)]}`,
    `${counts(cases)}, on ${code(short(run.server))}. ${escaped(`${describeCoverage(results)} ${describeBackend(run)}`.trim())}`,
    ...caveatsOf(results).map((caveat) => `> ${escaped(caveat)}`),
    suiteTable(results),
    ...section("Failures", causes("must")),
    ...section("Stale baseline", stale),
    ...section("Untested", reasons("untested")),
    ...section("Inconclusive", reasons("inconclusive")),
    ...section("Warnings", causes("should"), { folded: true }),
    ...section("Skipped", reasons("skip"), { folded: true }),
    ...section("Agents", agents ? [...matrixBlocks(agents), MATRIX_KEY] : []),
    ...section("Guards", matrixBlocks(guardMatrix(cases))),
  ];
}

/** The blocks that fit, and a last line that says so if some do not. */
export function joinWithin(blocks: string[], bytes: number): string {
  let room = bytes - CUT_SHORT.length;
  const kept: string[] = [];
  for (const block of blocks) {
    room -= Buffer.byteLength(block) + 2;
    if (room < 0) return bytes < CUT_SHORT.length ? "" : [...kept, CUT_SHORT].join("\n\n");
    kept.push(block);
  }
  return `${kept.join("\n\n")}\n\n`;
}

function section(title: string, items: string[], { folded = false } = {}): string[] {
  if (items.length === 0) return [];
  const left = items.length - MAX_IN_A_SECTION;
  const shown = [...items.slice(0, MAX_IN_A_SECTION), ...(left > 0 ? [`${left} more are in \`report.html\`.`] : [])];
  return folded
    ? [[`<details><summary>${title}</summary>`, ...shown, "</details>"].join("\n\n")]
    : [`### ${title}`, ...shown];
}

function suiteTable({ cases }: Results): string {
  const rows = [...groupBy(cases, ({ id }) => suiteOf(id))].map(([suite, members]) => {
    const summary = summarize(members);
    return [escaped(short(suite)), ...STATUSES.map((status) => String(summary[status] || ""))];
  });
  return markdownTable([["suite", ...STATUSES], ...rows]);
}

function matrixBlocks(matrix: AgentMatrix | undefined): string[] {
  return matrix ? [matrixMarkdown(matrix).trim()] : [];
}

function short(text: string): string {
  return shortened(text, MAX_LINE_CHARS);
}
