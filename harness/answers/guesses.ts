// Arguments for a tool that has no role: from the names of its parameters, from earlier results and from its refusals.

import { wordsOf } from "../../cases/format/effects.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { distinct } from "../../cases/format/io/lists.ts";
import { valueAt } from "../../cases/format/placeholders.ts";
import { sampleArguments } from "../../cases/format/samples.ts";
import { leavesOf } from "../judge/observe/answer.ts";
import type { ToolResult } from "../judge/observe/result.ts";
import type { Parameter, Template, ToolOperation, Values } from "./operations.ts";
import { isHandle, placesAmong, termsOf } from "./roles.ts";

const PROTOTYPE = "int ${function}(int nFirst, int nSecond)";
const FIELDS = [
  { name: "nFirst", type: "int" },
  { name: "nSecond", type: "int" },
];

/** By a parameter's name, and then by the words of its tool. The values of every row that fits are tried in order. */
const GUESSES: [param: RegExp, values: unknown[], tool?: RegExp][] = [
  [/^(address|start(_address)?)$/, ["0x70000000"], /add.*segment|segment.*add/],
  [/address|^image_base$/, ["0x500000"], /image base/],
  [/^address$|^target$/, ["${data}", "${string}"], /\b(data|type|array)\b/],
  [/^(from|call_?site|source_address)|^address$/, ["${site}"], /reference|override|flow|equate|pcode/],
  [/^address$/, ["${string}"], /string/],
  [/^(to|symbol)_address|^address_b$|^thunk_target|^goal$/, ["${otherAddress}"]],
  [/^(end|target|to|callee)_function/, ["${otherFunction}", "${otherAddress}"]],
  [/^end(_address)?$/, ["${end}"]],
  [/^new_(\w+_)?name$/, ["${new}"]],
  [/^(variable|var)(_name)?$|^(old_)?name$/, ["${variable}", "param_1"], /variable|decompile/],
  [/^(variable|var)(_name)?$/, ["${variable}"]],
  [/^name$/, ["spare_count"], /decompile data/],
  [/^name$|convention/, ["__stdcall"], /convention/],
  [/convention/, ["__stdcall"]],
  [/prototype|signature/, [PROTOTYPE]],
  [/^(source|target)$/, ["${program}"], /program/],
  [/declaration|definition|^(source|c_code)$/, ["struct ${new} { int nFirst; };", "int", { type: "int" }]],
  [/^this_type$/, ["${typeName} *"]],
  [/^(new_|data_|field_|base_|return_|element_)?type(_name|_string)?$/, ["int"], /^(?!.*(comment|bookmark|property))/],
  [/^(fields|members|parameters)$/, [FIELDS]],
  [/^values$/, [{ FIRST: 1 }], /enum/],
  [/renames$|^variables$|^registers$|^memory$/, [{}]],
  [/storage$/, ["EDX:4"]],
  [/register/, ["EAX"]],
  [/^stack_offset$/, [-0x24]],
  [/^new_ordinal$/, [1]],
  [/ordinal|index|offset$/, [0]],
  [/size|length|^len$|count$|width|depth/, [4, 1, 64]],
  [/^(comment|text|note|description)$|_comment$/, ["${text}"], /^(?!.*\b(list|convert)\b)/],
  [/assembly|^instructions?$/, ["NOP"]],
  [/mnemonic|^query$|^pattern$|patterns$/, ["CALL"], /disassemble|pcode/],
  [/^pattern$|hex$|^bytes$/, ["55 48 89 e5", "554889e5"], /byte/],
  [/hex$|^bytes$|^data$/, ["90"]],
  [/query|pattern|term|^text$|substring|^filter$|keyword/, ["${word}", "42", "all"]],
  [/^code$|^script$/, ["1 + 1", 'println("1");']],
  [/^(category|folder)(_path)?$|^path$/, ["/${new}"], /add.*(category|folder)|(category|folder).*add/],
  [/^(category|folder)(_path)?$/, ["/"]],
  [/path$|^(file|filename|destination)$/, ["${folder}/${new}"], /export|save|write|archive|add/],
  [/path$|^(file|filename)$/, ["${otherBinary}", "/${programName}"]],
  [/dir$|directory$|location$/, ["${folder}"]],
  [/^values?$|constant/, [1, "1"]],
];

const VERBS = /^(add|set|delete|list|rename|program|replace|move|resize|store|embed|clone)$/;
const NAMING = /^(name|new_name|path|label|key|tags?|id)$/;
const NEW_NAMES = ["name", "label", "key", "tag", "tags"];
const LEFT_ALONE = /^(dry_run|limit|cursor|page)$/;
const MOST_CHOICES = 6;

/** A value that the server has shown or taken, and what it seems to be the name of. */
interface Seen {
  nouns: string[];
  key: string;
  value: unknown;
  /** A call of the suite made it, so it may be changed. */
  isOwn: boolean;
}

function nounsOf(words: string[]): string[] {
  return termsOf(words).filter((term) => !VERBS.test(term));
}

export class Memory {
  #seen: Seen[] = [];

  /** After a call that succeeded. */
  note({ words }: ToolOperation, args: Values, result: ToolResult): void {
    const [nouns, terms] = [nounsOf(words), termsOf(words)];
    if (terms.includes("delete") || terms.includes("rename")) {
      const [gone] = Object.entries(args).filter(([key]) => /^(name|old_name|path|type_name)$/.test(key));
      this.#seen = this.#seen.filter(({ value }) => !gone || !String(value).endsWith(String(gone[1])));
      return;
    }
    const own = Object.entries(args).filter(([, value]) => /Marked\d+$/.test(String(value)));
    const shown = new Map(
      leavesOf(result)
        .toReversed()
        .map(({ key, value }) => [key, value]),
    );
    const entries = (pairs: Iterable<[string, unknown]>, isOwn: boolean): Seen[] =>
      [...pairs].flatMap(([key, value]) =>
        value === null || String(value).length > 200 ? [] : { nouns, key: wordsOf(key).join("_"), value, isOwn },
      );
    this.#seen.unshift(...entries(terms.includes("list") ? [] : own, true), ...entries(shown, false));
  }

  /** The values that were seen under the parameter's name, or as the name of the thing that it asks for. */
  recall({ name }: Parameter, { words }: ToolOperation): unknown[] {
    const asked = nounsOf(name.split("_")).filter((noun) => !/^(id|path|old|parent|source|embedded)$/.test(noun));
    const nouns = [...asked, ...nounsOf(words)];
    const scored = this.#seen.flatMap(({ nouns: own, key, value, isOwn }) => {
      const shared = own.filter((noun) => nouns.includes(noun)).length;
      const isNameOfIt =
        NAMING.test(key) &&
        (asked.length > 0 ? asked.every((noun) => own.includes(noun)) : /name$/.test(name) && shared > 0);
      const isSame =
        (key === name || (name.replace(/s$/, "").endsWith(`_${key}`) && key.endsWith("_id"))) &&
        (shared > 0 || asked.length > 0);
      const score =
        shared - (own.length - shared) / 2 + Number(isOwn) + Number(isSame) / 4 - Number(!isSame && key !== "name") / 4;
      return isNameOfIt || isSame ? { value, score } : [];
    });
    return distinct(scored.sort((a, b) => b.score - a.score).map(({ value }) => value)).slice(0, 3);
  }
}

/** The values to try for a parameter, the likeliest first. */
function optionsFor(param: Parameter, { words }: ToolOperation, recalled: unknown[]): unknown[] {
  const { name, type, choices, schema } = param;
  if (choices.length > 0) return choices.slice(0, MOST_CHOICES);
  if (type === "boolean") return [true, false];
  const tool = [...termsOf(words), ...words].join(" ");
  if (words.includes("as") && /name$/.test(name)) return ["${new}"];
  if (isHandle(param)) return ["${program}", "${programName}"];
  const nouns = nounsOf(words);
  const isNew = /\b(add|store|clone|as)\b/.test(tool) && [...NEW_NAMES, `${nouns.at(-1)}_name`].includes(name);
  const guessed = GUESSES.flatMap(([pattern, values, context]) =>
    pattern.test(name) && (context?.test(tool) ?? true) ? values : [],
  );
  // A bare "name" is a function's only where the tool is about functions.
  const isOfFunction = /\b(function|symbol|reference)\b/.test(tool) && !nouns.includes("tag");
  const places = /^(old_)?name$/.test(name) && !isOfFunction ? [] : placesAmong([param]).flatMap(Object.values);
  const known = [...(isNew ? ["${new}"] : []), ...guessed, ...(places.length > 0 ? places : recalled)];
  const offered = offeredIn(String(schema.description ?? ""));
  const { [name]: sample } = sampleArguments({ name, inputSchema: { properties: { [name]: schema } } }, [name]);
  const free = type === "string" || type === undefined ? ["${new}"] : type === "array" ? [[]] : [];
  return distinct([...known, ...offered, ...(known.length > 0 && !schema.pattern ? [] : [...free, sample])]);
}

/** The choices that a description or a refusal lists. */
function offeredIn(text: string): string[] {
  const [, list = ""] = /(?:one of|must be|expected|(?:valid|available)[\w ]*:|options:)(.*)/i.exec(text) ?? [];
  const listed = /[,|]| or /.test(list) ? (list.match(/\w[\w.-]*\w/g) ?? []).filter((word) => word !== "or") : [];
  const quoted = [...text.matchAll(/['`](\w[\w -]{1,30})['`]/g)].map(([, word = ""]) => word);
  return [...new Set([...listed, ...quoted])].slice(0, 3);
}

/** Whether an optional parameter may be what says which thing the call is about. */
function identifies(param: Parameter): boolean {
  return !isHandle(param) && (placesAmong([param]).length > 0 || /_name$|^(label|tags?)$/.test(param.name));
}

export function isNamedIn({ name }: Parameter, refusal: string): boolean {
  return new RegExp(`\\b${name.replaceAll("_", "[_ -]?")}\\b`, "i").test(refusal);
}

export function isQuotedIn({ path }: Parameter, args: Values, refusal: string): boolean {
  const value = valueAt(args, path);
  return typeof value === "string" && value.length > 2 && refusal.includes(value.replace(/^0x/, ""));
}

/**
 * Yields the arguments to try, which keep those of `base`, and is told each refusal. A refusal that names a parameter, or
 * quotes its value, has that one added or changed first.
 */
export function* attemptsAt(
  operation: ToolOperation,
  base: Template,
  memory: Memory,
  fill: (template: Template) => Values,
): Generator<Template, void, string> {
  const { params, words, tool } = operation;
  const open = params.filter(({ path, name, required }) => !(path in base) && (required || !LEFT_ALONE.test(name)));
  const hasValue = (param: Parameter, value: unknown): boolean =>
    valueAt(fill({ [param.path]: value }), param.path) !== undefined;
  const recalled = new Map(open.map((param) => [param, memory.recall(param, operation)]));
  const options = new Map(
    open.map((param) => [
      param,
      optionsFor(param, operation, recalled.get(param) ?? []).filter((value) => hasValue(param, value)),
    ]),
  );
  const chosen = new Map<Parameter, unknown>();
  const advance = (param: Parameter): boolean => {
    const value = options.get(param)?.shift();
    if (value !== undefined) chosen.set(param, value);
    return value !== undefined;
  };

  // A role has said what its call is about. Any other call is about something that the suite has made, if it can be.
  const isMade = (param: Parameter): number => Number(/Marked/.test(`${recalled.get(param)?.[0]}`));
  const subjects = Object.keys(base).length > 0 ? [] : open.filter(identifies).sort((a, b) => isMade(b) - isMade(a));
  const isAboutOne =
    !termsOf(words).includes("list") &&
    !subjects.some((param) => param.required && isMade(param) >= isMade(subjects[0] ?? param));
  const handle =
    Object.keys(base).length > 0 || /^(open|load|import)$/.test(`${words.at(-1)}`) ? undefined : open.find(isHandle);
  for (const param of open)
    if (param.required || param === handle || (isAboutOne && param === subjects[0])) advance(param);

  const isGuessed = ({ name, type }: Parameter): boolean =>
    type !== "boolean" &&
    !name.endsWith("path") &&
    (/name$/.test(name) || GUESSES.some(([pattern]) => pattern.test(name)));

  for (let turn = 0; ; turn += 1) {
    const template = { ...Object.fromEntries([...chosen].map(([{ path }, value]) => [path, value])), ...base };
    const refusal = yield template;
    const args = fill(template);
    const absent = open.filter((param) => !chosen.has(param));
    const present = [...chosen.keys()].filter((param) => !isHandle(param));
    const blamed = present.filter((param) => isQuotedIn(param, args, refusal) || isNamedIn(param, refusal));
    const offered = offeredIn(refusal).filter(
      (word) => !JSON.stringify([args, params.map(({ name }) => name)]).includes(word),
    );
    if (turn < 2 && blamed[0]) options.get(blamed[0])?.unshift(...offered.slice(0, 1));
    // "A name is required" may mean struct_name.
    const named = absent.filter((param) => isNamedIn(param, refusal) || (isMade(param) && /\bname\b/.test(refusal)));
    const next = [
      ...named.filter(isGuessed),
      ...blamed,
      ...named,
      ...subjects.filter((param) => !chosen.has(param)),
      ...(Object.keys(base).length > 0 ? [] : absent.filter(isGuessed).filter(({ type }) => type === "string")),
      ...present.toReversed(),
    ];
    if (!next.find(advance)) break;
  }
  const { examples } = isRecord(tool.inputSchema) ? tool.inputSchema : {};
  if (Object.keys(base).length === 0) yield* [examples].flat().filter(isRecord).slice(0, 1);
}
