import type { BackendRules } from "../../cases/format/backend.ts";
import type { ResultExpectation } from "../../cases/format/expectation.ts";
import { isRecord, sameJson } from "../../cases/format/io/json.ts";
import { valueAt } from "../../cases/format/placeholders.ts";
import { type Observation, show, showWhole } from "./finding.ts";
import { jsonOf, type ToolResult } from "./tool-result.ts";

/** What a result has to say, beyond whether it failed. */
export function* judgeContent(
  expectation: ResultExpectation,
  result: ToolResult,
  backend: BackendRules,
): Generator<Observation> {
  const { flagged, nonempty, mentions = [], keys, lacksKeys = [], at = {}, snapshot } = expectation;
  const { text } = result;
  const unmet = (expected: string, received = showWhole(text)): Observation => ({
    check: "result.content",
    expected,
    received,
  });

  if (flagged === false && result.flagged) {
    const message = "A result carries isError where the case expects none.";
    yield {
      check: "result.succeeds",
      message,
      expected: "no isError",
      received: `isError: true, and ${showWhole(text)}`,
    };
  }
  if (nonempty && text.trim() === "" && !result.hasOtherBlocks) yield unmet("some text");
  for (const part of mentions) {
    if (!text.toLowerCase().includes(part.toLowerCase())) yield unmet(`text with ${show(part)}, in any case`);
  }
  if (keys || lacksKeys.length > 0 || Object.keys(at).length > 0) {
    const json = jsonOf(result);
    const has = (key: string): boolean => isRecord(json) && Object.hasOwn(json, key);
    if (keys && !(isRecord(json) && keys.every(has))) yield unmet(`a JSON object with the keys ${show(keys)}`);
    for (const key of lacksKeys.filter(has)) yield unmet(`JSON without the key ${show(key)}`);
    for (const [path, wanted] of Object.entries(at)) {
      const found = valueAt(json, path);
      if (!sameJson(found ?? null, wanted)) yield unmet(`${path}: ${show(wanted)}`, `${path}: ${show(found)}`);
    }
  }
  const difference = snapshot && firstDifference(...backend.snapshotPair(snapshot, text), []);
  if (difference) yield { check: "result.snapshot", ...difference };
}

function firstDifference(
  saved: unknown,
  now: unknown,
  path: string[],
): { expected: string; received: string } | undefined {
  if (sameJson(saved, now)) return undefined;
  if ((isRecord(saved) && isRecord(now)) || (Array.isArray(saved) && Array.isArray(now))) {
    const [left, right] = [new Map(Object.entries(saved)), new Map(Object.entries(now))];
    const key = [...left.keys(), ...right.keys()].find((each) => !sameJson(left.get(each), right.get(each))) ?? "";
    return firstDifference(left.get(key), right.get(key), [...path, key]);
  }
  const place = path.length > 0 ? `${path.join(".")}: ` : "";
  return { expected: `${place}${show(saved)}`, received: `${place}${showWhole(now)}` };
}
