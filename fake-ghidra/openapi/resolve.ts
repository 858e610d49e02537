// Checks an OpenAPI document, and puts in place of each reference what it refers to.

import { unescape as percentDecoded } from "node:querystring";
import { Validator } from "@seriousme/openapi-schema-validator";
import type { ErrorObject, ValidateFunction } from "ajv";
import { isRecord } from "../../cases/format/io/json.ts";
import { pathOfPointer, type ValuePath } from "../../cases/format/io/validate.ts";
import type { OpenApiDocument } from "./document.ts";

/** References can make a small file stand for a huge or endless value. */
export const MAX_VALUES = 1_000_000;
export const TOO_MANY_VALUES = `its references expand to more than the limit of ${MAX_VALUES} values. Write it out`;
const FLAGS = ["x-effect-unsure", "x-ignored", "x-learned", "x-query-decoded-twice"];

// Its `validate` is asynchronous only because it can read files, and a fake has to start at once.
const parser = new Validator({ verbose: true }) as Validator & { getAjvValidator(version: string): ValidateFunction };

export type Refuse = (place: ValuePath, problem: string) => never;

export function resolved(written: Record<string, unknown>, refuse: Refuse): OpenApiDocument {
  const version = versionOf(written, refuse);
  const specification = prepared(written, refuse);
  const validate = parser.getAjvValidator(version);
  const [error] = validate(written) ? [] : (validate.errors ?? []);
  if (error) {
    const place = pathOfPointer(error.instancePath);
    const key = error.params.additionalProperty ?? error.params.unevaluatedProperty;
    const problem = key ? `has the unknown key "${key}"` : explain(error);
    refuse(key ? [...place, key] : place, `this is not valid OpenAPI: ${place.join(".") || "the file"} ${problem}`);
  }
  try {
    return parser.resolveRefs({ specification }) as unknown as OpenApiDocument;
  } catch (error) {
    return refuse([], `a $ref leads nowhere (${(error as Error).message.replace(/\.$/, "")})`);
  }
}

function versionOf({ openapi, swagger }: Record<string, unknown>, refuse: Refuse): string {
  const [, version, patch] = /^(3\.[012])(\.|$)/.exec(openapi === 3 ? "3.0" : String(openapi)) ?? [];
  if (version) return patch ? version : refuse(["openapi"], `the version needs three parts. Write "${version}.0"`);
  return swagger === undefined
    ? refuse(["openapi"], 'this is not OpenAPI 3. Start the file with "openapi: 3.1.0", or convert it')
    : refuse(["swagger"], "this is Swagger 2.0. Convert it to OpenAPI 3, for example with swagger2openapi");
}

function explain({ message, params, data }: ErrorObject): string {
  if (params.allowedValues) return `is ${JSON.stringify(data)}. Use one of: ${params.allowedValues.join(", ")}`;
  return `${message}${params.type === "string" && typeof data !== "object" ? ". Put it in quotes" : ""}`;
}

/**
 * A copy without the forms that the resolver silently takes for an empty object or drops: a reference that YAML aliases
 * share, a reference to a reference, and a schema's keywords beside a reference.
 */
function prepared(root: Record<string, unknown>, refuse: Refuse): Record<string, unknown> {
  const lastOfChain = (first: string, place: ValuePath): string => {
    const chain = new Set([first]);
    for (const reference of chain) {
      if (!reference.startsWith("#/")) return reference;
      const target = pathOfPointer(percentDecoded(reference)).reduce<unknown>(
        (parent, key) => (parent as Record<string, unknown> | undefined)?.[key],
        root,
      );
      if (target === undefined) refuse(place, `a $ref leads nowhere: the file has no ${reference}`);
      if (!isRecord(target) || typeof target.$ref !== "string" || isExtended(target, pathOfPointer(reference))) {
        return reference;
      }
      chain.add(target.$ref);
    }
    return refuse(place, `the $ref ${first} leads in a circle`);
  };

  let values = 0;
  const copyOf = (value: unknown, place: ValuePath): unknown => {
    if (++values > MAX_VALUES) refuse(place, TOO_MANY_VALUES);
    if (Array.isArray(value)) return value.map((item, index) => copyOf(item, [...place, index]));
    if (!isRecord(value)) return value;
    const flag = FLAGS.find((key) => key in value && typeof value[key] !== "boolean");
    if (flag) refuse([...place, flag], `${flag} must be true or false, with no quotes`);
    const copy = Object.fromEntries(Object.entries(value).map(([key, child]) => [key, copyOf(child, [...place, key])]));
    const { $ref: written, ...beside } = copy;
    const at = [...place, "$ref"];
    if (written === null) refuse(at, "the $ref is empty, since # starts a comment. Put it in quotes");
    if (typeof written !== "string") return copy;
    if (!written.startsWith("#")) {
      refuse(at, `the $ref ${written} leads out of the file, and is not fetched. Bundle it into this file`);
    }
    const reference = { $ref: lastOfChain(written, at) };
    return isExtended(value, place) ? { ...beside, allOf: [reference, beside.allOf ?? []].flat() } : reference;
  };
  return copyOf(root, []) as Record<string, unknown>;
}

/** Whether a reference is a schema with keywords of its own, as FastAPI writes the default of an enum. */
function isExtended(reference: object, place: ValuePath): boolean {
  return Object.keys(reference).length > 1 && (place.includes("schema") || place[1] === "schemas");
}
