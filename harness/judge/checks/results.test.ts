import { expect, test } from "vitest";
import { call, checksOf, findingsOf, judgeLog, MANIFEST, plugin, rpc } from "../session.testkit.ts";

const READ = { call: "get_metadata", route: "/get_metadata", expect: { forwarded: true, result: { intact: true } } };
const read = (reply, text, { isError, ...more } = {}) =>
  call("get_metadata", {}, { content: [{ type: "text", text }], isError }, plugin("/get_metadata", {}, reply, more));

const REJECTED = { status: "rejected", error: "name_quality", suggestion: "Use a verb" };

test.each([
  [REJECTED, "Error executing tool: name_quality — Use a verb", true, true],
  [REJECTED, "Error executing tool: name_quality", true, false],
  [REJECTED, "Error executing tool: name_quality — Use a verb", false, false],
  [{ success: false, deleted_count: 0, deleted_names: [] }, "Error executing tool: it failed", true, true],
  [{ success: false, errors: ["No label at 1"] }, "Error executing tool: it failed", true, false],
  [{ message: "Renamed" }, "Renamed", true, false],
])("the reply %j, put as %j with isError %s, is intact: %s", (reply, text, flagged, isIntact) => {
  const found = checksOf(READ, read(JSON.stringify(reply), text, { isError: flagged }));
  expect(found.includes("result.intact")).toBe(!isIntact);
});

test.each([
  ['{"error":"broken"}', true],
  ['{"success":false}', true],
  ['{"result":"{\\"error\\":\\"broken\\"}"}', true],
  ["Request failed: 500", true],
  ["Connection reset by peer", true],
  ['{"data":null,"errors":[{"message":"broken"}]}', true],
  ['{"error_message":"broken"}', true],
  ['{"data":[1],"errors":["row 2 is odd"]}', false],
  ['{"success":true,"error":null}', false],
  ['{"ok":true,"errors":[]}', false],
  ['{"name":"error_handler","comment":"cannot fail"}', false],
  ["Done, with no errors", false],
])("after a failed request, the result %s shows the failure: %s", (text, isShown) => {
  const step = { ...READ, expect: { forwarded: true } };
  expect(checksOf(step, read("broken", text, { status: 500 }))).toEqual(isShown ? [] : ["result.shows-failure"]);
});

test("a baseline holds how much of a reply is left, and not the words around it", () => {
  const reply = "0123456789".repeat(20);
  const factsOf = (text) => findingsOf(READ, read(reply, text))[0].facts.map((fact) => fact.text);
  expect(factsOf(`Result: ${reply.slice(0, 100)}`)).toEqual(factsOf(`${reply.slice(0, 100)} (that is all)`));
  expect(factsOf(reply.slice(0, 100))).not.toEqual(factsOf(reply.slice(0, 50)));
});

test("a cause does not hide what else is wrong with its call", () => {
  const [request, reply] = plugin("/get_metadata", { format: "json" }, "the whole of the reply");
  request.violations = [{ code: "undeclared-parameter", parameter: "format", message: "format is unknown" }];
  const twice = [request, reply, ...plugin("/get_metadata", {}, "the whole of the reply")];
  expect(checksOf(READ, call("get_metadata", {}, "the whole", twice))).toEqual([
    "wire.undeclared-parameter",
    "request.once",
    "result.intact",
  ]);
});

test("words that a tool also says after a success show no failure", () => {
  const step = { ...READ, expect: { forwarded: true } };
  const FOOTER = "Done.\nThe undo history is unavailable.";
  const after = (text) =>
    judgeLog({ steps: [step, step] }, [read("broken", text, { status: 500 }), read("ok", FOOTER)]).status;
  expect([after(FOOTER), after(`Failed.\n${FOOTER}`)]).toEqual(["fail", "pass"]);
});

test("JSON is whole when it is printed anew amid prose", () => {
  const reply = { name: "main", size: 16 };
  const fenced = (json) => `## Result\n\`\`\`json\n${JSON.stringify(json, null, 2)}\n\`\`\``;
  expect(checksOf(READ, read(JSON.stringify(reply), fenced(reply)))).toEqual([]);
  expect(checksOf(READ, read(JSON.stringify(reply), fenced({ name: "main" })))).toEqual(["result.intact"]);
});

test("a cut is another fact than the changed value that comes before it", () => {
  const rows = ["0x10", "0x20", "0x30"];
  const factOf = (got) => findingsOf(READ, read(JSON.stringify(rows), JSON.stringify(got)))[0].facts[0].text;
  expect(factOf(rows.map(Number))).not.toBe(factOf(rows.slice(0, 2).map(Number)));
});

test.each([
  ["main\nparse_input", {}, "fail"],
  ["main\nparse_input\nRow000001\nRow000002", {}, "pass"],
  ["main\nparse_input\n2 more", {}, "pass"],
  ["main\nparse_input", { limit: 2 }, "pass"],
  ["main\nparse_input", { like: "a" }, "pass"],
  ["It starts at main", {}, "pass"],
  ["It has 4 functions", {}, "pass"],
])("a long list that is rendered as %j, for %j, is a %s", (rows, args, status) => {
  const functions = ["main", "parse_input", "Row000001", "Row000002"].map((name) => ({ name, size: 16 }));
  const reply = plugin("/get_metadata", {}, JSON.stringify({ program: "sample.elf", functions }));
  const tools = { get_metadata: { route: "/get_metadata", arguments: {}, reply: "rendered" } };
  const inputSchema = { properties: { limit: { default: 100 }, offset: { default: 0 }, like: { default: "" } } };
  const before = rpc("tools/list", {}, { tools: [{ name: "get_metadata", inputSchema }] });
  const logged = [call("get_metadata", args, `sample.elf\n${rows}`, reply)];
  const manifest = { target: { ...MANIFEST.target, tools } };
  expect(judgeLog({ steps: [{ ...READ, args }] }, logged, { manifest, before }).status).toBe(status);
});
