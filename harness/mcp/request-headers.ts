// At 2026-07-28 an HTTP request repeats parts of its body in headers, and a server refuses one that does not.

import { isRecord } from "../../cases/format/io/json.ts";
import type { JsonRpcMessage } from "../../cases/format/log.ts";
import { STATELESS_VERSION } from "../../cases/format/mcp.ts";

const FIELD_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

export function statelessHeaders({ method = "", params }: JsonRpcMessage): Record<string, string> {
  const name = isRecord(params) ? (params.name ?? params.uri) : undefined;
  return {
    "mcp-protocol-version": STATELESS_VERSION,
    "mcp-method": headerValue(method),
    ...(typeof name === "string" && { "mcp-name": headerValue(name) }),
  };
}

/** A header for each argument, at any depth, whose schema has `x-mcp-header`. */
export function argumentHeaders(schema: unknown, value: unknown): Record<string, string> {
  if (!isRecord(schema) || value === undefined || value === null) return {};
  const { properties, "x-mcp-header": name } = schema;
  if (typeof value !== "object") {
    return typeof name === "string" && FIELD_NAME.test(name) ? { [`mcp-param-${name}`]: headerValue(`${value}`) } : {};
  }
  const members = Object.entries(isRecord(properties) ? properties : {});
  return Object.assign({}, ...members.map(([key, member]) => argumentHeaders(member, Reflect.get(value, key))));
}

function headerValue(text: string): string {
  const isPlain = /^[ -~]*$/.test(text) && text === text.trim() && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}
