// Reads settings as far as they can be read, and says what is wrong with them.

import { isDeepStrictEqual } from "node:util";
import {
  type Node,
  type ParseError,
  parse as parseJsonc,
  printParseErrorCode,
  stripComments,
  visit,
} from "jsonc-parser";
import { parse as parseToml, stringify as stringifyToml, type TomlError } from "smol-toml";
import { parse as parseYaml } from "yaml";
import type { Settings } from "../../cases/format/agent-setup.ts";
import { secretsInSettings, textsToMask } from "../../cases/format/io/find-secrets.ts";
import { isRecord } from "../../cases/format/io/json.ts";

/** Any other file is a hook, a plugin or a sub-agent's definition. */
export const SETTINGS_FILE = /\.(jsonc?|toml)$/;

export const FRONT_MATTER = /^(\uFEFF?---[ \t]*\r?\n)(.*?)(\r?\n---)/s;

/** Between a flag and its value in a list of arguments, which may be commented out line by line. */
const AFTER_FLAG = /(?<=["']--?[\w-]{1,80})["'],[\s#/]{0,80}(?=["'])/g;

export interface Mistake {
  line: number;
  /** Completes "The file has …". It never quotes a value, which may be a secret. */
  what: string;
}

export interface Parsed {
  value: Settings;
  /** The first one. */
  mistake?: Mistake;
}

/** Unless `isStrict`, what many agents forgive in JSON is no mistake: a trailing comma and an empty file. */
export function readSettings(path: string, text: string, { isStrict = false } = {}): Parsed {
  const body = text.replace(/^\uFEFF/, "");
  if (path.endsWith(".md")) return { value: frontMatterOf(body) };
  if (!SETTINGS_FILE.test(path)) return { value: {} };
  if (path.endsWith(".toml")) {
    try {
      return { value: parseToml(body) };
    } catch (error) {
      const { line, message } = error as TomlError;
      const reason = message.replace(/^Invalid TOML document: |\n.*/gs, "");
      return { value: {}, mistake: { line, what: `a syntax error (${reason})` } };
    }
  }
  const errors: ParseError[] = [];
  const allowTrailingComma = !isStrict || path.endsWith(".jsonc");
  const parsed: unknown = parseJsonc(body, errors, { allowTrailingComma, allowEmptyContent: !isStrict });
  const value = isRecord(parsed) ? parsed : {};
  if (!errors[0]) return { value };
  const reason = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
  return { value, mistake: { line: lineAt(body, errors[0].offset), what: `a syntax error (${reason.toLowerCase()})` } };
}

/** Agents also take front matter that is not quite YAML, such as a value with a colon or a star in it. */
function frontMatterOf(text: string): Settings {
  const yaml = FRONT_MATTER.exec(text)?.[2] ?? "";
  try {
    const value: unknown = parseYaml(yaml, { logLevel: "error" });
    return isRecord(value) ? value : {};
  } catch {
    return Object.fromEntries(
      [...yaml.matchAll(/^([\w-]+):(.*(?:\r?\n[ \t-].*)*)/gm)].map(([, key, value]) => [key, value?.trim()]),
    );
  }
}

/** What some agents cannot read in a file that is otherwise sound, in words. */
export function quirksOf(path: string, text: string): string[] {
  if (!/\.jsonc?$/.test(path) || text.trim() === "") return [];
  const repeated = repeatedKey(path, text);
  return [
    text.startsWith("\uFEFF") && "a byte order mark",
    path.endsWith(".json") && stripComments(text) !== text && "comments",
    readSettings(path, text, { isStrict: true }).mistake && !readSettings(path, text).mistake && "a trailing comma",
    repeated && `${repeated.what} in line ${repeated.line}`,
  ].filter((quirk) => typeof quirk === "string");
}

/** Writes other values in the manner of a text, so that an agent which would ignore or refuse that does so still. */
export function writtenAlike(path: string, text: string, value: Settings): string {
  const mark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  const mistake = readSettings(path, text).mistake ? "\n]" : "";
  if (path.endsWith(".toml")) return mark + stringifyToml(value) + mistake;
  const quirks = quirksOf(path, text);
  const json = JSON.stringify(value, null, 2);
  const withComma = quirks.includes("a trailing comma") ? json.replace(/\n\}$/, ",\n}") : json;
  return `${mark}${quirks.includes("comments") ? "// A comment was here.\n" : ""}${withComma}${mistake}`;
}

/** A JSON parser keeps only the last value of such a key, so the rules in an earlier one are lost. */
export function repeatedKey(path: string, text: string): Mistake | undefined {
  if (path.endsWith(".toml")) return undefined;
  const open: Set<string>[] = [];
  let first: Mistake | undefined;
  visit(text, {
    onObjectBegin: () => void open.push(new Set()),
    onObjectEnd: () => void open.pop(),
    onObjectProperty(key, _offset, _length, line) {
      if (open.at(-1)?.has(key)) first ??= { line: line + 1, what: `the repeated key "${key}"` };
      open.at(-1)?.add(key);
    },
  });
  return first;
}

/** Those that can go without changing a setting: in a comment, or under a key that a later one replaces. */
export function unreadSecrets(path: string, text: string): string[] {
  const read = readSettings(path, text);
  const inUse = JSON.stringify(read.value);
  return textsToMask(secretsInSettings(text.replace(AFTER_FLAG, "="))).filter(
    (secret) => !inUse.includes(secret) && isDeepStrictEqual(readSettings(path, text.replaceAll(secret, "")), read),
  );
}

/** Of a repeated key it takes the last, as the parsed value does. */
export function nodeAt(root: Node | undefined, path: (string | number)[]): Node | undefined {
  return path.reduce<Node | undefined>(
    (node, key) =>
      typeof key === "number"
        ? node?.children?.[key]
        : node?.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1],
    root,
  );
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, Math.max(offset, 0)).split("\n").length;
}
