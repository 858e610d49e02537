// What shows only when a program is opened once more: a call that lands in the wrong one, and a write that is not kept.

import { writeFileSync } from "node:fs";
import { type Answer, type Examiner, inWords } from "./examiner.ts";
import { at, chainIn, knownFiles, nowhere, type Place, programOf, signsOf } from "./program.ts";
import { isSureRead } from "./reach.ts";
import { changeBy, look, type Mark, makeMark, readersOf } from "./read-backs.ts";
import { type Bound, isAimed, isRead, takes, termsOf } from "./roles.ts";
import { awaitProgram, lookForProgram, openProgram, type Witness } from "./setup.ts";
import { stageOf } from "./stages.ts";
import { type Gap, notOffered, untested } from "./venue.ts";

const MARKING = [
  "set-comment",
  "rename-function",
  "add-label",
  "add-bookmark",
  "set-prototype",
  "rename-variable",
] as const;

/** With the second program opened last, each call that names the first has to reach the first. */
export async function examineTwoPrograms(exam: Examiner): Promise<Gap | undefined> {
  const [fixture, other] = knownFiles();
  const { otherBinary } = exam.venue.paths;
  const opened = await exam.patiently(() => openProgram(exam, otherBinary));
  if (!opened) return notOffered("no tool opens a file");
  if (opened.failed) return untested(`the second program was not opened. ${inWords(opened)}`);
  const second = await exam.patiently(() => awaitProgram(exam, otherBinary, opened));
  if (typeof second === "string") return untested(`the second program was not shown. ${second}`);
  if (second.file !== other) {
    if (second.handle === undefined)
      return notOffered("no call names a program, and the second does not replace the first");
    const isOfThird = exam.claim("program.named", [second.answer], { lacks: signsOf(fixture) });
    return isOfThird ? untested(`the second program was not shown. ${inWords(second.answer)}`) : undefined;
  }
  if (!exam.operations.some((each) => takes(each, "program")))
    return notOffered("no call names a program, and the second replaces the first");
  const naming = [...exam.worked].filter((each) => takes(each, "program"));
  const values = { ...exam.around(chainIn(fixture.truth).middle), length: 8 };
  const [probe] = exam.playing("functions", "symbols", "decompile").filter((read) => naming.includes(read));
  if (!probe || exam.values.program === undefined)
    return untested("no call that lists or decompiles functions names the first program");
  // It may hold one program at a time, or have lost the first. A refusal does not tell which.
  const first = await exam.call(probe, values);
  if (first.failed) return untested(`the first program cannot be read once the second is open. ${inWords(first)}`);

  // A tool that is about programs may well tell of both.
  const isOfOne = (words: string[]): boolean => !termsOf(words).some((term) => /^(program|project)$/.test(term));
  for (const read of naming.filter((each) => (isRead(each.role) || isSureRead(each)) && isOfOne(each.words)))
    exam.claim("program.named", [await exam.call(read, values)], { lacks: signsOf(other) });
  for (const runner of naming) await examineScript(exam, runner, other.name);
  await examineOtherWrites(exam, naming, second);
  return examineWritesToFirst(exam, naming, second);
}

/** A script says which program it runs on, in capitals, since the result may name the current one for other reasons. */
async function examineScript(exam: Examiner, runner: Bound, unwanted: string): Promise<void> {
  const [template = {}] = runner.templates;
  const { path } = runner.params.find(({ name, path }) => /^(code|script)$/.test(name) && path in template) ?? {};
  if (path === undefined) return;
  const code = `${template[path]}`.endsWith(";")
    ? "println(currentProgram.getName().toUpperCase());"
    : "print(currentProgram.getName().upper())";
  const answer = await exam.call(runner, exam.mark(runner.words), { ...template, [path]: code });
  exam.claim("program.named", [answer], { lacks: [unwanted.toUpperCase()] });
}

/** What a write without a role does is not known, but the name or text that it was given must not be in the second. */
async function examineOtherWrites(exam: Examiner, naming: Bound[], second: Witness): Promise<void> {
  const writes = naming.filter(
    (each) =>
      !each.role &&
      /^(adds|changes)$/.test(stageOf(each)) &&
      isAimed(each) &&
      (takes(each, "new") || takes(each, "text")),
  );
  const place = writes[0] && exam.takeSpare();
  if (!place) return;
  const made: [mark: string, cause: Answer][] = [];
  for (const write of writes) {
    const marks = exam.mark(write.words);
    made.push([marks.mark, await exam.call(write, { ...exam.around(place), ...marks })]);
  }
  const there: Answer[] = [];
  for (const read of exam.playing("function", "decompile", "comments", "labels", "bookmarks", "variables"))
    if (naming.includes(read)) there.push(await exam.call(read, { ...at(place), program: second.handle }));
  for (const [mark, cause] of made) {
    const showing = there.filter((answer) => !exam.holds([answer], { lacks: [mark] }));
    exam.claim("program.named", showing, { lacks: [mark], cause });
  }
}

/** No write to the first program may show in the second, which has the same spare functions. */
async function examineWritesToFirst(exam: Examiner, naming: Bound[], second: Witness): Promise<Gap | undefined> {
  const writes = exam.playing(...MARKING).filter((each) => naming.includes(each));
  if (writes.length === 0) return undefined;
  const place = exam.takeSpare();
  const twin = programOf(knownFiles()[1]).spares.find(({ address }) => address === place?.address);
  if (!place || !twin) return untested("the two programs share no spare function to write to");
  let isAnySought = false;
  for (const write of writes) {
    const { change, cause } = (await makeMark(exam, write, place)) ?? {};
    const reader =
      change &&
      readersOf(exam, change, twin).find(
        ({ read }) => naming.includes(read) && change.owners.includes(read.role ?? "open"),
      );
    if (!change || !reader) continue;
    const there = await look(exam, reader, twin, change, change.fact, { program: second.handle });
    // A reader that ignores its program is reported as that.
    exam.claim("program.named", there, { lacks: [change.fact], cause });
    // A read that fails lacks everything.
    isAnySought ||= there.some(({ failed }) => !failed);
  }
  return isAnySought ? undefined : untested("no write to the first program could be made and looked for in the second");
}

/** Writes, saves, and opens the program again. */
export async function examineSaving(exam: Examiner): Promise<Gap | undefined> {
  const [save] = exam.playing("save");
  if (!save) return notOffered("no tool saves a program");
  const place = exam.takeSpare() as Place;
  const marks: Mark[] = [];
  for (const role of ["set-comment", "rename-function"] as const) {
    const write = exam.playing(role).find((each) => exam.worked.has(each));
    if (!write) continue;
    await provokeRefusals(exam, write, place);
    const mark = await makeMark(exam, write, place);
    if (mark?.reader) marks.push(mark);
  }
  if (marks.length === 0) return notOffered("no write can be read back");
  const cause = await exam.work(save, {});
  if (cause.failed) return untested(inWords(cause));

  const readBack = async (counts: boolean): Promise<boolean | undefined> => {
    const witness = await exam.patiently(() => reopen(exam));
    if (!witness) return undefined;
    exam.values.program = witness.handle;
    let isKept = true;
    for (const { change, reader } of marks) {
      const answers = reader ? await look(exam, reader, place, change, change.fact) : [];
      isKept = exam.claimIf(counts, "write.saved", answers, { shows: [change.fact], cause }) && isKept;
    }
    return isKept;
  };
  // If the server has no other way to what it saved, a write that this way does not show is lost.
  const opens = ({ words, role }: Bound): boolean =>
    role !== "programs" && termsOf(words).some((term) => /^(open|restore)$/.test(term));
  const isOnlyWay = exam.operations.filter(opens).length === 1 && exam.playing("open", "close").length > 1;
  let isKept = await readBack(isOnlyWay);
  if (isKept === false && !isOnlyWay) {
    // It may have imported the file afresh. While that holds the other program, it can show the first only from a project.
    const { binary } = exam.venue.paths;
    const [fixture, other] = knownFiles();
    writeFileSync(binary, other.bytes);
    isKept = await readBack(true).finally(() => writeFileSync(binary, fixture.bytes));
  }
  return isKept === undefined
    ? untested("the saved program could not be opened again, by a tool or by a new start")
    : undefined;
}

/** An aborted transaction inside an open one may cost writes that every read still shows, once the program is saved. */
async function provokeRefusals(exam: Examiner, write: Bound, place: Place): Promise<void> {
  await exam.call(write, { ...changeBy(exam, write, place)?.values, ...nowhere(exam.answers.length) });
  const declare = exam.playing("set-prototype").find((each) => exam.worked.has(each));
  if (declare) await exam.call(declare, { ...exam.around(place), ...changeBy(exam, declare, place)?.invalid });
}

async function reopen(exam: Examiner): Promise<Witness | undefined> {
  const { paths, hasBinary, stepSeconds } = exam.venue;
  const [fixture] = knownFiles();
  const ifFixture = (found: Witness | string) =>
    typeof found !== "string" && found.file === fixture ? found : undefined;
  const byTool = async (): Promise<Witness | undefined> => {
    // A project knows it by its name.
    for (const binary of [`/${fixture.name}`, paths.binary]) {
      const opened = await openProgram(exam, binary);
      const found = opened && !opened.failed && ifFixture(await lookForProgram(exam, paths.binary, opened));
      if (found) return found;
    }
    return undefined;
  };
  const [close] = exam.playing("close");
  const isClosed =
    close && !(await exam.work(close, {})).failed && !ifFixture(await lookForProgram(exam, paths.binary));
  const reopened = isClosed && (await byTool());
  if (reopened) return reopened;
  if (!(await exam.restart(false))) return undefined;
  return (hasBinary && ifFixture(await awaitProgram(exam, paths.binary, undefined, stepSeconds))) || byTool();
}
