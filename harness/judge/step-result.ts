import { isRecord } from "../../cases/format/io/json.ts";
import type { JsonRpcMessage } from "../../cases/format/log.ts";
import { operationsWith } from "../../cases/format/methods.ts";
import { valueAt } from "../../cases/format/placeholders.ts";
import type { Step } from "../../cases/format/step.ts";
import type { Target } from "../../cases/format/target.ts";
import { holds, jsonOf, readToolResult, type ToolResult } from "./tool-result.ts";

/** A request, by its method, and its response. */
interface Answered {
  method: string | undefined;
  response: JsonRpcMessage;
}

/**
 * The result of a `call` or `rpc` step. A method's is read out of its wrapping, so that a case says the same of it on
 * every transport. The runner and the judge both read a response this way.
 */
export function resultOfStep(target: Target, { call }: Step, { method, response }: Answered): ToolResult {
  const { result, error } = response;
  if (method !== "tools/call" || call === undefined) {
    const json = error ? (error.data ?? error) : result;
    return { text: JSON.stringify(json) ?? "", structured: undefined, flagged: error !== undefined };
  }
  const ofTool = readToolResult(response);
  const operations = operationsWith(target, call);
  const json = operations && jsonOf(ofTool);
  const isWrapped = operations && isRecord(json) && operations.selector in json && operations.result in json;
  return isWrapped ? { ...ofTool, text: JSON.stringify(json[operations.result]) } : ofTool;
}

/** Why the rest of the case is skipped, if the result lacks what the step `requires`. */
export function unmetRequirement({ requires }: Step, result: ToolResult): string | undefined {
  if (!requires) return undefined;
  const value = valueAt(jsonOf(result), requires.at);
  return (requires.holds === undefined ? value !== undefined : holds(value, requires.holds))
    ? undefined
    : requires.orSkip;
}
