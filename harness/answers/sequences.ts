// Writes that follow one another, and the shortest sequence of them that still fails.

import type { ResultExpectation } from "../../cases/format/expectation.ts";
import type { Step } from "../../cases/format/step.ts";
import { askAboutNowhere, neverWorked } from "./each-tool.ts";
import type { Answer, Examiner } from "./examiner.ts";
import { wholeOf } from "./listings.ts";
import { at, nowhere, type Place } from "./program.ts";
import { decorates, refusalOf } from "./reach.ts";
import { changeBy, look, type Mark, make, makeMark } from "./read-backs.ts";
import type { Bound } from "./roles.ts";
import { type Gap, notOffered, untested } from "./venue.ts";

/** A write to the sequence's function, or to one that does not exist. */
interface Move {
  write: Bound;
  isMiss?: true;
}

/** The answer at which a sequence went wrong, and what a case of the user's would expect of it. */
type Failure = [Answer, ResultExpectation];

/** Plays moves on a spare function. It logs its claims only if it `counts`. */
type Play = (moves: Move[], place: Place, counts: boolean) => Promise<Failure | undefined>;

const IN_SEQUENCES = ["set-comment", "rename-function", "add-bookmark", "set-prototype", "add-label"] as const;
/** A loop over a function's tags may go wrong only with several. */
const DECORATIONS = 3;
/** The spare functions that shrinking leaves for the later cases. */
const KEPT_SPARES = 6;

function provenWrites(exam: Examiner): Bound[] {
  return IN_SEQUENCES.flatMap((role) => exam.playing(role).find((write) => exam.worked.has(write)) ?? []);
}

/** Each write that was read back has to outlast the later ones, whether those succeed or fail. */
export async function examineEdits(exam: Examiner): Promise<Gap | undefined> {
  const writes = provenWrites(exam);
  if (writes.length === 0) return notOffered("no write has worked");
  let isAnyShown = false;
  const play: Play = async (moves, place, counts) => {
    const marks: (Mark | undefined)[] = [];
    for (const { write, isMiss } of moves) {
      if (isMiss) await exam.call(write, { ...changeBy(exam, write, place)?.values, ...nowhere(exam.answers.length) });
      else marks.push(await makeMark(exam, write, place));
    }
    let failure: Failure | undefined;
    for (const { cause, change, reader } of marks.filter((mark) => mark !== undefined)) {
      // The write's own case has said that no read shows it.
      if (!reader) continue;
      isAnyShown = true;
      const answers = await look(exam, reader, place, change, change.fact);
      if (exam.claimIf(counts, "write.read-back", answers, { shows: [change.fact], cause })) continue;
      failure ??= [answers[0] as Answer, { shows: [change.fact] }];
    }
    return failure;
  };
  await playAndShrink(
    exam,
    writes.flatMap((write) => [{ write }, { write, isMiss: true }]),
    play,
  );
  return isAnyShown ? undefined : untested("no read shows any of its writes, so nothing shows that they last");
}

/** A function is deleted, also after all that can be added to one has been, and is then no longer listed. */
export async function examineDeletion(exam: Examiner, deleter: Bound): Promise<Gap | undefined> {
  const [creator] = exam.playing("add-function");
  const lister = exam.playing("functions").find((read) => exam.worked.has(read));
  const play: Play = async (moves, place, counts) => {
    for (const { write } of moves)
      await make(exam, write, place, { ...exam.mark(write.words), ...changeBy(exam, write, place)?.values });
    const cause = await exam.work(deleter, at(place));
    // Without moves, the arguments are not yet known to be right.
    if (counts && moves.length > 0) exam.claim("answer.works", [cause], { outcome: "success" });
    if (cause.failed) return [cause, { error: false }];
    if (counts && moves.length === 0 && exam.venue.reach === "everything") await askAboutNowhere(exam, cause, {});
    const listing = lister ? await wholeOf(exam, lister, { filter: place.name.slice(0, -1) }, () => false) : [];
    const isGone = exam.claimIf(counts, "write.read-back", listing, { lacks: [place.name], cause });
    if (counts && deleter.hint === "read") exam.claim("state.unchanged", listing, { shows: [place.name], cause });
    const made = creator && (await exam.work(creator, { ...at(place), new: place.name }));
    if (made && !made.failed) exam.worked.add(creator);
    return isGone ? undefined : [listing[0] as Answer, { omits: [place.name] }];
  };
  const plain = exam.takeSpare();
  if (!plain) return untested("the program has no function to spare");
  const [last] = (await play([], plain, true)) ?? [];
  if (last) return last.failed ? neverWorked(exam, last) : undefined;
  // A program with one spare function has it back only if it could be made again.
  if (exam.program.spares.includes(plain) && !(creator && exam.worked.has(creator))) return undefined;

  const tags = exam.operations.filter((each) => decorates(each) && !refusalOf(each, exam));
  const writes = [...provenWrites(exam), ...tags.flatMap((write) => Array<Bound>(DECORATIONS).fill(write))];
  await playAndShrink(
    exam,
    writes.map((write) => ({ write })),
    play,
  );
  return undefined;
}

/** If the whole sequence fails, leaves out some of its moves after others, and logs the fewest calls that still fail. */
async function playAndShrink(exam: Examiner, moves: Move[], play: Play): Promise<void> {
  const stepOf = ({ operation, args }: Answer): Step => ({
    call: operation.tool.name,
    args: JSON.parse(JSON.stringify(args), (_, value) => (value === exam.values.program ? "${program}" : value)),
  });
  const failingSteps = async (some: Move[], counts: boolean): Promise<Step[] | undefined> => {
    const [start, place] = [exam.answers.length, exam.takeSpare()];
    const [last, result] = (place && (await play(some, place, counts))) ?? [];
    if (!last) return undefined;
    const isMove = ({ operation }: Answer): boolean =>
      operation.role === "delete-function" || some.some(({ write }) => write === operation);
    const writes = exam.answers.slice(start, exam.answers.indexOf(last)).filter(isMove);
    return [...writes.map(stepOf), { ...stepOf(last), expect: { result } }];
  };

  let [shortest, steps] = [moves, await failingSteps(moves, true)];
  if (!steps) return;
  // Halves first, as each try uses up a spare function.
  for (let size = Math.ceil(moves.length / 2); size > 0; size = size > 1 ? Math.ceil(size / 2) : 0) {
    for (let from = 0; from < shortest.length && exam.program.spares.length > KEPT_SPARES; ) {
      const fewer = shortest.toSpliced(from, size);
      const failing = await failingSteps(fewer, false);
      if (failing) [shortest, steps] = [fewer, failing];
      else from += size;
    }
  }
  exam.venue.log.append({ kind: "shrunk", steps });
}
