// Holds what arrived in one place of a request to the parameters that are declared there.

import type { Violation } from "../../cases/format/backend-events.ts";
import { jsonSchemaOf, type Operation, type Param } from "../../cases/format/contract.ts";
import type { Schema } from "./document.ts";
import { fieldsOf, readingsOf, type Texts, takeBrackets, typed } from "./spelling.ts";
import { breachOf } from "./validate.ts";
import { sameValue } from "./values.ts";

type Fields = Record<string, unknown>;

export interface Checked<Logged = unknown> {
  /** For the log. */
  fields: Record<string, Logged>;
  /** As the plugin binds them. */
  values: Fields;
  violations: Violation[];
}

const schemas = new WeakMap<Param, Schema>();

function schemaOf(param: Param): Schema {
  const schema = schemas.get(param) ?? jsonSchemaOf(param);
  schemas.set(param, schema);
  return schema;
}

/** `kind` goes before a parameter's name in a message. */
export function checkTexts(route: Operation, params: Param[], texts: Texts, kind = ""): Checked<string> {
  const structures = new Map(
    params.flatMap(({ name, spelling }) =>
      route.accepts && spelling?.as === "brackets" ? [[name, takeBrackets(texts, name)]] : [],
    ),
  );
  const checked: Checked<string> = { fields: fieldsOf(texts), values: {}, violations: [] };
  checked.values = { ...checked.fields };
  for (const param of params) {
    const { name, required, spelling } = param;
    const [schema, structure, all = []] = [schemaOf(param), structures.get(name), texts.get(name)];
    const text = all.length > 0 ? checked.fields[name] : undefined;
    if (structure === undefined && (text === undefined || (text === "" && (!required || takesNoEmpty(param))))) {
      if (required) checked.violations.push(missing(route, param, text, kind));
      delete checked.values[name];
      continue;
    }
    if (!route.accepts) {
      checked.violations.push(...misread(route, param, learnedFlaw(param, text, true), kind));
      continue;
    }
    const readings = structure === undefined ? readingsOf(all, param, schema) : [typed(structure, schema)];
    const value = readings.find((reading) => !breachOf(schema, reading));
    const flaw = readings.length > 0 ? breachOf(schema, value ?? readings[0]) : "is not spelt as its style says";
    checked.violations.push(...misread(route, param, flaw, kind));
    checked.values[name] = value;
    // The judge reads a structure from JSON, or a list from its commas.
    const shown = value ?? readings[0];
    const isPlain = !spelling || spelling.as === "json" || (spelling.by === "," && Array.isArray(shown));
    if (typeof shown === "object" && !isPlain) checked.fields[name] = JSON.stringify(shown);
  }
  return checked;
}

export function checkJson(route: Operation, params: Param[], fields: Fields): Checked {
  const violations = params.flatMap((param) => {
    const value = Object.hasOwn(fields, param.name) ? fields[param.name] : undefined;
    const isBlank = value === null || (value === "" && takesNoEmpty(param));
    if (value === undefined || (isBlank && !route.accepts)) return param.required ? missing(route, param, value) : [];
    const flaw = route.accepts ? breachOf(schemaOf(param), value) : learnedFlaw(param, value, false);
    if (flaw && isBlank && param.required) return missing(route, param, value);
    return misread(route, param, flaw && value === null ? "is null, and its schema is not nullable" : flaw);
  });
  return { fields, values: fields, violations };
}

/** Names that `params` does not have in this place. */
export function strangers(route: Operation, params: Param[], place: "query" | "body", fields: Fields): Violation[] {
  return Object.keys(fields).flatMap((name): Violation[] => {
    const declared = params.filter((param) => param.name === name);
    if (declared.some(({ source }) => source === place)) return [];
    const [code, message] = declared[0]
      ? (["misplaced-parameter", `takes ${name} in the ${declared[0].source}, not in the ${place}`] as const)
      : (["undeclared-parameter", `has no parameter ${name} in the ${place}`] as const);
    return [{ code, parameter: name, message: `${route.path} ${message}.` }];
  });
}

function takesNoEmpty({ schema }: Param): boolean {
  return Number(schema?.minLength) > 0;
}

function missing({ path }: Operation, { name }: Param, value: unknown, kind = ""): Violation {
  const message = `${path} requires ${kind}${name}${value === "" ? ", and takes an empty one as missing" : ""}.`;
  return { code: "missing-parameter", parameter: name, message };
}

function misread({ path }: Operation, { name }: Param, flaw: string | undefined, kind = ""): Violation[] {
  return flaw ? [{ code: "misread-value", parameter: name, message: `${kind}${name} of ${path} ${flaw}.` }] : [];
}

/** What a bridge once sent shows the type, the choices and the bounds of a value, but not how the plugin reads it. */
function learnedFlaw({ type, schema = {} }: Param, value: unknown, isText: boolean): string | undefined {
  const types = [schema.type ?? type].flat().map(String);
  const isFree = types.includes("any") || (isText && types.some((each) => !/^(integer|number|boolean)$/.test(each)));
  const { enum: choices, minimum, maximum } = schema;
  const isChoice = !Array.isArray(choices) || choices.some((choice) => sameValue(choice, value));
  const isBounded = (minimum ?? maximum) !== undefined && !Number.isNaN(Number(value));
  return (
    (isFree ? undefined : breachOf({ type: types }, isText ? typed(value, { type: types }) : value)) ??
    (isChoice ? undefined : `is not one of ${choices.join(", ")}`) ??
    (isBounded ? breachOf({ minimum, maximum }, Number(value)) : undefined)
  );
}
