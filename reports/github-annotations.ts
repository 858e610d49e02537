import type { Level } from "../cases/format/vocabulary.ts";
import { causesOf, reasonsOf } from "./causes.ts";
import { caveatsOf } from "./caveats.ts";
import { causeDetails, describeStale } from "./failure-text.ts";
import { counted, plain, shortened, someOf } from "./plain-text.ts";
import { exitStatus, type Results, type Status } from "./results.ts";

// GitHub keeps ten annotations of each level in a step, and 4,096 characters of each. It drops the rest unannounced.
const MAX_OF_A_LEVEL = 10;
const MAX_CHARS = 4096;
const MAX_LINE_CHARS = 500;
const MAX_TITLE_CHARS = 200;

interface Annotation {
  title: string;
  /** FILE:LINE. */
  place?: string | undefined;
  lines: string[];
}

/** Workflow commands, one a line. A run has an error among them exactly when it exits with a status other than 0. */
export function githubAnnotations(results: Results, folder: string): string {
  const causes = (level: Level): Annotation[] =>
    causesOf(results.cases, level).map((cause) => ({
      title: `${cause.cases[0].id} [${cause.finding.check}]`,
      place: cause.finding.definedAt,
      lines: causeDetails(cause, results.run, folder),
    }));
  const reasons = (status: Status, title: string): Annotation[] =>
    reasonsOf(results.cases, status).map(({ reason, ids }) => ({ title, lines: [`${someOf(ids, 4)}: ${reason}`] }));
  const errors: Annotation[] = [
    ...causes("must"),
    ...results.staleBaseline.map((entry) => ({ title: "Stale baseline", lines: [describeStale(entry)] })),
    ...reasons("untested", "Untested"),
    ...reasons("inconclusive", "Inconclusive"),
  ];
  const caveats = caveatsOf(results);
  const aboutTheRun = caveats.length > 0 ? [{ title: "About this run", lines: caveats }] : [];
  const isOnlyProblem = errors.length === 0 && exitStatus(results) !== 0;
  return [
    ...commands("error", isOnlyProblem ? aboutTheRun : errors),
    ...commands("warning", [...(isOnlyProblem ? [] : aboutTheRun), ...causes("should")]),
  ].join("");
}

function commands(level: "error" | "warning", annotations: Annotation[]): string[] {
  const kept = annotations.length > MAX_OF_A_LEVEL ? annotations.slice(0, MAX_OF_A_LEVEL - 1) : annotations;
  const left = annotations.slice(kept.length).map(({ title }) => title);
  const rest: Annotation = {
    title: counted(left.length, `more ${level}`),
    lines: ["See the summary or report.html.", ...left],
  };
  return [...kept, ...(left.length > 0 ? [rest] : [])].map(({ title, place = "", lines }) => {
    const message = shortened(lines.map((line) => shortened(plain(line), MAX_LINE_CHARS)).join("\n"), MAX_CHARS);
    const property = (text: string): string =>
      shortened(plain(text), MAX_TITLE_CHARS).replace(/[%:,]/g, encodeURIComponent);
    const [, file, line] = /^(.+):(\d+)$/.exec(place) ?? [];
    const position = file ? `,file=${property(file)},line=${line}` : "";
    return `::${level} title=${property(title)}${position}::${message.replace(/[%\n]/g, encodeURIComponent)}\n`;
  });
}
