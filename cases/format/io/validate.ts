import type { Static, TSchema } from "@sinclair/typebox";
import { Ajv, type ErrorObject } from "ajv";
import { InputError } from "./input-error.ts";

export type ValuePath = readonly (string | number)[];
/** Says where a value stands, as `file:line`. */
export type Locate = (path: ValuePath) => string;

// These schemas are the project's own, and checking them against the meta-schema would slow every start.
const ajv = new Ajv({ strict: false, verbose: true, meta: false, validateSchema: false, code: { optimize: false } });

/** Returns the value if it fits the schema, or throws an error that names the place and the remedy. */
export function validated<Schema extends TSchema>(schema: Schema, value: unknown, locate: Locate): Static<Schema> {
  refuseNewerFormat((value as { format?: unknown } | null)?.format, () => locate(["format"]));
  const mismatch = findMismatch(schema, value);
  if (mismatch) throw new InputError(`${locate(mismatch.place)}: ${mismatch.problem}.`);
  return value as Static<Schema>;
}

/** `whole` is what to call the value itself. */
export function findMismatch(
  schema: TSchema,
  value: unknown,
  whole = "the file",
): { place: ValuePath; problem: string } | undefined {
  const validate = ajv.compile(schema);
  if (validate(value)) return undefined;

  // The last error is the outermost, which sums up the branches of a oneOf.
  const error = validate.errors?.at(-1) as ErrorObject;
  const path = pathOfPointer(error.instancePath);
  const place = error.keyword === "additionalProperties" ? [...path, error.params.additionalProperty] : path;
  return { place, problem: `${path.join(".") || whole} ${explain(error)}` };
}

export function pathOfPointer(jsonPointer: string): string[] {
  return jsonPointer
    .split("/")
    .slice(1)
    .map((part) => part.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function refuseNewerFormat(format: unknown, place: () => string): void {
  if (typeof format === "number" && format > 1) {
    throw new InputError(`${place()}: format ${format} is newer than this harness reads (1). Upgrade it.`);
  }
}

function explain({ keyword, params, parentSchema, message, data }: ErrorObject): string {
  switch (keyword) {
    case "additionalProperties":
      if (!parentSchema?.properties) {
        const patterns = Object.keys(parentSchema?.patternProperties ?? {}).join(" or ");
        return `cannot have the key "${params.additionalProperty}". Use a name that matches ${patterns}`;
      }
      return `has no key "${params.additionalProperty}". Use one of: ${Object.keys(parentSchema.properties).join(", ")}`;
    case "required":
      return `lacks "${params.missingProperty}". Add it`;
    case "enum":
      return `is ${JSON.stringify(data)}. Use one of: ${params.allowedValues.join(", ")}`;
    case "const":
      return `can only be ${JSON.stringify(params.allowedValue)}. Change it or leave it out`;
    case "type":
      return describeType(String(params.type).replace(/,null$/, ""), data);
    default:
      return parentSchema?.errorText ?? message;
  }
}

function describeType(type: string, data: unknown): string {
  if (data === null) return "is empty. Give it a value";
  if (type.startsWith("string")) return `must be text${typeof data === "object" ? "" : ". Put it in quotes"}`;
  const names: Record<string, string> = {
    object: "a mapping of keys to values",
    array: "a list",
    integer: "a whole number",
    boolean: "true or false",
  };
  const isQuoted = typeof data === "string" && type !== "object" && type !== "array";
  return `must be ${names[type] ?? `a ${type}`}${isQuoted ? ", with no quotes" : ""}`;
}
