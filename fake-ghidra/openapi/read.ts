import { statSync } from "node:fs";
import { Type } from "@sinclair/typebox";
import type { Contract, Operation, Param, Recording } from "../../cases/format/contract.ts";
import { operationId, TEXT_BODY } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { isRecord, parseJson } from "../../cases/format/io/json.ts";
import type { ValuePath } from "../../cases/format/io/validate.ts";
import { readYamlFile } from "../../cases/format/io/yaml-file.ts";
import { EFFECTS } from "../../cases/format/vocabulary.ts";
import type { Content, OperationObject, ParameterObject, Schema, Served } from "./document.ts";
import { HTTP_METHODS, MEDIA_TYPES } from "./document.ts";
import { MAX_VALUES, type Refuse, resolved, TOO_MANY_VALUES } from "./resolve.ts";

/** The keywords of a parameter's schema that the fake and the planner use. */
const KEPT = ["enum", "pattern", "minimum", "maximum", "minLength", "maxLength"];
const TYPES = ["string", "integer", "number", "boolean", "array", "object", "null"];
/** springdoc writes this wherever the code names no media type. */
const ANY_MEDIA = "*/*";

export function isOpenApiFile(source: string): boolean {
  return /\.(ya?ml|json)$/i.test(source) || (statSync(source, { throwIfNoEntry: false })?.isFile() ?? false);
}

/** The contract in an OpenAPI 3 file. Nothing outside the file is read. */
export function readOpenApi(file: string): Contract {
  const { value, locate } = readYamlFile(file, Type.Object({}), { takesJsonNumbers: true });
  const refuse: Refuse = (place, problem) => {
    throw new InputError(`${locate(place)}: ${problem}.`);
  };
  const document = resolved(value, refuse);
  let values = 0;
  const textOf = (data: unknown, place: ValuePath): string => {
    try {
      return JSON.stringify(data, (_, part) => (++values > MAX_VALUES ? refuse(place, "") : part));
    } catch {
      return refuse(place, TOO_MANY_VALUES);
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
      const base = basePathOf([operation, item].find(({ servers }) => servers?.length) ?? document);
      if (base.includes("{"))
        refuse(["servers"], `a variable in the server's path ${base} has no default. Give it one`);
      const { template, ...inputs } = inputsOf(base + written, item.parameters ?? [], operation);
      const lacking = [...template.matchAll(/\{([^}]+)\}/g)].find(
        ([, name]) => !inputs.params.some((param) => param.source === "path" && param.name === name),
      );
      if (lacking) refuse(place, `the path's ${lacking[0]} is not among its parameters. Declare it`);
      for (const { name, type, schema } of inputs.params) {
        // The validator does not look into the schemas of OpenAPI 3.1.
        const odd = [schema?.type ?? type].flat().find((each) => each !== "any" && !TYPES.includes(String(each)));
        if (odd) refuse(place, `${name} has the unknown type "${odd}". Use one of: ${TYPES.join(", ")}`);
      }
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

export function basePathOf({ servers: [server] = [] }: Served): string {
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
): Pick<Operation, "params" | "body" | "open_body" | "open_query"> & { template: string } {
  const declared = new Map([...shared, ...parameters].map((each) => [`${each.in} ${each.name}`, each]));
  const inUrl = [...declared.values()].flatMap(urlParamsOf);
  const { params: inBody = [], ...body } = requestBody ? bodyOf(requestBody.content) : {};
  const all = [...inUrl, ...inBody];
  // Cases name a parameter without its place, and the name of one in the path is not on the wire.
  const clashing = all.filter(
    (param) => param.source === "path" && all.some((other) => other !== param && other.name === param.name),
  );
  return {
    ...body,
    ...([...declared.values()].some(takesAnyName) && { open_query: true }),
    template: clashing.reduce((text, { name }) => text.replace(`{${name}}`, `{path_${name}}`), path),
    params: all.map((param) => (clashing.includes(param) ? { ...param, name: `path_${param.name}` } : param)),
  };
}

/** By default an object in a query is sent as its properties, which is how springdoc describes a parameter object. */
function isSpread({ in: source, style = "form", explode = true }: ParameterObject): boolean {
  return source === "query" && style === "form" && explode;
}

function takesAnyName(parameter: ParameterObject): boolean {
  return isSpread(parameter) && partsOf(parameter.schema ?? {}).some((part) => part.additionalProperties);
}

function urlParamsOf(parameter: ParameterObject): Param[] {
  const { in: source, name, required = false, schema = {}, ...rest } = parameter;
  if (source !== "path" && source !== "query") return [];
  const members = isSpread(parameter) ? membersOf(schema, source) : [];
  if (members.length === 0 && !takesAnyName(parameter))
    return [paramOf(name, source, required, { ...rest, ...schema })];
  return members.map((member) => ({ ...member, required: required && member.required }));
}

function bodyOf(content: Content): Partial<Pick<Operation, "params" | "body" | "open_body">> {
  const [type = "", media] =
    Object.entries(content).find(
      ([each, { schema = {} }]) => /json|urlencoded/.test(each) || (each === ANY_MEDIA && isStructured(schema)),
    ) ?? [];
  const schema = media?.schema ?? {};
  const parts = partsOf(schema);
  if (!media || parts.some(({ type = "null" }) => type !== "null" && ![type].flat().includes("object"))) {
    return { body: "text", params: [paramOf(TEXT_BODY, "body", true, { type: media ? "any" : "string" })] };
  }
  const isOpen = parts.some((part) => part.additionalProperties) || parts.every((part) => !part.properties);
  return {
    body: type.includes("urlencoded") ? "form" : "json",
    params: membersOf(schema, "body"),
    ...(isOpen && { open_body: true }),
  };
}

function membersOf(schema: Schema, source: Param["source"]): Param[] {
  const parts = partsOf(schema);
  const required = partsOf(schema, "certain").flatMap((part) => part.required ?? []);
  const properties: Schema = Object.assign({}, ...parts.map((part) => part.properties));
  return Object.entries(properties).map(([name, written]) => {
    const own = isRecord(written) ? written : {};
    // Only a reply has to hold a property that is read-only.
    return paramOf(name, source, required.includes(name) && !own.readOnly, own);
  });
}

function isChoice(parts: Schema[]): boolean {
  return parts.some((part) => alternativesOf(part).length > 1);
}

/** One alternative beside null is no choice, but how generators write an optional value. */
function alternativesOf({ anyOf = [], oneOf = [] }: Schema): unknown[] {
  return [anyOf, oneOf].flat().filter((part) => isRecord(part) && part.type !== "null");
}

function isStructured(schema: Schema): boolean {
  return partsOf(schema).some(({ type, properties }) => properties ?? (type === "object" || type === "array"));
}

/** A schema, and those that it is composed of: all of them, or only those that hold whichever alternative is chosen. */
function partsOf(schema: Schema, which: "all" | "certain" = "all"): Schema[] {
  const parts = new Set([schema]);
  for (const each of parts) {
    const { allOf = [], oneOf = [], anyOf = [] } = each;
    const lists = which === "certain" && isChoice([each]) ? [allOf] : [allOf, oneOf, anyOf];
    for (const part of lists.flat()) if (isRecord(part)) parts.add(part);
  }
  return [...parts];
}

function paramOf(name: string, source: Param["source"], required: boolean, written: Schema): Param {
  const parts = partsOf(written);
  const types = [...new Set(parts.flatMap(({ type = [] }) => type).map(String))].filter((type) => type !== "null");
  const own: Schema = Object.assign({}, ...partsOf(written, "certain").toReversed());
  // The fake holds a value to its enum, and made-up arguments are taken from it.
  if ("const" in own) own.enum = [own.const];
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
  const offered = Object.entries(response.content ?? {}).map(([type, { example, examples = {}, schema = {} }]) => {
    const own: Schema = Object.assign({}, ...partsOf(schema).toReversed());
    const data = example ?? Object.values(examples)[0]?.value ?? own.example ?? [own.examples].flat()[0];
    const isJson = type === ANY_MEDIA ? isStructured(schema) || typeof data === "object" : type.includes("json");
    const contentType = type === ANY_MEDIA ? MEDIA_TYPES[isJson ? "json" : "text"] : type;
    return { contentType, isJson, data, isList: own.type === "array", isText: own.type === "string" };
  });
  // The fake cannot write a structure as XML, which is often listed first.
  const chosen = offered.find(({ isJson, data }) => (isJson ? data !== undefined : typeof data === "string"));
  const {
    contentType = MEDIA_TYPES.text,
    isJson,
    data,
    isList,
    isText,
  } = chosen ?? offered.find((each) => each.isJson) ?? offered[0] ?? {};
  // Annotations and exports often give a JSON example as its text.
  const isSpeltOut = typeof data === "string" && (!isJson || (!isText && parseJson(data) instanceof Object));
  const blank = isJson ? (isList ? "[]" : "{}") : "";
  const text = data === undefined ? blank : isSpeltOut ? data : textOf(data);
  return [{ arguments: {}, status: Number(code) || 200, contentType, response: text, error: false }];
}
