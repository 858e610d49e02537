import { LIMITS } from "../cases/format/io/limits.ts";

/** A JSON string. The closing quote is optional, so that a cut-off text cannot make a search quadratic. */
export const QUOTED = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"?`;

const [QUOTE, BACKSLASH, COLON, OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = Array.from('"\\:{}[]', (mark) =>
  mark.charCodeAt(0),
);

/** What `JSON.parse` hides: how many keys the outer object spells, repeats included, and where nesting passes the limit. */
export function outlineJson(text: string): { keys: number; tooDeepAt?: number } {
  let keys = 0;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      for (at++; at < text.length && text.charCodeAt(at) !== QUOTE; at++) if (text.charCodeAt(at) === BACKSLASH) at++;
    } else if (code === COLON) keys += depth === 1 ? 1 : 0;
    else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) depth--;
    else if ((code === OPEN_OBJECT || code === OPEN_ARRAY) && ++depth > LIMITS.nesting) return { keys, tooDeepAt: at };
  }
  return { keys };
}

/** The array or object that a text spells, if it spells one within the nesting limit. */
export function parseStructure(text: string): object | undefined {
  if (!/^\s*[[{]/.test(text) || outlineJson(text).tooDeepAt !== undefined) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A value for a message: on one line, and short. */
export function quote(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > 80 ? `${text.slice(0, 79)}…` : text;
}
