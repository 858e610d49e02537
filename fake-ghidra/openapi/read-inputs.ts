// Reads what an operation takes: its parameters and its bodies.

import { Type } from "@sinclair/typebox";
import type { Accepts, Media, Operation, Param } from "../../cases/format/contract.ts";
import { TEXT_BODY } from "../../cases/format/contract.ts";
import { isRecord, sameJson } from "../../cases/format/io/json.ts";
import { oneOf } from "../../cases/format/schema-parts.ts";
import { MEDIA_TYPES, type Schema } from "./document.ts";
import { partsOf, SchemaReader } from "./read-schema.ts";
import { child, children, type Part, type Source } from "./source.ts";
import { essenceOf } from "./spelling.ts";

/** All that a learned contract says of a value. */
const LEARNED = ["enum", "pattern", "minimum", "maximum", "minLength", "maxLength"];
/** OpenAPI has other ways to describe these, and says to ignore them as parameters. */
const OWN_HEADERS = /^(accept|content-type|authorization)$/i;
/** What can be checked member by member. */
const OF_MEMBERS = ["type", "properties", "required", "allOf", "default", "format", "readOnly"];
const DELIMITERS: Record<string, string> = { spaceDelimited: " ", pipeDelimited: "|" };
const BODY_KINDS = {
  json: "json",
  form: "form",
  multipart: "form",
  "json-value": "text",
  text: "text",
  bytes: "text",
} as const;

const { Optional } = Type;
const Flag = Optional(Type.Boolean());
const Styled = Type.Object({
  style: Optional(
    oneOf(["form", "simple", "label", "matrix", "spaceDelimited", "pipeDelimited", "deepObject", "cookie"]),
  ),
  explode: Flag,
});
const Parameter = Type.Object({
  ...Styled.properties,
  name: Type.String(),
  // Javalin writes the fields of a form as Swagger 2 did.
  in: oneOf(["path", "query", "querystring", "header", "cookie", "formData"]),
  required: Flag,
  schema: Optional(Type.Unknown()),
  content: Optional(Type.Object({})),
  allowEmptyValue: Optional(Type.Unknown()),
  allowReserved: Optional(Type.Unknown()),
  "x-ignored": Flag,
});
const RequestBody = Type.Object({ required: Flag, content: Optional(Type.Object({})) });
const MediaType = Type.Object({ schema: Optional(Type.Unknown()), encoding: Optional(Type.Object({})) });

type Declared = typeof Parameter.static & { schema: Schema; type: string | undefined; place: Part["place"] };
type Body = Media & { params: Param[] };
type Inputs = Pick<Operation, "params" | "body" | "open_body" | "open_query"> & { template: string; accepts: Accepts };

export class InputReader {
  readonly #source: Source;
  readonly #schemas: SchemaReader;
  readonly #isLearned: boolean;

  constructor(source: Source, isLearned: boolean) {
    this.#source = source;
    this.#schemas = new SchemaReader(source);
    this.#isLearned = isLearned;
  }

  read(path: string, item: Part, operation: Part): Inputs {
    const written = [item, operation].flatMap((owner) => children(child(owner, "parameters")));
    const named = written.map(([, part]) => this.#declared(part));
    const declared = [...new Map(named.map((one) => [`${one.in} ${one.name}`, one])).values()];
    const at = (...places: string[]): Declared[] => declared.filter((one) => places.includes(one.in));
    const requestBody = this.#source.read(child(operation, "requestBody"), RequestBody);
    this.#source.noteOtherKeys(requestBody, RequestBody);
    const bodies = this.#bodies(requestBody, at("formData"));
    const [first] = bodies;

    const all = [...at("path", "query", "querystring").flatMap((one) => this.#params(one)), ...(first?.params ?? [])];
    // Cases name a parameter without its place, and the name of one in the path is not on the wire.
    const clashing = all.filter(
      (param) => param.source === "path" && all.some((other) => other !== param && other.name === param.name),
    );
    const styled = at("path").reduce((text, one) => text.replace(`{${one.name}}`, `${prefixOf(one)}$&`), path);
    const headers = at("header").flatMap((one) => (OWN_HEADERS.test(one.name) ? [] : this.#params(one)));
    const cookies = at("cookie").flatMap((one) => this.#params(one));
    const media = bodies.map(({ params, ...rest }) => (sameJson(params, first?.params) ? rest : { ...rest, params }));
    const needsBody = requestBody.value.required || at("formData").some(({ required }) => required);
    return {
      ...(first && { body: BODY_KINDS[first.as] }),
      ...(first?.open && { open_body: true }),
      ...(at("query", "querystring").some(takesAnyName) && { open_query: true }),
      template: clashing.reduce((text, { name }) => text.replace(`{${name}}`, `{path_${name}}`), styled),
      params: all.map((param) => (clashing.includes(param) ? { ...param, name: `path_${param.name}` } : param)),
      accepts: {
        ...(first && { media, ...(needsBody && { needs_body: true }) }),
        ...(headers.length > 0 && { headers }),
        ...(cookies.length > 0 && { cookies }),
      },
    };
  }

  #declared(part: Part): Declared {
    const parameter = this.#source.read(part, Parameter);
    this.#source.noteOtherKeys(parameter, Parameter);
    const [type, media] = children(child(parameter, "content"))[0] ?? [];
    const schema = this.#schemas.read(child(media ? this.#source.followed(media) : parameter, "schema"));
    const { example, "x-ignored": ignored } = parameter.value as Schema;
    if (ignored) schema["x-ignored"] = true;
    if (typeof example === "string" && schema.pattern) schema.examples = [example];
    return { ...parameter.value, schema, type, place: parameter.place };
  }

  #params(parameter: Declared): Param[] {
    const { name, in: place, schema, type } = parameter;
    const source = place === "path" ? "path" : "query";
    const required = place === "path" || parameter.required === true;
    if (place === "querystring" && !isSpread(parameter)) {
      this.#source.note(parameter.place, `a whole query of the type ${type} is not checked`);
      return [];
    }
    const members = isSpread(parameter) ? this.#members(schema, source) : [];
    if (members.length > 0 && !isCheckedByMember(schema)) {
      this.#source.note(parameter.place, "the members of an object in a query are checked only one by one");
    }
    const isNamed = members.length === 0 && place !== "querystring" && !(isSpread(parameter) && isOpen(schema));
    if (!isNamed) {
      return members.map((one) => ({ ...one, required: one.required && (required || place === "querystring") }));
    }
    const spelling: Param["spelling"] = type?.includes("json") ? { as: "json" } : spellingOf(parameter);
    if (place === "path" && spelling && (spelling.by !== "," || typesOf(schema).includes("object"))) {
      this.#source.note(parameter.place, "live mode cannot pass on a path parameter of this style");
    }
    const param = this.#param(name, source, required && !takesAnyName(parameter), schema);
    return [{ ...param, ...(spelling && { spelling }) }];
  }

  /** Those with members come first, since cases name members. */
  #bodies(requestBody: Part, fields: Declared[]): Body[] {
    const bodies = children(child(requestBody, "content")).flatMap(([type, part]) => this.#body(essenceOf(type), part));
    if (fields.length > 0) {
      const params = fields.map(({ name, required = false, schema }) => this.#param(name, "body", required, schema));
      bodies.push(
        { type: MEDIA_TYPES.form, as: "form", params },
        { type: "multipart/form-data", as: "multipart", params },
      );
    }
    const rank = ({ as }: Body): number => (as === "json" || as === "form" ? 0 : as === "multipart" ? 1 : 2);
    return bodies.toSorted((a, b) => rank(a) - rank(b));
  }

  #body(type: string, part: Part): Body[] {
    const media = this.#source.read(part, MediaType);
    this.#source.noteOtherKeys(media, MediaType);
    const schema = this.#schemas.read(child(media, "schema"));
    const as = readingOf(type, schema, this.#isLearned);
    if (as === "multipart") {
      this.#source.note(part.place, "a multipart body is checked only if all of it is UTF-8");
    } else if (as === "bytes" && isStructured(schema)) {
      this.#source.note(part.place, `the content of a body of the type ${type} is not checked`);
    }
    if (BODY_KINDS[as] === "text") {
      const isChecked = as !== "bytes" && !this.#isLearned;
      const anything = as === "json-value" ? {} : { type: "string" };
      return [
        { type, as, params: [this.#param(TEXT_BODY, "body", true, isChecked ? { ...anything, ...schema } : anything)] },
      ];
    }
    const params = this.#members(schema, "body").map((param) => {
      const { value: styled } = this.#source.checked(child(child(media, "encoding"), param.name), Styled);
      const isStyled = as !== "json" && (styled.style !== undefined || styled.explode !== undefined);
      const spelling = isStyled && spellingOf({ ...styled, name: param.name, in: "query", schema: param });
      return spelling ? { ...param, spelling } : param;
    });
    const rest = {
      params,
      ...((isOpen(schema) || partsOf(schema).every(({ properties }) => !properties)) && { open: true }),
      ...(!isCheckedByMember(schema) && { whole: this.#schemas.standalone(schema) }),
    };
    return [{ type, as, ...rest }];
  }

  #members(schema: Schema, source: Param["source"]): Param[] {
    const [parts, certain] = [partsOf(schema), partsOf(schema, "certain")];
    const required = certain.flatMap((part) => part.required ?? []).map(String);
    const declared = parts.flatMap(({ properties }) => Object.keys(properties ?? {}));
    const names = new Set([
      ...declared,
      ...(this.#isLearned ? [] : parts.flatMap((part) => part.required ?? []).map(String)),
    ]);
    return [...names].map((name) => {
      const among = (some: Schema[]): Schema[] =>
        some
          .map(({ properties }) => child({ value: properties, place: [] }, name).value)
          .filter(isRecord)
          .map((one) => this.#schemas.opened(one));
      const [key, all] = among(certain).length > 0 ? ["allOf", among(certain)] : ["anyOf", among(parts)];
      const own = all.length > 1 ? { [key]: all } : (all[0] ?? {});
      return this.#param(name, source, required.includes(name) && !own.readOnly, own);
    });
  }

  #param(name: string, source: Param["source"], required: boolean, written: Schema): Param {
    const types = typesOf(written);
    const type = types[0] ?? "any";
    const top: Schema = Object.assign({}, ...partsOf(written, "certain").toReversed());
    const { default: _default, readOnly: _readOnly, "x-ignored": _ignored, ...rules } = written;
    // Made-up arguments are taken from an enum.
    if ("const" in top) rules.enum = top.enum = [top.const];
    if (rules.type === type && !rules.anyOf && !rules.oneOf) delete rules.type;
    if (rules.format === "address") delete rules.format;
    const learned = [
      ...Object.entries(top).filter(([key]) => LEARNED.includes(key)),
      ...(types[1] ? [["type", types]] : []),
    ];
    const schema = this.#isLearned ? Object.fromEntries(learned) : this.#schemas.standalone(rules);
    return {
      name,
      type,
      source,
      required,
      ...(typeof top.default !== "object" && top.default !== undefined && { default: String(top.default) }),
      ...(top.format === "address" && { param_type: "address" }),
      ...(top["x-ignored"] === true && { ignored: true }),
      ...(Object.keys(schema).length > 0 && { schema }),
    };
  }
}

function typesOf(schema: Schema): string[] {
  const types = partsOf(schema).flatMap(({ type = [] }) => type);
  return [...new Set(types.map(String))].filter((type) => type !== "null");
}

function isStructured(schema: Schema): boolean {
  return (
    typesOf(schema).some((type) => type === "object" || type === "array") ||
    partsOf(schema).some((part) => part.properties)
  );
}

function isOpen(schema: Schema): boolean {
  return partsOf(schema).some(
    (part) => part.additionalProperties || part.patternProperties || part.unevaluatedProperties,
  );
}

function isCheckedByMember(schema: Schema): boolean {
  return partsOf(schema).every((part) =>
    Object.entries(part).every(
      ([key, value]) =>
        OF_MEMBERS.includes(key) ||
        (key === "additionalProperties" && (typeof value === "boolean" || sameJson(value, {}))),
    ),
  );
}

/** springdoc writes a range wherever the code names no media type. */
function readingOf(type: string, schema: Schema, isLearned: boolean): Media["as"] {
  const isObject = typesOf(schema).every((one) => one === "object");
  const isJson = /[/+]json$/.test(type) || (type.endsWith("/*") && isStructured(schema));
  if (isJson) return isObject ? "json" : "json-value";
  if (type === MEDIA_TYPES.form && isObject) return "form";
  if (type === "multipart/form-data" && isObject && !isLearned) return "multipart";
  return type.startsWith("text/") && typesOf(schema).every((one) => one === "string") ? "text" : "bytes";
}

/** By default an object in a query is sent as its properties, which is how springdoc describes a parameter object. */
function isSpread({ in: place, type, style = "form", explode = true }: Declared): boolean {
  if (place === "querystring") return essenceOf(type) === MEDIA_TYPES.form;
  return (place === "query" || place === "cookie") && !type && (style === "form" || style === "cookie") && explode;
}

function takesAnyName(parameter: Declared): boolean {
  const { schema } = parameter;
  if (!isSpread(parameter)) return parameter.in === "querystring";
  return isOpen(schema) || (schema.type === "object" && partsOf(schema).every(({ properties }) => !properties));
}

/** What a path's style puts before the value. */
function prefixOf({ name, style, explode, schema }: Declared): string {
  if (style !== "matrix") return style === "label" ? "." : "";
  return explode && typesOf(schema).includes("object") ? ";" : `;${name}=`;
}

function spellingOf(parameter: Pick<Declared, "name" | "in" | "style" | "explode" | "schema">): Param["spelling"] {
  const { name, in: place, schema, style = place === "path" || place === "header" ? "simple" : "form" } = parameter;
  const isForm = style === "form" || style === "cookie";
  const { explode = isForm } = parameter;
  if (style === "deepObject") return { as: "brackets" };
  if (!isStructured(schema) || (explode && (isForm || style in DELIMITERS))) return undefined;
  if (!explode) return { as: "joined", by: DELIMITERS[style] ?? "," };
  const inMatrix = typesOf(schema).includes("object") ? ";" : `;${name}=`;
  return { as: "joined", by: style === "label" ? "." : style === "matrix" ? inMatrix : ",", pairs: true };
}
