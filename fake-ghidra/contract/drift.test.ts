import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkCheckout } from "../ghidra-mcp/check.ts";
import { embedded, scratchFolder } from "../ghidra-mcp/plugin.testkit.ts";
import { diffContracts } from "./diff.ts";

const optional = { name: "limit", type: "integer", source: "query", required: false, default: "100" };
const required = { name: "address", type: "string", source: "query", required: true };
const route = { path: "/list", method: "GET", category: "listing", servers: ["gui"], effect: "read" };

function contract(change = () => {}) {
  const parts = structuredClone({
    routes: [
      { ...route, params: [optional, required] },
      { ...route, path: "/other", params: [] },
    ],
    reply: { count: 2, items: [{ name: "a", size: 1 }, { name: "b" }] },
    metadata: { program_name: "a.elf" },
  });
  change({ ...parts, route: parts.routes[0], limit: parts.routes[0].params[0], address: parts.routes[0].params[1] });
  const recording = (path, reply) => ({
    server: "gui",
    path,
    arguments: {},
    response: JSON.stringify(reply),
    error: false,
  });
  return {
    source: "test",
    routes: parts.routes,
    recordings: [recording("/list", parts.reply), recording("/get_metadata", parts.metadata)],
  };
}

test.each([
  ["breaking route-removed", ({ routes }) => routes.pop()],
  ["additive route-added", ({ routes }) => routes.push({ ...route, path: "/new", params: [] })],
  ["additive route-added", ({ routes }) => routes.push({ ...route, path: "/new", params: [], catalog_only: true })],
  ["breaking method-changed", ({ route }) => Object.assign(route, { method: "POST", effect: "write" })],
  ["breaking category-changed", ({ route }) => Object.assign(route, { category: "other" })],
  ["breaking effect-changed", ({ route }) => Object.assign(route, { effect: "write" })],
  ["breaking parameter-removed", ({ route }) => route.params.shift()],
  ["additive parameter-added", ({ route }) => route.params.push({ ...optional, name: "new" })],
  ["breaking parameter-added", ({ route }) => route.params.push({ ...required, name: "new" })],
  ["breaking parameter-type-changed", ({ limit }) => Object.assign(limit, { type: "string" })],
  ["breaking parameter-source-changed", ({ limit }) => Object.assign(limit, { source: "body" })],
  ["breaking parameter-default-changed", ({ limit }) => Object.assign(limit, { default: "10" })],
  ["breaking parameter-param-type-changed", ({ address }) => Object.assign(address, { param_type: "address" })],
  ["breaking parameter-required-changed", ({ limit }) => Object.assign(limit, { required: true, default: undefined })],
  ["additive parameter-required-changed", ({ address }) => Object.assign(address, { required: false, default: "" })],
  ["additive parameter-allow-empty-changed", ({ address }) => Object.assign(address, { allow_empty: true })],
  ["breaking reply-field-removed", ({ reply }) => delete reply.count],
  ["breaking reply-field-removed", ({ reply }) => Object.assign(reply, { items: [{ size: 1 }] })],
  ["additive reply-field-added", ({ reply }) => Object.assign(reply, { total: 2 })],
  ["breaking reply-type-changed", ({ reply }) => Object.assign(reply, { items: ["a"] })],
])("diff finds %s", (found, change) => {
  const { changes } = diffContracts(contract(), contract(change));
  expect(changes.map(({ level, kind }) => `${level} ${kind}`)).toEqual([found]);
});

test.each([
  ["other data", ({ reply }) => Object.assign(reply, { count: 1, items: [{ name: "c" }] })],
  ["an empty page", ({ reply }) => Object.assign(reply, { items: [] })],
  ["a description", ({ route }) => Object.assign(route, { description: "New." })],
  ["a route that only a catalog names", ({ route }) => Object.assign(route, { catalog_only: true })],
])("diff passes over %s", (_, change) => {
  expect(diffContracts(contract(), contract(change)).changes).toEqual([]);
});

test.each([
  ["breaking", "a field is renamed", { total: 2, items: [] }],
  ["breaking", "most of the fields are gone", { items: [] }],
  ["breaking", "every item has lost half its fields", { count: 2, items: [{ size: 1 }, { size: 2 }] }],
  ["unsure", "one item lacks a field", { count: 1, items: [{ size: 1 }] }],
  ["unsure", "a field is added", { count: 2, items: [], warning: "" }],
])("on another program it is %s if %s", (level, _, later) => {
  const other = contract(({ reply, metadata }) => {
    delete reply.count;
    Object.assign(reply, later);
    Object.assign(metadata, { program_name: "b" });
  });
  expect(diffContracts(contract(), other).changes[0].level).toBe(level);
});

test("diff refuses contracts that it cannot compare", () => {
  const headless = contract(({ routes }) => routes.map((each) => Object.assign(each, { servers: ["headless"] })));
  expect(() => diffContracts(contract(), headless)).toThrow(/no server in common/);
});

function checkSeeded(change) {
  const entry = { path: "/list", method: "GET", category: "listing", params: ["limit"] };
  const headlessOnly = { ...entry, path: "/health" };
  const catalog = { total_endpoints: 2, categories: { listing: "" }, endpoints: [entry, headlessOnly] };
  const schema = { count: 1, tools: [{ ...entry, params: [optional] }] };
  const snapshots = { list: '{"items": []}' };
  change({ catalog, schema, entry, headlessOnly, snapshots });
  const folder = scratchFolder();
  mkdirSync(join(folder, "tests/conformance/snapshots"), { recursive: true });
  writeFileSync(join(folder, "tests/endpoints.json"), JSON.stringify(catalog));
  for (const [name, text] of Object.entries({ ...snapshots, mcp_schema: JSON.stringify(schema) })) {
    writeFileSync(join(folder, `tests/conformance/snapshots/${name}.snap`), text);
  }
  return checkCheckout(folder, embedded.routes).map(({ kind }) => kind);
}

test.each([
  [[], () => {}],
  [["route"], ({ headlessOnly }) => Object.assign(headlessOnly, { servers: ["gui"] })],
  [["route", "route"], ({ entry }) => Object.assign(entry, { path: "/renamed" })],
  [["method"], ({ entry }) => Object.assign(entry, { method: "POST" })],
  [["category", "undeclared-category"], ({ entry }) => Object.assign(entry, { category: "other" })],
  [["parameter", "parameter"], ({ entry }) => Object.assign(entry, { params: ["max"] })],
  [
    [],
    ({ entry, schema }) => [
      entry.params.push("max"),
      schema.tools[0].params.splice(0, 1, { ...optional, aliases: ["max"] }),
    ],
  ],
  [["key"], ({ entry }) => Object.assign(entry, { params: undefined, parameters: ["limit"] })],
  [["servers"], ({ entry }) => Object.assign(entry, { servers: ["headless"] })],
  [["total"], ({ catalog }) => Object.assign(catalog, { total_endpoints: 3 })],
  [["total"], ({ schema }) => Object.assign(schema, { count: 3 })],
  [["captured-error"], ({ snapshots }) => Object.assign(snapshots, { list: '{"error": "No program"}' })],
  [["not-json"], ({ snapshots }) => Object.assign(snapshots, { list: '{"items": [' })],
])("check finds %j", (kinds, change) => {
  expect(checkSeeded(change)).toEqual(kinds);
});
