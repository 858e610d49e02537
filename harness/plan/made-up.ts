// Made-up arguments for a route, each of which can be told from the others when it arrives.

import type { Operation, Param } from "../../cases/format/contract.ts";
import type { Step } from "../../cases/format/step.ts";

/** An argument with such a name takes any text. Another string may well be a closed set that no schema shows. */
export const FREE_TEXT = /name|comment$|label|query|filter|search|text|symbol|signature|prototype|description/i;
const RESTRICTIONS = ["enum", "const", "pattern", "format", "minimum", "maximum", "exclusiveMinimum", "maxLength"];

/** One call with the required arguments, one with all, and more for flags. */
export function routingSteps(route: Operation, params: Param[]): Step[] {
  const required = params.filter((param) => param.required);
  const argumentSets = required.length === params.length ? [params] : [required, params];
  return [...argumentSets.map((set, call) => callWith(route, set, call)), ...flagCalls(route, params)];
}

/** Whether any value of its type will do. */
export function takesAnyValue({ param_type, schema = {} }: Param): boolean {
  return param_type !== "address" && !RESTRICTIONS.some((key) => key in schema);
}

function callWith({ path }: Operation, params: Param[], call: number): Step {
  const args = Object.fromEntries(params.map((param, index) => [param.name, marker(path, param, index * 2 + call)]));
  return { call: path, args, expect: { forwarded: true, result: { intact: true } } };
}

/**
 * Flags have only two values, so one call cannot tell them apart. These calls flip the nth flag where n has a 1 in
 * binary: each flag takes both values, and no two always agree.
 */
function flagCalls(route: Operation, params: Param[]): Step[] {
  const flags = params.filter(({ type }) => type === "boolean");
  const { args = {}, ...call } = callWith(route, params, 1);
  return Array.from({ length: Math.ceil(Math.log2(flags.length + 1)) }, (_, bit) => {
    const flipped = flags.filter((_, index) => ((index + 1) >> bit) & 1).map(({ name }) => [name, !args[name]]);
    return { ...call, args: { ...args, ...Object.fromEntries(flipped) } };
  });
}

/** A made-up value for each parameter that an operation requires. */
export function requiredArguments({ path, params }: Operation): Record<string, unknown> {
  const required = params.filter((param) => param.required);
  return Object.fromEntries(required.map((param, index) => [param.name, marker(path, param, index)]));
}

/** A value that no other argument of the case has, and that differs from the default, so a swap or a loss shows. */
export function marker(
  path: string,
  param: Pick<Param, "name" | "type" | "default" | "param_type" | "schema">,
  serial: number,
) {
  const text = `Mark${serial}${path.replace(/\W/g, "_")}_${param.name}`;
  const address = `0x${(0x4a1000 + serial * 0x10).toString(16)}`;
  // Small enough for a timeout, which bridges cap.
  const integer = String(101 + serial) === param.default ? 701 + serial : 101 + serial;
  const { enum: choices, minimum = -Infinity, maximum = Infinity } = param.schema ?? {};
  if (Array.isArray(choices)) return choices.find((choice) => String(choice) !== param.default) ?? choices[0];
  if (param.param_type === "address") return address;
  switch (param.type) {
    case "integer":
      return Math.min(Math.max(integer, Number(minimum)), Number(maximum));
    case "number":
      return integer / 1000;
    case "boolean":
      return param.default?.toLowerCase() !== "true";
    case "array":
    case "json":
    case "any":
      return [{ address, comment: text }];
    case "object":
      return { [text]: `${text}_value` };
    default:
      return text;
  }
}
