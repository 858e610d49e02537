// OpenAPI files as FastAPI, springdoc, Swagger Editor and people write them.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readOpenApi } from "./read.ts";

const HEAD = 'openapi: 3.1.0\ninfo: { title: a, version: "1" }\n';
const COMPONENTS = `components:
  parameters: { Alias: { $ref: "#/components/parameters/P" }, P: { name: p, in: query, schema: {} } }
  schemas:
    Alias: { $ref: "#/components/schemas/Item" }
    Item: { type: object, required: [name, id], properties: { name: { type: string }, id: { readOnly: true } } }
    Mode: { type: string, enum: [a, b] }
`;
const ITEM = [
  { name: "name", type: "string", required: true },
  { name: "id", required: false },
];

function read(text) {
  const folder = mkdtempSync(join(tmpdir(), "openapi-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "api.yaml"), text);
  return readOpenApi(join(folder, "api.yaml"));
}

const file = (operation, head = HEAD) => `${head}paths:\n  /a:\n    post:\n      ${operation}\n${COMPONENTS}`;
const ref = (name, beside = "") => `{ $ref: "#/components/schemas/${name}", ${beside} }`;
const body = (schema, type = "application/json") => `requestBody: { content: { "${type}": { schema: ${schema} } } }`;
const query = (schema) => `parameters: [{ name: p, in: query, required: true, schema: ${schema} }]`;
const reply = (content) => `responses: { 200: { description: "", content: { ${content} } } }`;

test.for([
  ["an optional body", body(`{ anyOf: [${ref("Item")}, { type: "null" }] }`), { body: "json", params: ITEM }],
  ["a body of any media type", body(ref("Item"), "*/*"), { body: "json", params: ITEM }],
  ["a reference to a reference", body(ref("Alias")), { params: ITEM }],
  ["the same of a parameter", 'parameters: [$ref: "#/components/parameters/Alias"]', { params: [{ name: "p" }] }],
  ["an object in the query", query(ref("Item")), { params: ITEM }],
  ["an open object in the query", query("{ additionalProperties: true }"), { open_query: true, params: [] }],
  ["a hexadecimal default of an integer", query("{ type: integer, default: 0x10 }"), { params: [{ default: "16" }] }],
  [
    "what is required beside a choice",
    body(`{ allOf: [${ref("Item")}, { oneOf: [{ required: [a], properties: { a: {} } }, { required: [b] }] }] }`),
    { params: [...ITEM, { name: "a", required: false }, { name: "b", required: false }] },
  ],
  ["an empty property", body("{ properties: { a: } }"), { params: [{ name: "a", type: "any" }] }],
  ["an operation's own server", "servers: [url: /v2]", { template: "/v2/a" }],
  [
    "a default beside a reference",
    query(ref("Mode", "default: a")),
    { params: [{ default: "a", schema: { enum: ["a", "b"] } }] },
  ],
  [
    "an alias of a reference",
    body(`{ properties: { a: &mode ${ref("Mode")}, b: *mode } }`),
    { params: [{ type: "string" }, { type: "string" }] },
  ],
  [
    "bounds in any spelling",
    query("{ minimum: 1.0E-5, maximum: 0xff }"),
    { params: [{ schema: { minimum: 0.00001, maximum: 255 } }] },
  ],
])("%s is read as it is meant", ([, operation, route]) => {
  expect(read(file(operation)).routes).toMatchObject([route]);
});

test.for([
  [`"*/*": { schema: ${ref("Item")} }`, "application/json", "{}"],
  ['"*/*": { example: done }', "text/plain", "done"],
  ["application/xml: {}, application/json: { example: [1] }", "application/json", "[1]"],
  ["application/json: { schema: { type: array } }", "application/json", "[]"],
  [`application/json: { example: '{"a": 1}' }`, "application/json", '{"a": 1}'],
  ["application/json: { schema: { allOf: [example: [1]] } }", "application/json", "[1]"],
])("the reply for %s is %s %s", ([content, contentType, response]) => {
  expect(read(file(reply(content))).recordings).toMatchObject([{ contentType, response }]);
});

test("every operation of a large plugin may use one anchor", () => {
  const paths = Array.from({ length: 300 }, (_, index) => `  /a${index}: *item\n`).join("");
  expect(read(`${HEAD}x-item: &item { get: {} }\npaths:\n${paths}`).routes).toHaveLength(300);
});

test.for([
  [":1: this is Swagger 2.0", 'swagger: "2.0"'],
  [":3: a variable in the server's path /{base} has no default", file("{}", `${HEAD}servers: [url: "/{base}"]\n`)],
  [':6: the type "int" is unknown', file(query("{ type: int }"))],
  [":6: YAML reads 00401000 as the number 401000", file(reply("application/json: { example: [00401000] }"))],
  [":6: a $ref leads nowhere: the file has no #/components/schemas/Gone", file(body(ref("Gone")))],
  [":6: this is not valid OpenAPI: x-effect-unsure must be true or false", file("x-effect-unsure: no")],
  [":7: the $ref is empty, since # starts a comment", file("parameters:\n        - $ref: #/components/parameters/P")],
  [":4: the $ref #/x-a leads in a circle", `${HEAD}x-a: { $ref: "#/x-a" }\npaths: { /a: { $ref: "#/x-a" } }`],
  ["Remove its // or /* comments", '// Mine\n{\n"openapi": "3.1.0"}'],
])("a mistake is named: %s", ([message, text]) => {
  expect(() => read(text)).toThrow(message);
});
