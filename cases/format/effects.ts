// Guesses what a request does from its method, and from the verbs in its tool's name, its path and its description.

import type { Operation } from "./contract.ts";
import { isRecord } from "./io/json.ts";
import { strictest } from "./permissions.ts";
import type { ListedTool } from "./tool-map.ts";
import type { Effect } from "./vocabulary.ts";

export type Label = Pick<Operation, "effect" | "effect_unsure">;

/** On a POST, the other reading verbs may well change the program: to disassemble can be to create code. */
export const PLAIN_READS = "get list read search find decompile";
const VERBS: [Effect, string][] = [
  [
    "read",
    `${PLAIN_READS} show query lookup fetch describe disassemble inspect view count retrieve return status info`,
  ],
  ["destructive", "delete remove clear erase patch write overwrite drop reset"],
  ["execute", "run execute exec eval"],
  ["session", "open close switch select load unload connect disconnect"],
  [
    "write",
    "set rename create add update apply modify edit change define retype save import assign make move put insert",
  ],
];

export function labelOf(tool: ListedTool, method: string, path: string, sendsGets: boolean): Label {
  const verb = verbOf(tool) ?? wordsOf(path).find(effectOfVerb);
  const named = verb && effectOfVerb(verb);
  const hint = hintOf(tool);
  if (method === "DELETE" || hint === "destructive") return { effect: "destructive" };
  if (named && named !== "read") {
    const effect = named === "execute" && /analy/i.test(tool.name) ? "write" : named;
    // "Run a query" and "load a list" are GETs that change nothing.
    const isSure = hint !== "read" && (method !== "GET" || effect === "write" || effect === "destructive");
    return { effect, ...(!isSure && { effect_unsure: true }) };
  }
  if (method === "PUT" || method === "PATCH" || hint === "write") return { effect: "write" };
  const hasSecondVerb = /(^|[_-])(and|or|then)[_-]/i.test(tool.name);
  const isPlain = (word = ""): boolean => PLAIN_READS.split(" ").includes(word);
  const inPath = wordsOf(path).filter(effectOfVerb);
  const agrees = method === "GET" || (isPlain(verb) && (!sendsGets || (inPath.length > 0 && inPath.every(isPlain))));
  const isRead = hint === "read" || (named === "read" && agrees && !hasSecondVerb);
  return isRead ? { effect: "read" } : { effect: "write", effect_unsure: true };
}

/** The label of an operation that several tools use. */
export function jointLabel(labels: Label[]): Label {
  const effect = strictest(...labels.map((label) => label.effect));
  const sure = labels.filter(({ effect_unsure }) => !effect_unsure);
  const isSure = effect === "read" || (sure.length > 0 && sure.every((label) => label.effect !== "read"));
  return { effect, ...(!isSure && { effect_unsure: true }) };
}

export function seemsToRead(tool: ListedTool): boolean {
  const hint = hintOf(tool);
  return hint ? hint === "read" : labelOf(tool, "GET", "", true).effect === "read";
}

function verbOf({ name, description }: ListedTool): string | undefined {
  const [opening = ""] = wordsOf(String(description ?? ""));
  return [...wordsOf(name), opening, opening.replace(/s$/, ""), opening.replace(/es$/, "")].find(effectOfVerb);
}

export function effectOfVerb(word: string): Effect | undefined {
  return VERBS.find(([, verbs]) => verbs.split(" ").includes(word))?.[0];
}

export function hintOf(tool: ListedTool): Effect | undefined {
  const { readOnlyHint, destructiveHint } = "annotations" in tool && isRecord(tool.annotations) ? tool.annotations : {};
  if (readOnlyHint === true) return "read";
  if (destructiveHint === true) return "destructive";
  return readOnlyHint === false ? "write" : undefined;
}

export function wordsOf(text: string): string[] {
  return (
    text
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[a-z]+/g) ?? []
  );
}
