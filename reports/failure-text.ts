import { groupBy } from "../cases/format/io/lists.ts";
import { type Cause, causesOf, type Folded, harmRank } from "./causes.ts";
import { counted, plain, shellWords, shortened, someOf } from "./plain-text.ts";
import { type CaseResult, nothingRan, type Results, type StaleEntry, type Status, suiteOf } from "./results.ts";

/** A folder of its own, since a run replaces the one that it finds. */
const RERUN_OUT = ".ghidra-harness/rerun";
const BRIEF_CHARS = 90;
const MOST_TITLES = 4;
/** Up to here a list is something to work through. Beyond it the fault is general, and a few names will do. */
const MOST_TOOLS = 50;

export function rerunCommand({ rerun }: Results["run"], id: string): string {
  const command = ["--out", RERUN_OUT, ...(rerun.command.length > 0 ? ["--", ...rerun.command] : [])];
  if (rerun.options.includes("--policy")) return shellWords(["ghidra-harness", "audit", ...rerun.options, ...command]);
  // A suite that is named has to run, so only the case's own stays.
  const isOtherSuite = (at: number): boolean =>
    rerun.options[at] === "--suite" && rerun.options[at + 1] !== suiteOf(id);
  const options = rerun.options.filter((_, at) => !isOtherSuite(at) && !isOtherSuite(at - 1));
  return shellWords(["ghidra-harness", "run", ...options, "--grep", id, ...command]);
}

/** What follows a finding's headline, in every report: the values, the tools, the log lines, and how to rerun it. */
export function findingDetails(finding: Folded, result: CaseResult, run: Results["run"], folder = "."): string[] {
  const rows: [string, string | undefined][] = [
    ["case", result.title],
    ["at", finding.definedAt],
    ...(finding.provocations ?? []).map((sentence, index): [string, string] => [index ? "" : "setup", sentence]),
    ["expected", finding.expected],
    ["received", finding.received],
    [
      "baseline",
      finding.unaccepted && `it accepts this failure with other values, and not with ${someOf(finding.unaccepted, 3)}`,
    ],
    ["leads to", finding.consequences?.join(", ")],
    ["tools", someOf(finding.tools, finding.tools.length > MOST_TOOLS ? undefined : MOST_TOOLS) || undefined],
    ...(result.cites ?? []).map((source, index): [string, string] => [index ? "" : "cites", source]),
    ["log", result.log ? `${folder}/${result.log}` : undefined],
    ...finding.logLines.map(({ line, text }): [string, string] => ["", `${line}: ${text}`]),
    ...(result.stderr?.split("\n") ?? []).map((line, index): [string, string] => [index ? "" : "stderr", `| ${line}`]),
    ["rerun", rerunCommand(run, result.id)],
  ];
  return rows.flatMap(([label, value]) => (value === undefined ? [] : [`${label.padEnd(9)} ${plain(value)}`]));
}

export function causeDetails({ finding, cases }: Cause, run: Results["run"], folder: string): string[] {
  const details = [plain(finding.message), ...findingDetails(finding, cases[0], run, folder)];
  return details.toSpliced(
    -1,
    0,
    ...alsoIn(cases).map((line, index) => `${index ? "       " : "also in"}   ${plain(line)}`),
  );
}

/** A case with another title may ask more of the fix, such as a longer wait. */
function alsoIn([first, ...others]: Cause["cases"]): string[] {
  const groups = [...groupBy(others, ({ title }) => (title === first.title ? "" : (title ?? "")))];
  const ids = (cases: CaseResult[]): string =>
    someOf(
      cases.map(({ id }) => id),
      4,
    );
  if (groups.length > MOST_TITLES) return [ids(others)];
  return groups.map(([title, cases]) => (title ? `${ids(cases)}: ${title}` : ids(cases)));
}

/** A cause in a few lines. The page has the rest. */
export function causeInBrief({ finding, cases }: Cause): string[] {
  const { message, expected, received, tools } = finding;
  const values = [
    expected && `Expected: ${shortened(expected, BRIEF_CHARS)}`,
    received && `Received: ${shortened(received, BRIEF_CHARS)}`,
  ];
  const extent = [tools.length > 0 && someOf(tools, 2), cases.length > 1 && counted(cases.length, "case")].filter(
    Boolean,
  );
  const title = cases[0].title ? `Case: ${cases[0].title}.` : "";
  return [
    // A message may end in a command.
    ...(message.endsWith(".") ? [`${message} ${title}`.trim()] : [message, title]),
    `${values.filter(Boolean).join("  ")}${extent.length > 0 ? ` (${extent.join("; ")})` : ""}`,
  ]
    .filter(Boolean)
    .map(plain);
}

/** What to do about a run's verdict. */
export function nextSteps(results: Results): string[] {
  const { run, cases, staleBaseline } = results;
  // A command that was put together here would lack the run's --grep, and could write to far more of a live Ghidra.
  const flags = `${run.baseline ? "" : "--baseline known-failures.yaml "}--update-baseline`;
  const unfit = run.rerun.options.includes("--quick") ? " without --quick" : run.shard ? " without --shard" : "";
  const accept = `repeat the run${unfit}, and add before any --: ${flags}`;
  const [worst] = causesOf(cases, "must");
  const has = (status: Status): boolean => cases.some((result) => result.status === status);
  if (worst && harmRank(worst.finding) === 0) {
    return [
      "Next: get the server to start and connect, since no case can run before that. The failure above says what it printed.",
    ];
  }
  if (worst) {
    return [
      `Next: start with ${worst.cases[0].id}, the most harmful failure. Its rerun command runs just that case.`,
      `To accept today's failures, so that only new ones fail, ${accept}`,
    ];
  }
  if (staleBaseline.length > 0)
    return [`Next: a failure that the baseline accepts is gone. To keep it from coming back, ${accept}`];
  if (has("untested")) return ["Next: do what each UNTESTED line says.", `To accept those gaps instead, ${accept}`];
  if (has("inconclusive"))
    return ["Next: remove the cause that each INCONCLUSIVE line names, and run again with --last-failed."];
  if (nothingRan(results)) return ["Next: see the SKIP lines for why no case ran."];
  const isTryingOut =
    run.rerun.options.includes("--reference") && run.backend === "fake" && !cases.some(({ agent }) => agent);
  return isTryingOut ? ["Next: to test your own server, run: ghidra-harness init -- COMMAND"] : [];
}

export function describeStale(entry: StaleEntry): string {
  return `baseline entry ${entry.case} [${entry.check}]: ${entry.problem}`;
}
