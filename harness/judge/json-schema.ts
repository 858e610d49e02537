import { Ajv, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { isRecord } from "../../cases/format/tool-map.ts";

const OPTIONS = {
  strict: false,
  validateFormats: false,
  addUsedSchema: false,
  logger: false,
  code: { optimize: false },
} as const;
const compiled = new Map<string, ValidateFunction | string>();
let draft7: Ajv | undefined;
let draft2020: Ajv2020 | undefined;

/** A validator for a schema that a server gave, or the reason why there is none. */
export function compileSchema(schema: unknown): ValidateFunction | string {
  if (!isRecord(schema)) return "it is not an object";
  // Hundreds of tools have schemas that differ only in these words.
  const { title: _title, description: _description, default: _default, $schema, ...rules } = schema;
  const key = JSON.stringify([$schema, rules]);
  let result = compiled.get(key);
  if (result === undefined) {
    try {
      result = ajvFor($schema).compile(rules);
    } catch (error) {
      result = (error as Error).message;
    }
    compiled.set(key, result);
  }
  return result;
}

/** Why a value breaks a schema. Undefined if it fits, or if the schema itself is broken. */
export function schemaBreach(schema: unknown, value: unknown): string | undefined {
  const validate = compileSchema(schema);
  if (typeof validate === "string" || validate(value)) return undefined;
  const error = validate.errors?.[0];
  return `${error?.instancePath} ${error?.message}`.trim();
}

/** MCP's default dialect is 2020-12. */
function ajvFor(dialect: unknown): Ajv | Ajv2020 {
  if (/draft-0\d/.test(String(dialect))) {
    draft7 ??= new Ajv(OPTIONS);
    return draft7;
  }
  draft2020 ??= new Ajv2020(OPTIONS);
  return draft2020;
}
