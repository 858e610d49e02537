import { expect, test } from "vitest";
import { checksOf, judgeLog, mcp, plugin, rpc } from "../session.testkit.ts";
import { untypedProperties } from "./json-schema.ts";

test("a server may ask a client for just what that one has declared", () => {
  const judged = (method) =>
    judgeLog({ steps: [{ rpc: "ping" }] }, [rpc("ping", {}, {}, [mcp("server", { id: "a", method })])], {
      before: rpc("initialize", { capabilities: { roots: {} } }, {}),
    }).findings.map(({ check }) => check);
  expect(judged("roots/list")).toEqual([]);
  expect(judged("sampling/createMessage")).toEqual(["mcp.client-capability"]);
});

test("a client that reports a change of its roots may be asked for them", () => {
  const asking = (...said) => rpc("ping", {}, {}, [...said, mcp("server", { id: "a", method: "roots/list" })]);
  expect(checksOf({ rpc: "ping" }, asking())).toEqual(["mcp.client-capability"]);
  expect(checksOf({ rpc: "ping" }, asking(mcp("client", { method: "notifications/roots/list_changed" })))).toEqual([]);
});

test("a request inside a result needs its capability too", () => {
  const result = { resultType: "input_required", inputRequests: { a: { method: "elicitation/create" } } };
  expect(checksOf({ rpc: "prompts/get" }, rpc("prompts/get", {}, result))).toEqual(["mcp.client-capability"]);
});

test("a resource may read from the plugin, and may not write to it", () => {
  const reading = (route) => rpc("resources/read", { uri: "a://1" }, { contents: [] }, plugin(route, {}, "ok"));
  expect(checksOf({ survey: "resources" }, reading("/list_functions"))).toEqual([]);
  expect(checksOf({ survey: "resources" }, reading("/save_program"))).toEqual(["request.stray"]);
});

test("a property has no type if it, or one of its alternatives, takes any value", () => {
  const properties = {
    bare: { description: "Anything." },
    open: true,
    half: { anyOf: [{}, { type: "null" }] },
    rows: { type: "array", items: { type: "object", properties: { cell: {} } } },
    choice: { enum: ["a"] },
    optional: { anyOf: [{ $ref: "#/$defs/Row" }, { type: "null" }] },
  };
  const $defs = { Row: { type: "object", properties: { id: {} } } };
  expect(untypedProperties({ properties, $defs })).toEqual(["bare", "open", "half", "rows.cell", "Row.id"]);
});
