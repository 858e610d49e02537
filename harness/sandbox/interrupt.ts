import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export class Interrupted extends Error {
  readonly exitStatus: number;

  constructor(signal: NodeJS.Signals) {
    super(`interrupted by ${signal}; there are no results`);
    this.exitStatus = 128 + constants.signals[signal];
  }
}

/** Turns Ctrl-C and its kin into an abort, so that the command can end its processes before it exits. */
export function abortOnInterrupt(): AbortSignal {
  return listen().signal;
}

/** The same for one task, after which Ctrl-C ends the process at once again. */
export function interruptibly<Result>(task: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const { signal, stop } = listen();
  return task(signal).finally(stop);
}

function listen(): { signal: AbortSignal; stop(): void } {
  const controller = new AbortController();
  const abort = (signal: NodeJS.Signals) => controller.abort(new Interrupted(signal));
  for (const signal of SIGNALS) process.on(signal, abort);
  return {
    signal: controller.signal,
    stop() {
      for (const signal of SIGNALS) process.off(signal, abort);
    },
  };
}
