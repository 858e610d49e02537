import { LIMITS } from "../../../cases/format/limits.ts";

/** A JSON string. The closing quote is optional, so that a cut-off text cannot make a search quadratic. */
export const QUOTED = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"?`;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** What `JSON.parse` hides: how many keys the outer object spells, repeats included, and where nesting passes the limit. */
export function outlineJson(text: string): { keys: number; tooDeepAt?: number } {
  let keys = 0;
  let depth = 0;
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') quoted = !quoted;
    else if (quoted) at += character === "\\" ? 1 : 0;
    else if (character === ":") keys += depth === 1 ? 1 : 0;
    else if (character === "}" || character === "]") depth--;
    else if ((character === "{" || character === "[") && ++depth > LIMITS.nesting) return { keys, tooDeepAt: at };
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
