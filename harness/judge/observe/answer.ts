// The facts in a tool's result, whatever its wording and layout: names, addresses and bytes.

import type { AnswerFact } from "../../../cases/format/answers.ts";
import { isRecord, parseJson } from "../../../cases/format/io/json.ts";
import { mayHaveFailed, type ToolResult } from "./result.ts";

/** One value of a result, or one line of its prose. */
export interface Leaf {
  /** The name of the nearest member that holds it, or "" outside any object. */
  key: string;
  value: unknown;
  /** The object that it is a member of, or else the line. */
  row: unknown;
}

const ADDRESS = /^0x[\da-f]+$/;
/** Under any key: hexadecimal, padded as Ghidra does, or near the fixture's base. */
const ANY_ADDRESS = /\b(0x[\da-f]{5,}|0[\da-f]{7,15}|4\d{6}|40[\da-f]{4})\b/gi;
/** A file offset is shorter than any address of the fixture. So is a size, and it is no address. */
const SHORT_ADDRESS = /\b0x[\da-f]{4}\b/gi;
const NO_ADDRESS = /offset|rva|relative|size|len|flags|value|file/i;
/** Whatever number such a member holds is an address. */
const ADDRESS_KEY = /(^|_)(addr|address|ea|va|entry_?point)$|[a-z]Addr(ess)?$/;
/** Such a member says where a listing goes on, and may well quote a row. */
const BOOKKEEPING = /cursor|token$|^next|^after$/i;
/** These differ between two calls on one state. */
const PASSING_KEY = /cach|time|elapsed|duration|_ms$|Ms$|modif|dirty|changed|revision|_at$|evidence/i;
const PASSING_TEXT =
  /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\b\d+(\.\d+)? ?(ms|s|sec|seconds)\b|\d\d:\d\d:[\d.]+/gi;
const DENIAL = /\b(no|not|none|unknown|nothing|null|outside|unmapped)\b|_not_|^not_|^false$|\?\?/gi;
const CRASH =
  /NullPointer|ConcurrentModification|IndexOutOfBounds|ClassCast|Cannot read propert|is not a function|'NoneType'|has no attribute|Traceback/;

const read = new WeakMap<ToolResult, Leaf[]>();

/** From its text and from its structure, since either may be only a summary of the other. */
export function leavesOf(result: ToolResult): Leaf[] {
  const { text, texts = [text], structured } = result;
  const leaves = read.get(result) ?? [...texts, structured ?? []].flatMap((part) => leavesIn(part, "", part));
  read.set(result, leaves);
  return leaves;
}

function leavesIn(value: unknown, key: string, row: unknown): Leaf[] {
  if (Array.isArray(value)) {
    // Bytes, or a row of a table.
    const isFlat = value.length > 1 && value.every((item) => typeof item === "number");
    if (isFlat) return [{ key, value: value.join(" "), row }];
    const isRow = value === row && value.every((item) => typeof item !== "object") && key !== "" && value.length < 9;
    return value.flatMap((item) => leavesIn(item, key, isRow ? value : item));
  }
  if (isRecord(value)) return Object.entries(value).flatMap(([name, member]) => leavesIn(member, name, value));
  if (typeof value !== "string") return [{ key, value, row }];
  const structure = /^\s*[[{]/.test(value) ? parseJson(value) : undefined;
  if (structure !== undefined) return leavesIn(structure, key, structure);
  return value.includes("\n")
    ? value.split(/\r?\n/).map((line) => ({ key, value: line, row: line }))
    : [{ key, value, row }];
}

/** A key may be a fact too, as in a map from addresses to names. */
function textOf(leaves: Leaf[]): string {
  return leaves.flatMap(({ key, value }) => (BOOKKEEPING.test(key) ? [] : `${key}\t${value}`)).join("\n");
}

const texts = new WeakMap<ToolResult, string>();

export function factsIn(result: ToolResult): string {
  const text = texts.get(result) ?? textOf(leavesOf(result));
  texts.set(result, text);
  return text;
}

/** Ghidra's tools add prefixes to names, so a part of a word shows a fact. Only a whole word shows an unwanted one. */
export function hasFact(text: string, fact: AnswerFact, asWord = false): boolean {
  if (Array.isArray(fact)) return fact.some((each) => hasFact(text, each, asWord));
  if (ADDRESS.test(fact))
    return new RegExp(`(?<![\\da-z])(?:(?:0x)?0*${fact.slice(2)}h?|${Number(fact)})(?![\\da-z])`, "i").test(text);
  if (fact.startsWith("bytes:")) return hasBytes(text, Buffer.from(fact.slice("bytes:".length), "hex"));
  if (!asWord || !text.includes(fact)) return text.includes(fact);
  const literal = fact.replace(/\W/g, "\\$&");
  // A capital begins a word within a name.
  return new RegExp(`${/^[A-Z]/.test(fact) ? "" : "(?<!\\w)"}${literal}(?!\\w)`).test(text);
}

function hasBytes(text: string, bytes: Buffer): boolean {
  const hex = [...bytes].map((byte) => byte.toString(16).padStart(2, "0"));
  const spellings = [
    hex.map((digits) => `(?:0x|\\\\x)?${digits}`).join("[^\\da-f]{0,3}"),
    hex.map((digits) => `0x${digits.replace(/^0/, "")}`).join("\\W{1,3}"),
    bytes.join("\\D{1,3}"),
    new Int8Array(bytes).join("[^\\d-]{1,3}"),
  ];
  // The last signs of base64 depend on the bytes that follow.
  const base64 = bytes.toString("base64", 0, bytes.length - (bytes.length % 3));
  return new RegExp(spellings.join("|"), "i").test(text) || text.includes(base64);
}

export function rowsWith(result: ToolResult, name: AnswerFact): Leaf[][] {
  return leavesOf(result)
    .filter(({ value }) => typeof value === "string" && hasFact(value, name, true))
    .map(({ row }) => leavesIn(row, "", row));
}

export function hasRow(result: ToolResult, [name = "", ...others]: AnswerFact[]): boolean {
  return rowsWith(result, name).some((row) => others.every((fact) => hasFact(textOf(row), fact)));
}

/** The addresses beside a name, if some row has the name and an address. */
export function addressesBeside(result: ToolResult, name: string): string | undefined {
  const found = rowsWith(result, name)
    .flat()
    .flatMap(({ key, value }) => {
      const text = `${key} ${value}`;
      if (ADDRESS_KEY.test(key) && /^(\w+:)?(0x)?[\da-f]+$/i.test(`${value}`) && !NO_ADDRESS.test(key))
        return `${value}`;
      const long = text.match(/^\w*(?:addr|entry)/i.test(key) ? /\b(0x)?[\da-f]{6,}\b/gi : ANY_ADDRESS);
      const short = !long && !NO_ADDRESS.test(key) && text.match(SHORT_ADDRESS);
      return long ?? (short && !speaksOfOffsets(result) ? short : []);
    });
  return found.length > 0 ? [...new Set(found)].join(" ") : undefined;
}

/** In prose, a heading may say what a column holds. */
function speaksOfOffsets(result: ToolResult): boolean {
  return leavesOf(result).some(({ value }) => /\b(offsets?|rvas?|relative)\b/i.test(`${value}`));
}

export function sizesBeside(result: ToolResult, name: string): number[] {
  return rowsWith(result, name)
    .flat()
    .flatMap(({ key, value }) =>
      /^(body_?)?size(_?(in_?)?bytes)?$/i.test(key) && Number(value) > 0 ? Number(value) : [],
    );
}

/** The number of the first value or line that has a word, or -1. */
export function placeOf(result: ToolResult, word: AnswerFact): number {
  return leavesOf(result).findIndex(({ value }) => hasFact(`${value}`, word, true));
}

export function totalIn(result: ToolResult): number | undefined {
  const totals = leavesOf(result).flatMap(({ key, value }) =>
    /^total(_?count)?$/i.test(key) && typeof value === "number" && value >= 0 ? value : [],
  );
  return totals.length > 0 ? Math.max(...totals) : undefined;
}

/** Its values in no order, less those that change by themselves. Two results on one state have the same. */
export function lastingFactsIn(result: ToolResult): string[] {
  return leavesOf(result)
    .filter(({ key }) => !PASSING_KEY.test(key) && !BOOKKEEPING.test(key))
    .map(({ key, value }) => `${key && `${key}: `}${String(value).replace(PASSING_TEXT, "").trim()}`)
    .sort();
}

export function isFailure(result: ToolResult): boolean {
  const { structured } = result;
  return (
    mayHaveFailed(result) ||
    (isRecord(structured) && mayHaveFailed({ text: JSON.stringify(structured), flagged: false }))
  );
}

/** "No function here" and `found: false` tell a client as much as an error does, if a success does not say them too. */
export function deniesUnlike(result: ToolResult, success: ToolResult | undefined): boolean {
  const denials = (each: ToolResult): string[] =>
    leavesOf(each).flatMap(({ key, value }) => {
      if (value === null || value === false) return /more|truncat/i.test(key) || BOOKKEEPING.test(key) ? [] : key;
      return [
        ...(key.match(/error|warn/i) && value ? [key] : []),
        ...(String(value).slice(0, 200).match(DENIAL) ?? []),
      ];
    });
  const usual = new Set(success && denials(success));
  return isFailure(result) || denials(result).some((word) => !usual.has(word));
}

/** The words of an exception that nobody meant to throw. */
export function crashIn(result: ToolResult): string | undefined {
  return isFailure(result) ? CRASH.exec(factsIn(result))?.[0] : undefined;
}
