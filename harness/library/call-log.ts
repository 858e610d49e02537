import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { caseRoutes } from "../../cases/format/case-parts.ts";
import type { Operation } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import type { LogEvent, Logged } from "../../cases/format/log.ts";
import { readLog } from "../../cases/format/read-log.ts";
import type { Target } from "../../cases/format/target.ts";

/** Events in the order in which they happened, each as a line of a run's log has it. */
export type CallLog = readonly Logged[];

/** What a log's requests are held against. */
export interface Terms {
  routes: Operation[];
  target: Target;
}

/** Kept by event and not by log, so that a slice or a filter of a log is a log too. */
const TERMS = new WeakMap<object, Terms>();

export function termsOf(event: unknown): Terms | undefined {
  return TERMS.get(event as object);
}

export function memoryLog(terms: Terms): { log: CallLog; append(event: LogEvent): void } {
  const began = performance.now();
  const log: Logged[] = [];
  return {
    log,
    append(event) {
      const logged = { seq: log.length + 1, ms: Math.round((performance.now() - began) * 10) / 10, ...event };
      TERMS.set(logged, terms);
      log.push(logged);
    },
  };
}

/** Reads a log from the `logs` folder of a run. One that is damaged or cut short is an error. */
export async function readCallLog(file: string): Promise<CallLog> {
  if (!existsSync(file)) throw new InputError(`${file}: no such file. Check the path.`);
  const { RunFolder } = await import("../store/run-folder.ts");
  const { contract, target, sessions } = new RunFolder(join(dirname(file), "..")).readManifest();
  const log: Logged[] = [];
  for await (const event of readLog(file)) log.push(event);
  const [first] = log;
  if (first?.kind !== "begin" || log.at(-1)?.kind !== "end") {
    throw new InputError(`${file}: is cut short, so it cannot show what did not happen. Run it again.`);
  }
  // A case can add routes to its backend.
  const setup = sessions.find(({ name }) => name === first.session)?.cases[0];
  const terms = { routes: setup ? caseRoutes(contract.routes, setup) : contract.routes, target };
  for (const event of log) TERMS.set(event, terms);
  return log;
}
