// Finds out which program a live plugin has open, and some of the names, addresses and types in it.

import { InputError } from "../../../cases/format/io/input-error.ts";
import { isRecord } from "../../../cases/format/io/json.ts";
import { valueAt } from "../../../cases/format/placeholders.ts";
import { quote } from "../../json-text.ts";
import { readListing } from "./listings.ts";
import type { Arguments, Reader } from "./reader.ts";

/** Each kind of value that a call may need, as it completes "it needs …". */
export const SAMPLES = {
  program: "a program",
  function: "a function",
  functionName: "a function",
  otherFunction: "a second function",
  leaf: "a function that calls no other",
  instruction: "a function",
  mnemonic: "a function",
  bytes: "a function",
  type: "a data type",
  data: "a global variable",
  string: "a string",
  word: "a string",
  struct: "a structure",
  field: "a structure",
  structAt: "data that has a structure's type",
  enum: "an enum",
  class: "a class",
  tag: "a function tag",
  map: "a property map",
  library: "an imported function with an address",
  external: "an imported function with an address",
  debuggee: "a process under the debugger",
  repository: "a repository on a Ghidra Server",
};
export type Samples = Partial<Record<keyof typeof SAMPLES, string>>;

export interface OpenProgram {
  /** Absent if the plugin has no route that tells. */
  name?: string;
  /** Its place in the project. */
  path?: string;
  /** The plugin listed it as the one open program. */
  isAlone: boolean;
  /** Of the file that it was imported from. */
  sha256?: string;
  samples: Samples;
}

const PAGE = 500;
const LEAF_TRIES = 12;
const CALL = /^(call|bl[xr]?|jalr?)$/i;
const RETURN = /^(ret|bx|jr)$/i;
/** Such a name means the same to every server and on every route. */
const PLAIN = /^[A-Za-z]\w{2,60}$/;

/** `wanted` names an open program. Default: the current one. */
export async function surveyProgram(reader: Reader, wanted?: string): Promise<OpenProgram> {
  const identity = await identify(reader, wanted);
  const read = async (path: string, args: Arguments = {}): Promise<unknown> =>
    (await readListing(reader, path, { program: identity.name, limit: PAGE, ...args }))?.json;
  const samples = { program: identity.name, ...(await functionSamples(read)), ...(await dataSamples(read)) };
  return { ...identity, samples: { ...samples, ...(await otherSamples(read)) } };
}

export async function identify(reader: Reader, wanted?: string): Promise<Omit<OpenProgram, "samples">> {
  const listing = await reader.read("/list_open_programs", {});
  const open = rowsOf(listing?.json);
  const current = textAt(open.find(({ is_current }) => is_current) ?? open[0], "name");
  const named = wanted ?? current;
  const metadata = await reader.read("/get_metadata", { program: named });
  const name = textAt(metadata?.json, "program_name") ?? (metadata?.error === undefined ? named : undefined);
  if (name === undefined && (listing ?? metadata)) {
    const said = metadata?.error ?? listing?.error;
    throw new InputError(
      `${reader.address.url}: ${wanted ? `the program ${wanted} is not open` : "no program is open"}` +
        `${said ? ` (${quote(said)})` : ""}, so calls would get nothing but errors. Open ${wanted ? "it" : "one"} in Ghidra.`,
    );
  }
  const options = await reader.read("/get_program_options", { program: name, group: "Program Information" });
  const rowOf = (rows: Record<string, unknown>[], sought?: string) => rows.find((row) => row.name === sought);
  const sha256 = textAt(rowOf(rowsOf(options?.json), "Executable SHA256"), "value");
  return { name, path: textAt(rowOf(open, name), "path"), isAlone: open.length === 1, sha256 };
}

type Read = (path: string, args?: Arguments) => Promise<unknown>;

async function functionSamples(read: Read): Promise<Samples> {
  let listed: Record<string, unknown>[] = [];
  for (const path of ["/find_functions", "/list_functions_enhanced", "/list_functions"]) {
    if (listed.length === 0) listed = rowsOf(await read(path));
  }
  const isOwn = (row: Record<string, unknown>): boolean =>
    !(row.isThunk || row.is_thunk || row.isExternal || row.is_external) &&
    listed.filter(({ name }) => name === row.name).length === 1;
  // A function that has a name of its own is likelier to have a body worth asking about.
  const rank = ({ name }: Record<string, unknown>): number =>
    name === "main" ? 0 : PLAIN.test(String(name)) ? 1 + Number(String(name).startsWith("FUN_")) : 3;
  const ranked = listed.filter(isOwn).sort((a, b) => rank(a) - rank(b));
  const [first, second] = ranked;
  const codeOf = async (address?: string) =>
    rowsOf(address && (await read("/disassemble_function", { address, function: address })));
  const mnemonicOf = (row: unknown): string => textAt(row, "instruction")?.split(" ")[0] ?? "";
  let leaf: string | undefined;
  for (const address of ranked.slice(0, LEAF_TRIES).map(addressOf)) {
    const steps = leaf ? [] : (await codeOf(address)).map(mnemonicOf);
    if (RETURN.test(steps.at(-1) ?? "") && !steps.some((step) => CALL.test(step))) leaf = address;
  }
  const code = await codeOf(addressOf(first));
  const memory = first && (await read("/read_memory", { address: addressOf(first), length: 6 }));
  return {
    function: addressOf(first),
    functionName: textAt(first, "name"),
    otherFunction: addressOf(second),
    leaf,
    // The decompiler drops many instructions, but no call and no return.
    instruction: addressOf(code.find((row) => CALL.test(mnemonicOf(row))) ?? code.at(-1)),
    mnemonic: mnemonicOf(code[0]) || undefined,
    bytes: textAt(memory, "hex")?.replace(/..(?!$)/g, "$& "),
  };
}

async function dataSamples(read: Read): Promise<Samples> {
  // Listings give the places in a file's unloaded sections without their space, as small numbers that lead nowhere.
  const base = Number(`0x${textAt(await read("/get_metadata"), "base_address")}`);
  const loaded = async (path: string) => rowsOf(await read(path)).filter((row) => !(Number(addressOf(row)) < base));
  const strings = await loaded("/list_strings");
  const string = strings.find(({ value }) => /[A-Za-z]{4}/.test(String(value)));
  // Such a line reads "counter @ 00404020 [Label] (int) xrefs=3".
  const globals = linesOf(await read("/list_globals")).map((line) => / @ (\S+) .*\((.*)\)/.exec(line) ?? []);
  const [, data] =
    globals.find(([, , type]) => /^(undefined[48]|u?int|[dq]word)$/.test(type ?? "")) ?? globals[0] ?? [];
  const typesOf = async (category?: string): Promise<string[]> =>
    itemsOf(await read("/list_data_types", { category }))
      .map(typeIn)
      .filter(({ name, kind = category }) => PLAIN.test(name) && (!category || kind === category))
      .flatMap(({ name, folder }) => (/^(builtin|\/)$/.test(folder) === !category ? name : []));
  const structs = await typesOf("struct");
  const instance = (await loaded("/list_data_items")).find(({ type }) => structs.includes(String(type)));
  const struct = textAt(instance, "type") ?? structs[0];
  const fields = rowsOf(struct && (await read("/get_struct_layout", { struct_name: struct })));
  return {
    string: addressOf(string),
    word: /[A-Za-z]{4,}/.exec(textAt(string, "value") ?? "")?.[0],
    data: addressOf({ address: data }),
    type: (await typesOf())[0],
    struct,
    field: textAt(fields[0], "name"),
    structAt: addressOf(instance),
    enum: (await typesOf("enum"))[0],
  };
}

/** A type is a record, or a line such as "Point | geometry | 8 bytes | /geometry/Point". */
function typeIn(item: unknown): { name: string; folder: string; kind?: string } {
  if (isRecord(item))
    return { name: textAt(item, "name") ?? "", folder: textAt(item, "category") ?? "", kind: textAt(item, "kind") };
  const [name = "", folder = ""] = String(item).split(" | ");
  return { name, folder };
}

async function otherSamples(read: Read): Promise<Samples> {
  const external = rowsOf(await read("/list_external_locations")).find(({ address }) => address);
  const isConnected = valueAt(await read("/server/status"), "connected") === true;
  const repositories = isConnected ? await read("/server/repositories") : undefined;
  return {
    class: linesOf(await read("/list_classes")).find((name) => PLAIN.test(name)),
    tag: textAt(rowsOf(await read("/list_function_tags"))[0], "name"),
    map: textAt(rowsOf(await read("/list_property_maps"))[0], "name"),
    library: textAt(external, "library"),
    external: addressOf(external),
    debuggee: (await read("/debugger/status")) === undefined ? undefined : "running",
    repository: linesOf(repositories)[0],
  };
}

/** A listing is a bare list, or an object with one list under a key that differs by route. */
function itemsOf(listing: unknown): unknown[] {
  return (isRecord(listing) ? Object.values(listing) : [listing]).find(Array.isArray) ?? [];
}

function rowsOf(listing: unknown): Record<string, unknown>[] {
  return itemsOf(listing).filter(isRecord);
}

function linesOf(listing: unknown): string[] {
  return itemsOf(listing).filter((item) => typeof item === "string");
}

function textAt(root: unknown, path: string): string | undefined {
  const value = valueAt(root, path);
  return typeof value === "string" && value !== "" ? value : undefined;
}

function addressOf(row: unknown): string | undefined {
  return textAt(row, "address")?.replace(/^0*([\da-f]+)$/i, "0x$1");
}
