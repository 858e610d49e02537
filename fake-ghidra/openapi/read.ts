import { statSync } from "node:fs";
import { Validator } from "@seriousme/openapi-schema-validator";
import { Type } from "@sinclair/typebox";
import type { ValidateFunction } from "ajv";
import type { Contract, Operation, Param, Recording } from "../../cases/format/contract.ts";
import { operationId, TEXT_BODY } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import type { ValuePath } from "../../cases/format/io/validate.ts";
import { readYamlFile } from "../../cases/format/io/yaml-file.ts";
import { EFFECTS } from "../../cases/format/vocabulary.ts";
import type { Content, OpenApiDocument, OperationObject, ParameterObject, Schema } from "./document.ts";
import { HTTP_METHODS, MEDIA_TYPES } from "./document.ts";

/** The keywords of a parameter's schema that the fake and the planner use. */
const KEPT = ["enum", "const", "pattern", "minimum", "maximum", "minLength", "maxLength"];
/** References can make a small file stand for a huge or endless value. */
const MAX_VALUES = 1_000_000;

type Refuse = (place: ValuePath, problem: string) => never;

export function isOpenApiFile(source: string): boolean {
  return /\.(ya?ml|json)$/i.test(source) || (statSync(source, { throwIfNoEntry: false })?.isFile() ?? false);
}

/** The contract in an OpenAPI 3 file. Nothing outside the file is read. */
export function readOpenApi(file: string): Contract {
  const { value, locate } = readYamlFile(file, Type.Object({}), { takesAnyNumber: true });
  const refuse: Refuse = (place, problem) => {
    throw new InputError(`${locate(place)}: ${problem}.`);
  };
  const document = resolved(value, refuse);
  const base = basePathOf(document);
  let values = 0;
  const textOf = (data: unknown, place: ValuePath): string => {
    try {
      return JSON.stringify(data, (_, part) => (++values > MAX_VALUES ? refuse(place, "") : part));
    } catch {
      return refuse(place, `its references expand to more than the limit of ${MAX_VALUES} values. Write it out`);
    }
  };

  const routes: Operation[] = [];
  const recordings: Recording[] = [];
  for (const [written, item] of Object.entries(document.paths ?? {}).filter(([path]) => path.startsWith("/"))) {
    const methods = HTTP_METHODS.filter((method) => item[method]);
    for (const method of methods) {
      const place = ["paths", written, method];
      const operation = item[method] as OperationObject;
      const path = operationId(written, method, methods.length);
      const { template, ...inputs } = inputsOf(base + written, item.parameters ?? [], operation);
      const lacking = [...template.matchAll(/\{([^}]+)\}/g)].find(
        ([, name]) => !inputs.params.some((param) => param.source === "path" && param.name === name),
      );
      if (lacking) refuse(place, `the path's ${lacking[0]} is not among its parameters. Declare it`);
      const route = {
        path,
        method: method.toUpperCase(),
        ...(template !== path && { template }),
        ...effectOf(operation, method, (problem) => refuse([...place, "x-effect"], problem)),
        ...inputs,
      };
      routes.push(JSON.parse(textOf(route, place)));
      recordings.push(...exampleOf(operation, (data) => textOf(data, place)).map((each) => ({ ...each, path })));
    }
  }
  if (routes.length === 0) refuse(["paths"], "the file has no operation. Add one");
  return {
    source: file,
    routes,
    recordings,
    ...(document["x-learned"] && { learned: true }),
    openApi: { decodesQueryTwice: document["x-query-decoded-twice"] === true },
  };
}

function resolved(specification: Record<string, unknown>, refuse: Refuse): OpenApiDocument {
  const version = /^3\.[012](?=\.)/.exec(String(specification.openapi))?.[0];
  if (!version) refuse(["openapi"], 'this is not OpenAPI 3. Start the file with "openapi: 3.1.0", or convert it');
  refuseOuterReferences(specification, [], refuse);
  // Its `validate` is asynchronous only because it can read files, and a fake has to start at once.
  const parser = new Validator() as Validator & { getAjvValidator(version: string): ValidateFunction };
  const validate = parser.getAjvValidator(version);
  const [error] = validate(specification) ? [] : (validate.errors ?? []);
  if (error) {
    const place = error.instancePath
      .split("/")
      .slice(1)
      .map((part) => part.replaceAll("~1", "/").replaceAll("~0", "~"));
    const key = error.params.additionalProperty ?? error.params.unevaluatedProperty;
    const problem = key ? `has the unknown key "${key}"` : error.message;
    refuse(key ? [...place, key] : place, `this is not valid OpenAPI: ${place.join(".") || "the file"} ${problem}`);
  }
  try {
    return parser.resolveRefs({ specification }) as unknown as OpenApiDocument;
  } catch (error) {
    return refuse([], `a $ref leads nowhere (${(error as Error).message.replace(/\.$/, "")})`);
  }
}

function refuseOuterReferences(value: unknown, place: ValuePath, refuse: Refuse): void {
  if (typeof value !== "object" || value === null) return;
  for (const [key, child] of Object.entries(value)) {
    if (key === "$ref" && typeof child === "string" && !child.startsWith("#")) {
      refuse([...place, key], `the $ref ${child} leads out of the file, and is not fetched. Bundle it into this file`);
    }
    refuseOuterReferences(child, [...place, key], refuse);
  }
}

export function basePathOf({ servers: [server] = [] }: OpenApiDocument): string {
  const url = (server?.url ?? "").replace(
    /\{([^}]*)\}/g,
    (written, name) => server?.variables?.[name]?.default ?? written,
  );
  return url.replace(/^(\w+:)?\/\/[^/]*|^[^/]*/, "").replace(/\/$/, "");
}

/** Without a label nothing is known to be a read, since plugins change the program on a GET too. */
function effectOf(
  { "x-effect": label, "x-effect-unsure": isUnsure }: OperationObject,
  method: string,
  refuse: (problem: string) => never,
): Pick<Operation, "effect" | "effect_unsure"> {
  if (label === undefined) return { effect: method === "delete" ? "destructive" : "write", effect_unsure: true };
  const effect =
    EFFECTS.find((each) => each === label) ?? refuse(`x-effect is unknown. Use one of: ${EFFECTS.join(", ")}`);
  return isUnsure ? { effect: effect === "read" ? "write" : effect, effect_unsure: true } : { effect };
}

function inputsOf(
  path: string,
  shared: ParameterObject[],
  { parameters = [], requestBody }: OperationObject,
): Pick<Operation, "params" | "body" | "open_body"> & { template: string } {
  const declared = new Map([...shared, ...parameters].map((each) => [`${each.in} ${each.name}`, each]));
  const inUrl = [...declared.values()].flatMap(({ in: source, name, required = false, schema = {}, ...rest }) =>
    source === "path" || source === "query" ? paramOf(name, source, required, { ...rest, ...schema }) : [],
  );
  const { params: inBody = [], ...body } = requestBody ? bodyOf(requestBody.content) : {};
  const all = [...inUrl, ...inBody];
  // Cases name a parameter without its place, and the name of one in the path is not on the wire.
  const clashing = all.filter(
    (param) => param.source === "path" && all.some((other) => other !== param && other.name === param.name),
  );
  return {
    ...body,
    template: clashing.reduce((text, { name }) => text.replace(`{${name}}`, `{path_${name}}`), path),
    params: all.map((param) => (clashing.includes(param) ? { ...param, name: `path_${param.name}` } : param)),
  };
}

function bodyOf(content: Content): Partial<Pick<Operation, "params" | "body" | "open_body">> {
  const [type = "", media] = Object.entries(content).find(([each]) => /json|urlencoded/.test(each)) ?? [];
  const parts = partsOf(media?.schema ?? {});
  if (!media || parts.some((part) => part.type !== undefined && ![part.type].flat().includes("object"))) {
    return { body: "text", params: [paramOf(TEXT_BODY, "body", true, { type: media ? "any" : "string" })] };
  }
  const isChoice = parts.some(({ oneOf, anyOf }) => oneOf ?? anyOf);
  const required = (isChoice ? parts.slice(0, 1) : parts).flatMap((part) => part.required ?? []);
  const properties: Record<string, Schema> = Object.assign({}, ...parts.map((part) => part.properties));
  const isOpen = parts.some((part) => part.additionalProperties) || parts.every((part) => !part.properties);
  return {
    body: type.includes("json") ? "json" : "form",
    params: Object.entries(properties).map(([name, schema]) => paramOf(name, "body", required.includes(name), schema)),
    ...(isOpen && { open_body: true }),
  };
}

/** A schema, and those that it is composed of. */
function partsOf(schema: Schema): Schema[] {
  const parts = new Set([schema]);
  for (const { allOf = [], oneOf = [], anyOf = [] } of parts) {
    for (const part of [allOf, oneOf, anyOf].flat()) if (isRecord(part)) parts.add(part);
  }
  return [...parts];
}

function paramOf(name: string, source: Param["source"], required: boolean, written: Schema): Param {
  const parts = partsOf(written);
  const types = [...new Set(parts.flatMap(({ type = [] }) => type))].filter((type) => type !== "null").map(String);
  // The limits of one alternative bind only where the other is null, which is how generators write an optional value.
  const isChoice = parts.some(
    ({ anyOf = [], oneOf = [] }) =>
      [anyOf, oneOf].flat().filter((part) => isRecord(part) && part.type !== "null").length > 1,
  );
  const own: Schema = isChoice ? written : Object.assign({}, ...parts.toReversed());
  const kept = [...Object.entries(own).filter(([key]) => KEPT.includes(key)), ...(types[1] ? [["type", types]] : [])];
  const { default: usual, format, "x-ignored": ignored } = own;
  return {
    name,
    type: types[0] ?? "any",
    source,
    required,
    ...(typeof usual !== "object" && usual !== undefined && { default: String(usual) }),
    ...(format === "address" && { param_type: "address" }),
    ...(ignored === true && { ignored }),
    ...(kept.length > 0 && { schema: Object.fromEntries(kept) }),
  };
}

function exampleOf({ responses = {} }: OperationObject, textOf: (data: unknown) => string): Omit<Recording, "path">[] {
  const [code, response] = Object.entries(responses).find(([each]) => each.startsWith("2")) ?? [];
  if (!response) return [];
  const [contentType = MEDIA_TYPES.text, media] = Object.entries(response.content ?? {})[0] ?? [];
  const { example, examples = {}, schema = {} } = media ?? {};
  const data = example ?? Object.values(examples)[0]?.value ?? schema.example ?? [schema.examples].flat()[0];
  const isJson = contentType.includes("json");
  const text = data === undefined ? (isJson ? "{}" : "") : typeof data === "string" && !isJson ? data : textOf(data);
  return [{ arguments: {}, status: Number(code) || 200, contentType, response: text, error: false }];
}
