import { expect, test } from "vitest";
import { findBreaches } from "./breaches.ts";
import { PROVIDER_RULES } from "./provider-rules.ts";

const object = (properties = {}, more = {}) => ({ type: "object", properties, ...more });
const tool = (changes) => ({ tools: [{ name: "read", schema: object(), ...changes }] });
const many = (length) => ({ tools: Array.from({ length }, (_, index) => ({ name: `tool_${index}` })) });
const openApi = (openApiSchema) => tool({ schema: undefined, openApiSchema });
const call = (id, signed = true) => ({ kind: "call", id, signed });
const result = (id) => ({ kind: "result", id, text: "" });
const text = { kind: "text", text: "" };
const exchange = (calls, ...answers) => ({
  history: [{ role: "model", parts: calls }, ...answers.map((parts) => ({ role: "user", parts }))],
});
const named = (length) => tool({ name: "a".repeat(length) });

// For each rule, a request that breaks it and the nearest one that does not.
const EXAMPLES = {
  "anthropic/name": [named(129), named(128)],
  "anthropic/name-length": [named(65), named(64)],
  "anthropic/unique-names": [{ tools: [{ name: "a" }, { name: "a" }] }, many(2)],
  "anthropic/object-root": [tool({ schema: { type: "array" } }), tool()],
  "anthropic/root-keywords": [
    tool({ schema: object({}, { anyOf: [] }) }),
    tool({ schema: object({ a: { anyOf: [] } }) }),
  ],
  "anthropic/property-keys": [tool({ schema: object({ "a[]": {} }) }), tool({ schema: object({ "a.b": {} }) })],
  "anthropic/results-first": [exchange([call("1")], [text, result("1")]), exchange([call("1")], [result("1"), text])],
  "openai/name": [tool({ name: "a.b" }), tool({ name: "a-b", namespace: "mcp__g" })],
  "openai/name-length": [named(65), named(64)],
  "openai/tool-cap": [many(129), many(128)],
  "openai/object-root": [tool({ schema: {} }), tool({ schema: undefined })],
  "openai/root-keywords": [tool({ schema: object({}, { not: {} }) }), tool({ schema: object({ not: {} }) })],
  "openai/array-items": [
    tool({ schema: object({ a: { anyOf: [{ type: "array", items: { type: "array" } }] } }) }),
    tool({ schema: object({ a: { type: "array", items: {}, default: { type: "array" } } }) }),
  ],
  "openai/root-properties": [tool({ schema: { type: "object" } }), tool({ schema: object({ a: { type: "object" } }) })],
  "openai/strict": [
    tool({ strict: true, schema: object({ a: {} }, { additionalProperties: false }) }),
    tool({ strict: true, schema: object({ a: {} }, { additionalProperties: false, required: ["a"] }) }),
  ],
  "openai/description-length": [tool({ description: "a".repeat(1025) }), tool({ description: "a".repeat(1024) })],
  "openai/results-next": [
    exchange([call("1")], [text], [result("1")]),
    exchange([call("1"), call("2")], [result("2")], [result("1")]),
  ],
  "openai/calls-paired": [exchange([], [result("1")]), exchange([call("1")], [text], [result("1")])],
  "gemini/name": [tool({ name: "1a" }), tool({ name: "_a.b:c" })],
  "gemini/tool-cap": [many(513), many(512)],
  "gemini/complexity": [many(239), many(238)],
  "gemini/one-schema-field": [tool({ openApiSchema: object() }), openApi(object())],
  "gemini/single-type": [
    openApi(object({ a: { type: ["string", "null"] } })),
    tool({ schema: object({ a: { type: ["string", "null"] } }) }),
  ],
  "gemini/required-declared": [
    tool({ schema: object({}, { required: ["a"] }) }),
    tool({ schema: object({ a: {} }, { anyOf: [{ required: ["a"] }] }) }),
  ],
  "gemini/keywords": [openApi(object({ a: { default: 1 } })), openApi(object({ default: {} }))],
  "gemini/results-counted": [
    exchange([call(), call()], [result()], [result()]),
    exchange([call(), call()], [result(), result()]),
  ],
  "gemini/thought-signature": [
    exchange([call("1", false)], [result("1")]),
    exchange([call("1"), call("2", false)], [result("1"), result("2")]),
  ],
};

test.each(PROVIDER_RULES)("$id is broken by its example, and not by the near miss", ({ id, apis }) => {
  const [broken, sound] = EXAMPLES[id];
  for (const api of apis) {
    const rules = (parts) =>
      findBreaches(api, { model: "gemini-3-pro", tools: [], history: [], ...parts }).map(({ rule }) => rule);
    expect(rules(broken)).toContain(id);
    expect(rules(sound)).not.toContain(id);
  }
});
