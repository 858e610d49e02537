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
import { caseOf, endingAt, mayWait, type Scenario, smallerThan } from "../plan/explore/scenario.ts";
import { placed, scenarioOf, selectCases } from "../plan/select.ts";
import type { Selection, Subject } from "../plan/subject.ts";
import { RunFolder } from "../store/run-folder.ts";
import type { Options } from "./config-file.ts";
import type { Play } from "./execute.ts";
import type { Places } from "./places.ts";
import type { PreparedRun } from "./prepare.ts";
import { runTrial, Trials } from "./trial.ts";

/** A round takes about 8 MB. Of the later ones, only the first that fails is kept, and it ends the search. */
const KEPT_ROUNDS = 3;
/** A round starts either `servers` servers, each for one try, or one that takes tries of `steps` steps in all. */
const SHRINKING = { cases: 2, rounds: 8, servers: 4, steps: 120 };

interface Search {
  options: Options;
  selection: Selection;
  subject: Subject;
  signal: AbortSignal;
  places: Places;
  say(line: string): void;
}

interface Failure {
  id: string;
  check: string;
  /** The number of the first step that failed it, if the finding names one. */
  step: number | undefined;
  scenario: Scenario;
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

/** Finds the smallest case that fails by the same check, for the first failures with different checks. */
export class Shrinker {
  readonly #search: Search;
  readonly #ended = new AbortController();
  readonly #begun = new Map<string, Promise<Scenario | Error | undefined>>();

  constructor(search: Search) {
    this.#search = { ...search, signal: AbortSignal.any([search.signal, this.#ended.signal]) };
  }

  /** Sets to work on the failures among the verdicts so far, while the run waits for others. */
  begin(results: CaseResult[]): void {
    for (const failure of this.#failuresIn(results)) void this.#shrunk(failure);
  }

  async save(results: CaseResult[], folder: string): Promise<void> {
    const { say, signal } = this.#search;
    for (const failure of this.#failuresIn(results)) {
      const { id, check, scenario } = failure;
      say(`Shrinking ${id}.`);
      const outcome = await this.#shrunk(failure);
      signal.throwIfAborted();
      // The run has its verdict, which this must not take away.
      if (outcome instanceof Error) say(`It could not be shrunk: ${outcome.message}`);
      const smallest = outcome instanceof Error ? undefined : outcome;
      const remark = smallest
        ? `, cut down. It fails ${check} on a fresh server.`
        : `. It failed ${check} after the other cases of its session, and not by itself.`;
      const shrunkId = id.replace(/^explore/, "shrunk").replace(/@.*/, "");
      const cases = [{ ...standingAlone(smallest ?? scenario), id: shrunkId }];
      const yaml = stringify({ format: 1, cases }, { aliasDuplicateObjects: false });
      say(`Saved it as ${new RunFolder(folder).saveShrunk(id, remark, yaml)}.`);
    }
  }

  /** Ends the trials that nobody waits for. */
  async close(): Promise<void> {
    this.#ended.abort();
    await Promise.all(this.#begun.values());
  }

  #failuresIn(results: CaseResult[]): Failure[] {
    const firstByCheck = new Map<string, Omit<Failure, "scenario">>();
    for (const { id, findings } of results.filter((result) => suiteOf(result.id) === "explore")) {
      const { check, step } =
        findings.find(({ level, known, followsFrom }) => level === "must" && !known && !followsFrom) ?? {};
      if (check && CHECKS.get(check)?.explainedBy !== "last-words" && !firstByCheck.has(check))
        firstByCheck.set(check, { id, check, step });
    }
    return [...firstByCheck.values()].slice(0, SHRINKING.cases).flatMap((failure) => {
      const scenario = scenarioOf(failure.id, this.#search.selection, this.#search.subject);
      return scenario ? { ...failure, scenario } : [];
    });
  }

  #shrunk(failure: Failure): Promise<Scenario | Error | undefined> {
    const key = `${failure.id} ${failure.check}`;
    const outcome = this.#begun.get(key) ?? shrink(this.#search, failure).catch((error: Error) => error);
    this.#begun.set(key, outcome);
    return outcome;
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
async function shrink(search: Search, { scenario: whole, id, check, step }: Failure): Promise<Scenario | undefined> {
  const { options, selection, subject, signal, places } = search;
  // Each round waits for the one before, so it must not also wait for the rest of the run.
  const conditions = { signal, places, goesFirst: true };
  /** Without `trials`, each has a fresh server. */
  const failing = async (scenarios: Scenario[], trials?: Trials): Promise<Scenario[]> => {
    const setup = trials && { shared: true, backends: standingAlone(whole).backends };
    const cases = scenarios.map((each, index) => ({
      ...standingAlone(each),
      ...setup,
      ...(mayWait(each) && { slow: true }),
      id: `shrunk/${index}`,
    }));
    const variants = placed(cases, id, selection, subject);
    const { results } = await (trials?.run(options, subject, variants) ??
      runTrial(options, subject, variants, conditions));
    const failed = results.cases.filter(({ findings }) => findings.some((each) => each.check === check));
    return scenarios.filter((_, index) => failed.some((result) => result.id.split("@")[0] === `shrunk/${index}`));
  };

  // Only a late request needs the wait.
  const hasty = { ...whole, setup: { ...whole.setup, watch: undefined } };
  // A start costs as much as hundreds of calls, so the tries share a server, unless each would wait out a deadline.
  if (CHECKS.get(check)?.rank !== "hang") {
    const guess = await Trials.during(conditions, async (trials) => {
      const [cut = hasty] = step === undefined ? [] : await failing(endingAt(hasty, step), trials);
      return descend(cut, {
        isFull: (tries) => tries.flatMap((each) => caseOf(each).steps).length >= SHRINKING.steps,
        failing: (tries) => failing(tries, trials),
        barrenRounds: 1,
      });
    });
    // It may have failed only because of the tries before it.
    if (guess !== hasty && (await failing([guess])).length > 0) return guess;
  }
  const start = (await failing([hasty]))[0] ?? (whole.setup.watch ? (await failing([whole]))[0] : undefined);
  const isFull = (tries: Scenario[]): boolean => tries.length === SHRINKING.servers;
  return start && descend(start, { isFull, failing, barrenRounds: SHRINKING.rounds });
}

interface Descent {
  isFull(tries: Scenario[]): boolean;
  failing(tries: Scenario[]): Promise<Scenario[]>;
  /** It gives up after so many rounds in which no try failed. */
  barrenRounds: number;
}

/** Tries smaller scenarios round by round, and goes on from the smallest that fails. */
async function descend(start: Scenario, { isFull, failing, barrenRounds }: Descent): Promise<Scenario> {
  const textOf = ({ actions }: Scenario): string => JSON.stringify(actions);
  const tried = new Set<string>();
  let [smallest, barren] = [start, 0];
  for (let round = 0; round < SHRINKING.rounds && barren < barrenRounds; round += 1) {
    const tries: Scenario[] = [];
    for (const candidate of smallerThan(smallest)) {
      if (tried.has(textOf(candidate)) || !callsTools(caseOf(candidate))) continue;
      tried.add(textOf(candidate));
      tries.push(candidate);
      if (isFull(tries)) break;
    }
    if (tries.length === 0) break;
    const [best] = (await failing(tries)).sort((a, b) => textOf(a).length - textOf(b).length);
    if (best) smallest = best;
    else barren += 1;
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
