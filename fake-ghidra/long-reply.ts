// Makes a reply long and keeps its shape, so that a tool which reads the reply still understands it.

import { isRecord, parseJson } from "../cases/format/io/json.ts";
import { rowMark } from "../cases/format/reply.ts";

const ROW_CHARS = 400;
/** A text under such a key may well have many lines. */
const LONG_TEXT = /code|decompil|disassembly|listing|output/i;

/** Adds rows to each outermost list and to each text that can have many lines, or else as a member of their own. */
export function lengthened(reply: string, chars: number): string {
  const rowsOf = (share: number): string[] =>
    Array.from({ length: Math.ceil(chars / ROW_CHARS) }, (_, row) => rowMark(row).padEnd(ROW_CHARS / share, "x"));
  const json = parseJson(reply);
  if (typeof json !== "object" || json === null) return [reply.trimEnd(), ...laidOut(rowsOf(1))].join("\n").trimStart();

  let places = 0;
  withRows(json, "", () => {
    places += 1;
    return [];
  });
  const rows = rowsOf(Math.max(places, 1));
  if (places > 0) return JSON.stringify(withRows(json, "", () => rows));
  return JSON.stringify(Array.isArray(json) ? rows : { ...json, rows });
}

/** As in code, some lines are indented, two are equal and one is blank. The indented ones come early, for a tool that shows one page. */
function laidOut(rows: string[]): string[] {
  const indents = ["", "    ", "\t"];
  return rows.flatMap((row, index) => (index === rows.length - 1 ? ["}", "}", "", row] : (indents[index] ?? "") + row));
}

function withRows(value: unknown, key: string, rows: () => string[]): unknown {
  // An empty list does not say what its items look like, and one of errors has to stay empty.
  if (Array.isArray(value))
    return value.length > 0 ? [...value, ...rows().map((row) => itemLike(value[0], row))] : value;
  if (isRecord(value)) {
    return Object.fromEntries(Object.entries(value).map(([name, child]) => [name, withRows(child, name, rows)]));
  }
  const isLong = typeof value === "string" && (value.includes("\n") || LONG_TEXT.test(key));
  return isLong ? [value, ...laidOut(rows())].join("\n") : value;
}

/** The row takes the place of the item's name, or else of its first text that is no address. */
function itemLike(item: unknown, row: string): unknown {
  if (!isRecord(item)) return typeof item === "string" ? row : item;
  const texts = Object.keys(item).filter((key) => typeof item[key] === "string" && !/^(0x)?[\da-f]+$/i.test(item[key]));
  return { ...item, [texts.find((key) => key === "name") ?? texts[0] ?? "row"]: row };
}
