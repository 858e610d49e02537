import { createHash } from "node:crypto";
import type { Observation } from "./finding.ts";

const LONGEST_PIN = 160;
const DIGEST_CHARS = 12;

/** What differs between two runs, two machines or two releases while the defect stays the same. */
const INCIDENTAL: [RegExp, string][] = [
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, "<uuid>"],
  [/\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?|\b\d\d:\d\d:\d\d(?:[.,]\d+)?\b/g, "<time>"],
  [/\b\d{1,9}(?:\.\d{1,20})? ?(?:ms|s|secs?|seconds?|milliseconds?)\b/g, "<time>"],
  [/(localhost|\b\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]{2,39}\]):\d{2,5}\b/gi, "$1:<port>"],
  [/(\b\d{1,3}(?:\.\d{1,3}){3}\\?['"], )\d{2,5}\b/g, "$1<port>"],
  [/\b(port|pid|line)(\\?["']?[=: ]{1,3})\d+/gi, "$1$2<$1>"],
  [
    /(?<![\w.:/])(?:\/(?:tmp|dev\/shm|var|run|home|root|usr|opt|mnt|srv|nix|app|builds?|work\w*|__w|Users|private))(?:\/[\w.@+%~-]+)+/g,
    "<path>",
  ],
  [/(File \\?")\/[^"\\]+/g, "$1<path>"],
  [/(file:\/\/)(?:\/[\w.@+%~-]+)+/g, "$1<path>"],
  [/<path>(?::\d+){1,2}/g, "<path>"],
  // Libraries link their errors to the manual of their own version.
  [/\bhttps:\/\/[^\s"'\\]+/g, "<url>"],
  [/(<[\w. ]{1,200} at )0x[\da-f]{8,}>/gi, "$1<pointer>>"],
  [/\bMark\d+/g, "Mark"],
  [/\b(?:0x)?0*4a1[\da-f]{2}0\b/gi, "<marker>"],
];

/** The wrong values that observations show, as a baseline holds them. */
export function pinsOf(observations: readonly Observation[]): string[] {
  const pins = observations.flatMap(({ step, tool, received, message }) => {
    const value = received ?? message;
    if (value === undefined) return [];
    const place = [step === undefined ? undefined : `step ${step + 1}`, tool].filter(Boolean).join(", ");
    const text = INCIDENTAL.reduce((rest, [pattern, stable]) => rest.replace(pattern, stable), value);
    return `${place && `${place}: `}${abridged(text)}`;
  });
  return [...new Set(pins)].sort();
}

/** The digest keeps a difference at the end of a long value from being lost. */
function abridged(text: string): string {
  if (text.length <= LONGEST_PIN) return text;
  const digest = createHash("sha256").update(text).digest("hex").slice(0, DIGEST_CHARS);
  return `${text.slice(0, LONGEST_PIN - DIGEST_CHARS).replace(/[\ud800-\udbff]$/, "")}… #${digest}`;
}
