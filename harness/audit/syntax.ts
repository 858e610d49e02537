// Reads settings as far as they can be read, and says what is wrong with them.

import { isDeepStrictEqual } from "node:util";
import { type Node, type ParseError, parse as parseJsonc, printParseErrorCode, visit } from "jsonc-parser";
import { parse as parseToml, type TomlError } from "smol-toml";
import type { Settings } from "../../cases/format/agent-setup.ts";
import { secretsInSettings, textsToMask } from "../../cases/format/io/find-secrets.ts";
import { isRecord } from "../../cases/format/io/json.ts";

/** Any other file is a hook, a plugin or a sub-agent's definition. */
export const SETTINGS_FILE = /\.(jsonc?|toml)$/;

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
