// What a result has to say, beyond whether it failed.

import { digestOfJson } from "../../../cases/format/io/digest.ts";
import { isRecord, sameJson } from "../../../cases/format/io/json.ts";
import { MAX_PAGES } from "../../../cases/format/io/limits.ts";
import { keptPiece, NOT_SHOWN } from "../../../cases/format/model-script.ts";
import { valueAt } from "../../../cases/format/placeholders.ts";
import { show, showWhole } from "../findings/show.ts";
import { factsIn, hasFact, leavesOf } from "../observe/answer.ts";
import { everythingIn, holds, jsonOf } from "../observe/result.ts";
import { extractedFrom, nextCursor, unmetRequirement } from "../observe/step-result.ts";
import type { ObservedStep, StepCall } from "../observe/steps.ts";
import { type Check, must, onEachResult, onEachStep, type Sighting, should, type Traits } from "./check.ts";
import { schemaBreach } from "./json-schema.ts";
import { WIRE } from "./wire.ts";

const CAUSES = [...WIRE, "request.arrives", "request.awaited", "result.intact", "result.succeeds", "tool.listed"];
const ON_CONTENT: Traits = { rank: "result", follows: CAUSES, needsState: true, splitBy: "case" };

export const CONTENT_CHECKS: Check[] = [
  must("result.content", ON_CONTENT)
    .orElse("The result does not say what it should.")
    .where(onEachResult, function* ({ expect, result, keeps = [] }) {
      const { contains = [], lacks = [], mentions = [], shows = [], omits = [], nonempty } = expect.result ?? {};
      const { json, keys, lacksKeys = [], at = {} } = expect.result ?? {};
      const { text } = result;
      const has = (key: string): boolean => isRecord(jsonOf(result)) && Object.hasOwn(jsonOf(result) as object, key);
      const hasInAnyCase = (part: string): boolean => text.toLowerCase().includes(part.toLowerCase());
      const matches = (pattern: string): boolean => keptPiece(pattern, everythingIn(result)) !== NOT_SHOWN;
      const unmet = [
        ...contains.map((part) => !text.includes(part) && `text with ${show(part)}`),
        ...lacks.map((part) => text.includes(part) && `text without ${show(part)}`),
        ...mentions.map((part) => !hasInAnyCase(part) && `text with ${show(part)}, in any case`),
        ...shows.map((fact) => !hasFact(factsIn(result), fact) && `a result with ${show(fact)}`),
        ...omits.map((fact) => hasFact(factsIn(result), fact, true) && `a result without ${show(fact)}`),
        ...keeps.map((pattern) => !matches(pattern) && `text that matches ${show(pattern)}`),
        json !== undefined && !holds(jsonOf(result), json) && `JSON with ${show(json)}`,
        nonempty && text.trim() === "" && !result.hasOtherBlocks && "some text",
        keys && !(isRecord(jsonOf(result)) && keys.every(has)) && `a JSON object with the keys ${show(keys)}`,
        ...lacksKeys.map((key) => has(key) && `JSON without the key ${show(key)}`),
      ];
      for (const expected of unmet) if (expected) yield lacking(expected, text);
      for (const [path, wanted] of Object.entries(at)) {
        const found = valueAt(jsonOf(result), path);
        if (!sameJson(found ?? null, wanted))
          yield { expected: `${path}: ${show(wanted)}`, received: `${path}: ${show(found)}` };
      }
    })
    .where(onEachStep, ({ step, calls }) => {
      const { asked, answer, result } = calls.at(-1) ?? {};
      if (!result || unmetRequirement(step, result)) return undefined;
      const found = new Map(extractedFrom(step, result));
      return Object.entries(step.extract ?? {})
        .filter(([name]) => !found.has(name))
        .map(([, path]) => ({ ...lacking(`JSON with a value at ${path}`, result.text), events: [asked, answer] }));
    }),
  must("result.snapshot", ON_CONTENT)
    .orElse("The result differs from its snapshot.")
    .where(onEachResult, ({ expect, result }, { backend }) => {
      const difference =
        expect.result?.snapshot && firstDifference(...backend.snapshotPair(expect.result.snapshot, result.text));
      const place = difference?.path.length ? `${difference.path.join(".")}: ` : "";
      return difference && { expected: place + show(difference.left), received: place + showWhole(difference.right) };
    }),
  must("result.schema", { rank: "unusable", splitBy: "reply" })
    .orElse("structuredContent breaks the tool's outputSchema, so strict clients reject the result.")
    .where(onEachResult, ({ listed: { outputSchema } = {}, result: { structured, flagged } }) => {
      if (outputSchema === undefined || flagged) return undefined;
      const breach = structured === undefined ? "is missing" : schemaBreach(outputSchema, structured);
      return breach !== undefined && { expected: show(outputSchema), received: `structuredContent ${breach}` };
    }),
  should("result.precision", { rank: "unusable", splitBy: "case" })
    .orElse("structuredContent holds an integer above 2^53, which many clients round or refuse.")
    .where(onEachResult, ({ result }, { testCase }) => {
      const path = testCase.examines ? undefined : pathOfUnsafeInteger(result.structured, "structuredContent");
      return path !== undefined && { expected: "the value as text", received: `a number at ${path}` };
    })
    // Here no case has put the number into the server's mouth, so it is one that a client needs.
    .where(onEachResult, ({ result }, { testCase }) => {
      const isLong = ({ value }: { value: unknown }): boolean =>
        Number.isInteger(value) && !Number.isSafeInteger(value);
      const keys = (testCase.examines ? leavesOf(result) : []).filter(isLong).map(({ key }) => key);
      const harm = "A result holds an integer above 2^53, which JavaScript clients round to another value.";
      // A size is only read, while an id or an address is sent back.
      return [...new Set(keys)].map((key) => ({
        ...{ harm, expected: "the value as text", received: `a number at ${key}` },
        level: /size|length|count|max|limit/i.test(key) ? "should" : "must",
      }));
    }),
  must("result.valid", { rank: "unusable", splitBy: "case" })
    .orElse("A result is not what MCP defines, so clients reject it.")
    .where(onEachResult, ({ method, answer: { message } }) => {
      const breach = method === "tools/call" && !message.error && breachOfResult(message.result);
      return breach !== false && { expected: "a CallToolResult", received: breach };
    }),
  must("pages.exact", ON_CONTENT)
    .orElse("Paging loses or repeats an item, so a listing cannot be trusted.")
    .where(onEachStep, inexactPages),
];

/** The member that each type of block holds its content in. */
const BLOCKS: Record<string, string> = { text: "text", image: "data", audio: "data", resource_link: "uri" };

function breachOfResult(result: unknown): string | false {
  if (!isRecord(result)) return "no object";
  const { content, structuredContent, isError, resultType } = result;
  if (resultType === "input_required" || (content === undefined && structuredContent !== undefined)) return false;
  if (!Array.isArray(content)) return "content that is no list";
  const isBlock = (block: unknown): boolean =>
    isRecord(block) &&
    (block.type === "resource" ? isRecord(block.resource) : typeof block[BLOCKS[`${block.type}`] ?? ""] === "string");
  if (!content.every(isBlock)) return "an item of content that is no block";
  return isError !== undefined && isError !== null && typeof isError !== "boolean" && "an isError that is no boolean";
}

function lacking(expected: string, text: string): Sighting {
  return { expected, received: showWhole(text), fact: `not ${expected}`, anyWording: true };
}

export function firstDifference(
  left: unknown,
  right: unknown,
  path: string[] = [],
): { path: string[]; left: unknown; right: unknown } | undefined {
  if (sameJson(left, right)) return undefined;
  if (!(isRecord(left) && isRecord(right)) && !(Array.isArray(left) && Array.isArray(right)))
    return { path, left, right };
  const [lefts, rights] = [new Map(Object.entries(left)), new Map(Object.entries(right as object))];
  const key = [...lefts.keys(), ...rights.keys()].find((each) => !sameJson(lefts.get(each), rights.get(each))) ?? "";
  return firstDifference(lefts.get(key), rights.get(key), [...path, key]);
}

function pathOfUnsafeInteger(value: unknown, path: string): string | undefined {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER ? path : undefined;
  for (const [key, child] of typeof value === "object" ? Object.entries(value ?? {}) : []) {
    const found = typeof child === "string" ? undefined : pathOfUnsafeInteger(child, `${path}.${key}`);
    if (found) return found;
  }
  return undefined;
}

/** Holds the pages of one listing against each other, and against what the listing is known to hold. */
function inexactPages({ step: { pages: paging, expect }, calls, unanswered }: ObservedStep): Sighting | undefined {
  const last = calls.at(-1);
  if (!paging || !last?.result || unanswered) return undefined;
  const inexact = (expected: string, received: string, ...pages: StepCall[]): Sighting => ({
    expected,
    received,
    events: [...new Set(pages)].flatMap(({ asked, answer }) => [asked, answer]),
  });
  const seen = new Map<string, StepCall>();
  for (const page of calls) {
    const listed = page.result?.flagged === false && valueAt(jsonOf(page.result), paging.items);
    if (!Array.isArray(listed))
      return { ...inexact(`a list at ${paging.items}`, show(page.result?.text), page), fact: "no list" };
    for (const value of listed) {
      const earlier = seen.get(digestOfJson(value));
      if (earlier) return inexact("each item once", `again ${show(value)}`, earlier, page);
      seen.set(digestOfJson(value), page);
    }
  }

  const { count, include = [] } = expect?.pages ?? {};
  const lost = [include].flat().find((wanted) => !seen.has(digestOfJson(wanted)));
  const mayLeadOn = paging.most !== undefined && count === undefined;
  if (!mayLeadOn && nextCursor(paging, last.result) !== undefined) {
    return inexact(`a last page among the first ${paging.most ?? MAX_PAGES}`, "one that leads on", last);
  }
  if (lost !== undefined) return inexact(show(lost), `it is not among the ${seen.size} items`, last);
  return count !== undefined && seen.size !== count ? inexact(`${count} items`, `${seen.size}`, last) : undefined;
}
