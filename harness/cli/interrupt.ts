import { constants } from "node:os";

export class Interrupted extends Error {
  readonly exitStatus: number;

  constructor(signal: NodeJS.Signals) {
    super(`interrupted by ${signal}; there are no results`);
    this.exitStatus = 128 + constants.signals[signal];
  }
}

/** Turns Ctrl-C and its kin into an abort, so that the command can end its processes before it exits. */
export function abortOnInterrupt(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => controller.abort(new Interrupted(signal)));
  }
  return controller.signal;
}
