import { isDeepStrictEqual } from "node:util";
import type { ToolsExpectation } from "../../cases/format/expectation.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { allMethods, methodKey, offeredKeys, operationKey, toolPrefix } from "../../cases/format/methods.ts";
import type { Operations } from "../../cases/format/methods-schema.ts";
import type { Target } from "../../cases/format/target.ts";
import { type ListedTool, listedTools } from "../../cases/format/tool-map.ts";
import { type Observation, show, showWhole } from "./finding.ts";

/** Holds a list of tools against the server's other accounts of what it offers. */
export function* judgeOffers(
  target: Target,
  expectation: ToolsExpectation,
  tools: ListedTool[],
): Generator<Observation> {
  const { prefix, equal, methods } = expectation;
  const received = toolPrefix(tools).slice(0, -1);
  if (prefix !== undefined && received !== prefix) {
    yield { check: "tool.prefix", expected: show(prefix), received: showWhole(received) };
  }
  if (equal !== undefined) {
    const others = listedTools({ tools: equal });
    const lacking = (some: ListedTool[], all: ListedTool[]) =>
      some.filter((tool) => !all.some((other) => isDeepStrictEqual(tool, other)));
    for (const { name: tool } of [...lacking(tools, others), ...lacking(others, tools)]) {
      yield { check: "catalog.agrees", tool, expected: `the same definition of ${tool}`, received: "another, or none" };
    }
  }
  if (methods !== undefined) {
    const operations = target.operations as Operations;
    const isDescribed = (method: string) => method.includes(".") && !operations.withoutTool?.includes(method);
    const described = namesIn(methods).filter(isDescribed);
    // A tool such as help is no operation of the API, so only tools can account for it.
    const plain = allMethods(operations).filter((method) => !method.includes("."));
    const offered = offeredKeys(operations, tools).filter((key) => !plain.includes(key));
    yield* judgeAlike(
      described.map((method) => methodKey(operations, method)),
      offered,
    );
  }
}

/** A result's `operations` have to be just those that the list of tools offers for one tool. */
export function* judgeOperationsOf(target: Target, tool: string, json: unknown, tools: ListedTool[]) {
  const offered = offeredKeys(target.operations as Operations, tools).filter((key) => key.startsWith(`${tool}_`));
  const described = namesIn(isRecord(json) && json.operations).map((name) => operationKey(tool, name));
  yield* judgeAlike(described, offered);
}

function* judgeAlike(described: string[], offered: string[]): Generator<Observation> {
  const check = "catalog.agrees";
  if (described.length + offered.length === 0) yield { check, expected: "some operations", received: "none" };
  for (const tool of described.filter((key) => !offered.includes(key))) {
    yield { check, tool, expected: `a tool that offers ${tool}`, received: "none" };
  }
  for (const tool of offered.filter((key) => !described.includes(key))) {
    yield { check, tool, expected: `${tool}, which a tool offers`, received: "it is left out" };
  }
}

/** A list of names, or of objects that have one. */
function namesIn(list: unknown): string[] {
  return (Array.isArray(list) ? list : []).map((entry) => String(isRecord(entry) ? entry.name : entry));
}
