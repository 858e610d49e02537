// A second comment or bookmark in one function: inside it, or in place of the first.

import type { Answer } from "./examiner.ts";
import { descriptionOf } from "./near-misses.ts";
import type { Template } from "./operations.ts";
import { type Change, changeBy, kindParameter, look, type Reader, readersOf, showingNow } from "./read-backs.ts";
import { type Bound, isAimed, isOfFunction, takes } from "./roles.ts";
import type { Turn } from "./state.ts";

/** Its words allow that it puts what it is given on the function that holds the address. */
const ON_FUNCTION =
  /\bfunction('s|-level)? (comment|entry|header|start)|\b(on|for|of|to) (a|the) function\b|\b(containing|enclosing)\b/i;
const OF_FUNCTION_KIND = /plate|function|decompil/i;

const isForAnyAddress = (each: Bound): boolean =>
  takes(each, "address") && !isOfFunction(each) && !each.words.includes("plate");

/** A plate comment may be the function's own, so another kind is chosen. */
function innerTemplate(write: Bound): Template | undefined {
  const [template = {}] = write.templates;
  const param = write.role === "set-comment" ? kindParameter(write) : undefined;
  const kind = `${param && (template[param.path] ?? param.schema.default)}`;
  if (!param || !OF_FUNCTION_KIND.test(kind)) return template;
  const guesses = [kind.replace("plate", "pre").replace("PLATE", "PRE")];
  const other = (param.choices.length > 0 ? param.choices : guesses).find((each) => /^(pre|eol)/i.test(`${each}`));
  return other === undefined ? undefined : { ...template, [param.path]: other };
}

/** It lands at its own address, and the one at the entry stays. */
export async function writeInside({ exam, operation: write, place }: Turn): Promise<void> {
  const template = innerTemplate(write);
  // It has no operand that could be taken for its address.
  const inside = place.instructions?.[1]?.address;
  const entry = place.address;
  if (!template || !inside || !entry || !isForAnyAddress(write)) return;
  const [first, second] = [entry, inside].map(() => changeBy(exam, write, place)) as [Change, Change];
  const [outer, inner] = [`${first.values.mark}`, `${second.values.mark}`];
  const put = ({ values }: Change, address: string): Promise<Answer> =>
    exam.call(write, { ...exam.around(place), ...values, address }, template);

  if ((await put(first, entry)).failed) return;
  const readers = await showingNow(exam, readersOf(exam, first, place), place, first, outer);
  const cause = await put(second, inside);
  const param = write.params.find(({ path }) => template[path] === "${address}");
  const saysEntry = exam.holds([cause], { shows: [entry], lacks: [inside] });
  const level = saysEntry || ON_FUNCTION.test(descriptionOf(write, param)) ? "should" : undefined;
  for (const reader of cause.failed ? [] : readers) {
    const { read } = reader;
    const atEntry = await look(exam, reader, place, first, outer);
    exam.claim("state.unchanged", atEntry, { shows: [outer], cause, level });
    if (read.role === "decompile" || read.role === "function") continue;
    const isByAddress = read.role !== "disassemble" && isForAnyAddress(read);
    const there = await look(exam, reader, place, second, inner, isByAddress ? { address: inside } : {});
    // A read of a function need not show what is inside it.
    const hasTo = isByAddress || !(isAimed(read) || isOfFunction(read) || read.words.includes("plate"));
    exam.claim("write.read-back", there, { shows: hasTo ? [inner] : [], addresses: { [inner]: inside }, cause, level });
  }

  const [undoer] = first.undo?.role ? exam.playing(first.undo.role) : [{ ...write, templates: [template] }];
  for (const address of undoer ? [inside, entry] : []) {
    const undo = await exam.call(undoer as Bound, { ...exam.around(place), ...first.undo?.values, address });
    const [reader] = readers;
    if (address === entry || cause.failed || undo.failed || !reader) continue;
    const left = await look(exam, reader, place, first, outer);
    exam.claim("state.unchanged", left, { shows: [outer], cause: undo, level });
  }
}

/** A comment goes where there is one, and keeps its second line and its letters outside ASCII. */
export async function writeOver({ exam, operation: write, place }: Turn, readers: Reader[]): Promise<void> {
  const [first, second] = [changeBy(exam, write, place), changeBy(exam, write, place)] as [Change, Change];
  const put = (text: string): Promise<Answer> => exam.call(write, { ...exam.around(place), text });
  const mark = `${second.values.mark}`;
  if (readers.length === 0 || (await put(first.fact)).failed) return;
  const cause = await put(`${mark} café\nand on to End${mark}`);
  for (const reader of cause.failed ? [] : readers) {
    const answers = await look(exam, reader, place, second, mark);
    const isShown = exam.claim("write.read-back", answers, { shows: [mark], cause });
    // Code may have to be in ASCII, and a listing may give only the start of each comment.
    if (!isShown || reader.read.role !== "comments") continue;
    exam.claim("write.read-back", answers, { shows: [["café", "caf\\u00e9", "caf\\xe9"]], cause });
    exam.claim("write.read-back", answers, {
      shows: [`End${mark}`],
      cause,
      level: isAimed(reader.read) ? undefined : "should",
    });
  }
  await put("");
}
