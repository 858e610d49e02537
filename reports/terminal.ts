import colors from "picocolors";
import { groupBy } from "../cases/format/io/lists.ts";
import { agentMatrix, matrixText } from "./agent-matrix.ts";
import { auditText, NOT_YOURS, nextAfterAudit, OWN_SETTINGS, statusOfAudited } from "./audit-text.ts";
import { type Cause, causesOf, reasonsOf } from "./causes.ts";
import { causeDetails, causeInBrief, describeStale, nextSteps } from "./failure-text.ts";
import { guardMatrix } from "./guard-matrix.ts";
import { plain, someOf } from "./plain-text.ts";
import {
  type CaseResult,
  describeBackend,
  describeCoverage,
  exitStatus,
  nothingRan,
  type Results,
  SKIP_KINDS,
  type SkipKind,
  STATUSES,
  type Status,
  suiteOf,
  summarize,
} from "./results.ts";
import type { AuditVerdict } from "./results-schema.ts";

type Palette = ReturnType<typeof colors.createColors>;

const FAILURES_IN_FULL = 25;
const FEW_CASES = 4;

export const VERDICTS = { 0: "PASSED", 1: "FAILED", 3: "INCONCLUSIVE" };

export function terminalReport(results: Results, { folder, color }: { folder: string; color: boolean }): string {
  const paint = colors.createColors(color);
  if (results.audits) return auditReport(results.audits, results, folder, paint);
  const verdict = verdictWord(exitStatus(results), paint);
  const coverage = nothingRan(results) ? "No case ran." : describeCoverage(results);
  const matrix = agentMatrix(results.cases);
  const guards = guardMatrix(results.cases);
  const failures = causesOf(results.cases, "must");
  const warnings = causesOf(results.cases, "should");
  const stale = results.staleBaseline.length;
  // Whoever reruns a case that only warns wants to see why.
  const isAboutWarnings = failures.length === 0 && results.cases.length <= FEW_CASES;
  const block = (label: string, { cases: [first], finding }: Cause, lines: string[]): string[] => [
    `${label} ${paint.bold(plain(first.id))}  ${paint.dim(`[${finding.check}]`)}`,
    ...lines.map((line) => `  ${line}`),
  ];
  const blocks = [
    ...failures
      .slice(0, FAILURES_IN_FULL)
      .map((cause) => block(paint.red("FAIL"), cause, causeDetails(cause, results.run, folder))),
    failures.slice(FAILURES_IN_FULL).flatMap((cause) => block(paint.red("FAIL"), cause, causeInBrief(cause))),
    reasons(results.cases, "untested", paint.magenta("UNTESTED")),
    reasons(results.cases, "inconclusive", paint.magenta("INCONCLUSIVE")),
    results.staleBaseline.map((entry) => `${paint.red("STALE")} ${plain(describeStale(entry))}`),
    warnings.flatMap((cause) =>
      block(
        paint.yellow("WARN"),
        cause,
        isAboutWarnings ? causeDetails(cause, results.run, folder) : causeInBrief(cause),
      ),
    ),
    reasons(results.cases, "skip", paint.dim("SKIP")),
    matrix ? matrixText(matrix) : [],
    guards ? matrixText(guards) : [],
    results.cases.flatMap(costLines),
    suiteTable(results.cases),
    [
      [
        `${verdict}  ${counts(results.cases)}${stale > 0 ? `, ${stale} stale in the baseline` : ""}, on ${plain(results.run.server)}.`,
        coverage,
        plain(describeContract(results.run)),
      ]
        .filter(Boolean)
        .join(" "),
      paint.dim(plain(`Results are in ${folder}: open report.html. ${describeBackend(results.run)}`)),
    ],
    nextSteps(results).map(plain),
  ];
  return blocks.map((lines) => (lines.length > 0 ? `\n${lines.join("\n")}\n` : "")).join("");
}

function describeContract({ contract = "none" }: Results["run"]): string {
  return contract === "none" ? "" : `Contract: ${contract}${contract.endsWith(".") ? "" : "."}`;
}

function verdictWord(status: keyof typeof VERDICTS, paint: Palette): string {
  return paint.bold((status === 0 ? paint.green : paint.red)(VERDICTS[status]));
}

function auditReport(audits: AuditVerdict[], results: Results, folder: string, paint: Palette): string {
  const { run, cases } = results;
  const isSuggestion = audits.some(({ suggested }) => suggested);
  const verdict = `${isSuggestion ? "SUGGESTION " : ""}${verdictWord(statusOfAudited(results), paint)}`;
  const blocks = audits.map((audit) => {
    const { subject, verdict: answer, status, rows, totals } = auditText(audit, 8);
    const lines = [
      ...rows.flatMap(([what, by, cause, names]) => [`${what}: ${by}`, `  ${cause}${names ? `  [${names}]` : ""}`]),
      ...totals,
    ];
    const heading = `${plain(subject)}: ${paint.bold((status === "pass" ? paint.green : paint.red)(plain(answer)))}`;
    return [heading, ...lines.map((line) => `  ${plain(line)}`)].join("\n");
  });
  const own = cases.find(({ id }) => id === OWN_SETTINGS);
  const caveat = own ? `UNTESTED  ${own.reason}.` : NOT_YOURS;
  const next = isSuggestion ? caveat : nextAfterAudit(audits, run);
  if (
    audits.some(
      ({ version, shell, ways = [], untested }) => version && shell.length + ways.length + untested.length > 0,
    )
  )
    blocks.push(paint.dim('To leave a way open, give its name and your reason under "accepted" in ghidra-audit.yaml.'));
  const end = `${verdict}  on ${plain(run.server)}. ${paint.dim(plain(`Results are in ${folder}: open report.html.`))}`;
  return `\n${[...blocks, next ? `${end}\n${plain(next)}` : end].join("\n\n")}\n`;
}

function reasons(cases: CaseResult[], status: Status, label: string): string[] {
  return reasonsOf(cases, status).map(({ reason, ids }) => `${label} ${plain(`${someOf(ids, 2)}: ${reason}`)}`);
}

function costLines({ id, cost }: CaseResult): string[] {
  if (!cost) return [];
  const [tools, bytes, tokens] = [cost.tools, cost.bytes, cost.tokens].map((count) => count.toLocaleString("en-US"));
  return [
    `COST ${plain(id)}: ${tools} tools, ${bytes} bytes, about ${tokens} tokens`,
    ...cost.overCaps.map((cap) => `  ${cap}.`),
  ];
}

function suiteTable(cases: CaseResult[]): string[] {
  return [...groupBy(cases, ({ id }) => suiteOf(id))].map(
    ([suite, group]) => `${plain(suite).padEnd(11)} ${counts(group)}`,
  );
}

const SKIP_WORDS: Record<SkipKind, string> = {
  "not-offered": "not offered",
  "not-possible": "not possible here",
  requested: "on request",
  accepted: "untested and accepted",
};

export function counts(cases: CaseResult[]): string {
  const summary = summarize(cases);
  const kinds = SKIP_KINDS.flatMap((kind) => {
    const { length } = cases.filter(({ skipKind }) => skipKind === kind);
    return length > 0 ? `${length} ${SKIP_WORDS[kind]}` : [];
  });
  const parts = STATUSES.filter((status) => summary[status] > 0).map(
    (status) => `${summary[status]} ${status}${status === "skip" && kinds.length > 0 ? ` (${kinds.join(", ")})` : ""}`,
  );
  return parts.join(", ") || "0 cases";
}
