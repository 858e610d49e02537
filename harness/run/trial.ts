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
import { type Recording, recordRun } from "./execute.ts";
import { prepareRun } from "./prepare.ts";

interface Trial {
  results: Results;
  judged: JudgedSession[];
  /** The log of each session. */
  logs: (readonly Logged[])[];
}

export const LISTING: Case = { id: "init/list", ready: "initialized", steps: [{ rpc: "tools/list" }] };

/** Runs cases for what their logs show, and keeps nothing. A plain case runs on the transport of the options, or else on stdio. */
export async function runTrial(
  options: Options,
  subject: Subject,
  cases: (Case | Variant)[],
  how: Pick<Recording, "signal" | "places" | "goesFirst">,
): Promise<Trial> {
  const folder = mkdtempSync(join(tmpdir(), "gh-trial-"));
  const remove = cleanUpOnExit(() => rmSync(folder, { recursive: true, force: true }));
  try {
    const [transport = "stdio"] = options.transport ?? [];
    const variants = cases.map((each): Variant => ("testCase" in each ? each : { testCase: each, transport }));
    const prepared = await prepareRun(options, subject, variants, folder);
    const logs: Trial["logs"] = [];
    const judged: JudgedSession[] = [];
    const results = await recordRun(prepared, { ...how, folder, isThrownAway: true }, async (play, saved) => {
      judged.push(...(await play(prepared.manifest.sessions)));
      for (const session of prepared.manifest.sessions) logs.push((await saved.readSession(session))?.events ?? []);
      return undefined;
    });
    return { results, judged, logs };
  } finally {
    remove();
  }
}

/** Why a trial's server did not start or connect, with its last words. */
export function setupProblem({ results }: Trial): string | undefined {
  const failed = results.cases.find(({ findings }) => findings.some(isOfSetup));
  return failed && [failed.findings.find(isOfSetup)?.message, failed.stderr ?? ""].join("\n").trim();
}

export function toolsListedIn(events: readonly Logged[]): ListedTool[] {
  return [...observeLog(events).calls.values()].at(-1)?.tools ?? [];
}
