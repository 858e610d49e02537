import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Case } from "../../cases/format/case.ts";
import type { Logged } from "../../cases/format/log.ts";
import type { ListedTool } from "../../cases/format/tool-map.ts";
import type { Results } from "../../reports/results-schema.ts";
import { isOfSetup } from "../judge/checks/all.ts";
import { observeLog } from "../judge/observe/calls.ts";
import type { JudgedSession } from "../judge/session.ts";
import type { Subject, Variant } from "../plan/subject.ts";
import { cleanUpOnExit } from "../sandbox/cleanup.ts";
import type { Options } from "./config-file.ts";
import { Crew } from "./crew.ts";
import { type Recording, recordRun } from "./execute.ts";
import { prepareRun } from "./prepare.ts";

export interface Trial {
  results: Results;
  judged: JudgedSession[];
  /** The log of each session. */
  logs: (readonly Logged[])[];
}

export const LISTING: Case = { id: "init/list", ready: "initialized", steps: [{ rpc: "tools/list" }] };

type Conditions = Pick<Recording, "signal" | "places" | "goesFirst">;

/**
 * Runs cases for what their logs show, and keeps nothing. The trials go one after another on the same workers, so as in
 * a run, each server has a new home but may meet the other files of an earlier one.
 */
export class Trials {
  readonly conditions: Conditions;
  readonly #folder = mkdtempSync(join(tmpdir(), "gh-trial-"));
  readonly #remove = cleanUpOnExit(() => rmSync(this.#folder, { recursive: true, force: true }));
  readonly #crew = new Crew();

  private constructor(conditions: Conditions) {
    this.conditions = conditions;
  }

  static async during<Result>(conditions: Conditions, work: (trials: Trials) => Promise<Result>): Promise<Result> {
    const trials = new Trials(conditions);
    return work(trials).finally(() => trials.#crew.close().finally(trials.#remove));
  }

  /** A plain case runs on the transport of the options, or else on stdio. */
  async run(options: Options, subject: Subject, cases: (Case | Variant)[]): Promise<Trial> {
    const [transport = "stdio"] = options.transport ?? [];
    const variants = cases.map((each): Variant => ("testCase" in each ? each : { testCase: each, transport }));
    const prepared = await prepareRun(options, subject, variants, this.#folder);
    const logs: Trial["logs"] = [];
    const judged: JudgedSession[] = [];
    const recording = { ...this.conditions, folder: this.#folder, isThrownAway: true };
    const results = await recordRun(prepared, recording, async (play, saved) => {
      judged.push(...(await play(prepared.manifest.sessions, { crew: this.#crew })));
      for (const session of prepared.manifest.sessions) logs.push((await saved.readSession(session))?.events ?? []);
      return undefined;
    });
    return { results, judged, logs };
  }
}

/** A trial on workers that no other server has used. */
export function runTrial(
  options: Options,
  subject: Subject,
  cases: (Case | Variant)[],
  conditions: Conditions,
): Promise<Trial> {
  return Trials.during(conditions, (trials) => trials.run(options, subject, cases));
}

/** Why a trial's server did not start or connect, with its last words. */
export function setupProblem({ results }: Trial): string | undefined {
  const failed = results.cases.find(({ findings }) => findings.some(isOfSetup));
  return failed && [failed.findings.find(isOfSetup)?.message, failed.stderr ?? ""].join("\n").trim();
}

export function toolsListedIn(events: readonly Logged[]): ListedTool[] {
  return [...observeLog(events).calls.values()].at(-1)?.tools ?? [];
}
