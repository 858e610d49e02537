// Writes that often go wrong in Ghidra where a plain one of their role works. None is taken back, so they need a sandbox.

import type { AnswerRole } from "../../cases/format/answers.ts";
import { factsIn } from "../judge/observe/answer.ts";
import type { Examiner } from "./examiner.ts";
import { at, type Place } from "./program.ts";
import { make } from "./read-backs.ts";
import type { Bound } from "./roles.ts";

/** So many that a result holds their size in bytes for no other reason. */
const POINTERS = 25_013;
const FIRST_TYPE = "fields.0.type";

export const HARDER_WRITES: Partial<Record<AnswerRole, (exam: Examiner, write: Bound) => Promise<void>>> = {
  "rename-variable": renameTemporary,
  "retype-variable": retypeToPointer,
  "add-type": addPointers,
};

function provenRead(exam: Examiner, role: AnswerRole): Bound | undefined {
  return exam.playing(role).find((read) => exam.worked.has(read));
}

/** A variable such as iVar1 is only the decompiler's, and is not in the program until it gets a name. */
async function renameTemporary(exam: Examiner, write: Bound): Promise<void> {
  const read = provenRead(exam, "decompile");
  if (!read) return;
  const place = exam.takeSpare() as Place;
  const [variable] = /\b[a-z]+Var\d+\b/.exec(factsIn((await exam.call(read, at(place))).result)) ?? [];
  if (!variable) return;
  const marks = exam.mark(["variable"]);
  const rename = () => exam.call(write, { ...exam.around(place), ...marks, variable });
  const first = await rename();
  const cause = first.failed ? await rename() : first;
  const code = await exam.call(read, at(place));
  // A tool may be meant for the listing's variables alone. It then refuses each time, and changes nothing.
  const isDeclined = cause.failed && !exam.holds([code], { shows: [marks.mark] });
  exam.claim("answer.works", [first], { outcome: "success", level: isDeclined ? "should" : undefined });
  if (!cause.failed) exam.claim("write.read-back", [code], { shows: [marks.mark], cause });
}

/** A type that is parsed without the program gets the 4 bytes of Ghidra's default pointer, and so half a register. */
async function retypeToPointer(exam: Examiner, write: Bound): Promise<void> {
  const [declare] = exam.playing("set-prototype");
  const read = provenRead(exam, "variables");
  if (!declare || !read) return;
  const place = exam.takeSpare() as Place;
  await make(exam, declare, place, { prototype: `int ${place.name}(int nCount)` });
  const cause = await exam.call(write, { ...exam.around(place), variable: "nCount", type: "short *" });
  const variables = await exam.call(read, at(place));
  if (!cause.failed && exam.holds([variables], { shows: [["short *", "short*"]] }))
    exam.claim("write.read-back", [variables], { lacks: ["EDI:4", "short *32"], cause });
}

async function addPointers(exam: Examiner, write: Bound): Promise<void> {
  const read = provenRead(exam, "type");
  if (!read) return;
  const marks = exam.mark(write.words);
  const type = `short *[${POINTERS}]`;
  // Where the schema describes a field, the template spells out the first.
  const template = {
    ...write.templates[0],
    ...(write.templates[0]?.[FIRST_TYPE] !== undefined && { [FIRST_TYPE]: type }),
  };
  const cause = await exam.call(
    write,
    { ...marks, typeName: marks.new, fields: [{ name: "apItems", type }] },
    template,
  );
  if (cause.failed) return;
  const layout = await exam.call(read, { typeName: marks.new });
  const sizeWith = (bytes: number): string => `0x${(bytes * POINTERS).toString(16)}`;
  // A read need not show a size.
  if (exam.holds([layout], { shows: [[sizeWith(4), sizeWith(8)]] }))
    exam.claim("write.read-back", [layout], { shows: [sizeWith(8)], cause });
}
