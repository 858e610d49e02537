import { causesOf } from "./causes.ts";
import { plain } from "./plain-text.ts";
import type { CaseResult } from "./results.ts";
import { counts } from "./terminal.ts";

const PLAIN_STEPS = 5;
/** A shorter wait is not worth a word. */
const LONG_WAIT_SECONDS = 5;
const PLAIN_SILENCE_SECONDS = 15;

export interface Progress {
  /** A probe counts as finished before it has a verdict, which needs its control. */
  advance(verdicts: CaseResult[], finished: number): void;
  /** What a session has been busy with since when, or nothing once it has ended. */
  wait(session: string, task?: { name: string; seconds: number }): void;
  finish(): void;
}

export type Terminal = Pick<NodeJS.WriteStream, "isTTY" | "columns"> & { write(text: string): unknown };

/**
 * One line that redraws itself on a terminal, and a few plain lines anywhere else. Each cause of a failure gets a line
 * as soon as it is known, unless the run is there to accept them.
 */
export function showProgress(total: number, stream: Terminal, { namesFailures = true } = {}): Progress {
  const done: CaseResult[] = [];
  const named = new Set<string>();
  const waits = new Map<string, { name: string; seconds: number }>();
  let count = 0;
  let lastPrinted = performance.now();
  const redraws = stream.isTTY && process.env.TERM !== "dumb";

  const line = (): string => {
    const long = [...waits.values()].filter(({ seconds }) => seconds >= LONG_WAIT_SECONDS);
    const [longest] = long.sort((a, b) => b.seconds - a.seconds);
    const others = long.length > 1 ? ` and ${long.length - 1} more` : "";
    const waiting = longest ? `; waiting for ${plain(longest.name)} (${longest.seconds} s)${others}` : "";
    return `[${count}/${total}] ${done.length > 0 ? counts(done) : "running"}${waiting}`;
  };
  // A line that wraps could not be erased.
  const redraw = (text: string): void => {
    if (redraws) stream.write(`\r\x1b[2K${stream.columns ? text.slice(0, stream.columns - 1) : text}`);
  };
  const print = (text: string): void => {
    redraw("");
    stream.write(`${text}\n`);
    lastPrinted = performance.now();
  };
  const nameFailures = (verdicts: CaseResult[]): void => {
    for (const { finding, cases } of causesOf(verdicts, "must")) {
      const harm = `[${finding.check}] ${finding.message}`;
      if (!named.has(harm)) print(plain(`Failed: ${cases[0].id} ${harm}`));
      named.add(harm);
    }
  };
  const step = (): number => Math.floor((count * PLAIN_STEPS) / total);

  redraw(line());
  return {
    advance(verdicts, finished) {
      const before = step();
      for (const result of verdicts) done.push(result);
      count += finished;
      // After the last case, the report is about to say the same.
      if (namesFailures && count < total) nameFailures(verdicts);
      redraw(line());
      if (!redraws && step() > before) print(line());
    },
    wait(session, task) {
      if (task) waits.set(session, task);
      else waits.delete(session);
      redraw(line());
      if (!redraws && task && performance.now() - lastPrinted >= PLAIN_SILENCE_SECONDS * 1000) print(line());
    },
    finish: () => redraw(""),
  };
}
