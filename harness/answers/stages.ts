// Orders the operations that have no read or write role, so that each finds what it needs and spoils nothing for the next.

import { isSureRead } from "./reach.ts";
import { type Bound, isHandle, termsOf } from "./roles.ts";

export type Stage = "lists" | "adds" | "changes" | "reads" | "deletes" | "spoils" | "manages" | "closes" | "ends";

/** The first that fits a name's words or its terms is its stage. */
const STAGES: [Stage, RegExp][] = [
  ["ends", /\b(exit|quit|shutdown|kill|terminate|restart)\b(?!.*checkout)|^stop$|\b(stop server|server stop)\b/],
  [
    "closes",
    /\b(close|disconnect|unload|restore)\b|^(?=.*\b(delete|remove)\b)(?=.*\b(program|binary|project)\b)(?!.*option)/,
  ],
  ["manages", /\b(open|switch|select|connect|transaction|undo|redo|save|checkin|base|mode|project|current)\b/],
  [
    "spoils",
    /\b(nop|assemble|invert|thunk|body|repair|seed|patch|write)\b|^(?=.*\bdelete\b)(?=.*\b(segment|listing|data)\b)|^listing clear/,
  ],
  ["deletes", /\bdelete\b/],
  ["adds", /\b(add|store)\b/],
];

export function stageOf(operation: Bound): Stage {
  const { words, params } = operation;
  const terms = termsOf(words);
  // A listing shows names for later calls. Any other read may ask about something that a write has to make first.
  if (isSureRead(operation))
    return terms.includes("list") && params.every((param) => !param.required || isHandle(param)) ? "lists" : "reads";
  const [stage = "changes"] =
    STAGES.find(
      ([, pattern]) =>
        pattern.test(words.join(" ")) || pattern.test(terms.filter((term) => term !== "program").join(" ")),
    ) ?? [];
  return stage;
}

/** A structure is made before its field, and deleted after it. What clears many things comes after what deletes one. */
export function inStage(stage: Stage, operations: Bound[]): Bound[] {
  const rank = ({ words }: Bound): number => {
    const { length } = termsOf(words);
    if (stage === "deletes") return words.includes("clear") ? 0 : -length;
    return stage === "adds" ? length : Number(words.includes("rename")) - Number(termsOf(words).includes("add"));
  };
  return operations.filter((each) => stageOf(each) === stage).sort((a, b) => rank(a) - rank(b));
}
