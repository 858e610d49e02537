// The cases of the answers suite, in the order in which they disturb one another least.

import { type AnswerRole, type Examination, isAskedFor, WRITE_ROLES } from "../../cases/format/answers.ts";
import { examineAny, examineDryRun, examineRead, examineWrite, neverWorked, overlap } from "./each-tool.ts";
import { Examiner } from "./examiner.ts";
import { HARDER_WRITES } from "./harder-writes.ts";
import { at, knownFiles, type Place } from "./program.ts";
import { examineSaving, examineTwoPrograms } from "./programs.ts";
import { isSureRead, refusalOf } from "./reach.ts";
import { changeBy, make } from "./read-backs.ts";
import { type Bound, isRead } from "./roles.ts";
import { examineDeletion, examineEdits } from "./sequences.ts";
import { showProgram, stillShows, type Witness } from "./setup.ts";
import { inStage, type Stage } from "./stages.ts";
import { State, type Turn } from "./state.ts";
import { type Gap, notAllowed, notOffered, untested, type Venue } from "./venue.ts";

type Outcome = Promise<Gap | undefined>;

interface Entry {
  id: string;
  title: string;
  run(): Outcome;
  /** It needs nothing that the cases before it have made or learned. */
  standsAlone?: boolean;
  /** The cases before it may have closed the program, or put another in its place. */
  isLate?: boolean;
}

/** Each costs a start of Ghidra. */
const MOST_RECOVERIES = 4;
const READS_AT_ONCE = 8;

const ROUND_TRIPS: Record<string, AnswerRole> = {
  name: "rename-function",
  comment: "set-comment",
  label: "add-label",
  type: "add-type",
  prototype: "set-prototype",
  bookmark: "add-bookmark",
};

/** Takes a server through the suite that `firstId` is in. That case shows that the server is ready for the others. */
export async function examine(venue: Venue, firstId: string, examination: Examination): Promise<void> {
  const exam = new Examiner(venue);
  const state = new State(exam);
  // Like any case, each has its profile and its transport after its name.
  const placed = firstId.replace(/^[^@]*/, "");
  const entries = firstId.startsWith("round-trip/") ? roundTrips(exam, state) : entriesOf(exam, state);
  const all = entries.map((entry) => ({ ...entry, id: entry.id + placed }));
  const asked = all.filter(({ id }) => isAskedFor(id, examination));
  let witness: Witness | undefined;
  const prepare = async (): Outcome => {
    witness = undefined;
    const found = await showProgram(exam);
    if (typeof found === "string") return exam.abandon(`the server has shown no program: ${found}`);
    venue.log.append({ kind: "witness", step: found.answer.line, ...(found.file && { fixture: found.file.name }) });
    await state.survey();
    witness = found;
    return undefined;
  };
  const ids = [firstId, ...all.map(({ id }) => id)];
  const unmatched = examination.grep?.find((text) => !ids.some((id) => id.includes(text)));
  const mistake =
    unmatched !== undefined
      ? `--grep ${unmatched}: no case has this in its id. Check it against the server's tools`
      : !ids.some((id) => isAskedFor(id, examination)) && "the options select none of the suite's cases";
  let isUp = await exam.inCase(firstId, "The server shows a program", async () =>
    mistake ? exam.abandon(mistake) : prepare(),
  );
  if (!witness) return;

  const last =
    venue.reach === "everything" ? all.findLastIndex((each) => asked.includes(each) && !each.standsAlone) : -1;
  let recoveries = 0;
  for (const entry of all.filter((each, index) => asked.includes(each) || index < last)) {
    isUp = await exam.inCase(entry.id, entry.title, async () => {
      if (!isUp || !witness || !(entry.isLate || (await stillShows(exam, witness)))) {
        // Outside a sandbox, somebody may have opened another program.
        const canRecover = recoveries++ < MOST_RECOVERIES && (!isUp || venue.reach === "everything");
        if (canRecover) await exam.restart(true);
        witness = undefined;
        if (canRecover) await prepare();
        if (!witness) recoveries = MOST_RECOVERIES;
      }
      if (entry.isLate && witness) await state.refresh();
      return witness ? entry.run() : exam.abandon("it was not run, because the server no longer shows the program");
    });
  }
}

function turnOf(exam: Examiner, state: State, operation: Bound): Turn {
  const { spares, functions } = exam.program;
  return { exam, state, operation, place: (spares[0] ?? functions[0]) as Place };
}

function entriesOf(exam: Examiner, state: State): Entry[] {
  const { operations, worked } = exam;
  const ofTool = (operation: Bound, run: (turn: Turn) => Outcome, traits?: Partial<Entry>): Entry => ({
    id: `answers/tools/${operation.id}`,
    title: operation.role ? `${operation.id} works in the role ${operation.role}` : `${operation.id} works`,
    async run() {
      // It has opened, saved or made something for an earlier case, and a second time may rightly be refused.
      if (worked.has(operation)) return undefined;
      const gap = refusalOf(operation, exam) ?? (await run(turnOf(exam, state, operation)));
      const hasSucceeded = exam.answers.some((answer) => answer.operation === operation && !answer.failed);
      if (hasSucceeded && gap?.cause !== "harness") worked.add(operation);
      return gap;
    },
    ...traits,
  });
  const thenRefresh = (gap: Gap | undefined): Outcome => state.refresh().then(() => gap);
  const across = (name: string, title: string, run: (exam: Examiner, state: State) => Outcome): Entry => ({
    id: `answers/${name}`,
    title,
    run: () => run(exam, state).then(thenRefresh),
  });

  const withRole = (...roles: AnswerRole[]): Bound[] =>
    roles.flatMap((role) => operations.filter((each) => each.role === role));
  const reads = operations.filter(({ role }) => isRead(role) && role !== "type");
  const writes = withRole(...WRITE_ROLES.filter((role) => role !== "add-function" && role !== "delete-function"));
  const [deleters, creators] = [withRole("delete-function"), withRole("add-function")];
  const others = operations.filter((each) => ![reads, writes, deleters, creators].flat().includes(each));
  const staged = (stage: Stage, run = examineAny, traits?: Partial<Entry>): Entry[] =>
    inStage(stage, others).map((operation) => ofTool(operation, run, traits));

  return [
    {
      ...across("fixture", "The open program is the fixture, so its answers are known", examineFixture),
      standsAlone: true,
    },
    ...reads.map((read) => ofTool(read, examineRead, { standsAlone: true })),
    // A harder write is checked only by a read that has passed its own case.
    ...writes.map((write) => ofTool(write, examineWrite, { standsAlone: !HARDER_WRITES[write.role ?? "open"] })),
    across("control", "The reads that show the program to be unchanged can see a change", examineControl),
    ...staged("lists"),
    ...(["adds", "changes", "reads", "deletes"] as const).flatMap((stage) => staged(stage, amongThings)),
    across("overlap", "Different reads that overlap get their own answers", examineOverlap),
    { ...across("cancel", "The server outlives a cancelled call", examineCancel), standsAlone: true },
    across("sequence", "Each write outlasts the writes after it, and those that fail", inSandbox(examineEdits)),
    ...deleters.map((deleter) => ofTool(deleter, () => examineDeletion(exam, deleter).then(thenRefresh))),
    ...creators.map((creator) => ofTool(creator, examineAny)),
    across("save", "A saved write is there when the program is opened again", inSandbox(examineSaving, true)),
    across("two-programs", "A call reaches only the program that it names", inSandbox(examineTwoPrograms, true)),
    ...staged("spoils", (turn) => examineAny({ ...turn, place: exam.takeSpare() ?? turn.place }), { isLate: true }),
    ...staged("manages", examineAny, { isLate: true }),
    ...staged("closes", examineAny, { isLate: true }),
    ...staged("ends", examineEnding, { isLate: true }),
  ];
}

function inSandbox(run: (exam: Examiner) => Outcome, needsFixture = false): (exam: Examiner) => Outcome {
  return async (exam) => {
    if (exam.venue.reach !== "everything")
      return notAllowed("its changes cannot be undone, so it runs only in a sandbox");
    return needsFixture && exam.program.file !== knownFiles()[0]
      ? notOffered("the open program is not the fixture")
      : run(exam);
  };
}

async function examineFixture(exam: Examiner): Outcome {
  const { hasBinary, isOwn } = exam.venue;
  if (exam.program.file) return undefined;
  if (hasBinary || exam.playing("open").length > 0)
    return untested("the server was given the fixture and shows another program, so no answer is known");
  return (isOwn ? notOffered : notAllowed)(
    "the server shows a program of its own, so only the rules that need no known answer ran",
  );
}

/** The tools that work on a structure, a label, a bookmark or a parameter need one. */
async function amongThings(turn: Turn): Outcome {
  const { exam, state, place } = turn;
  if (exam.venue.reach === "everything" && !exam.program.made) {
    exam.program.made = {};
    for (const write of exam
      .playing("add-type", "add-label", "add-bookmark", "set-prototype")
      .filter((each) => exam.worked.has(each))) {
      const { values = {} } = changeBy(exam, write, place) ?? {};
      await make(exam, write, place, values);
      exam.program.made.typeName ??= values.typeName;
    }
    await state.refresh();
  }
  return examineAny(turn);
}

async function examineEnding({ exam, operation }: Turn): Outcome {
  exam.venue.expectEnd?.();
  const answer = await exam.send(operation, {}, undefined, { orSkip: "the server ended without an answer" }).answer();
  return answer.failed ? neverWorked(exam, answer, false) : undefined;
}

async function examineControl({ worked, venue }: Examiner, state: State): Outcome {
  if (state.hasSeenChange) return undefined;
  const so = "so nothing shows that a call left the program unchanged";
  if ([...worked].some(({ role }) => WRITE_ROLES.some((each) => each === role)))
    return untested(`no read has shown a write, ${so}`);
  return venue.reach === "everything"
    ? notOffered(`no write has worked, ${so}`)
    : notAllowed(`no write was made, ${so}`);
}

async function examineOverlap(exam: Examiner): Outcome {
  const { spares, functions } = exam.program;
  const values = { ...exam.around((spares[0] ?? functions[0]) as Place), length: 8 };
  const reads = [...exam.worked].filter((each) => isRead(each.role) || isSureRead(each));
  for (let from = 0; from < reads.length; from += READS_AT_ONCE)
    await overlap(
      exam,
      reads.slice(from, from + READS_AT_ONCE).map((read) => [read, values]),
    );
  return reads.length > 0 ? undefined : untested("no read has worked");
}

async function examineCancel(exam: Examiner): Outcome {
  const [read] = exam.playing("decompile", "functions", "symbols");
  if (!read) return notOffered("no tool decompiles or lists functions");
  const values = at(exam.program.functions[0] as Place);
  const before = await exam.work(read, values);
  if (before.failed) return untested(`${read.id} fails before any call is cancelled`);
  await exam.send(read, values, undefined, { background: "cancelled" }).cancel();
  // A server may end its Ghidra to stop it, and start another.
  exam.claim("answer.works", [await exam.patiently(() => exam.call(read, values))], { outcome: "success" });
  return undefined;
}

/** The read-backs alone, under the names of what they change. */
function roundTrips(exam: Examiner, state: State): Entry[] {
  const entry = (name: string, title: string, role: AnswerRole, run: (turn: Turn) => Outcome): Entry => ({
    id: `round-trip/${name}`,
    title,
    standsAlone: true,
    async run() {
      const write = exam.operations.find((each) => each.role === role);
      return write
        ? (refusalOf(write, exam) ?? run(turnOf(exam, state, write)))
        : notOffered(`no tool has the role ${role}`);
    },
  });
  return [
    ...Object.entries(ROUND_TRIPS).map(([name, role]) =>
      entry(name, `A ${name} is written, read back and taken back`, role, examineWrite),
    ),
    entry("dry-run", "A dry run leaves no change", "rename-function", examineDryRun),
  ];
}
