// What a run does beyond its plan: it explores with further seeds, and shrinks the generated cases that failed.

import { stringify } from "yaml";
import { EXAMINED_SUITES } from "../../cases/format/answers.ts";
import type { Case } from "../../cases/format/case.ts";
import { callsTools } from "../../cases/format/case-parts.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import { counted } from "../../reports/plain-text.ts";
import { type CaseResult, suiteOf } from "../../reports/results.ts";
import { counts } from "../../reports/terminal.ts";
import { CHECKS } from "../judge/checks/all.ts";
import type { JudgedSession } from "../judge/session.ts";
import { caseOf, type Scenario, smallerThan } from "../plan/explore/scenario.ts";
import { placed, scenarioOf, selectCases } from "../plan/select.ts";
import type { Selection, Subject } from "../plan/subject.ts";
import { RunFolder } from "../store/run-folder.ts";
import type { Options } from "./config-file.ts";
import type { Play } from "./execute.ts";
import type { PreparedRun } from "./prepare.ts";
import { runTrial } from "./trial.ts";

/** A round takes about 8 MB. Of the later ones, only the first that fails is kept, and it ends the search. */
const KEPT_ROUNDS = 3;
/** Each try costs a start of the server. */
const SHRINKING = { cases: 2, tries: 32, atOnce: 4 };

interface Search {
  options: Options;
  selection: Selection;
  subject: Subject;
  signal: AbortSignal;
  jobs: number | undefined;
  say(line: string): void;
}

/** Takes one seed after another until the time is up. A round that has begun is finished. */
export async function exploreFurther(
  { options, selection, subject, say }: Search,
  prepared: PreparedRun,
  play: Play,
): Promise<JudgedSession[]> {
  const rounds: JudgedSession[][] = [];
  const ends = performance.now() + (options.explore ?? 0) * 1000;
  for (let seed = Math.max(...(selection.seeds ?? [0])) + 1; performance.now() < ends; seed += 1) {
    const variants = selectCases({ ...selection, suites: ["explore"], casePaths: [], seeds: [seed] }, subject);
    const { sessions } = prepared.planMore(variants);
    if (sessions.length === 0) break;
    const isFull = rounds.length >= KEPT_ROUNDS;
    const passes = (judged: JudgedSession[]): boolean =>
      judged.every(({ cases }) => cases.every(({ status }) => status !== "fail" && status !== "inconclusive"));
    const round = await play(sessions, { keeps: (judged) => !isFull || !passes(judged) });
    say(`Seed ${seed}: ${counts(round.flatMap(({ cases }) => cases))}.`);
    if (isFull && passes(round)) continue;
    rounds.push(round);
    if (isFull) break;
  }
  return rounds.flat();
}

/** Saves the smallest case that fails by the same check, for the first failures with different checks. */
export async function shrinkFailures(search: Search, results: CaseResult[], folder: string): Promise<void> {
  const firstByCheck = new Map<string, string>();
  for (const { id, findings } of results.filter((result) => suiteOf(result.id) === "explore")) {
    const { check } =
      findings.find(({ level, known, followsFrom }) => level === "must" && !known && !followsFrom) ?? {};
    if (check && CHECKS.get(check)?.explainedBy !== "last-words" && !firstByCheck.has(check))
      firstByCheck.set(check, id);
  }
  for (const [check, id] of [...firstByCheck].slice(0, SHRINKING.cases)) {
    const scenario = scenarioOf(id, search.selection, search.subject);
    if (!scenario) continue;
    search.say(`Shrinking ${id}.`);
    const smallest = await shrink(search, scenario, id, check).catch((error: Error) => {
      // The run has its verdict, which this must not take away.
      search.signal.throwIfAborted();
      search.say(`It could not be shrunk: ${error.message}`);
    });
    const remark = smallest
      ? `, cut down. It fails ${check} on a fresh server.`
      : `. It failed ${check} after the other cases of its session, and not by itself.`;
    const cases = [{ ...standingAlone(smallest || scenario), id: id.replace(/^explore/, "shrunk").replace(/@.*/, "") }];
    const yaml = stringify({ format: 1, cases }, { aliasDuplicateObjects: false });
    search.say(`Saved it as ${new RunFolder(folder).saveShrunk(id, remark, yaml)}.`);
  }
}

/** The answers suite shrinks a sequence while its server runs, and leaves the steps in the log. */
export async function saveShrunkSequences(
  { say }: Search,
  { sessions }: Manifest,
  results: CaseResult[],
  path: string,
): Promise<void> {
  const folder = new RunFolder(path);
  const hasFailed = (id: string): boolean => results.some((each) => each.id === id && each.status === "fail");
  if (!results.some(({ id }) => EXAMINED_SUITES.includes(suiteOf(id)) && hasFailed(id))) return;
  for (const session of sessions.filter(({ cases }) => cases[0]?.examines)) {
    let id = "";
    for (const event of (await folder.readSession(session))?.events ?? []) {
      if (event.kind === "case") id = event.id;
      if (event.kind !== "shrunk" || !hasFailed(id)) continue;
      const cases = [{ id: id.replace(/^\w+/, "shrunk"), ready: "opened", steps: event.steps }];
      const file = folder.saveShrunk(id, ", cut down.", stringify({ format: 1, cases }));
      say(`Cut ${id} down to ${counted(event.steps.length, "call")}, and saved them as ${file}.`);
    }
  }
}

/** Undefined if it does not fail by itself. */
async function shrink(search: Search, whole: Scenario, id: string, check: string): Promise<Scenario | undefined> {
  const { options, selection, subject } = search;
  const firstFailing = async (scenarios: Scenario[]): Promise<Scenario | undefined> => {
    const cases = scenarios.map((each, index) => ({ ...standingAlone(each), id: `shrunk/${index}` }));
    const variants = placed(cases, id, selection, subject);
    const { results } = await runTrial(options, subject, variants, search);
    const fails = (index: number): boolean =>
      results.cases.some(
        (result) =>
          result.id.split("@")[0] === `shrunk/${index}` && result.findings.some((each) => each.check === check),
      );
    return scenarios.find((_, index) => fails(index));
  };

  // Only a late request needs the wait.
  const hasty = { ...whole, setup: { ...whole.setup, watch: undefined } };
  let smallest = (await firstFailing([hasty])) ?? (whole.setup.watch ? await firstFailing([whole]) : undefined);
  const tried = new Set<string>();
  while (smallest && tried.size < SHRINKING.tries) {
    const batch: Scenario[] = [];
    for (const candidate of smallerThan(smallest)) {
      const key = JSON.stringify(candidate.actions);
      if (tried.has(key) || !callsTools(caseOf(candidate))) continue;
      tried.add(key);
      if (batch.push(candidate) === SHRINKING.atOnce) break;
    }
    if (batch.length === 0) break;
    smallest = (await firstFailing(batch)) ?? smallest;
  }
  return smallest;
}

/** On a server of its own, with no more of a schema than it needs. */
function standingAlone(scenario: Scenario): Case {
  const { shared: _, backends = {}, ...testCase } = caseOf(scenario);
  if (scenario.instances) return { ...testCase, backends };
  const only = [...new Set(testCase.steps.flatMap(({ call }) => call ?? []))];
  return { ...testCase, backends: { main: { ...backends.main, only } } };
}
