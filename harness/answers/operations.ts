// A server's tools as operations: one for each tool, or for each choice where a tool holds several.

import { hintOf, wordsOf } from "../../cases/format/effects.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { plainSchema } from "../../cases/format/samples.ts";
import { argumentSchemas, type ListedTool } from "../../cases/format/tool-map.ts";
import type { Effect } from "../../cases/format/vocabulary.ts";

type Schema = Record<string, unknown>;

/** Arguments by the path of each, such as `page.limit`. Their values may hold placeholders. */
export type Template = Record<string, unknown>;
export type Values = Record<string, unknown>;

export interface Parameter {
  path: string;
  /** The last part of its path, in snake case. */
  name: string;
  type: unknown;
  schema: Schema;
  required: boolean;
  choices: unknown[];
}

export interface ToolOperation {
  /** TOOL, or TOOL:OPERATION. */
  id: string;
  tool: ListedTool;
  /** Those of its name and its operation, without a prefix that all tools have. */
  words: string[];
  /** The argument that chooses it. */
  fixed: Template;
  params: Parameter[];
  hint: Effect | undefined;
}

/** What a template may hold. The manual says what each stands for. */
export const PLACEHOLDERS = [
  ...["binary", "otherBinary", "folder", "program", "programName"],
  ...["function", "address", "end", "site", "otherFunction", "otherAddress", "data", "string", "word", "variable"],
  ...["new", "text", "label", "typeName", "type", "fields", "prototype", "storage"],
  ...["filter", "limit", "offset", "page", "cursor", "length"],
];

const SELECTOR = /^(action|operation|op|command|subcommand|method|direction)$/;
const MAX_DEPTH = 3;
const PLACEHOLDER = /\$\{(\w+)\}/g;

export function operationsOf(tools: readonly ListedTool[]): ToolOperation[] {
  const [prefix] = wordsOf(tools[0]?.name ?? "");
  const isShared = tools.length > 3 && tools.every(({ name }) => wordsOf(name)[0] === prefix && wordsOf(name)[1]);
  return tools.flatMap((tool) => {
    const root = isRecord(tool.inputSchema) ? tool.inputSchema : {};
    const words = wordsOf(tool.name).slice(isShared ? 1 : 0);
    const params = parametersIn(root, root);
    const choices = branchesOf(root).flatMap((own) => {
      const selector =
        own.find(({ path, name, choices }) => SELECTOR.test(name) && path === name && choices[0]) ??
        own.find(choosesSubject);
      return selector?.choices.map((choice) => ({ choice, selector, own })) ?? [];
    });
    const hint = hintOf(tool);
    if (choices.length === 0) return { id: tool.name, tool, words, fixed: {}, params, hint };
    return choices.map(({ choice, selector, own }) => ({
      id: `${tool.name}:${String(choice).replace(/\s+/g, "-")}`,
      tool,
      words: [...words, ...wordsOf(String(choice))],
      fixed: { [selector.path]: choice },
      params: own.filter((param) => param !== selector),
      // That one of a tool's operations writes says nothing of the others.
      hint: hint === "read" ? hint : undefined,
    }));
  });
}

/** As in `get_code` with a `format` that is `decompiler` or `disassembly`. */
function choosesSubject({ path, name, required, choices }: Parameter): boolean {
  const subjects = choices.filter((choice) =>
    /^(function|variable|data|decomp\w*|disas\w*|string|import)s?$/i.test(`${choice}`),
  );
  return required && path === name && subjects.length > 1;
}

/** The parameters of each alternative that a schema has for its operations, or else its own. */
function branchesOf(root: Schema): Parameter[][] {
  const { oneOf, anyOf, allOf, ...common } = root;
  const branches = [oneOf ?? anyOf ?? allOf ?? []].flat().filter(isRecord);
  const merged = branches.flatMap(({ if: condition, then: consequence, ...branch }) => {
    const parts = [common, plainSchema(branch, root), consequence, condition].filter(isRecord);
    const properties = Object.assign({}, ...parts.map((part) => part.properties));
    const own = parametersIn({ properties, required: parts.flatMap(({ required = [] }) => required) }, root);
    return own.some(({ name, choices }) => SELECTOR.test(name) && choices.length === 1) ? [own] : [];
  });
  return merged.length > 0 ? merged : [parametersIn(common, root)];
}

function parametersIn(object: Schema, root: Schema, parents: string[] = [], isNeeded = true): Parameter[] {
  return Object.entries(isRecord(object.properties) ? object.properties : {}).flatMap(([key, written]) => {
    const schema = plainSchema(written, root);
    const required = isNeeded && [object.required].flat().includes(key);
    const item = schema.type === "array" ? plainSchema(schema.items, root) : undefined;
    const path = [...parents, key];
    if (isRecord((item ?? schema).properties) && path.length < MAX_DEPTH) {
      const inner = parametersIn(item ?? schema, root, item ? [...path, "0"] : path, required);
      if (inner.length > 0) return inner;
    }
    const branches = isRecord(written) ? [written.anyOf ?? written.oneOf ?? []].flat().filter(isRecord) : [];
    // Where text is one of several types, it serves for an address as well as for a name.
    const takesText = branches.some((branch) => branch.type === "string" && !branch.enum && !("const" in branch));
    const choices = takesText ? [] : [schema.enum ?? ("const" in schema ? [schema.const] : [])].flat();
    const type = takesText ? "string" : schema.type;
    return { path: path.join("."), name: wordsOf(key).join("_"), type, schema, required, choices };
  });
}

export function placeholdersOf(template: unknown): string[] {
  return [...JSON.stringify(template).matchAll(PLACEHOLDER)].map(([, name = ""]) => name);
}

/** A template with its values. An argument is left out if a placeholder in it has none. */
export function argumentsOf({ tool, params, fixed }: ToolOperation, template: Template, values: Values): Values {
  const args: Values = {};
  for (const [path, written] of Object.entries({ ...fixed, ...template })) {
    if (placeholdersOf(written ?? null).some((name) => values[name] === undefined)) continue;
    const param = params.find((each) => each.path === path);
    setAt(args, argumentSchemas(tool).has(path) ? [path] : path.split("."), inType(filled(written, values), param));
  }
  return args;
}

function filled(written: unknown, values: Values): unknown {
  if (Array.isArray(written)) return written.map((item) => filled(item, values));
  if (isRecord(written))
    return Object.fromEntries(Object.entries(written).map((entry) => entry.map((part) => filled(part, values))));
  if (typeof written !== "string") return written;
  const [, alone] = /^\$\{(\w+)\}$/.exec(written) ?? [];
  return alone ? values[alone] : written.replace(PLACEHOLDER, (_, name: string) => String(values[name]));
}

/** As a model would, write a value in the type that its parameter asks for. */
function inType(value: unknown, { type, schema = {} }: Partial<Parameter> = {}): unknown {
  if (type === "array") return [value].flat();
  if (type === "string") return typeof value === "string" ? value : JSON.stringify(value);
  if ((type !== "integer" && type !== "number") || Number.isNaN(Number(value))) return value;
  return Math.min(Number(value), typeof schema.maximum === "number" ? schema.maximum : Number.POSITIVE_INFINITY);
}

function setAt(holder: object, [key = "", ...rest]: string[], value: unknown): void {
  if (rest.length === 0) Reflect.set(holder, key, value);
  else {
    if (typeof Reflect.get(holder, key) !== "object") Reflect.set(holder, key, rest[0] === "0" ? [] : {});
    setAt(Reflect.get(holder, key), rest, value);
  }
}
