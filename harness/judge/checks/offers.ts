// Holds a list of tools against the server's other accounts of what it offers.

import { isDeepStrictEqual } from "node:util";
import type { ToolsExpectation } from "../../../cases/format/expectation.ts";
import { isRecord } from "../../../cases/format/io/json.ts";
import { allMethods, methodKey, offeredKeys, operationKey } from "../../../cases/format/methods.ts";
import { type ListedTool, listedTools } from "../../../cases/format/tool-map.ts";
import { jsonOf } from "../observe/result.ts";
import type { Setting, StepCall } from "../observe/steps.ts";
import type { Sighting } from "./check.ts";

export function* disagreementsOfList(
  { target: { operations } }: Setting,
  { equal, methods }: ToolsExpectation,
  tools: ListedTool[],
): Generator<Sighting> {
  const others = equal === undefined ? tools : listedTools({ tools: equal });
  const lacking = (some: ListedTool[], all: ListedTool[]) =>
    some === all ? [] : some.filter((tool) => !all.some((other) => isDeepStrictEqual(tool, other)));
  for (const { name: tool } of [...lacking(tools, others), ...lacking(others, tools)]) {
    yield { tool, expected: `the same definition of ${tool}`, received: "another, or none" };
  }
  if (methods === undefined || !operations) return;
  const described = namesIn(methods)
    .filter((method) => method.includes(".") && !operations.withoutTool?.includes(method))
    .map((method) => methodKey(operations, method));
  // A tool such as help is no operation of the API, so only tools can account for it.
  const plain = allMethods(operations).filter((method) => !method.includes("."));
  const offered = offeredKeys(operations, tools).filter((key) => !plain.includes(key));
  yield* differences(described, offered);
}

/** A result's `operations` have to be just those that the list of tools offers for one tool. */
export function disagreementsOfResult({ expect, result, tools }: StepCall, { target }: Setting): Sighting[] {
  const tool = expect.result?.operationsOf;
  if (tool === undefined || !target.operations || !result) return [];
  const json = jsonOf(result);
  const described = namesIn(isRecord(json) && json.operations).map((name) => operationKey(tool, name));
  const offered = offeredKeys(target.operations, tools).filter((key) => key.startsWith(`${tool}_`));
  return differences(described, offered);
}

function differences(described: string[], offered: string[]): Sighting[] {
  if (described.length + offered.length === 0) return [{ expected: "some operations", received: "none" }];
  return [
    ...described
      .filter((key) => !offered.includes(key))
      .map((tool) => ({ tool, expected: `a tool that offers ${tool}`, received: "none" })),
    ...offered
      .filter((key) => !described.includes(key))
      .map((tool) => ({ tool, expected: `${tool}, which a tool offers`, received: "it is left out" })),
  ];
}

/** A list of names, or of objects that have one. */
function namesIn(list: unknown): string[] {
  return (Array.isArray(list) ? list : []).map((entry) => String(isRecord(entry) ? entry.name : entry));
}
