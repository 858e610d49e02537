// Takes a server as far as showing a program. A server that is not ready would pass every check that expects an error.

import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { AnswerFact } from "../../cases/format/answers.ts";
import { wordsOf } from "../../cases/format/effects.ts";
import { distinct } from "../../cases/format/io/lists.ts";
import { leavesOf } from "../judge/observe/answer.ts";
import { type Answer, type Examiner, inWords } from "./examiner.ts";
import { wholeOf } from "./listings.ts";
import { PLACEHOLDERS, placeholdersOf, type Values } from "./operations.ts";
import { at, chainIn, fileShownBy, type KnownFile, knownFiles, programListedIn, programOf } from "./program.ts";
import { refusalOf } from "./reach.ts";
import { type Bound, isHandle } from "./roles.ts";

const LONGEST_POLL_MS = 1000;
/** How long the other signs of analysis may lag behind the first, if it was seen at work and if it was not. */
const LAG_SECONDS = { atWork: 10, atRest: 0.5 };
const MOST_WITNESSES = 4;

/** A read that has shown a program, and how the calls name that program. */
export interface Witness {
  answer: Answer;
  handle: unknown;
  /** Absent if it is no fixture. */
  file?: KnownFile | undefined;
}

/** Returns the witness, or else why there is none. */
export async function showProgram(exam: Examiner): Promise<Witness | string> {
  const { answers, hasBinary, paths } = exam.venue;
  const mistake = mistakeIn(exam);
  if (mistake) return mistake;
  if (witnessesOf(exam).length === 0)
    return 'no tool is known to list or decompile functions. Give one its role under "answers" in the target';
  return exam.patiently(async () => {
    for (const { call, args = {} } of answers?.setup ?? []) {
      const operation = exam.operations.find(({ tool }) => tool.name === call);
      if (!operation) return `the target's setup calls ${call}, which the server does not list`;
      const refusal = exam.venue.reach === "reads" && refusalOf(operation, exam);
      if (refusal) return `the target's setup calls ${call}, and ${refusal.reason}`;
      const answer = await exam.call({ ...operation, fixed: {} }, {}, args);
      if (answer.failed) return inWords(answer);
      // A second project would put the first away, with the program in it.
      if (!operation.role && Object.keys(operation.fixed).length === 0) exam.worked.add(operation);
    }
    const witness = hasBinary ? await awaitProgram(exam, paths.binary) : await openOrFind(exam);
    if (typeof witness === "string") return witness;
    exam.values = { ...exam.values, program: witness.handle, programName: witness.file?.name };
    exam.program = (witness.file ? programOf(witness.file) : programListedIn(witness.answer.result)) ?? exam.program;
    if (witness.file) await awaitAnalysis(exam, witness.file);
    await keepIntactSpares(exam);
    return witness;
  });
}

/** A misspelt name would silently leave a tool unbound, or an argument out. */
function mistakeIn({ venue: { answers }, operations }: Examiner): string | undefined {
  const stranger = Object.keys(answers?.tools ?? {}).find(
    (name) => !operations.some(({ id, tool }) => name === id || name === tool.name),
  );
  if (stranger) return `the target binds ${stranger}, which the server does not list. Remove it under "answers"`;
  const unknown = placeholdersOf(answers ?? {}).find((name) => !PLACEHOLDERS.includes(name));
  return unknown && `the target has \${${unknown}} under "answers". Use one of: ${PLACEHOLDERS.join(", ")}`;
}

/** Somebody, or an earlier server on the same project, may have renamed or deleted some. */
async function keepIntactSpares(exam: Examiner): Promise<void> {
  const { spares } = exam.program;
  const [lister] = exam.playing("functions", "symbols");
  if (!lister || spares.length < 2) return;
  const shows = spares.map(({ name }) => name);
  const listing = await wholeOf(exam, lister, {}, (pages) => exam.holds(pages, { shows }));
  const intact = spares.filter(({ name }) => exam.holds(listing, { shows: [name] }));
  if (intact.length > 1) exam.program.spares = intact;
}

async function openOrFind(exam: Examiner): Promise<Witness | string> {
  const { binary } = exam.venue.paths;
  const opened = await openProgram(exam, binary);
  if (opened && !opened.failed) return awaitProgram(exam, binary, opened);
  const found = await lookForProgram(exam, binary);
  return typeof found === "string" && opened ? inWords(opened) : found;
}

/** The answer of the first tool that opens the file, or else of the first that was tried. */
export async function openProgram(exam: Examiner, binary: string): Promise<Answer | undefined> {
  const answers: Answer[] = [];
  for (const opener of exam.playing("open")) {
    const answer = await workWithToken(exam, opener, { binary });
    if (!answer.failed) return answer;
    answers.push(answer);
  }
  return answers[0];
}

/** A server may import a file in the background, and show nothing or only other programs until then. */
export async function awaitProgram(
  exam: Examiner,
  binary: string,
  opened?: Answer,
  seconds = exam.venue.startSeconds,
): Promise<Witness | string> {
  let found: Witness | string = "";
  await poll(seconds, async () => {
    found = await lookForProgram(exam, binary, opened);
    return typeof found !== "string" && (found.file === undefined || found.file.name === basename(binary));
  });
  return found;
}

export async function poll(seconds: number, isDone: () => Promise<boolean>): Promise<boolean> {
  const deadline = performance.now() + seconds * 1000;
  for (let ms = 50; !(await isDone()); ms = Math.min(ms * 2, LONGEST_POLL_MS)) {
    if (performance.now() + ms > deadline) return false;
    await sleep(ms);
  }
  return true;
}

function witnessesOf(exam: Examiner): Bound[] {
  return exam.playing("functions", "symbols", "decompile", "strings", "function").slice(0, MOST_WITNESSES);
}

/** Asks once, under each name that the file may have. */
export async function lookForProgram(exam: Examiner, binary: string, opened?: Answer): Promise<Witness | string> {
  const [fixture, , elf64] = knownFiles();
  const wanted = knownFiles().find(({ name }) => name === basename(binary)) ?? fixture;
  const { middle } = chainIn(wanted.truth);
  const seen: Witness[] = [];
  for (const handle of await handlesOf(exam, binary, opened)) {
    for (const read of witnessesOf(exam)) {
      const values = { ...at(middle), program: handle };
      const suits = ({ result, args }: Answer): boolean => fileShownBy(result, args) !== undefined;
      const answer = await workWithToken(exam, read, values, suits);
      const witness = { answer, handle, file: answer.failed ? undefined : fileShownBy(answer.result, answer.args) };
      if (witness.file === wanted || witness.file === elf64) return witness;
      seen.push(witness);
    }
  }
  const isOwn = ({ answer }: Witness): boolean =>
    answer.operation.role === "functions" && !answer.failed && programListedIn(answer.result) !== undefined;
  return seen.find(({ file }) => file) ?? seen.find(isOwn) ?? inWords((seen[0] as Witness).answer);
}

/** MCP leaves the token to the client. A server that needs one is reported, and then given one, to hide nothing else. */
async function workWithToken(
  exam: Examiner,
  read: Bound,
  values: Values,
  suits?: (answer: Answer) => boolean,
): Promise<Answer> {
  const answer = await exam.work(read, values, { suits });
  if (!answer.failed || exam.sendsToken) return answer;
  exam.sendsToken = true;
  const withToken = await exam.call(read, values, answer.template);
  exam.sendsToken = false;
  if (withToken.failed) return answer;
  // It may only have become ready in between. A file is opened only once.
  const again = read.role === "open" ? answer : await exam.call(read, values, answer.template);
  exam.sendsToken = !exam.claim("answer.works", [again], { outcome: "success" });
  return withToken;
}

/** What the calls may have to name a file by, the likeliest first. Undefined stands for not naming it. */
export async function handlesOf(exam: Examiner, binary: string, opened?: Answer): Promise<unknown[]> {
  const params = witnessesOf(exam).flatMap(({ params, templates }) =>
    placeholdersOf(templates).includes("program") ? params.filter(isHandle) : [],
  );
  if (params.length === 0) return [undefined];
  const [lister] = exam.playing("programs");
  const listing = lister && (await exam.work(lister, {}));
  const [own = [], listed = []] = [opened, listing].map((answer) =>
    answer && !answer.failed ? leavesOf(answer.result) : [],
  );
  const isId = (key: string): boolean =>
    params.some((param) => [param.name, "id", "handle"].includes(wordsOf(key).join("_")));
  const wordsIn = (leaves: typeof own): string[] =>
    leaves.flatMap(({ value }) => String(value).match(/[\w./-]*\w/g) ?? []);
  // Somebody else may have opened the elf64 fixture.
  const names = [basename(binary), ...(exam.venue.isOwn ? [] : [knownFiles()[2].name])];
  const name = names.find((each) => listed.some(({ value }) => `${value}`.includes(each))) ?? basename(binary);
  const ofFile = listed.filter(({ row }) => JSON.stringify(row).includes(name));
  const wantsId = params.some((param) => /session|id$/.test(param.name));
  const shown = [
    ...[...own, ...ofFile].filter(({ key }) => isId(key)).map(({ value }) => value),
    ...(wantsId
      ? wordsIn([...own, ...ofFile].filter(({ key }) => key === "")).filter((word) => /^(?=.*\d)[\w-]{6,}$/.test(word))
      : []),
    ...wordsIn([...ofFile, ...own])
      .filter((word) => word.includes(name))
      .sort((a, b) => a.length - b.length),
  ];
  const ofAnother = listed.filter(({ key }) => isId(key) || /^(name|path|)$/.test(key)).map(({ value }) => value);
  const isNeeded = params.every(({ required }) => required);
  return distinct([...shown.slice(0, 3), ...(isNeeded ? [name, `/${name}`, ...ofAnother.slice(0, 2)] : [undefined])]);
}

/** Ghidra knows a file's symbols at once. Its references, strings and variables come with the analysis. */
async function awaitAnalysis(exam: Examiner, { truth }: KnownFile): Promise<void> {
  const { caller, middle, callee, into } = chainIn(truth);
  const [{ text } = { text: "" }] = truth.strings;
  const calledFrom = [caller.name, caller.address, into];
  const signs: [Bound | undefined, Values, AnswerFact][] = [
    [exam.playing("references-to", "references")[0], at(middle), calledFrom],
    [exam.playing("callers")[0], at(middle), calledFrom],
    [exam.playing("callees")[0], at(middle), [callee.name, callee.address]],
    [exam.playing("strings")[0], { filter: text.slice(0, 10), limit: 1000 }, text],
  ];
  const offered = signs.filter(([read]) => read);
  let shown = 0;
  const count = async (): Promise<number> => {
    shown = 0;
    for (const [read, values, fact] of offered) {
      const suits = (answer: Answer): boolean => exam.holds([answer], { shows: [fact] });
      if (read && suits(await exam.work(read, values, { suits }))) shown += 1;
    }
    return shown;
  };
  const atFirst = await count();
  const [analyser] =
    atFirst === 0
      ? exam.playing("analyze").toSorted((a, b) => Number(b.words.includes("wait")) - Number(a.words.includes("wait")))
      : [];
  if (analyser) await exam.work(analyser, {});
  const { startSeconds, isOwn } = exam.venue;
  // Nothing is to come in a program that somebody else has opened.
  if (atFirst === 0 && offered.length > 0 && isOwn) await poll(startSeconds, async () => (await count()) > 0);
  if (shown > 0 && shown < offered.length)
    await poll(atFirst === 0 ? LAG_SECONDS.atWork : LAG_SECONDS.atRest, async () => (await count()) === offered.length);
  exam.isAnalysed = shown > 0 || (analyser !== undefined && offered.length === 0);
}

/** Whether the program of the witness is still the one that the calls reach. */
export async function stillShows(exam: Examiner, { answer: { operation }, file }: Witness): Promise<boolean> {
  const { result, failed, args } = await exam.call(operation, at(chainIn((file ?? knownFiles()[0]).truth).middle));
  return !failed && fileShownBy(result, args) === file;
}
