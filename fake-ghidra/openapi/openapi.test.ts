import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { startFakePlugin } from "../carriers/start.ts";
import { diffContracts } from "../contract/diff.ts";
import { send } from "../ghidra-mcp/live/client.ts";
import { startLiveRelay } from "../ghidra-mcp/live/relay.ts";
import { readOpenApi } from "./read.ts";

const BUILT_IN = Object.fromEntries(
  ["ghydra", "lauriewired"].map((name) => [name, readOpenApi(packagePath("cases", "families", name, "openapi.yaml"))]),
);
const builtIn = (family) => structuredClone(BUILT_IN[family]);

function scratch(name) {
  const folder = mkdtempSync(join(tmpdir(), "openapi-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, name);
}

function read(content) {
  const file = scratch("api.yaml");
  writeFileSync(
    file,
    typeof content === "string"
      ? content
      : JSON.stringify({ openapi: "3.1.0", info: { title: "", version: "" }, ...content }),
  );
  return readOpenApi(file);
}

async function serve(contract) {
  const events = [];
  const fake = await startFakePlugin({
    name: "main",
    profile: "gui",
    contract,
    listen: {},
    onEvent: (event) => events.push(event),
  });
  onTestFinished(fake.close);
  return { ...fake, events };
}

test.for([
  ["ghydra", "GET /functions/by-name/a%2Fb", undefined, 200, []],
  ["ghydra", "GET /functions/by-name/a/b", undefined, 404, ["unknown-route"]],
  ["ghydra", "PUT /functions/401000", undefined, 405, ["wrong-method"]],
  ["ghydra", "DELETE /functions/401000", undefined, 204, []],
  ["ghydra", "GET /functions?limit=many", undefined, 400, ["misread-value"]],
  ["ghydra", "GET /functions?size=1", undefined, 400, ["undeclared-parameter"]],
  ["ghydra", "POST /functions", '{"address": "1"}', 201, []],
  ["ghydra", "POST /functions?address=1", "{}", 400, ["misplaced-parameter", "missing-parameter"]],
  ["ghydra", "POST /functions", "address=1", 400, ["malformed-request"]],
  ["lauriewired", "POST /renameData", "address=1&newName=a+b", 200, []],
  ["lauriewired", "POST /renameData", '{"address": "1", "newName": "a"}', 400, ["malformed-request"]],
  ["lauriewired", "POST /decompile", "a=b", 200, []],
  ["lauriewired", "GET /searchFunctions?query=a%26b", undefined, 400, ["misread-value"]],
])("%s answers %s %s with %i", async ([family, line, body, status, codes]) => {
  const { url, events } = await serve(builtIn(family));
  const [method, target] = line.split(" ");
  const response = await fetch(url + target, { method, body });
  expect([response.status, events[0].violations.map(({ code }) => code)]).toEqual([status, codes]);
});

test.for([
  ["a+b", "a b", true],
  ["a%2Bb", "a b", true],
  ["a%252Bb%2526c%253Dd%2520%25C3%25A9", "a+b&c=d é", true],
  ["100%2525%2Bsure", "100% sure", true],
  ["100%25", "100%", false],
  ["a%3Db", "a=b", false],
  ["%2541", "%41", false],
])("a plugin that decodes its query twice is sent %s for %j, and takes it: %s", async ([sent, logged, isValid]) => {
  const { url, events } = await serve(builtIn("lauriewired"));
  expect((await fetch(`${url}/searchFunctions?query=${sent}`)).ok).toBe(isValid);
  expect(events[0].query).toEqual({ query: logged });
});

test("a value is held to its const", async () => {
  const parameters = [{ name: "version", in: "query", schema: { type: "integer", const: 2 } }];
  const { url } = await serve(read({ paths: { "/a": { get: { parameters } } } }));
  const status = async (version) => (await fetch(`${url}/a?version=${version}`)).status;
  expect([await status(2), await status(3)]).toEqual([200, 400]);
});

test("a path's parameters are logged decoded, and a script takes the place of the example", async () => {
  const { url, events, script } = await serve(builtIn("ghydra"));
  script("/functions/by-name/{name}:delete", [{ text: "mine", times: 1 }]);
  const remove = async () => (await fetch(`${url}/functions/by-name/a%2Fb`, { method: "DELETE" })).text();
  expect([await remove(), await remove()]).toEqual(["mine", ""]);
  expect(events[0]).toMatchObject({ effect: "destructive", path: { name: "a/b" } });
});

test("the live relay lets a read through, and stops a change on the same path", async () => {
  const contract = builtIn("ghydra");
  const { url, events } = await serve(contract);
  const socket = scratch("relay.sock");
  const permissions = { writes: false, destructive: false };
  onTestFinished((await startLiveRelay({ socket, plugin: { url }, routes: contract.routes, permissions })).close);
  const status = async (method, target) =>
    (await send({ url: `unix:${socket}` }, { method, target, mostBytes: 1e6 })).status;
  expect([
    await status("GET", "/functions/1"),
    await status("DELETE", "/functions/1"),
    await status("GET", "/functions/%2e%2e"),
  ]).toEqual([200, 403, 403]);
  expect(events.filter(({ kind }) => kind === "request")).toHaveLength(1);
});

test("an operation with no label is never a read, and a server's base path is kept", () => {
  const { routes } = read({
    servers: [{ url: "http://localhost:1/api/" }],
    paths: { "/a": { get: {} }, "/b": { get: { "x-effect": "read", "x-effect-unsure": true } } },
  });
  expect(routes).toMatchObject([{ template: "/api/a", effect: "write", effect_unsure: true }, { effect: "write" }]);
});

test("a diff sees a new method as an addition, and a new required parameter as a break", () => {
  const parameters = [{ name: "id", in: "query", required: true, schema: {} }];
  const { changes } = diffContracts(
    read({ paths: { "/a": { get: {} } } }),
    read({ paths: { "/a": { get: { parameters }, post: {} } } }),
  );
  expect(changes.map(({ level, kind }) => `${level} ${kind}`)).toEqual([
    "breaking parameter-added",
    "additive route-added",
  ]);
});

const replying = (example) => ({
  "/a": { get: { responses: { 200: { description: "", content: { "application/json": { example } } } } } },
});
const doubling = Object.fromEntries(
  Array.from({ length: 40 }, (_, level) => [
    `s${level}`,
    level ? { allOf: Array(2).fill({ $ref: `#/components/schemas/s${level - 1}` }) } : {},
  ]),
);

test.for([
  [
    { paths: { "/a": { $ref: "http://127.0.0.1:9/a.yaml" } } },
    "api.yaml:1: the $ref http://127.0.0.1:9/a.yaml leads out of the file",
  ],
  [{ paths: { "/a": { $ref: "other.yaml" } } }, "leads out of the file"],
  [{ paths: { "/a": { $ref: "#/nowhere" } } }, "a $ref leads nowhere"],
  [
    { paths: replying({ $ref: "#/components/schemas/s39" }), components: { schemas: doubling } },
    "expand to more than the limit",
  ],
  [{ paths: { "/a": { get: { "x-effect": "reed" } } } }, "x-effect is unknown"],
  [{ paths: { "/a/{b}": { get: {} } } }, "{b} is not among its parameters"],
  [{ paths: { "/a": { gett: {} } } }, 'has the unknown key "gett"'],
  [{ paths: {} }, "has no operation"],
  ["name: mine", "this is not OpenAPI 3"],
  [`a: ${"[".repeat(200)}`, "api.yaml: nests deeper than the limit"],
  [`# ${"a".repeat(5_000_000)}`, "api.yaml: is larger than the limit"],
])("bad input %# is refused by name", ([content, message]) => {
  expect(() => read(content)).toThrow(message);
});
