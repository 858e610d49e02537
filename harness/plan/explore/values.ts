// Values at the edges of each type that the backend still reads rightly. A value that it would misread is no fair test.

import * as fc from "fast-check";
import type { Param } from "../../../cases/format/contract.ts";
import type { ScriptedReply } from "../../../cases/format/reply.ts";
import { FREE_TEXT, takesAnyValue } from "../made-up.ts";

interface Style {
  /** Makes each text of one call unique. */
  mark: string;
  /** Long texts and large batches. */
  large: boolean;
  /** The tool may rightly bend what its arguments do not clearly leave free. */
  cautious: boolean;
  /** The backend reads `+`, `%`, `&` and `=` in a query rightly. */
  readsAnyQuery: boolean;
  programParam: string | undefined;
}

export const PROGRAMS = ["sample.elf", "/Other Folder/Second.EXE", "/firmware/böot.bin"];

const PROSE = /comment$|^code$|^script$|description|^text$/;
const NAME_PIECES = ["ns::", "Größe", "日本語", "😀", "<T>", "~", "$1", ".", "@8", "-", " ", "__", "e\u0301", "(*)[2]"];
const URL_PIECES = ["+", "%20", "&a=b", "100%", "#", "?", "/../", ";"];
const PROSE_PIECES = ["\n", "\r\n", "\n\n\n", "\t", "  ", '"', "'", "\\", "\\n", "C:\\new", "{0}", "%s", "</b>&amp;"];
const INT32 = { min: -(2 ** 31), max: 2 ** 31 - 1 };
/** Each is past the round numbers at which a limit is usually set. */
const LARGE = { prose: 70_000, name: 300, batch: 260 };

/** Undefined for a parameter of which nothing is known but one value that works. */
export function valuesOf(param: Param, style: Style): fc.Arbitrary<unknown> | undefined {
  const { name, type, param_type, schema = {} } = param;
  if (type === "boolean") return fc.boolean();
  // An address of another length may break a pattern.
  if (param_type === "address" && !takesAnyValue({ schema })) return undefined;
  if (param_type === "address" && (type === "string" || !style.cautious)) return address();
  if (style.cautious)
    return type === "string" && takesAnyValue(param) && FREE_TEXT.test(name) ? text(param, style) : undefined;
  // A bridge may cap a timeout, and has to know the format of a value that is restricted.
  if (!takesAnyValue(param) || /timeout/.test(name)) return undefined;
  switch (type) {
    case "integer":
      return fc.oneof(fc.constantFrom(0, 1, -1, 65_536, INT32.min, INT32.max), fc.integer(INT32));
    case "number":
      return fc.constantFrom(0, 1, -1.25, 1e-7, 0.123456789012);
    case "object":
      return batch(style, (index) => fc.tuple(word(`${style.mark}k${index}`), word(`v${index}`))).map(
        Object.fromEntries,
      );
    case "array":
    case "json":
    case "any":
      return batch(style, (index) => item(name, `${style.mark}i${index}`));
    default:
      return name === style.programParam ? fc.constantFrom(...PROGRAMS) : text(param, style);
  }
}

/** A success that no other request gets. */
export function replies(mark: string): fc.Arbitrary<ScriptedReply> {
  const body = replyText(mark);
  return fc.oneof(
    body.map((message) => ({ json: { status: "success", message, count: 0, next: null, rows: [[], {}, ""] } })),
    body.map((message) => ({ json: { data: { message }, warnings: ["no error"], error_count: 0 } })),
    body.map((lines) => ({ text: `${lines}\n\n  indented\r\nlast` })),
  );
}

export function replyText(mark: string): fc.Arbitrary<string> {
  return mixed(mark, [...NAME_PIECES, ...PROSE_PIECES]);
}

function text({ name, source }: Param, { mark, large, cautious, readsAnyQuery }: Style): fc.Arbitrary<string> {
  const own = `${mark}${name}`;
  if (source === "body" && PROSE.test(name)) {
    const prose = mixed(own, [...NAME_PIECES, ...URL_PIECES, ...PROSE_PIECES]).map((part) =>
      large ? padded(part, LARGE.prose, "\n") : `${part}\nend`,
    );
    return cautious ? prose : prose.map((part) => `  ${part}\n`);
  }
  if (cautious) return mixed(own, ["_é", "_日本", "_x"]);
  const pieces = source === "body" || readsAnyQuery ? [...NAME_PIECES, ...URL_PIECES] : NAME_PIECES;
  return mixed(own, pieces).map((part) => (large ? padded(part, LARGE.name, "_") : part));
}

/** It begins and ends with a letter, so it is neither JSON nor anything that a trim would change. */
function mixed(mark: string, pieces: string[]): fc.Arbitrary<string> {
  return fc
    .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 })
    .map((some) => `${mark}${some.join("x")}z`);
}

function word(mark: string): fc.Arbitrary<string> {
  return mixed(mark, NAME_PIECES);
}

/** Each piece spells its offset, so a cut shows where it was made. */
function padded(start: string, length: number, separator: string): string {
  let whole = start;
  while (whole.length < length) whole += `${separator}at${whole.length}`.padEnd(length / 20, "o");
  return whole;
}

function address(): fc.Arbitrary<string> {
  const edges = fc.constantFrom(0n, 0xffff_ffffn, 0x1_0000_0000n, 2n ** 53n + 1n, 2n ** 63n, 2n ** 64n - 1n);
  return fc.oneof(edges, fc.bigInt(0n, 2n ** 64n - 1n)).map((value) => `0x${value.toString(16)}`);
}

/** Two items may well have one address, and a batch is in no order. */
function item(name: string, mark: string): fc.Arbitrary<unknown> {
  const place = fc.constantFrom("0x401200", "0x401000", "0xffffffff81000001", "0x0");
  if (/comments/.test(name))
    return fc.record({ address: place, comment: mixed(mark, PROSE_PIECES) }, { noNullPrototype: true });
  const more = fc.constantFrom({ offset: 0 }, { packed: false }, { note: "" }, { parts: [{ size: -1, of: ["é\n"] }] });
  return fc.tuple(place, word(mark), more).map(([at, label, rest]) => ({ address: at, name: label, ...rest }));
}

function batch<Item>({ large }: Style, itemAt: (index: number) => fc.Arbitrary<Item>): fc.Arbitrary<Item[]> {
  const lengths = large ? fc.constant(LARGE.batch) : fc.integer({ min: 1, max: 4 });
  return lengths.chain((length) => fc.tuple(...Array.from({ length }, (_, index) => itemAt(index))));
}
