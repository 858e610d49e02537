// The fake and the planner on one contract: what is valid passes, what is wrong is refused, and made-up calls are valid.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { OpenApiDialect } from "../../fake-ghidra/openapi/dialect.ts";
import { readOpenApi } from "../../fake-ghidra/openapi/read.ts";
import { routingSteps } from "./made-up.ts";

const json = (schema, more = "") =>
  `{ post: { requestBody: { ${more}content: { application/json: { schema: ${schema} } } } } }`;
const get = (parameter) => `{ get: { parameters: [${parameter}] } }`;
const NAMED = "{ type: object, required: [name], properties: { name: { type: string } } }";
const NUMBERS = "schema: { type: array, items: { type: integer } }";
const FILE = `openapi: 3.2.0
info: 7
tags: [{ $ref: tags.yaml }]
components:
  securitySchemes: { key: { type: apiKey, in: query, name: k } }
  schemas:
    Unused: { type: int, example: 0x401000, items: { $ref: other.yaml } }
    Shape:
      required: [kind]
      properties: { kind: { type: string } }
      discriminator: { propertyName: kind, mapping: { dot: "#/components/schemas/Dot", box: Box } }
      oneOf: [$ref: "#/components/schemas/Dot", $ref: "#/components/schemas/Box"]
    Dot: { allOf: [$ref: "#/components/schemas/Shape", properties: { x: { type: integer, format: int32 } }] }
    Box: { allOf: [$ref: "#/components/schemas/Shape", { required: [w], properties: { w: { type: integer } } }] }
    Node:
      required: [id, size]
      properties:
        id: { readOnly: true }
        size: { type: integer, minimum: 0, exclusiveMinimum: true, multipleOf: 8 }
        next: { $ref: "#/components/schemas/Node" }
paths:
  /nullable: ${json("{ required: [a], properties: { a: { type: string, nullable: true }, b: { type: string } } }")}
  /springdoc: ${json('{ $ref: "#/components/schemas/Shape" }')}
  /fastapi: ${json('{ properties: { a: { anyOf: [$ref: "#/components/schemas/Node", type: "null"], title: A } } }')}
  /javalin: { post: { security: [], parameters: [{ name: n, in: formData, description: null, schema: { type: integer } }] } }
  /optional: ${json(NAMED)}
  /needed: ${json(NAMED, "required: true, ")}
  /list: ${json("{ type: array, minItems: 2, items: { type: string, pattern: '^[A-Z]{3}-[0-9]$' } }")}
  /tree: ${json('{ properties: { root: { $ref: "#/components/schemas/Node" } } }')}
  /choice: ${json("{ oneOf: [{ required: [a], properties: { a: { type: integer } } }, { required: [b], properties: { b: {} } }] }")}
  /lookahead: ${json("{ required: [a], properties: { a: { type: string, pattern: '^(?=.*!)a.$' } } }")}
  /forms: { post: { requestBody: { content: { multipart/form-data: { schema: ${NAMED} }, application/x-www-form-urlencoded: { schema: ${NAMED} } } } } }
  /deep: ${get("{ name: f, in: query, style: deepObject, schema: { properties: { n: { type: integer } } } }")}
  /pipes: ${get(`{ name: n, in: query, style: pipeDelimited, ${NUMBERS} }`)}
  /repeated: ${get(`{ name: n, in: query, ${NUMBERS} }`)}
  /matrix/{n}: ${get(`{ name: n, in: path, style: matrix, explode: true, ${NUMBERS} }`)}
  /header: ${get("{ name: X-N, in: header, required: true, schema: { type: integer } }")}
  /cookie: ${get("{ name: c, in: cookie, required: true, schema: { enum: [a] } }")}
  /whole: ${get(`{ name: q, in: querystring, content: { application/x-www-form-urlencoded: { schema: ${NAMED} } } }`)}
  /keyed: { query: { security: [{ key: [] }], callbacks: { a: { $ref: no.yaml } }, responses: { 500: { $ref: no.yaml } } } }
`;

function read(text) {
  const [folder, notes] = [mkdtempSync(join(tmpdir(), "openapi-")), []];
  writeFileSync(join(folder, "api.yaml"), text);
  const contract = JSON.parse(JSON.stringify(readOpenApi(join(folder, "api.yaml"), (note) => notes.push(note))));
  rmSync(folder, { recursive: true });
  return { contract, notes };
}

const { contract, notes } = read(FILE);
function inspect(line, text = "", headers = {}, of = contract) {
  const [method, url] = line.split(" ");
  const head = { method, url, headers: { "content-type": "application/json", ...headers } };
  return new OpenApiDialect({ contract: of }).inspect(head, { text });
}
const codes = (...request) =>
  inspect(...request)
    .violations.map(({ code }) => code.replace(/-.*/, ""))
    .join();
const as = (type) => ({ "content-type": type });
const part = (name) => `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\nx\r\n--b--\r\n`;

test.for([
  ["", "POST /nullable", '{"a":null}'],
  ["misread", "POST /nullable", '{"a":"","b":null}'],
  ["", "POST /springdoc", '{"kind":"dot","x":1}'],
  ["", "POST /springdoc", '{"kind":"box","w":1}'],
  ["misread", "POST /springdoc", '{"kind":"box"}'],
  ["", "POST /fastapi", '{"a":null}'],
  ["misread", "POST /fastapi", '{"a":{"size":3}}'],
  ["", "POST /javalin", "n=1", as("application/x-www-form-urlencoded")],
  ["", "POST /optional"],
  ["missing", "POST /optional", "{}"],
  ["missing", "POST /needed"],
  ["malformed", "POST /needed", '{"name":"a"}', as("text/plain")],
  ["malformed", "POST /list", "not json"],
  ["misread", "POST /list", "[1,2]"],
  ["", "POST /tree", '{"root":{"size":8,"next":{"size":8}}}'],
  ["misread", "POST /tree", '{"root":{"size":8,"next":{"size":0}}}'],
  ["misread", "POST /choice", '{"a":1,"b":1}'],
  ["", "POST /forms", "name=a", as("application/x-www-form-urlencoded")],
  ["", "POST /forms", part("name"), as("multipart/form-data; boundary=b")],
  ["undeclared,missing", "POST /forms", part("other"), as("multipart/form-data; boundary=b")],
  ["", "GET /deep?f[n]=1"],
  ["misread", "GET /deep?f[n]=a"],
  ["", "GET /pipes?n=1|2"],
  ["misread", "GET /pipes?n=1,2"],
  ["", "GET /repeated?n=1&n=2"],
  ["", "GET /repeated?n=1"],
  ["", "GET /matrix/;n=1;n=2"],
  ["", "GET /header", "", { "x-n": "1" }],
  ["missing", "GET /header"],
  ["", "GET /cookie", "", { cookie: "z=1; c=a" }],
  ["misread", "GET /cookie", "", { cookie: "c=b" }],
  ["", "GET /whole?name=a"],
  ["", "QUERY /keyed?k=1"],
  ["bad", "QUERY /keyed"],
])("the violations are %j for %s %s", ([expected, ...request]) => {
  expect(codes(...request)).toBe(expected);
});

test("no key and no header is logged", () => {
  const seen = [
    inspect("QUERY /keyed?k=hunter2"),
    inspect("GET /gone?k=hunter2"),
    inspect("GET /header", "", { "x-n": "hunter2" }),
  ];
  expect(JSON.stringify(seen)).not.toContain("hunter2");
  expect(seen[0].url).toBe("/keyed?k=[redacted]");
});

test("what is not checked is said", () => {
  expect(notes).toEqual([expect.stringContaining("multipart"), expect.stringContaining("live mode")]);
});

test("a learned contract checks no media type, nested value, header or key", () => {
  const learned = read(`${FILE}x-learned: true`).contract;
  const requests = [
    ["POST /needed", '{"name":"a"}', as("text/plain")],
    ["POST /tree", '{"root":{}}', {}],
    ["GET /header", "", {}],
    ["QUERY /keyed", "", {}],
  ];
  expect(requests.map((request) => codes(...request, learned))).toEqual(["", "", "", ""]);
});

test.for(["/nullable", "/list", "/tree", "/choice", "/springdoc", "/fastapi"])(
  "the made-up calls of %s are valid",
  (path) => {
    const route = contract.routes.find((each) => each.path === path);
    const sent = routingSteps(route, route.params).map(({ args }) =>
      codes(`POST ${path}`, JSON.stringify(args.body ?? args)),
    );
    expect(new Set(sent)).toEqual(new Set([""]));
  },
);

test("no call is made up where no value is found", () => {
  const route = contract.routes.find(({ path }) => path === "/lookahead");
  expect(routingSteps(route, route.params)).toEqual([]);
});
