// The masks in ghidra-mcp's snapshots. They must agree with that project's runner, or its snapshots cannot be compared.
import { QUOTED } from "../../json-text.ts";

/** In order. Two of them also rename the key. */
const VOLATILE: [RegExp, string][] = [
  [/"(elapsed_ms|duration_ms)"\s*:\s*\d+/g, '"$1":<MS>'],
  [/"timestamp"\s*:\s*"[^"]*"/g, '"timestamp":"<TS>"'],
  [/\b\d{8}-\d{6}\b/g, "<BUILDSTAMP>"],
  [/"uptime[^"]*"\s*:\s*[\d.]+/g, '"uptime":<UPTIME>'],
  [/"(used|free|total|max)_memory[^"]*"\s*:\s*\d+/g, '"memory":<MEM>'],
  [/"pid"\s*:\s*\d+/g, '"pid":<PID>'],
  [/"session_id"\s*:\s*"[^"]*"/g, '"session_id":"<SID>"'],
  [/\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?/g, "<DATETIME>"],
  [/\b(\d{1,3}(\.\d{1,3}){3}|localhost)(:\d+)?/g, "<HOST>"],
  [/[A-Za-z]:[\\/]([^"\\/:*?<>|\r\n]+[\\/])*/g, "<PATH>/"],
];

/** Stand-ins for the masks that stand inside text. A mask in the place of a number becomes 1. */
export const STAND_INS: Record<string, string> = {
  "<TS>": "2026-01-01T00:00:00",
  "<DATETIME>": "2026-01-01T00:00:00",
  "<BUILDSTAMP>": "20260101-000000",
  "<SID>": "session",
  "<HOST>": "localhost",
  "<PATH>": "C:",
};
const MASK = /<[A-Z_]+>/g;
const STRING_MASK_OR_SPACE = new RegExp(`(${QUOTED})|(${MASK.source})|\\s+`, "g");

/** `more` are a case's own masks, each a pattern and its replacement. */
export function maskVolatile(text: string, more: string[][]): string {
  const own = more.map(([pattern = "", mask = ""]): [RegExp, string] => [new RegExp(pattern, "g"), mask]);
  return [...VOLATILE, ...own].reduce((masked, [pattern, mask]) => masked.replace(pattern, mask), text);
}

export function looksLikeJson(text: string): boolean {
  return /^\s*(\{|\[\s*[[\]{"\d])/.test(text);
}

/** A masked reply as it could have been on the wire. */
export function fillMasks(text: string): string {
  // The path mask swallows the first half of an escaped backslash.
  const filled = text.replaceAll("<PATH>/\\", "<PATH>\\\\").replace(MASK, (mask) => STAND_INS[mask] ?? mask);
  if (!looksLikeJson(filled)) return filled.trim();
  // Editing the text keeps 64-bit numbers, which a round trip through JSON.parse would round.
  return filled.replace(STRING_MASK_OR_SPACE, (_, quoted, mask) => quoted ?? (mask ? "1" : ""));
}
