// Writes what was learned as files that a person can correct.

import { existsSync } from "node:fs";
import { Document, isMap, isScalar, visit } from "yaml";
import type { Operation, Param, Recording } from "../../cases/format/contract.ts";
import { parseJson } from "../../cases/format/io/json.ts";
import { distinct } from "../../cases/format/io/lists.ts";
import type { OperationObject, ParameterObject, PathItem, Schema } from "../../fake-ghidra/openapi/document.ts";
import { MEDIA_TYPES } from "../../fake-ghidra/openapi/document.ts";
import { realResponse } from "../../fake-ghidra/openapi/save.ts";
import type { Learned } from "./learn.ts";
import type { Stub } from "./stubs.ts";
import { recordingOf, STUBS } from "./stubs.ts";

export const TARGET_FILE = "ghidra-target.yaml";
export const CONTRACT_FILE = "ghidra-openapi.yaml";
export const LAYOUT = { lineWidth: 120, aliasDuplicateObjects: false, doubleQuotedAsJSON: true };

/** Points an editor at the schema. A path into a global install would be of no use to the user's colleagues. */
export function schemaHint(name: string, root = "."): string {
  const schema = `node_modules/ghidra-mcp-harness/cases/schemas/${name}.json`;
  return existsSync(schema) ? `# yaml-language-server: $schema=${root}/${schema}\n` : "";
}

export function targetText({ target: { backend: _, housekeeping, tools, ...rest } }: Learned): string {
  const target = {
    ...rest,
    contract: CONTRACT_FILE,
    housekeeping: housekeeping?.length ? housekeeping : undefined,
    tools,
  };
  return schemaHint("target") + compact(new Document(target, LAYOUT), 4).toString(LAYOUT);
}

export function contractText({ routes, replies, wire }: Learned): string {
  const paths: Record<string, PathItem> = {};
  for (const route of routes.filter(({ path }) => replies.has(path))) {
    const template = route.template ?? route.path;
    paths[template] = {
      ...paths[template],
      [String(route.method).toLowerCase()]: operationObject(route, replies.get(route.path)),
    };
  }
  const responses = distinct([...replies.values()].filter((reply) => typeof reply === "string")).map((stub) => [
    stub,
    responseObject(stub),
  ]);
  const document = {
    openapi: "3.1.0",
    info: { title: "What the bridge sends to its plugin", version: "1" },
    "x-learned": true,
    "x-carrier": wire.carrier,
    "x-rpc": wire.rpc,
    paths,
    components: { responses: Object.fromEntries(responses) },
  };
  return compact(new Document(document, LAYOUT), 5).toString(LAYOUT);
}

function operationObject(
  { effect, effect_unsure, params, body, open_body }: Operation,
  reply: Stub | Recording | undefined,
): object {
  const inUrl = params.filter(({ source }) => source !== "body");
  const inBody = params.filter(({ source }) => source === "body");
  const required = inBody.filter((param) => param.required).map(({ name }) => name);
  const properties = Object.fromEntries(inBody.map((param) => [param.name, schemaObject(param)]));
  const schema =
    body === "text"
      ? { type: "string" }
      : {
          type: "object",
          properties,
          ...(required.length > 0 && { required }),
          ...(open_body && { additionalProperties: true }),
        };
  const operation: OperationObject = {
    "x-effect": effect,
    ...(effect_unsure && { "x-effect-unsure": true }),
    ...(inUrl.length > 0 && {
      parameters: inUrl.map(parameterObject),
    }),
    ...(body && { requestBody: { content: { [MEDIA_TYPES[body]]: { schema } } } }),
  };
  const response = typeof reply === "object" ? realResponse(reply) : { $ref: `#/components/responses/${reply}` };
  return { ...operation, responses: { 200: response } };
}

export function parameterObject(param: Param): ParameterObject {
  return { name: param.name, in: param.source, ...(param.required && { required: true }), schema: schemaObject(param) };
}

export function schemaObject({ type, param_type, schema, default: usual }: Param): Schema {
  const value = type === "string" ? usual : (parseJson(usual ?? "") ?? usual);
  return { ...(type !== "any" && { type }), ...(param_type && { format: param_type }), ...schema, default: value };
}

function responseObject(stub: Stub): object {
  return {
    description: "A made-up reply.",
    content: { [recordingOf(stub, "").contentType ?? ""]: { example: STUBS[stub] } },
  };
}

/** Puts each short collection from this depth on into one line. */
function compact(document: Document, depth: number): Document {
  visit(document, {
    Collection(_key, node, path) {
      const level = path.filter((parent) => isMap(parent)).length + 1;
      const isFlat = node.items.every((item) => isScalar(item));
      if (isFlat || (level >= depth && JSON.stringify(node).length < 90)) node.flow = true;
    },
  });
  return document;
}
