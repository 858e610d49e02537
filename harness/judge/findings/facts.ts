// What a baseline holds of a finding: requests, values and counts, and never the server's wording.

import { createHash } from "node:crypto";
import { distinct } from "../../../cases/format/io/lists.ts";
import type { Step } from "../../../cases/format/step.ts";
import type { Fact } from "../../../reports/results.ts";
import type { Sighting } from "../checks/check.ts";

const LONGEST_FACT = 160;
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

/** How the words of a server began where a baseline of an earlier release holds them. */
const QUOTATION = /^(no isError, and |isError: true(, and |$))|^["{]/;

export function factsOf(sightings: readonly Sighting[], steps: readonly Step[] = []): Fact[] {
  const facts = sightings.flatMap(({ step, tool, received, fact = received, anyWording }): Fact | [] => {
    if (fact === undefined) return [];
    const at = (...parts: (string | false | undefined)[]): string =>
      parts.filter(Boolean).join(", ").replace(/.$/, "$&: ");
    const numbered = at(step !== undefined && `step ${step + 1}`, tool);
    // A call that is named after its tool is one of many, whose numbers change with each new tool.
    const place = tool !== undefined && steps[step ?? -1]?.background === tool ? at(tool) : numbered;
    const [text, quoted] = [place + stable(fact), numbered + stable(received ?? fact)];
    return { text, ...(quoted !== text && { quoted }), ...(anyWording && { place: numbered }) };
  });
  return distinct(facts).sort((a, b) => (a.text < b.text ? -1 : 1));
}

/** Whether a value of a baseline's `received` is this fact. */
export function isFact(stored: string, { text, quoted, place }: Fact): boolean {
  if (stored === text || stored === quoted) return true;
  return place !== undefined && stored.startsWith(place) && QUOTATION.test(stored.slice(place.length));
}

function stable(value: string): string {
  return abridged(INCIDENTAL.reduce((rest, [pattern, mask]) => rest.replace(pattern, mask), value));
}

/** The digest keeps a difference at the end of a long value from being lost. */
function abridged(text: string): string {
  if (text.length <= LONGEST_FACT) return text;
  const digest = createHash("sha256").update(text).digest("hex").slice(0, DIGEST_CHARS);
  return `${text.slice(0, LONGEST_FACT - DIGEST_CHARS).replace(/[\ud800-\udbff]$/, "")}… #${digest}`;
}
