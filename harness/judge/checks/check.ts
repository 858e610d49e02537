// What a check is. Each one that applies runs on every case, whatever the others find.

import type { Logged } from "../../../cases/format/log.ts";
import type { Level } from "../../../cases/format/vocabulary.ts";
import type { Finding, Proof } from "../../../reports/results.ts";
import type { ObservedCase } from "../observe/case.ts";
import type { ObservedStep, StepCall } from "../observe/steps.ts";

/** The kinds of harm, the worst first. Behind the first, nothing else can be tested. */
export const RANKS = [
  "setup",
  "wrong-place",
  "repeat",
  "leak",
  "argument",
  "result",
  "hang",
  "unusable",
  "other",
] as const;

export interface Traits {
  rank: (typeof RANKS)[number];
  /** The checks of whose findings this one's may be a consequence. It is then printed under theirs. */
  follows?: string[];
  /** What its finding shows not to hold for a tool. */
  disproves?: Proof;
  /** No case can make it a warning. */
  isFirm?: true;
  /** It is about what the server sent, so it stands whatever became of the request. */
  isOnRequests?: true;
  /** It is about what the program holds, so it says nothing of the server if an earlier write was not made. */
  needsState?: true;
  /** The server may hold back what it is about until a later case, so a run of a few cases may not see it. */
  mayBeHeldBack?: true;
  /** Its findings have different causes if they follow different scripted replies, or failing that different cases. */
  splitBy?: "reply" | "case";
  /** What the server printed that may explain it. */
  explainedBy?: "last-words" | "complaints";
}

export interface Check<Subject = ObservedCase> extends Traits {
  /** Stored in baselines, so never renamed. */
  id: string;
  level: Level;
  /** The harm that it stands for, in one sentence. */
  harm: string;
  find(subject: Subject): Iterable<Sighting>;
}

/** One place at which a check does not hold. */
export interface Sighting {
  /** These replace the check's own. */
  harm?: string | undefined;
  level?: Level | undefined;
  isFirm?: true | undefined;
  tool?: string | undefined;
  /** The index of the step whose expectation is not met, or else of the one `during` which it happened. */
  step?: number | undefined;
  during?: number | undefined;
  expected?: string;
  received?: string;
  /** What a baseline holds, where `received` is the server's own wording or too little to tell two defects apart. */
  fact?: string | undefined;
  change?: NonNullable<Finding["changes"]>[number];
  /** No other wording would make it another defect. */
  anyWording?: true;
  /** Tells apart sightings that have different causes. */
  signature?: string | undefined;
  /** The server did it by itself, before or after its cases. */
  atStart?: true | undefined;
  /** Whether it is a harm is not known. This says what has to be decided. */
  doubt?: string | undefined;
  events?: (Logged | undefined)[];
}

export interface Observation extends Sighting {
  check: Omit<Check, "find">;
}

export type Found = Iterable<Sighting> | Sighting | false | undefined;
type Finder<Subject> = (subject: Subject) => Found;

/** Each `where` adds a place in which to look: the whole subject, or with a `scope` such as `onEachStep` its parts. */
interface Definition<Subject> extends Check<Subject> {
  where(find: Finder<Subject>): Definition<Subject>;
  where<Find>(scope: (find: Find) => Finder<Subject>, find: NoInfer<Find>): Definition<Subject>;
}

function defined<Subject>(about: Omit<Check, "find">, finders: Finder<Subject>[]): Definition<Subject> {
  return {
    ...about,
    find: (subject) => finders.flatMap((find) => listOf(find(subject))),
    where: <Find>(...given: [Finder<Subject>] | [(find: Find) => Finder<Subject>, Find]) =>
      defined(about, [...finders, given.length === 1 ? given[0] : given[0](given[1])]),
  };
}

/** `must(id, traits).orElse(harm).where(…)`. Without a `where` it is no check, so none can pass by looking nowhere. */
function checkAt(level: Level) {
  return <Subject = ObservedCase>(id: string, traits: Traits) => ({
    orElse: (harm: string): Pick<Definition<Subject>, "where"> => defined({ id, level, ...traits, harm }, []),
  });
}
export const [must, should] = [checkAt("must"), checkAt("should")];

export function observe<Subject>(checks: readonly Check<Subject>[], subject: Subject): Observation[] {
  return checks.flatMap((check) => [...check.find(subject)].map((sighting) => ({ ...sighting, check })));
}

function listOf(found: Found): Sighting[] {
  return !found ? [] : Symbol.iterator in found ? [...found] : [found];
}

export function onEachStep(find: (step: ObservedStep, observed: ObservedCase) => Found): Check["find"] {
  return (observed) =>
    observed.steps.flatMap((step) => listOf(find(step, observed)).map((each) => ({ step: step.index, ...each })));
}

type AnsweredCall = StepCall & Required<Pick<StepCall, "answer" | "result">>;

/** Each sighting cites the call, its last request, the reply and the result. */
export function onEachResult(find: (call: AnsweredCall, observed: ObservedCase) => Found): Check["find"] {
  return (observed) =>
    observed.calls.flatMap((call) => {
      const { index: step, tool, asked, last, answer, result } = call;
      const events = [asked, last, last?.outcome, answer];
      const found = answer && result && find({ ...call, answer, result }, observed);
      return listOf(found).map((each) => ({ step, tool, events, ...each }));
    });
}
