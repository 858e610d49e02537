// What the suite knows of the open program: its truth if it is a fixture, and otherwise what the server lists.

import { groupBy } from "../../cases/format/io/lists.ts";
import { generateAnswers } from "../../fixtures/generators/answers.ts";
import { generateElf64 } from "../../fixtures/generators/elf64.ts";
import { type FixtureFile, hexAddress } from "../../fixtures/generators/fixture.ts";
import type { TrueFunction, Truth } from "../../fixtures/generators/truth.ts";
import { factsIn, hasFact, leavesOf } from "../judge/observe/answer.ts";
import type { ToolResult } from "../judge/observe/result.ts";
import type { Values } from "./operations.ts";

export type KnownFile = FixtureFile & { truth: Truth };

/** A function, under the name that it has by now. */
export type Place = Partial<TrueFunction> & { name: string };

export interface Program {
  /** Absent for a program that is no fixture. */
  file?: KnownFile;
  /** Those that no case changes. */
  functions: Place[];
  /** Those that are left to change. */
  spares: Place[];
  /** What the suite has left in it for later calls to ask about. */
  made?: Values;
}

const MOST_OWN_FUNCTIONS = 8;
const MOST_COLUMNS = 32;

let files: [answers: KnownFile, other: KnownFile, elf64: KnownFile] | undefined;

export function knownFiles(): NonNullable<typeof files> {
  files ??= [...generateAnswers().files, ...generateElf64().files] as NonNullable<typeof files>;
  return files;
}

export function programOf(file: KnownFile): Program {
  // Ghidra may call the entry point by a name of its own.
  const functions = file.truth.functions.filter(({ name }) => name !== "_start").map((each) => ({ ...each }));
  return {
    file,
    functions: functions.filter(({ isSpare }) => !isSpare),
    spares: functions.filter(({ isSpare }) => isSpare),
  };
}

/** The names and strings that no other program has. */
export function signsOf({ truth: { functions, strings } }: KnownFile): string[] {
  const names = functions.map(({ name }) => name).filter((name) => /^(?!spare)[a-z]+_/.test(name));
  return [...names, ...strings.map(({ text }) => text)];
}

/** The fixture that a result is from. What the call itself named shows nothing. */
export function fileShownBy(result: ToolResult, args: Values): KnownFile | undefined {
  const [text, asked] = [factsIn(result), JSON.stringify(args)];
  const shows = (fact: string): boolean => !asked.includes(fact) && hasFact(text, fact, true);
  // A small program's common names tell it only together with their addresses.
  const showsAll = (file: KnownFile): boolean =>
    programOf(file).functions.every(({ name, address = "" }) => shows(name) && shows(address));
  return knownFiles().find((file) => signsOf(file).some(shows) || showsAll(file));
}

/** The functions in a listing, as far as its rows can be told apart. */
export function programListedIn(result: ToolResult): Program | undefined {
  const leaves = leavesOf(result);
  const rows = groupBy(leaves, ({ row }) => row);
  const places = leaves.flatMap(({ key, value, row }): Place | [] => {
    if (typeof value !== "string" || !/^(|name|value|(function|procedure)_?name|functions|items|result)$/i.test(key))
      return [];
    const beside = (rows.get(row) ?? []).slice(0, MOST_COLUMNS).map((each) => each.value);
    const address = /\b(?:0x([\da-f]+)|(?=[a-f]*\d)([\da-f]{6,16}))\b/i.exec(beside.join(" "));
    const name = value
      .split(/[\s:@(),|]+/)
      .find((word) => /^[a-z_]\w+$/i.test(word) && !/^(ram|[\da-f]{6,})$/i.test(word));
    // A line of prose is a row only if it has an address, or nothing but a name.
    if (!name || (!address && name !== value.trim())) return [];
    return {
      name,
      ...(address && { address: `0x${(address[1] ?? address[2])?.replace(/^0+(?=.)/, "").toLowerCase()}` }),
    };
  });
  const functions = [...new Map(places.map((place) => [place.name, place])).values()].slice(0, MOST_OWN_FUNCTIONS);
  // One word alone may be a status, such as "pending".
  return functions.length > 1 || functions[0]?.address ? { functions, spares: functions.splice(1, 1) } : undefined;
}

/** A place that no program has. Each `serial` gives another, so that what a server keeps there misleads no later call. */
export function nowhere(serial: number): Values {
  const address = hexAddress(0x6b000000 + serial * 16);
  return { function: "no_such_function", address, site: address, end: address };
}

export function at({ name, address, size = 1 }: Place): Values {
  return { function: name, address, end: address && hexAddress(Number(address) + size - 1) };
}

/** A function that has a caller and a callee, with the places of those two calls. */
export function chainIn({ functions }: Truth) {
  const calls = functions.flatMap((caller) =>
    caller.references.flatMap(({ from, to, kind }) => {
      const callee = functions.find(({ address }) => kind === "call" && address === to);
      return callee && !callee.isSpare && !caller.isSpare ? { caller, callee, from } : [];
    }),
  );
  const outgoing = calls.findLast(({ caller }) => calls.some(({ callee }) => callee === caller));
  const incoming = calls.find(({ callee }) => callee === outgoing?.caller);
  if (!outgoing || !incoming) throw new Error("The fixture has no chain of calls.");
  return {
    caller: incoming.caller,
    middle: outgoing.caller,
    callee: outgoing.callee,
    into: incoming.from,
    outOf: outgoing.from,
  };
}

/** What a placeholder stands for in a call about this function. */
export function valuesAround(place: Place, { file, functions, made }: Program): Values {
  const { address, references = [], variables = [] } = place;
  const call = references.find(({ kind }) => kind === "call");
  const other = file?.truth.functions.find((each) => each.address === call?.to) ?? functions[0];
  return {
    // Ghidra defines it for every such file.
    typeName: made?.typeName ?? (file && "Elf64_Ehdr"),
    ...at(place),
    site: call?.from ?? address,
    otherFunction: other?.name,
    otherAddress: other?.address,
    data: references.find(({ kind }) => kind === "data")?.to ?? address,
    string: file?.truth.strings[0]?.address ?? address,
    word: place.name.slice(0, 5),
    variable: variables[0]?.name,
  };
}
