// Makes each kind of write, reads it back through every read that should show it, and takes it back.

import type { AnswerFact, AnswerRole } from "../../cases/format/answers.ts";
import { lastingFactsIn } from "../judge/observe/answer.ts";
import type { Answer, Examiner } from "./examiner.ts";
import { askPastTheEnd, wholeOf } from "./listings.ts";
import type { Template, Values } from "./operations.ts";
import { at, type Place } from "./program.ts";
import { type Bound, COMMENT_KINDS, takes, termsOf } from "./roles.ts";

/** One write of a role. */
export interface Change {
  values: Values;
  /** What a read shows of it. */
  fact: string;
  /** What it replaces. Each read that showed this has to show the change. */
  old?: AnswerFact | undefined;
  /** What is beside it, and has to stay. */
  beside?: string | undefined;
  /** The variable that it is for, and then those in whose row it would be wrong. */
  variables?: string[];
  /** The reads that may show it. */
  readers: AnswerRole[];
  /** Of these, one at least has to. */
  owners: AnswerRole[];
  /** The write, or the deletion, that takes it back. */
  undo?: { role?: AnswerRole; values?: Values };
  /** Values with which it cannot be made. */
  invalid?: Values;
}

/** A read, asked in one way. */
export interface Reader {
  read: Bound;
  template: Template;
  /** The function that it is asked about, if that is not the one that was changed. */
  place?: Place | undefined;
}

const FIELDS = [
  { name: "dwLeft", type: "dword" },
  { name: "dwTop", type: "dword" },
];
const ON_VARIABLES: AnswerRole[] = ["variables", "decompile"];
const NAMING: AnswerRole[] = ["functions", "symbols", "function", "decompile", "callers", "callees"];

type Marks = ReturnType<Examiner["mark"]>;

const CHANGES: Partial<Record<AnswerRole, (marks: Marks, place: Place, exam: Examiner) => Change | undefined>> = {
  "rename-function": (marks, { name }) => ({
    ...{ values: marks, fact: marks.mark, old: name, readers: NAMING, owners: NAMING },
    undo: { values: { new: name } },
    invalid: { new: "" },
  }),
  "rename-data"(marks, { references = [] }, { program }) {
    const { name, address } =
      program.file?.truth.data.find((each) => references.some(({ to }) => to === each.address)) ?? {};
    const readers: AnswerRole[] = ["data", "symbols", "decompile"];
    const undo = { values: { address, function: marks.new, new: name } };
    return name
      ? { values: { ...marks, address, function: name }, fact: marks.mark, old: name, readers, owners: readers, undo }
      : undefined;
  },
  "set-prototype": ({ mark }, { name }) => ({
    values: { prototype: `int ${name}(int n${mark})` },
    ...{ fact: mark, readers: ["function", ...ON_VARIABLES], owners: ON_VARIABLES },
    undo: { values: { prototype: `int ${name}(void)` } },
    invalid: { prototype: "int (((" },
  }),
  "rename-variable": (marks, { variables: [{ name } = { name: "" }, other] = [] }) =>
    name
      ? {
          values: marks,
          fact: marks.mark,
          old: name,
          beside: other?.name,
          readers: ON_VARIABLES,
          owners: ON_VARIABLES,
          undo: { values: { variable: marks.new, new: name } },
          invalid: { variable: "no_such_variable" },
        }
      : undefined,
  "retype-variable": (_, { variables }) =>
    variables && {
      values: { type: "float" },
      fact: "float",
      variables: variables.map(({ name }) => name),
      readers: ON_VARIABLES,
      owners: ON_VARIABLES,
      undo: { values: { type: "int" } },
      invalid: { type: "no_such_type" },
    },
  // Its case declares this parameter first.
  "set-storage": (_, { variables = [] }) => ({
    values: { variable: "nCount", storage: "EDX:4" },
    fact: "EDX",
    variables: ["nCount", ...variables.map(({ name }) => name)],
    old: ["EDI", "RDI", "Stack"],
    readers: ["variables"],
    owners: [],
    undo: { values: { variable: "nCount", storage: "EDI:4" } },
  }),
  "set-comment": (marks) => ({
    values: marks,
    fact: marks.text,
    readers: ["comments", "decompile", "function", "disassemble"],
    owners: ["comments", "decompile"],
    undo: { values: { text: "" } },
  }),
  "add-label"(marks, place, exam) {
    const values = { ...marks, label: marks.new, address: exam.around(place).site };
    return {
      values,
      fact: marks.mark,
      readers: ["labels", "symbols"],
      owners: ["labels", "symbols"],
      undo: { role: "delete-label", values },
    };
  },
  "add-bookmark": (marks) => ({
    values: marks,
    fact: marks.mark,
    readers: ["bookmarks"],
    owners: ["bookmarks"],
    undo: { role: "delete-bookmark" },
  }),
  "add-type"(marks) {
    const values = { ...marks, typeName: marks.new, fields: FIELDS };
    return {
      values,
      fact: marks.mark,
      readers: ["types", "type"],
      owners: ["types", "type"],
      undo: { role: "delete-type", values },
    };
  },
};

export function changeBy(exam: Examiner, write: Bound, place: Place): Change | undefined {
  return CHANGES[write.role ?? "open"]?.(exam.mark([...write.words, ...(write.role?.split("-") ?? [])]), place, exam);
}

/** Makes a change, and keeps track of the function's name. */
export async function make(
  exam: Examiner,
  write: Bound,
  place: Place,
  values: Values,
  onFailure?: (answer: Answer) => Promise<unknown>,
): Promise<Answer> {
  const answer = await exam.work(write, { ...exam.around(place), ...values }, { onFailure });
  if (!answer.failed && write.role === "rename-function") {
    // If the write was lost, later calls still have to find the function.
    const [lookup] = exam.playing("function", "decompile").filter((read) => takes(read, "function"));
    const isLost =
      lookup &&
      (await exam.call(lookup, { ...at(place), function: values.new })).failed &&
      !(await exam.call(lookup, at(place))).failed;
    if (!isLost) place.name = String(values.new);
  }
  return answer;
}

/** Every way to read a change. A comment is asked for by each of its kinds. */
export function readersOf(exam: Examiner, { readers, old }: Change, place: Place): Reader[] {
  const { file, functions } = exam.program;
  const caller = functions.find(({ references }) => references?.some(({ to }) => to === place.address));
  const callee = file?.truth.functions.find(({ address }) => place.references?.some(({ to }) => to === address));
  return exam.playing(...readers).flatMap((read) => {
    const [template = {}] = read.templates;
    if (read.role === "callers" || read.role === "callees") {
      const other = read.role === "callers" ? callee : caller;
      return other ? { read, template, place: other } : [];
    }
    const kind = read.role === "comments" ? kindParameter(read) : undefined;
    const kinds = kind ? (kind.choices.length > 0 ? kind.choices : ["plate", "pre", "eol"]) : [];
    const throughCaller =
      read.role === "decompile" && old === place.name && caller ? [{ read, template, place: caller }] : [];
    return [
      { read, template },
      ...kinds.map((each) => ({ read, template: { ...template, [kind?.path ?? ""]: each } })),
      ...throughCaller,
    ];
  });
}

export function kindParameter({ params }: Bound) {
  return params.find(({ name }) => /type$|kind$/.test(name));
}

/** As much of what a reader returns as it takes to find `fact`. */
export async function look(
  exam: Examiner,
  { read, template, place }: Reader,
  target: Place,
  { values }: Change,
  fact: string,
  more?: Values,
): Promise<Answer[]> {
  const reader = { ...read, templates: [template] };
  const isFound = (pages: Answer[]): boolean => exam.holds(pages, { shows: [fact] });
  const ask = (asked?: Values): Promise<Answer[]> =>
    wholeOf(exam, reader, { ...asked, ...at(place ?? target), ...more }, isFound);
  const by = read.role === "type" ? "typeName" : "filter";
  if (!takes(reader, by) || read.role === "comments") return ask();
  // A part of the name comes first, since a result may quote what it was asked for. Some match only whole names.
  const [part, name] = [fact.slice(0, -1), `${values.new}`.includes(fact) ? `${values.new}` : fact];
  const byPart = await ask({ [by]: part });
  if (isFound(byPart)) return byPart;
  if (by === "filter" && !read.needsFilter) return ask();
  const byName = await ask({ [by]: name });
  const without = (asked: string, [first]: Answer[]): string =>
    `${first && lastingFactsIn(first.result).map((each) => each.replaceAll(asked, ""))}`;
  return isFound(byName) && without(name, byName) === without(part, byPart) ? byPart : byName;
}

/** Whether a read is one that has to show a comment of the kind that was written. */
function ownsComment({ read }: Reader, write: Answer): boolean {
  const kindsOf = ({ words }: Bound): string[] => termsOf(words).filter((term) => COMMENT_KINDS.includes(term));
  const written = `${kindsOf(write.operation)} ${write.args[kindParameter(write.operation)?.path ?? ""] ?? ""}`;
  if (read.role === "decompile") return /plate|pre|decompile/i.test(written);
  const readsEveryKind = kindParameter(read) !== undefined || read.words.at(-1) === "comments";
  return readsEveryKind ? kindsOf(read).length === 0 : `${kindsOf(read)}` === `${kindsOf(write.operation)}`;
}

/**
 * Returns the readers that show a change, or undefined if none has to. `showed` are those that showed what it replaced.
 * If it `counts`, it claims that they show it.
 */
export async function readBack(
  exam: Examiner,
  cause: Answer,
  change: Change,
  place: Place,
  readers: Reader[],
  showed: Reader[],
  counts: boolean,
): Promise<Reader[] | undefined> {
  const claimed = { shows: [change.fact], cause };
  const showing: Reader[] = [];
  const owned: Answer[] = [];
  for (const reader of readers) {
    const { role = "open" } = reader.read;
    const answers = await look(exam, reader, place, change, change.fact);
    if (exam.holds(answers, claimed)) showing.push(reader);
    if (counts && showed.includes(reader)) exam.claim("write.read-back", answers, claimed);
    if (counts && showing.includes(reader)) await examineShown(exam, reader.read, answers, change, cause, place);
    const isOwner =
      change.owners.includes(role) && (cause.operation.role !== "set-comment" || ownsComment(reader, cause));
    // A read that does not work at all has its own case, but one that asks for the new thing by name has to find it.
    if (isOwner && (role === "type" || answers.some(({ failed }) => !failed))) owned.push(...answers);
  }
  if (showed.length > 0 || showing.length > 0) return showing;
  if (counts) exam.claim("write.read-back", owned, claimed);
  return owned.length > 0 ? [] : undefined;
}

/** A read shows a change. It has to be at the right variable or address, and not also on a page after the last. */
async function examineShown(
  exam: Examiner,
  read: Bound,
  answers: Answer[],
  { fact, values, variables: [own = "", ...others] = [] }: Change,
  cause: Answer,
  place: Place,
): Promise<void> {
  // A layout may give a variable several lines, and the decompiler may pass its type on to others.
  const isOnOther = others.some((other) => exam.holds(answers, { together: [other, fact] }));
  if (isOnOther && exam.holds(answers, { shows: [own] }))
    exam.claim("write.read-back", answers, { together: [own, fact], cause });
  const address = `${values.address ?? place.address}`;
  if (/^add-(label|bookmark)$/.test(`${cause.operation.role}`) && takes(cause.operation, "address") && place.address)
    exam.claim("write.read-back", answers, { addresses: { [fact]: address }, cause });
  if (/^(labels|bookmarks)$/.test(`${read.role}`) && !read.needsFilter)
    await askPastTheEnd(exam, read, at(place), [fact]);
}

/** A write that was made, and the first reader that showed it. */
export interface Mark {
  cause: Answer;
  change: Change;
  reader: Reader | undefined;
}

export async function makeMark(exam: Examiner, write: Bound, place: Place): Promise<Mark | undefined> {
  const change = changeBy(exam, write, place);
  const cause = change && (await make(exam, write, place, change.values));
  if (!change || !cause || cause.failed) return undefined;
  // By its address, a function is found whatever has become of its name.
  const readers = readersOf(exam, change, place).sort(
    (a, b) => Number(takes(a.read, "function")) - Number(takes(b.read, "function")),
  );
  for (const reader of readers) {
    if ((await showingNow(exam, [reader], place, change, change.fact))[0]) return { cause, change, reader };
  }
  return { cause, change, reader: undefined };
}

/** The readers that show a fact now. */
export async function showingNow(
  exam: Examiner,
  readers: Reader[],
  place: Place,
  change: Change,
  fact: AnswerFact | undefined,
): Promise<Reader[]> {
  if (fact === undefined) return [];
  const showing: Reader[] = [];
  for (const reader of readers) {
    const answers = await look(exam, reader, place, change, [fact].flat().join());
    if (!exam.holds(answers, { lacks: [fact] })) showing.push(reader);
  }
  return showing;
}

/** Takes a change back, and claims that the readers which showed it no longer do. Returns the answer to that. */
export async function takeBack(
  exam: Examiner,
  write: Bound,
  change: Change,
  place: Place,
  showing: Reader[],
  by?: Bound,
): Promise<Answer | undefined> {
  const { role, values = {} } = change.undo ?? {};
  const undoer = by ?? (role ? exam.playing(role)[0] : write);
  if (!undoer) return undefined;
  const cause = await make(exam, undoer, place, values);
  // To add an empty comment removes none.
  if (cause.failed || (undoer === write && termsOf(write.words).includes("add"))) return cause;
  for (const reader of showing) {
    const answers = await look(exam, reader, place, change, change.fact);
    exam.claim("write.read-back", answers, { lacks: [change.fact], cause });
  }
  return cause;
}
