import type { CaseResult } from "./results.ts";
import { counts } from "./terminal.ts";

const PLAIN_STEPS = 5;

export interface Progress {
  advance(finished: CaseResult[]): void;
  finish(): void;
}

/**
 * One line that redraws itself on a terminal, and a few plain lines anywhere else.
 * `verdicts` is off where a finished run has no verdict until others have finished too.
 */
export function showProgress(total: number, stream: NodeJS.WriteStream, { verdicts = true } = {}): Progress {
  const done: CaseResult[] = [];
  const redraws = stream.isTTY && process.env.TERM !== "dumb";
  const line = (): string => `[${done.length}/${total}] ${verdicts && done.length > 0 ? counts(done) : "running"}`;
  const redraw = (text: string): void => {
    if (redraws) stream.write(`\r\x1b[2K${text}`);
  };
  const step = (): number => Math.floor((done.length * PLAIN_STEPS) / total);
  redraw(line());
  return {
    advance(finished) {
      const before = step();
      for (const result of finished) done.push(result);
      redraw(line());
      if (!redraws && step() > before) stream.write(`${line()}\n`);
    },
    finish: () => redraw(""),
  };
}
