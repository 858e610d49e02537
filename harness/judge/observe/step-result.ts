// What a step takes from a result. The runner and the judge both read a result this way.

import { isRecord } from "../../../cases/format/io/json.ts";
import type { JsonRpcMessage } from "../../../cases/format/log.ts";
import { operationsWith } from "../../../cases/format/methods.ts";
import { valueAt } from "../../../cases/format/placeholders.ts";
import type { Paging, Step } from "../../../cases/format/step.ts";
import type { Target } from "../../../cases/format/target.ts";
import { holds, jsonOf, readToolResult, type ToolResult } from "./result.ts";

/** A method's result is read out of its wrapping, so that a case says the same of it on every transport. */
export function resultOfStep(target: Target, { call }: Step, method: string, response: JsonRpcMessage): ToolResult {
  const { result, error } = response;
  if (method !== "tools/call" || call === undefined) {
    return { text: JSON.stringify(error ? (error.data ?? error) : result) ?? "", flagged: error !== undefined };
  }
  const ofTool = readToolResult(response);
  const operations = operationsWith(target, call);
  const json = operations && jsonOf(ofTool);
  const isWrapped = operations && isRecord(json) && operations.selector in json && operations.result in json;
  return isWrapped ? { ...ofTool, text: JSON.stringify(json[operations.result]) } : ofTool;
}

/** Why the case ends here, if the result lacks what the step `requires`. */
export function unmetRequirement({ requires }: Step, result: ToolResult | undefined): string | undefined {
  if (!requires || !result) return undefined;
  const value = valueAt(jsonOf(result), requires.at);
  const isMet = requires.holds === undefined ? value !== undefined : holds(value, requires.holds);
  return isMet ? undefined : requires.orSkip;
}

/** Each value that a step extracts and its result has. */
export function extractedFrom({ extract }: Step, result: ToolResult | undefined): [string, unknown][] {
  if (!extract || !result) return [];
  return Object.entries(extract)
    .map(([name, path]): [string, unknown] => [name, valueAt(jsonOf(result), path)])
    .filter(([, value]) => value !== undefined);
}

/** What to ask for after this page. Undefined on the last. */
export function nextCursor({ next }: Paging, result: ToolResult): unknown {
  return result.flagged ? undefined : (valueAt(jsonOf(result), next) ?? undefined);
}
