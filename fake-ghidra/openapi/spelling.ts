// Reads the text of a URL, a form or a header as the value that a schema describes.

import { unescape as percentDecoded } from "node:querystring";
import type { Param } from "../../cases/format/contract.ts";
import { isRecord, parseJson } from "../../cases/format/io/json.ts";
import { LIMITS, nestsTooDeep } from "../../cases/format/io/limits.ts";
import type { Schema } from "./document.ts";
import { FLAGS, NUMBER } from "./values.ts";

/** What came under each name, in order. */
export type Texts = Map<string, string[]>;

export function essenceOf(contentType = ""): string {
  return contentType.replace(/;.*/s, "").trim().toLowerCase();
}

export function textsOf(pairs: Iterable<[string, string]>): Texts {
  const texts: Texts = new Map();
  for (const [name, text] of pairs) if (!texts.get(name)?.push(text)) texts.set(name, [text]);
  return texts;
}

/** For the log. A name that comes several times has a JSON list as its value. */
export function fieldsOf(texts: Texts): Record<string, string> {
  return Object.fromEntries(
    [...texts].map(([name, all]) => [name, all.length > 1 ? JSON.stringify(all) : (all[0] ?? "")]),
  );
}

export function cookiesOf(header = ""): Texts {
  const cookies = [...header.matchAll(/([^=;\s]+)="?([^;"]*)/g)];
  return textsOf(cookies.map(([, name = "", text = ""]) => [name, percentDecoded(text)]));
}

/** Undefined if it is not `multipart/form-data`. */
export function multipartOf(text: string, contentType = ""): Texts | undefined {
  const [, quoted, boundary = quoted] = /;\s*boundary=(?:"([^"]+)"|([^;\s]+))/i.exec(contentType) ?? [];
  const [, ...parts] = `\r\n${text}`.split(`\r\n--${boundary}`);
  if (!boundary || !parts.pop()?.startsWith("--")) return undefined;
  const pairs = parts.flatMap((part): [string, string][] => {
    const end = part.indexOf("\r\n\r\n");
    const head = part.slice(0, Math.max(end, 0));
    const [, inQuotes, name = inQuotes] = /^content-disposition:.*?;\s*name=(?:"([^"]*)"|([^;\s]+))/im.exec(head) ?? [];
    return name === undefined ? [] : [[name, part.slice(end + 4)]];
  });
  return pairs.length === parts.length ? textsOf(pairs) : undefined;
}

/** Takes each `name[key]=value` out of the texts, and gives the structure that they spell. */
export function takeBrackets(texts: Texts, name: string): unknown {
  const members = [...texts].filter(([key]) => key.startsWith(`${name}[`) && key.endsWith("]"));
  for (const [key] of members) texts.delete(key);
  const nested = (entries: [string[], string[]][]): unknown => {
    const leaves = entries.flatMap(([[key], all]) => (key ? [] : all));
    if (leaves.length > 0) return leaves.length > 1 ? leaves : leaves[0];
    const byKey = new Map<string, [string[], string[]][]>();
    for (const [[key = "", ...rest], all] of entries)
      if (!byKey.get(key)?.push([rest, all])) byKey.set(key, [[rest, all]]);
    return Object.fromEntries([...byKey].map(([key, below]) => [key, nested(below)]));
  };
  const keysOf = (key: string): string[] => key.slice(name.length + 1, -1).split("][", LIMITS.nesting);
  return members.length > 0 ? nested(members.map(([key, all]) => [keysOf(key), all])) : undefined;
}

/** The values that the texts under one name may stand for, the likeliest first. */
export function readingsOf(texts: string[], { spelling }: Param, schema: Schema): unknown[] {
  const [text = ""] = texts;
  if (texts.length > 1) return spelling ? [] : [typed(texts, schema)];
  if (spelling?.as === "brackets") return [];
  if (spelling?.as === "json") return [jsonIn(text)].filter((value) => value !== undefined);
  if (spelling?.as !== "joined") return [typed(text, schema), text];
  // A header may have spaces after its commas.
  const items = text === "" ? [] : text.split(spelling.by === "," ? /, */ : (spelling.by ?? ","));
  if (!typesIn(alternativesOf([schema], schema)).includes("object")) return [typed(items, schema), text];
  const flat = spelling.pairs ? items.flatMap((item) => item.split(/=(.*)/s, 2)) : items;
  const members = flat.flatMap((key, index) => (index % 2 ? [] : [[key, flat[index + 1]]]));
  return flat.length % 2 ? [text] : [typed(Object.fromEntries(members), schema)];
}

/** Each text in a value as the number, flag or structure that its schema asks for, if it spells one. */
export function typed(value: unknown, root: Schema, schemas: unknown[] = [root]): unknown {
  const all = alternativesOf(schemas, root);
  const types = typesIn(all);
  const isNumbered = isRecord(value) && types.includes("array") && Object.keys(value).every((key) => /^\d+$/.test(key));
  const list = isNumbered ? Object.values(value) : value;
  if (Array.isArray(list)) {
    const at = (index: number) => all.map(({ prefixItems, items }) => (prefixItems as unknown[])?.[index] ?? items);
    return list.map((item, index) => typed(item, root, at(index)));
  }
  if (isRecord(value)) {
    const at = (key: string) => all.map((one) => (one.properties as Schema)?.[key] ?? one.additionalProperties);
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, typed(member, root, at(key))]));
  }
  const text = String(value);
  // Many parsers of integers refuse 1.0.
  if (types.includes("number") ? NUMBER.test(text) : types.includes("integer") && /^-?\d+$/.test(text))
    return Number(text);
  if (types.includes("boolean") && Object.hasOwn(FLAGS, text.toLowerCase())) return FLAGS[text.toLowerCase()];
  // OpenAPI has no other spelling for a structure inside a form.
  const json = types.includes("object") || types.includes("array") ? jsonIn(text) : undefined;
  if (isRecord(json) && types.includes("object")) return json;
  if (!types.includes("array") || types.includes("string")) return text;
  const holdsStructures = Array.isArray(json) && json.some((item) => typeof item === "object");
  const items = all.map((one) => one.items).filter((one) => !schemas.includes(one));
  return holdsStructures ? json : [typed(text, root, items)];
}

function jsonIn(text: string): unknown {
  const json = parseJson(text);
  return nestsTooDeep(json) ? undefined : json;
}

function alternativesOf(schemas: unknown[], root: Schema): Schema[] {
  const all = new Set(schemas.filter(isRecord));
  for (const { $ref, allOf, anyOf, oneOf } of all) {
    const definition = typeof $ref === "string" && (root.$defs as Schema)[$ref.slice("#/$defs/".length)];
    for (const one of [definition, allOf, anyOf, oneOf].flat()) if (isRecord(one)) all.add(one);
  }
  return [...all];
}

function typesIn(schemas: Schema[]): unknown[] {
  return schemas.flatMap(
    (one) =>
      one.type ?? (one.properties ? "object" : [one.enum ?? one.const ?? []].flat().map((choice) => typeof choice)),
  );
}
