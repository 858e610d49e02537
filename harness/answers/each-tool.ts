// The case of one operation: it works, says what is true, refuses what it cannot do, and changes only what it should.

import type { AnswerRole, Claim } from "../../cases/format/answers.ts";
import { crashIn, factsIn } from "../judge/observe/answer.ts";
import { type Answer, type Examiner, inWords, isDeclined } from "./examiner.ts";
import { HARDER_WRITES } from "./harder-writes.ts";
import { writeInside, writeOver } from "./inner-writes.ts";
import { askKnownAnswers, NEED_ANALYSIS, questionsFor } from "./known-answers.ts";
import { askNearNames, renameByLastByte, renameToTakenName, writeNearNames } from "./near-misses.ts";
import type { Values } from "./operations.ts";
import { at, nowhere, type Place } from "./program.ts";
import { isSureRead } from "./reach.ts";
import { type Change, changeBy, look, make, readBack, readersOf, showingNow, takeBack } from "./read-backs.ts";
import { type Bound, isAimed, isPlace, isRead, takes, termsOf } from "./roles.ts";
import type { State, Turn } from "./state.ts";
import { type Gap, notOffered, untested } from "./venue.ts";

/** More than the workers of a small pool. */
const OVERLAPPING = 5;
const MOST_LEFTOVERS = 100;
/** With no more, a write that is not taken back would spoil a function that later cases use. */
const FEWEST_SPARES = 12;
/** These need a function or bytes. Ghidra keeps comments, labels and references at any address, so others only warn. */
const NEEDS_A_PLACE = /^(decompile|disassemble|variables|callers|callees|bytes)$|function$|variable$|prototype|storage/;
const UNDOES: Partial<Record<AnswerRole, AnswerRole>> = {
  "delete-label": "add-label",
  "delete-bookmark": "add-bookmark",
  "delete-type": "add-type",
};

/** A call that no attempt got to work is the server's fault only if the arguments cannot be. */
export function neverWorked(exam: Examiner, answer: Answer, isSure = answer.operation.isSure): Gap {
  const { isWritten, role } = answer.operation;
  // Somebody else's Ghidra may be busy or locked.
  const isOursAlone = exam.venue.isOwn || isRead(role);
  const isValid = isWritten
    ? isSure || !role
    : isSure && isOursAlone && !isDeclined(answer) && !exam.mayBlameArguments(answer);
  if (isValid) exam.claim("answer.works", [answer], { outcome: "success" });
  const remedy = isDeclined(answer) ? "" : '. If other arguments would do, write them under "answers" in the target';
  return untested(`no call succeeded. ${inWords(answer)}${remedy}`);
}

export async function examineRead(turn: Turn): Promise<Gap | undefined> {
  const { exam, state, operation: read, place } = turn;
  const { file, functions, spares } = exam.program;
  const truth = exam.isAnalysed || !NEED_ANALYSIS.includes(read.role) ? file?.truth : undefined;
  const [question] = truth ? questionsFor(read, truth) : [];
  const values = question?.values ?? { ...exam.around(place), length: 8 };
  // Of several ways to say where, a server may take one for an empty place.
  const suits = (answer: Answer): boolean => !isAimed(read) || exam.holds([answer], { shows: question?.shows });
  const worked = await exam.work(read, values, { suits });
  if (worked.failed) return neverWorked(exam, worked);
  exam.settle(read, worked.template);
  if (truth) await askKnownAnswers(exam, read, truth, worked);
  await askByName(exam, worked, values, question?.shows);

  if (isAimed(read)) {
    const places = [...functions.toReversed(), ...spares].filter(({ failsToDecompile }) => !failsToDecompile);
    // Only the spare functions all have variables, callers and callees.
    if (/variables|call/.test(`${read.role}`)) places.unshift(...spares.slice(0, 2), ...functions.slice(0, 3));
    const calls = Array.from({ length: OVERLAPPING }, (_, index): [Bound, Values] => [
      read,
      { ...values, ...at(places[index % places.length] ?? place) },
    ]);
    await overlap(exam, calls);
    await askAboutNowhere(exam, worked, values);
  }
  await state.unchangedBy(worked, { level: read.hint === "read" ? undefined : "should" });
  return file && !truth
    ? untested("no read shows that Ghidra has analysed the program, so its answer was not judged")
    : undefined;
}

/** A parameter that is called a name has to take one, even if it also takes an address. */
async function askByName(
  exam: Examiner,
  { operation, template }: Answer,
  values: Values,
  shows: Claim["shows"],
): Promise<void> {
  const param = operation.params.find(({ path, name }) => /name/.test(name) && template[path] === "${address}");
  if (!param || values.function === undefined) return;
  const answer = await exam.call(operation, values, { ...template, [param.path]: "${function}" });
  if (!answer.failed) exam.claim("answer.true", [answer], { shows });
  else if (!exam.mayBlameArguments(answer)) exam.claim("answer.works", [answer], { outcome: "success" });
}

/** Sends some calls at once, and claims that each gets the answer that it gets alone. */
export async function overlap(exam: Examiner, calls: [Bound, Values][]): Promise<void> {
  const together: Answer[] = [];
  for (const sent of calls.map(([read, values]) => exam.send(read, values))) together.push(await sent.answer());
  for (const [index, [read, values]] of calls.entries()) {
    const answer = together[index] as Answer;
    // Decompiling is slow, and code says by itself whose it is.
    if (read.role === "decompile" && isCodeOf(exam, answer, values)) continue;
    const sameAs = await exam.call(read, values);
    if (read.role) exam.claim("answer.works", [sameAs], { outcome: "no-crash" });
    const isUnsteady = !exam.holds([answer], { sameAs }) && !exam.holds([await exam.call(read, values)], { sameAs });
    // A server may take one call at a time, and say so.
    const isTurnedAway = answer.failed && !crashIn(answer.result);
    if (!isUnsteady) exam.claim("answer.own", [answer], { sameAs, level: isTurnedAway ? "should" : undefined });
  }
}

function isCodeOf(exam: Examiner, answer: Answer, values: Values): boolean {
  const { functions, file } = exam.program;
  const own = functions.find(({ name }) => name === values.function);
  const strings = file?.truth.strings.filter(({ address }) => own?.references?.some(({ to }) => to === address)) ?? [];
  const lacks = functions.flatMap(({ name }) => (name === own?.name ? [] : name));
  return (
    own !== undefined &&
    strings.length > 0 &&
    exam.holds([answer], { shows: [own.name, ...strings.map(({ text }) => text)], lacks })
  );
}

/** Repeats a call that worked, about functions or an address that the program does not have. Returns the last answer. */
export async function askAboutNowhere(exam: Examiner, unlike: Answer, values: Values): Promise<Answer | undefined> {
  const { operation } = unlike;
  const { role, params, words } = operation;
  const { template, args } = unlike;
  const aimed = params.filter(({ path }) => isPlace(template[path]));
  const isOnFunction =
    aimed.some(({ name }) => /function|procedure/.test(name)) ||
    (takes(operation, "function") && termsOf(words).includes("function"));
  // To find nothing is a fair answer to a search, to a question about a range, and to an empty list of changes.
  const isSearch = aimed.some(({ name }) => name === "name") && params.some(({ name }) => /^(limit|exact)$/.test(name));
  const isRange = !role && /\b(list|search|find|range|ranges|before|after|next|prev|can)\b/.test(words.join(" "));
  if (aimed.length === 0 || isSearch || isRange || /[{[][}\]]/.test(JSON.stringify(args))) return undefined;

  const answer = await exam.call(operation, { ...values, ...nowhere(exam.answers.length + unlike.line) });
  const changes = role ? !isRead(role) : /\b(set|delete|rename|add)\b/.test(termsOf(words).join(" "));
  const isSure = NEEDS_A_PLACE.test(role ?? "") || (changes && isOnFunction);
  exam.claim("answer.refuses", [answer], { outcome: "failure", unlike, level: isSure ? undefined : "should" });
  // What it has wrongly accepted may have changed the program.
  if (!(role || isSure) || (changes && !answer.failed && takes(operation, "function"))) return answer;
  const last = (await askNearNames(exam, unlike, values, changes)) ?? answer;
  return answer.failed ? last : answer;
}

export async function examineWrite(turn: Turn): Promise<Gap | undefined> {
  const { exam, state, operation, place } = turn;
  const undone = UNDOES[operation.role ?? "open"];
  const [write] = undone ? exam.playing(undone) : [operation];
  if (write?.role === "set-storage") await declareParameter(turn);
  if (write?.role?.endsWith("-variable")) place.variables ??= await variablesOf(exam, place);
  const change = write && (await freshChange(exam, write, place));
  if (!write) return examineAny(turn);
  if (!change) return untested("the program has no variable, data or unused name that is known to be safe for it");
  const readers = readersOf(exam, change, place);
  const showed = await showingNow(exam, readers, place, change, change.old);
  const [keeper] = await showingNow(exam, readers.slice(0, 1), place, change, change.beside);

  const body = async () => {
    const written = await make(exam, write, place, change.values, (failed) => state.unchangedBy(failed));
    if (written.failed) return { written };
    const showing = await readBack(exam, written, change, place, readers, showed, write === operation);
    if (keeper && change.beside) {
      const now = await look(exam, keeper, place, change, change.beside);
      exam.claim("state.unchanged", now, { shows: [change.beside], cause: written });
    }
    // The functions that use some data show its name.
    if (write.role === "rename-data") await state.refresh();
    else await state.unchangedBy(written, { target: write.hint === "read" ? undefined : place });
    if (write === operation) await provokeInvalid(turn, change);
    return { written, showing };
  };
  const { written, showing } = await (change.readers.includes("variables") ? state.deeply(body) : body());
  if (written.failed) return write === operation ? neverWorked(exam, written) : examineAny(turn);
  const isSandbox = exam.venue.reach === "everything";
  if (write !== operation && isSandbox) await writeNearNames(turn, change, showing ?? [], true);
  if (write === operation && isSandbox)
    await settleAfter(
      state,
      await askAboutNowhere(exam, written, { ...exam.around(place), ...change.values, ...exam.mark(write.words) }),
    );
  const undo = await takeBack(exam, write, change, place, showing ?? [], write === operation ? undefined : operation);
  for (const { read } of showing ?? []) if (read.role === "type") exam.worked.add(read);
  if (write === operation && isSandbox) {
    if (undo?.failed === false) await writeNearNames(turn, change, showing ?? [], false);
    if (write.role === "set-comment") await writeOver(turn, showing ?? []);
    if (write.role === "set-comment" || write.role === "add-bookmark") await writeInside(turn);
    if (exam.program.spares.length > FEWEST_SPARES) {
      if (write.role === "rename-function") {
        await renameByLastByte(turn);
        await renameToTakenName(turn);
      }
      await HARDER_WRITES[write.role ?? "open"]?.(exam, write);
    }
  }
  await state.refresh();
  if (write !== operation && undo?.failed) return neverWorked(exam, undo);
  if (undo?.failed && exam.venue.reach !== "everything")
    return untested(`its change could not be taken back. ${inWords(undo)}`);
  if (showing) return undefined;
  // The server reads comments, though perhaps not of this kind.
  const gap = readers.some(({ read }) => read.role === "comments") ? untested : notOffered;
  return gap("it succeeded, and no read of the server's shows the change");
}

/** An earlier run on the same program may have left its marks. */
async function freshChange(exam: Examiner, write: Bound, place: Place): Promise<Change | undefined> {
  for (let left = MOST_LEFTOVERS; left > 0; left--) {
    const change = changeBy(exam, write, place);
    if (!change) return undefined;
    for (const read of exam.playing(...change.readers).filter(({ templates }) => templates.length > 1))
      await exam.work(read, exam.around(place));
    if (exam.venue.reach === "everything" || !change.fact.startsWith("Marked")) return change;
    const leftovers = await showingNow(exam, readersOf(exam, change, place), place, change, change.fact);
    if (leftovers.length === 0) return change;
  }
  return undefined;
}

/** Only in a sandbox, since what a server wrongly accepts could not be taken back. */
async function provokeInvalid({ exam, state, operation, place }: Turn, { values, invalid }: Change): Promise<void> {
  if (!invalid || exam.venue.reach !== "everything") return;
  await settleAfter(state, await exam.call(operation, { ...exam.around(place), ...values, ...invalid }));
}

async function settleAfter(state: State, write: Answer | undefined): Promise<void> {
  if (write) await (write.failed ? state.unchangedBy(write) : state.refresh());
}

/** Where they are not known, the first that Ghidra has named. */
async function variablesOf(exam: Examiner, place: Place): Promise<Place["variables"]> {
  for (const read of exam.playing("variables", "decompile")) {
    const [name] =
      /\b((local|param)_\w+|[a-z]+Var\d+)\b/.exec(factsIn((await exam.work(read, at(place))).result)) ?? [];
    if (name) return [{ name, stackOffset: 0 }];
  }
  return undefined;
}

async function declareParameter({ exam, state, place }: Turn): Promise<void> {
  const [declare] = exam.playing("set-prototype");
  if (declare) await make(exam, declare, place, { prototype: `int ${place.name}(int nCount)` });
  await state.refresh();
}

export async function examineDryRun({ exam, state, operation, place }: Turn): Promise<Gap | undefined> {
  const flag = operation.params.find(({ name }) => name === "dry_run");
  const change = changeBy(exam, operation, place);
  if (!flag || !change) return notOffered(`${operation.id} offers no dry run`);
  const trial = {
    ...operation,
    role: undefined,
    templates: operation.templates.map((each) => ({ ...each, [flag.path]: true })),
  };
  const cause = await exam.work(trial, { ...exam.around(place), ...change.values });
  if (cause.failed) return neverWorked(exam, cause);
  await state.unchangedBy(cause);
  // If the server lost the flag, the change is taken back.
  const [reader] = readersOf(exam, change, place);
  if (reader && exam.holds(await look(exam, reader, place, change, change.fact), { shows: [change.fact] }))
    await takeBack(exam, operation, change, Object.assign(place, { name: change.values.new }), []);
  await state.refresh();
  return undefined;
}

/** For an operation of which nothing but its name and its schema is known. */
export async function examineAny(turn: Turn): Promise<Gap | undefined> {
  const { exam, state, operation, place } = turn;
  const fresh = (): Values => ({
    ...exam.around(place),
    ...exam.mark(operation.words),
    binary: exam.values.otherBinary,
  });
  const reads = operation.hint === "read" || isSureRead(operation);
  const onFailure = reads ? undefined : (failed: Answer) => state.unchangedBy(failed);
  const worked = await exam.work(operation, fresh(), { onFailure });
  if (reads) {
    if (!worked.failed) await askAboutNowhere(exam, worked, fresh());
    await state.unchangedBy(worked, { level: operation.hint === "read" || worked.failed ? undefined : "should" });
  } else if (!worked.failed && (await state.refresh()) && exam.venue.reach === "everything") {
    await settleAfter(state, await askAboutNowhere(exam, worked, fresh()));
  }
  return worked.failed ? neverWorked(exam, worked, false) : undefined;
}
