// Binds operations to roles by their names and schemas. A role is given only where it accounts for every word of a name,
// since a wrong role would blame a server for a true answer.

import { type AnswerRole, type Answers, READ_ROLES } from "../../cases/format/answers.ts";
import { effectOfVerb, wordsOf } from "../../cases/format/effects.ts";
import type { ListedTool } from "../../cases/format/tool-map.ts";
import { operationsOf, type Parameter, placeholdersOf, type Template, type ToolOperation } from "./operations.ts";

export interface Bound extends ToolOperation {
  role?: AnswerRole | undefined;
  /** The ways to call it in its role, the likeliest first. Once one has worked, it is the only one. */
  templates: Template[];
  /** The target gives its arguments, so a failure is the server's. */
  isWritten?: boolean;
  /** Each value that it requires has a known meaning. */
  isSure?: boolean;
  /** It lists nothing without a filter. */
  needsFilter?: boolean;
  skip?: string | undefined;
}

const PHRASES: [RegExp, string][] = [
  [/\bdata types?\b/, "type"],
  [/\bpseudo ?c(ode)?\b/, "decompile"],
  [/\bcross /, ""],
  [/\bglobal variables?\b/, "data"],
  [/\blist names\b/, "list symbol"],
  [/\bset (.*)\bname\b|\bname set\b/, "rename $1"],
  [/\bimports\b/, "list external"],
  [/\binstructions\b/, "disassemble"],
];
const SYNONYMS = {
  function: "procedure method func fn subroutine",
  reference: "xref ref",
  decompile: "decomp decompilation decompiled decompiler",
  disassemble: "disasm disassembly disassembled assembly asm",
  variable: "var local",
  prototype: "signature proto",
  type: "datatype",
  struct: "structure",
  data: "global",
  byte: "hexdump",
  program: "binary file document session database",
  segment: "section block",
  analyze: "analysis analyse",
  to: "incoming",
  from: "outgoing",
  caller: "calling",
  callee: "called",
  list: "search find enumerate all",
  add: "create define new make",
  set: "update change modify edit apply put write patch",
  delete: "remove unset clear drop",
  open: "load import",
};
const NEUTRAL = new Set(
  `get read show fetch query view lookup by at for in of and the name address addr pattern info information detail
  enhanced defined ghidra mcp tool manage force batch bulk item layout dump raw code listing`.split(/\s+/),
);
export const COMMENT_KINDS = ["plate", "pre", "eol", "post", "repeatable", "inline", "decompile", "disassemble"];

const ADDRESS = /(^|_)(addr|address|addresses|ea|entry|location)(_|$)(?!space)|^(function_start|start|at)$/;
const FUNCTION =
  /^(target_)?(function|procedure|func|method|symbol)s?(_|$)|_function$|^(target|identifier|name_or\w+|selector)$/;
/** A tool that takes such a value writes it, whatever the tool is called. */
const WRITTEN = /^(comment|text|comment_text|new_\w+)$/;
const NAME = /^(old_name|current_name|name)$/;

/** The names that a parameter may have to take each placeholder, the likeliest first. */
const SLOTS = {
  new: [/^new_(\w+_)?(name|label)$/, /^(label|label_name|struct_name|structure_name)$/, /^name$/],
  variable: [/^(old_)?(variable|var|local)(_old)?(_name)?$|^variable_(identifier|symbol)$/, NAME],
  renames: [/(renames|mappings|renamings)$/],
  text: [/^(comment|text|comment_text|new_comment|note|description)$/, /^name$/],
  prototype: [/prototype|signature/],
  type: [/^(new_)?(data_)?type(_name|_string)?$|^datatype$/],
  storage: [/^(new_)?storage$/],
  fields: [/^(fields|members)$/],
  typeName: [/^(struct|structure|type|data_type)_name$/, /^name$/],
  label: [/^(label|label_name|name)$/],
  length: [/^(length|size|count|len|num_bytes|byte_count|n_bytes)$/],
  end: [/^end(_addr(ess)?)?$/],
  filter: [
    /^name_(pattern|substring|filter|contains)$/,
    /^(query|(filter_)?pattern|search(_term|_string)?|substring|contains|regex)$/,
    /^(filter|name|text)$/,
  ],
  limit: [
    /^(limit|page_size|per_page|max_(count|results|items|rows)|count)$/,
    /^(max_(functions|symbols|strings|imports|types|entries|matches)|top|take)$/,
  ],
  offset: [/^(offset|start_index|skip)$/],
  page: [/^page(_number|_index)?$/],
  cursor: [/cursor|page_token/],
  binary: [/^((binary|file|input|program)_?)?path$|^(file|binary|filename|file_name)$/],
};
type Slot = keyof typeof SLOTS | "place";
const PAGING: Slot[] = ["limit", "offset", "page", "cursor"];

const HANDLE =
  /^(session(_id)?|(program|binary|database|document)(_(name|id|path))?|file_?name|(source|target)_program|program_[ab])$/;

interface Pattern {
  role: AnswerRole;
  /** The words of a name that are not neutral, as alternatives. */
  names: string;
  needs?: Slot[];
  takes?: Slot[];
  /** It returns many things, and its name has to say so. */
  isList?: true;
}

const listing = (role: AnswerRole, names: string): Pattern => ({
  role,
  names,
  takes: ["filter", ...PAGING],
  isList: true,
});
const about = (role: AnswerRole, names: string, ...needs: Slot[]): Pattern => ({
  role,
  names,
  needs: [...needs, "place"],
  takes: ["limit"],
});
const rowsAbout = (role: AnswerRole, names: string): Pattern => ({ ...about(role, names), takes: PAGING });

const PATTERNS: Pattern[] = [
  { role: "programs", names: "program|open program|program project", isList: true },
  { role: "open", names: "open|open program|analyze program", needs: ["binary"] },
  {
    role: "analyze",
    names: "analyze set wait|analyze wait|analyze run|analyze program|analyze|analyze start|analyze auto",
  },
  { role: "save", names: "save|program save" },
  { role: "close", names: "close|close program" },
  listing("functions", "function"),
  listing("symbols", "symbol"),
  listing("strings", "string"),
  listing("data", "data"),
  listing("imports", "external"),
  listing("types", "type|struct"),
  { ...listing("segments", "segment|memory segment|map memory"), takes: PAGING },
  { ...listing("bookmarks", "bookmark"), takes: PAGING },
  about("function", "function|prototype|function prototype"),
  about("decompile", "decompile|decompile function"),
  about("disassemble", "disassemble|disassemble function"),
  about("variables", "variable|function variable"),
  rowsAbout("callers", "caller|caller function|caller reference"),
  rowsAbout("callees", "callee|callee function|callee reference"),
  rowsAbout("references-to", "reference to|function reference to"),
  rowsAbout("references-from", "from reference|from function reference"),
  rowsAbout("references", "reference|function reference"),
  { ...listing("labels", "label"), takes: PAGING },
  rowsAbout("labels", "label|function label"),
  { ...listing("comments", "comment"), takes: PAGING },
  about("comments", "comment|comment function"),
  { role: "bytes", names: "byte|memory|byte memory", needs: ["place"], takes: ["length", "end"] },
  { role: "type", names: "struct|type", needs: ["typeName"] },
  about("rename-function", "function rename|function set|function rename symbol", "new"),
  about("rename-data", "data rename|rename symbol|data rename symbol", "new"),
  about("set-prototype", "prototype set|function prototype set", "prototype"),
  about("rename-variable", "rename variable|function rename variable|rename symbol variable", "new", "variable"),
  about("rename-variable", "rename variable|function rename variable", "renames"),
  about("retype-variable", "retype variable|set type variable|function retype variable", "type", "variable"),
  about("set-storage", "set storage variable|function set storage variable", "storage", "variable"),
  about("set-comment", "comment set|add comment|comment function set", "text"),
  about("add-label", "add label|label set|add symbol", "new"),
  about("add-bookmark", "add bookmark|bookmark set", "text"),
  { role: "add-type", names: "add struct|add struct type", needs: ["new"], takes: ["fields"] },
  { role: "add-function", names: "add function", needs: ["place"], takes: ["new"] },
  { role: "delete-label", names: "delete label|delete symbol", needs: ["place"], takes: ["label"] },
  about("delete-bookmark", "bookmark delete"),
  { role: "delete-type", names: "delete type|delete struct", needs: ["typeName"] },
  about("delete-function", "delete function"),
];

export function isRead(role: AnswerRole | undefined): boolean {
  return READ_ROLES.some((each) => each === role);
}

export function isHandle({ name }: Parameter): boolean {
  return HANDLE.test(name);
}

export function takes({ templates: [template = {}] }: Bound, placeholder: string): boolean {
  return placeholdersOf(template).includes(placeholder);
}

export function isPlace(value: unknown): boolean {
  return value === "${function}" || value === "${address}" || value === "${site}";
}

/** It is about one function or address. */
export function isAimed(operation: Bound): boolean {
  return takes(operation, "function") || takes(operation, "address");
}

/** By its name or its parameter's, it takes a function and no other place. */
export function isOfFunction({ id, params, templates: [template = {}] }: Bound): boolean {
  return [id, ...params.flatMap(({ path, name }) => (path in template ? name : []))].some((name) =>
    /function|procedure/i.test(name),
  );
}

/** A name's words, each in one spelling. */
export function termsOf(words: string[]): string[] {
  const phrase = PHRASES.reduce((text, [pattern, term]) => text.replace(pattern, term), words.join(" "));
  return phrase.split(" ").flatMap((word) => {
    const singular = singularOf(word);
    const [term = singular] = Object.entries(SYNONYMS).find(([, same]) => same.split(" ").includes(singular)) ?? [];
    return term === "" || NEUTRAL.has(term) ? [] : term;
  });
}

function singularOf(word: string): string {
  return word.replace(/ies$/, "y").replace(/(?<=ss)es$|(?<![sui])s$/, "");
}

/** What the target writes goes before what a name suggests. */
export function bind(tools: readonly ListedTool[], { tools: written = {} }: Answers = {}): Bound[] {
  return operationsOf(tools).map((operation) => {
    const { role, args, skip } = written[operation.id] ?? written[operation.tool.name] ?? {};
    const patterns = PATTERNS.filter((pattern) =>
      role ? pattern.role === role : namesOf(operation).some((words) => fitsName(pattern, words)),
    );
    const bindings = patterns.flatMap((pattern) => bindingOf(pattern, operation) ?? []);
    const templates = bindings.flatMap((each) => (each.role === bindings[0]?.role ? each.templates : []));
    const own = args && { templates: [args], isWritten: true, isSure: true };
    const bound: Bound = {
      ...operation,
      ...bindings[0],
      templates,
      ...(role && role !== "none" && { role }),
      ...own,
      skip,
    };
    const filter = operation.params.find(({ path }) => bound.templates[0]?.[path] === "${filter}");
    return { ...bound, needsFilter: filter?.required };
  });
}

/** A tool that holds several operations may be named after their subject, or only after a group of them. */
function namesOf({ words, fixed }: ToolOperation): string[][] {
  const [choice] = Object.values(fixed);
  if (choice === undefined) return [words];
  const own = wordsOf(String(choice));
  // Such a tool is often named in the plural, whatever the operation.
  const subject = words.slice(0, -own.length);
  // In `delete_symbol` with the choice `function`, the verb is the tool's.
  const standsAlone = own.some(effectOfVerb) || subject.every((word) => (effectOfVerb(word) ?? "read") === "read");
  return [[...subject.map(singularOf), ...own], ...(standsAlone ? [own] : [])];
}

function fitsName({ role, names, isList }: Pattern, words: string[]): boolean {
  const terms = termsOf(words);
  const isSearch = words.includes("search") || words.includes("find");
  // In `functions_get` the plural names a group of tools.
  const isMany = terms.includes("list") || (words.at(-1) !== "get" && words.some((word) => word !== singularOf(word)));
  if (isList ? !isMany : isSearch && !/^(references|call)/.test(role)) return false;
  const isOnComments = terms.includes("comment");
  const own = terms.filter((term) => term !== "list" && !(isOnComments && COMMENT_KINDS.includes(term)));
  const matches = (given: string[]): boolean => names.split("|").includes([...new Set(given)].sort().join(" "));
  return matches(own) || matches(own.filter((term) => term !== "program"));
}

function bindingOf(
  { role, needs = [], takes = [], isList }: Pattern,
  { params, fixed }: ToolOperation,
): Omit<Bound, keyof ToolOperation> | undefined {
  const template: Template = {};
  const free = (): Parameter[] => params.filter(({ path, choices }) => !(path in template) && choices.length === 0);
  const take = (slot: Exclude<Slot, "place">): boolean => {
    const param = SLOTS[slot].flatMap((name) => free().filter((each) => name.test(each.name) && fits(slot, each)))[0];
    if (param) template[param.path] = slot === "renames" ? { "${variable}": "${new}" } : `\${${slot}}`;
    return param !== undefined;
  };
  if (!needs.every((slot) => slot === "place" || take(slot))) return undefined;
  const handles =
    role === "open" ? [] : free().filter((param) => isHandle(param) || (role === "close" && NAME.test(param.name)));
  for (const { path } of handles.filter(({ required }, index) => required || index === 0))
    template[path] = "${program}";
  for (const slot of takes) if (slot !== "place") take(slot);

  const places = needs.includes("place") ? placesAmong(free()) : [{}];
  if (places.length === 0) return undefined;
  if (
    isRead(role) &&
    !isList &&
    free().some(({ name, type }) => type === "string" && WRITTEN.test(name)) &&
    Object.keys(fixed).length === 0
  )
    return undefined;
  const others = params.filter(({ path, required }) => required && !(path in template) && !(path in (places[0] ?? {})));
  // With a place to ask about, it lists only a part of the program.
  if (isList && placesAmong(others).length > 0) return undefined;
  const settings = Object.assign({}, ...params.map((param) => !(param.path in template) && settingOf(role, param)));
  const isSure = others.every(({ path }) => path in settings);
  return { role, isSure, templates: places.map((place) => ({ ...template, ...place, ...settings })) };
}

function fits(slot: Slot, { type, schema }: Parameter): boolean {
  if (["limit", "offset", "page", "length"].includes(slot)) return type !== "boolean";
  if (slot === "renames") return type === "object";
  // A default such as "all" shows a choice among words.
  if (slot === "filter" && /\w/.test(String(schema.default ?? ""))) return false;
  return type !== "boolean" && (slot === "cursor" || type !== "integer");
}

/** The ways to say where: by each parameter that may take it, as an address or by a function's name. */
export function placesAmong(params: Parameter[]): Template[] {
  const formsOf = ({ name, type }: Parameter): string[] => {
    if (type === "boolean") return [];
    if (ADDRESS.test(name)) return /name/.test(name) ? ["${address}", "${function}"] : ["${address}"];
    if (type === "integer") return [];
    return FUNCTION.test(name) || NAME.test(name) ? ["${function}", "${address}"] : [];
  };
  // The bounds of a range say where only if nothing else does.
  const all = params.filter((param) => formsOf(param).length > 0 && !/^end_/.test(param.name));
  const fitting = all.length > 1 ? all.filter(({ name, required }) => required || !/^start/.test(name)) : all;
  const required = fitting.filter((param) => param.required);
  const byAddress = (param: Parameter): number => Number(!ADDRESS.test(param.name));
  return (required.length > 0 ? required.slice(0, 1) : fitting.toSorted((a, b) => byAddress(a) - byAddress(b))).flatMap(
    (param) => formsOf(param).map((form) => ({ [param.path]: form })),
  );
}

/** An argument whose value follows from the role alone. */
function settingOf(role: AnswerRole, { path, name, type, required, choices, schema }: Parameter): Template | undefined {
  const choose = (pattern: RegExp, otherwise?: string): Template | undefined => {
    const value = choices.length > 0 ? choices.find((choice) => pattern.test(String(choice))) : otherwise;
    return value === undefined ? undefined : { [path]: value };
  };
  if (role === "open") {
    if (type === "boolean")
      return /read_?only/.test(name)
        ? { [path]: false }
        : /^(?!no|skip).*(analy|wait)/.test(name)
          ? { [path]: true }
          : undefined;
    if (/^(provider|backend|engine)/.test(name)) return choose(/ghidra/i, "ghidra");
    // A project of its own would be a temporary one, which keeps nothing.
    if (/^project_(location|dir|directory|path)$/.test(name)) return { [path]: "${folder}" };
    if (name === "project_name") return { [path]: "answers" };
  }
  // The decompiler shows these kinds, so they can be read back where no tool reads comments.
  if (/comment/.test(role) && /type$|kind$/.test(name))
    return (
      choose(/^(plate|pre)/i, /\bplate(_comment)?\b/i.exec(`${schema.description}`)?.[0]) ??
      (required ? choose(/./) : undefined)
    );
  if (/bookmark$/.test(role) && name === "category") return { [path]: "Marks" };
  if (role === "add-type" && /^fields\.0\./.test(path))
    return { name: { [path]: "nFirst" }, type: { [path]: "int" } }[name];
  return required ? choose(/./) : undefined;
}
