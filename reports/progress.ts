import type { CaseResult } from "./results.ts";
import { counts } from "./terminal.ts";

const PLAIN_STEPS = 5;

interface Progress {
  /** A probe counts as finished before it has a verdict, which needs its control. */
  advance(verdicts: CaseResult[], finished: number): void;
  finish(): void;
}

/** One line that redraws itself on a terminal, and a few plain lines anywhere else. */
export function showProgress(total: number, stream: NodeJS.WriteStream): Progress {
  const done: CaseResult[] = [];
  let count = 0;
  const redraws = stream.isTTY && process.env.TERM !== "dumb";
  const line = (): string => `[${count}/${total}] ${done.length > 0 ? counts(done) : "running"}`;
  const redraw = (text: string): void => {
    if (redraws) stream.write(`\r\x1b[2K${text}`);
  };
  const step = (): number => Math.floor((count * PLAIN_STEPS) / total);
  redraw(line());
  return {
    advance(verdicts, finished) {
      const before = step();
      for (const result of verdicts) done.push(result);
      count += finished;
      redraw(line());
      if (!redraws && step() > before) stream.write(`${line()}\n`);
    },
    finish: () => redraw(""),
  };
}
