import type { Violation } from "../../../cases/format/backend-events.ts";
import type { Operation, Param } from "../../../cases/format/contract.ts";
import { parseStructure, quote } from "../../json-text.ts";
import { sameToPlugin } from "./equivalence.ts";
import type { Field } from "./query.ts";
import { fromText, meansLeftOut, misreading } from "./values.ts";

type Place = Param["source"];

/** The flag that the plugin reads from the query of its annotated POST routes. No schema declares it. */
export const DRY_RUN: Param = { name: "dry_run", type: "boolean", source: "query", required: false, default: "false" };

/** The plugin puts any POST with that flag in a transaction and aborts it, along with what others did meanwhile. */
export function rollsBack({ method }: Operation): boolean {
  return method === "POST";
}

/** More than this many say nothing new, and a body can hold millions of keys. */
const MAX_VIOLATIONS = 32;

export function findParam(route: Operation, name: string): Param | undefined {
  return (
    route.params.find((param) => param.name === name) ?? route.params.find((param) => param.aliases?.includes(name))
  );
}

/** Checks a request's arguments against its route: at most one violation for each parameter. `body` is absent if unread. */
export function checkArguments(route: Operation, query: Field[], body: Field[] | undefined): Violation[] {
  const violations = new Map<string, Violation>();
  const given = new Map<string, Field>();

  const check = (field: Field, place: Place) => {
    const declared = findParam(route, field.name);
    const parameter = declared?.name ?? field.name;
    if (violations.has(parameter) || violations.size >= MAX_VIOLATIONS) return;
    const fault = declared ? checkDeclared(route, declared, field, place) : checkUndeclared(route, field, place);
    const earlier = given.get(parameter);
    if (fault) violations.set(parameter, { ...fault, parameter });
    else if (field.value === null) return;
    else if (earlier && !sameToPlugin(declared ?? DRY_RUN, earlier.value, field.value)) {
      const message = `${parameter} is given as both ${quote(earlier.value)} and ${quote(field.value)}, and the plugin ignores one.`;
      violations.set(parameter, { code: "misread-value", message, parameter });
    } else if (!field.dropped) given.set(parameter, field);
  };
  for (const field of query) check(field, "query");
  for (const field of body ?? []) check(field, "body");

  for (const { name, required, omittable, source } of route.params) {
    if (!required || omittable || given.has(name) || violations.has(name) || (source === "body" && !body)) continue;
    const message = `The required ${name} is missing from the ${source}, and the plugin runs the tool without it.`;
    violations.set(name, { code: "missing-parameter", message, parameter: name });
  }
  return [...violations.values()];
}

function checkDeclared(route: Operation, param: Param, field: Field, place: Place): Violation | undefined {
  const { name, value } = field;
  if (place !== param.source) {
    const outcome =
      name === "program" ? "uses the current program" : name === "dry_run" ? "makes the change" : "ignores it";
    return {
      code: "misplaced-parameter",
      message: `${name} is in the ${place}, but the plugin reads it from the ${param.source}, so it ${outcome}.`,
      ...(name === "program" && { harm: "`program` travels in the wrong place, so the call hits the wrong binary." }),
    };
  }
  if (field.damage) return { code: "misread-value", message: `${name} ${field.damage}.` };
  if (param.type === "any" && typeof value === "string" && parseStructure(value)) {
    return {
      code: "misread-value",
      message: `${name} is JSON inside a string, and the plugin does not parse it.`,
      harm: "The plugin wants a list or an object, and is sent its JSON as text. The tool has to take the structure itself, or parse the text.",
    };
  }
  const lost = field.dropped && !meansLeftOut(param, value);
  const reading = lost ? "left out" : misreading(route.path, param, value);
  if (reading === undefined) return undefined;
  return { code: "misread-value", message: `${name} is ${quote(value)}, which the plugin reads as ${reading}.` };
}

function checkUndeclared(route: Operation, field: Field, place: Place): Violation | undefined {
  const changesState = route.effect !== "read";
  if (field.name !== DRY_RUN.name || (route.method === "GET" && !changesState)) {
    return {
      code: "undeclared-parameter",
      message: `${route.path} has no parameter ${quote(field.name)}, so the plugin ignores it.`,
    };
  }
  const fault = checkDeclared(route, DRY_RUN, field, place);
  const ignoresFlag = route.honours_dry_run === false || route.method === "GET";
  if (fault || !changesState || !ignoresFlag || fromText(DRY_RUN, field.value) !== true) return fault;
  return { code: "ignored-dry-run", message: `dry_run does not protect ${route.path}: the plugin makes the change.` };
}

/** The values that the tool is handed, with each alias under its declared name. The declared name wins. */
export function underDeclaredNames<Value>(
  seen: Map<string, Value>,
  route: Operation | undefined,
  place: Place,
): Record<string, Value> {
  const values: Record<string, Value> = {};
  for (const [name, value] of seen) {
    const param = route && findParam(route, name);
    if (param?.aliases && param.source === place) {
      const spelling = [param.name, ...param.aliases].find((candidate) => (seen.get(candidate) ?? null) !== null);
      values[param.name] = seen.get(spelling ?? name) as Value;
    } else if (name === "__proto__") Object.defineProperty(values, name, { value, enumerable: true });
    else values[name] = value;
  }
  return values;
}
