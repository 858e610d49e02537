// What a disassembly has to hold: each instruction of its function, in order and at its address, and none of a neighbour.

import type { AnswerFact } from "../../cases/format/answers.ts";
import type { TrueFunction, Truth } from "../../fixtures/generators/truth.ts";
import type { Examiner } from "./examiner.ts";
import { wholeOf } from "./listings.ts";
import { at, chainIn } from "./program.ts";
import { type Bound, isOfFunction, takes } from "./roles.ts";

/** Other disassemblers than Ghidra's have other names for these. */
const UNSTEADY = /^(J[^M]|MOVZX)/;

const spellings = (mnemonic: string): string[] => [mnemonic, mnemonic.toLowerCase()];

export async function askInstructions(exam: Examiner, read: Bound, truth: Truth): Promise<void> {
  const { middle, callee, outOf } = chainIn(truth);
  // Some give so many instructions from an address, wherever its function ends.
  const counts = read.params.filter(({ type, name }) => type === "integer" && !/addr|^offset$/.test(name));
  const mayBeCut = !takes(read, "limit") && counts.length > 0;
  let hasAddresses = false;
  for (const func of [middle, callee]) {
    const { instructions, references } = func;
    const mnemonics = [...new Set(instructions.map(({ mnemonic }) => mnemonic))].filter((each) => !UNSTEADY.test(each));
    const shows: AnswerFact[] = mnemonics.map(spellings);
    const answers = await wholeOf(exam, read, at(func), (pages) => exam.holds(pages, { shows }));
    hasAddresses ||= exam.holds(answers, { shows: [outOf] });
    // The first address may be given as the function's, and an operand is an address too.
    const placed = instructions.filter(
      ({ address, mnemonic }) =>
        instructions.filter((each) => each.mnemonic === mnemonic).length === 1 &&
        !mnemonic.startsWith("J") &&
        references.every(({ from }) => from !== address),
    );
    const addresses = Object.fromEntries(
      placed.flatMap(({ address, mnemonic }) => spellings(mnemonic).map((each) => [each, address])),
    );
    // Some give only the name of each instruction.
    const hasOperands = exam.holds(answers, { shows: [["EAX", "eax"]] });
    const constants = hasOperands ? instructions.flatMap(({ constant }) => constant ?? []) : [];
    exam.claim("answer.true", answers, {
      ordered: placed.slice(1, -1).map(({ mnemonic }) => spellings(mnemonic)),
      shows: [...shows, ...constants, ...(hasAddresses ? instructions.map(({ address }) => address) : [])],
      ...(hasAddresses && { addresses }),
      // The end of a range may be left out of it.
      level: takes(read, "end") || (mayBeCut && instructions.length > 2) ? "should" : undefined,
    });
    if (func === callee && (isOfFunction(read) || (takes(read, "function") && counts.length === 0)))
      exam.claim("answer.true", answers, { lacks: signsOfNeighbours(func, truth) });
  }
}

/** The address after a function may be given as its end, so the next instruction is told by its name. */
function signsOfNeighbours(func: TrueFunction, { functions }: Truth): AnswerFact[] {
  const index = functions.indexOf(func);
  const [before, after] = [functions[index - 1]?.instructions.at(-1), functions[index + 1]?.instructions[0]];
  const isNew = after && func.instructions.every(({ mnemonic }) => mnemonic !== after.mnemonic);
  return [...(before ? [before.address] : []), ...(isNew ? [spellings(after.mnemonic)] : [])];
}
