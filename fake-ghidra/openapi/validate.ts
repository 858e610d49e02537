// Holds values to JSON Schema. A schema is compiled when a request first needs it, and once for all fakes.

import type { ErrorObject, ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import type { Schema } from "./document.ts";

let ajv: Ajv2020 | undefined;
const byIdentity = new WeakMap<Schema, ValidateFunction>();
/** Hundreds of parameters have one of a few schemas. */
const byText = new Map<string, ValidateFunction>();

/** Unicode mode forbids escapes that Java and Python allow. */
export function regExpOf(pattern: string): RegExp | undefined {
  for (const flags of ["u", ""]) {
    try {
      return new RegExp(pattern, flags);
    } catch {}
  }
  return undefined;
}

function compiled(schema: Schema): ValidateFunction {
  const regExp = Object.assign((pattern: string) => regExpOf(pattern) ?? /(?:)/, { code: "" });
  ajv ??= new Ajv2020({
    ...{ strict: false, meta: false, validateSchema: false, validateFormats: false, logger: false },
    ...{ ownProperties: true, multipleOfPrecision: 9, code: { optimize: false, regExp } },
  });
  const text = JSON.stringify(schema);
  const validate = byText.get(text) ?? ajv.compile(schema);
  byText.set(text, validate);
  byIdentity.set(schema, validate);
  return validate;
}

/** Completes "NAME …", if the value breaks the schema. It never quotes the value, which may be a secret. */
export function breachOf(schema: Schema, value: unknown): string | undefined {
  const validate = byIdentity.get(schema) ?? compiled(schema);
  if (validate(value)) return undefined;
  const errors = validate.errors as [ErrorObject];
  // Of the alternatives, the one that the value got furthest into is most likely the one that was meant.
  const error = errors.reduce((best, each) => (each.instancePath.length > best.instancePath.length ? each : best));
  return error.instancePath ? `has at ${error.instancePath} a value that ${explain(error)}` : explain(error);
}

function explain({ keyword, params, message }: ErrorObject): string {
  switch (keyword) {
    case "type":
      return `is not of the type ${[params.type].flat().join(" or ")}`;
    case "enum":
      return `is not one of ${params.allowedValues.map(String).join(", ")}`;
    case "const":
      return `is not ${JSON.stringify(params.allowedValue)}`;
    case "minimum":
      return `is below ${params.limit}`;
    case "maximum":
      return `is above ${params.limit}`;
    case "required":
      return `lacks ${params.missingProperty}`;
    case "additionalProperties":
      return `has the unknown key ${params.additionalProperty}`;
    default:
      return String(message);
  }
}
