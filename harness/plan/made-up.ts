// Made-up arguments for a route, each of which can be told from the others when it arrives.

import { jsonSchemaOf, type Operation, type Param } from "../../cases/format/contract.ts";
import type { Step } from "../../cases/format/step.ts";
import { fitting } from "./fitting.ts";

/** An argument with such a name takes any text. Another string may well be a closed set that no schema shows. */
export const FREE_TEXT = /name|comment$|label|query|filter|search|text|symbol|signature|prototype|description/i;

type Arguments = Record<string, unknown>;
type Described = Pick<Param, "name" | "type" | "default" | "param_type" | "schema">;

/** One call with the required arguments, one with all, and more for flags. */
export function routingSteps(route: Operation, params: Param[]): Step[] {
  const required = params.filter((param) => param.required);
  const argumentSets = required.length === params.length ? [params] : [required, params];
  const calls = [...argumentSets.map((set, call) => callWith(route, set, call)), ...flagCalls(route, params)];
  // A call that the contract forbids would fail a correct bridge.
  return calls.flatMap((call) => {
    const args = allowed(route, call.args ?? {});
    return args ? { ...call, args } : [];
  });
}

/** Whether any value of its type will do. */
export function takesAnyValue({ param_type, schema = {} }: Pick<Param, "param_type" | "schema">): boolean {
  const isIdle = ([key, value]: [string, unknown]): boolean =>
    key === "type" || (key === "minLength" && Number(value) <= 1) || (key === "additionalProperties" && value === true);
  return param_type !== "address" && Object.entries(schema).every(isIdle);
}

/** Whether its arguments can be made up, and each be changed without regard to the others. */
export function takesMadeUpArguments(route: Operation): boolean {
  const required = route.params.filter((param) => param.required);
  return !route.accepts?.media?.[0]?.whole && allowed(route, callWith(route, required, 0).args ?? {}) !== undefined;
}

/** The arguments, changed so that the operation takes them together. Undefined if it takes none like them. */
function allowed({ params, accepts }: Operation, args: Arguments): Arguments | undefined {
  if (!accepts) return args;
  const unfit = params.filter(
    (param) => param.schema && param.name in args && fitting(jsonSchemaOf(param), args[param.name], 0) === undefined,
  );
  if (unfit.some(({ required }) => required)) return undefined;
  const kept = Object.entries(args).filter(([name]) => !unfit.some((param) => param.name === name));
  const whole = accepts.media?.[0]?.whole;
  if (!whole) return Object.fromEntries(kept);
  const isInBody = ([name]: [string, unknown]) => params.some((each) => each.name === name && each.source === "body");
  const body = fitting(whole, Object.fromEntries(kept.filter(isInBody)), 0);
  return body ? { ...Object.fromEntries(kept.filter((each) => !isInBody(each))), ...body } : undefined;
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
export function requiredArguments(route: Operation): Arguments {
  const required = route.params.filter((param) => param.required);
  const args = Object.fromEntries(required.map((param, index) => [param.name, marker(route.path, param, index)]));
  return allowed(route, args) ?? args;
}

/** A value that no other argument of the case has, and that differs from the default, so a swap or a loss shows. */
export function marker(path: string, param: Described, serial: number): unknown {
  const plain = plainMarker(path, param, serial);
  const isFree = takesAnyValue({ schema: param.schema }) || Array.isArray(param.schema?.enum);
  return isFree ? plain : (fitting(jsonSchemaOf(param), plain, serial) ?? plain);
}

function plainMarker(path: string, param: Described, serial: number): unknown {
  const text = `Mark${serial}${path.replace(/\W/g, "_")}_${param.name}`;
  const address = `0x${(0x4a1000 + serial * 0x10).toString(16)}`;
  // Small enough for a timeout, which bridges cap.
  const integer = String(101 + serial) === param.default ? 701 + serial : 101 + serial;
  const { enum: choices, minimum = -Infinity, maximum = Infinity } = param.schema ?? {};
  if (Array.isArray(choices))
    return choices.find((choice) => choice !== null && String(choice) !== param.default) ?? choices[0];
  if (param.param_type === "address") return address;
  switch (param.type) {
    case "integer": {
      const allowed = Math.min(Math.max(integer, Number(minimum)), Number(maximum));
      // The default is often the most that is allowed.
      return String(allowed) === param.default && allowed > Number(minimum) ? allowed - 1 : allowed;
    }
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
