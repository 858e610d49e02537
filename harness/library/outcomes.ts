import { withConsequences } from "../../reports/causes.ts";
import { describeStale, findingDetails } from "../../reports/failure-text.ts";
import { plain, someOf } from "../../reports/plain-text.ts";
import {
  anyCaseOf,
  EVERY_TOOL,
  exitStatus,
  nothingRan,
  type StaleEntry,
  type Status,
  suiteOf,
} from "../../reports/results.ts";
import type { Results } from "../../reports/results-schema.ts";
import { counts } from "../../reports/terminal.ts";

export interface FinishedRun {
  results: Results;
  folder: string;
}

/** What a test runner should show for a case. */
interface Outcome {
  status?: Status;
  failure?: string;
  skip?: string;
  warning?: string;
}

export function caseOutcome({ results, folder }: FinishedRun, id: string): Outcome {
  const result = results.cases.find((each) => each.id === id);
  if (!result) return { failure: "The run gave no result for this case." };
  const { status, findings, reason = "" } = result;
  const details = withConsequences(result)
    .filter(({ known }) => !known)
    .flatMap((finding) => [
      plain(`[${finding.check}] ${finding.message}`),
      ...findingDetails(finding, result, results.run, folder).map((line) => `  ${line}`),
    ]);
  const stale = results.staleBaseline.filter((entry) => entry.case === id).map(staleProblem);

  if (status === "inconclusive") return { failure: [plain(`Inconclusive: ${reason}`), ...details].join("\n") };
  if (status === "untested") return { failure: plain(`Untested: ${reason}`) };
  if (status === "fail" || stale.length > 0) return { failure: [...details, ...stale].join("\n") };
  if (status === "skip") return { skip: plain(reason) };
  const known = findings.find((finding) => finding.known)?.known;
  return {
    status,
    ...(status === "known" && { skip: plain(`known failure: ${known}`) }),
    ...(details.length > 0 && { warning: details.join("\n") }),
  };
}

/** Empty only if the command line passed, so that this test is a gate also when it is picked alone. */
export function runProblems({ results }: FinishedRun, ids: string[]): string[] {
  const exitCode = exitStatus(results);
  const tested = new Set(ids);
  const untested = results.cases
    .map(({ id }) => id)
    .filter((id) => !tested.has(id) && id !== anyCaseOf(suiteOf(id)) && id !== EVERY_TOOL);
  return [
    ...results.staleBaseline.filter((entry) => !tested.has(entry.case)).map(staleProblem),
    ...(nothingRan(results) ? ["No case ran."] : []),
    ...(untested.length > 0 ? [plain(`The run had cases that have no test: ${someOf(untested)}.`)] : []),
    ...(exitCode === 0 ? [] : [`ghidra-harness ended with status ${exitCode}: ${counts(results.cases)}.`]),
  ];
}

function staleProblem(entry: StaleEntry): string {
  return plain(`Stale ${describeStale(entry)}.`);
}
