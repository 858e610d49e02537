import { Ajv, type Options, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import Draft4 from "ajv-draft-04";
import { isRecord } from "../../../cases/format/io/json.ts";

/** Ajv reads a pattern in Unicode mode, which forbids escapes that others allow. One that it cannot read at all binds nothing. */
function regExp(pattern: string, unicode: string): RegExp {
  for (const flags of [unicode, ""]) {
    try {
      return new RegExp(pattern, flags);
    } catch {}
  }
  return /(?:)/;
}

const OPTIONS: Options = {
  strict: false,
  validateFormats: false,
  multipleOfPrecision: 9,
  logger: false,
  code: { optimize: false, regExp: Object.assign(regExp, { code: "" }) },
};

// To Ajv `id` is a mistake for `$id`. To JSON Schema since draft 6 it is a keyword that means nothing.
const DIALECTS = {
  "draft-04": () => new Draft4.default(OPTIONS),
  "draft-07": () => new Ajv(OPTIONS).removeKeyword("id"),
  "2019-09": () => new Ajv2019(OPTIONS).removeKeyword("id"),
  "2020-12": () => new Ajv2020(OPTIONS).removeKeyword("id"),
};
type Dialect = keyof typeof DIALECTS;

const validators = new Map<Dialect, Pick<Ajv, "compile" | "removeSchema">>();
const compiled = new Map<string, ValidateFunction | string>();

/** A validator for a schema that a server gave, or the reason why there is none. */
export function compileSchema(schema: unknown): ValidateFunction | string {
  if (!isRecord(schema)) return "it is not an object";
  // Hundreds of tools have schemas that differ only in these words.
  const { title: _title, description: _description, default: _default, $schema, ...rest } = schema;
  const rules = JSON.stringify(rest, withoutAjvKeywords);
  const key = `${$schema} ${rules}`;
  let result = compiled.get(key);
  if (result === undefined) {
    const [first, fallback] = dialectsOf($schema);
    result = compileIn(first, rules);
    const second = typeof result === "string" && fallback && compileIn(fallback, rules);
    if (typeof second === "function") result = second;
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

/** The path of each named property, at any depth, that may be a value of any type. */
export function untypedProperties(schema: unknown, path: string[] = []): string[] {
  if (!isRecord(schema)) return [];
  const membersOf = (value: unknown) => Object.entries(isRecord(value) ? value : {});
  const inner = [schema.items, schema.prefixItems, schema.anyOf, schema.oneOf, schema.allOf].flat();
  return [
    ...membersOf(schema.properties).flatMap(([name, member]) =>
      isTyped(member) ? untypedProperties(member, [...path, name]) : [...path, name].join("."),
    ),
    ...inner.flatMap((each) => untypedProperties(each, path)),
    ...membersOf(schema.$defs ?? schema.definitions).flatMap(([name, each]) => untypedProperties(each, [name])),
  ];
}

function isTyped(schema: unknown): boolean {
  if (!isRecord(schema)) return schema === false;
  const { anyOf, oneOf, allOf } = schema;
  return (
    ["type", "enum", "const", "$ref"].some((key) => key in schema) ||
    [anyOf, oneOf].some((choices) => Array.isArray(choices) && choices.every(isTyped)) ||
    (Array.isArray(allOf) && allOf.some(isTyped))
  );
}

function compileIn(dialect: Dialect, rules: string): ValidateFunction | string {
  const ajv = validators.get(dialect) ?? DIALECTS[dialect]();
  validators.set(dialect, ajv);
  try {
    return ajv.compile(JSON.parse(rules));
  } catch (error) {
    return (error as Error).message;
  } finally {
    // Tools may share an `$id`, and each means its own root by `#`.
    ajv.removeSchema();
  }
}

/** MCP's default is 2020-12. Before 2025-11-25 it named none, and its own schema was of draft 7. */
function dialectsOf(declared: unknown): [Dialect, Dialect?] {
  const name = String(declared);
  if (/draft-0[34]/.test(name)) return ["draft-04"];
  if (/draft-0[67]/.test(name)) return ["draft-07"];
  if (name.includes("2019-09")) return ["2019-09"];
  return name.includes("2020-12") ? ["2020-12"] : ["2020-12", "draft-07"];
}

/** Ajv has rules of its own for two keywords that JSON Schema ignores, and refuses an empty `enum`. */
function withoutAjvKeywords(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const isIdle = key === "$async" || (key === "nullable" && (value === false || this.type === undefined));
  if (key === "enum" && Array.isArray(value) && value.length === 0) return undefined;
  return isIdle && typeof value === "boolean" ? undefined : value;
}
