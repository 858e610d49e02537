import { expect, test } from "vitest";
import { ghidraMcp } from "../../fake-ghidra/ghidra-mcp/backend.ts";
import { shown, showsItsChecks } from "../e2e/shown.testkit.ts";
import { judgeContent } from "./content.ts";
import { allowingForLivePlugin } from "./live.ts";

const checks = (expectation, text, flagged = false) =>
  shown(judgeContent(expectation, { text, flagged, structured: undefined }, ghidraMcp)).map(({ check }) => check);

const snapshot = { text: '{\r\n  "at": "<DATETIME>",\r\n  "file": "<PATH>/\\a.exe",\r\n  "n": [1, 2]\r\n}' };
const reply = (n) => JSON.stringify({ n, file: "D:\\a.exe", at: "2031-05-06 07:08:09" });

test.each([
  [{ nonempty: true }, "a", " \n", "result.content"],
  [{ mentions: ["not FOUND"] }, "Type Not found", "found", "result.content"],
  [{ keys: ["a", "b"] }, '{"a":1,"b":null}', '{"a":1}', "result.content"],
  [{ keys: [] }, "{}", "[]", "result.content"],
  [{ lacksKeys: ["error"] }, '{"errors":0}', '{"error":""}', "result.content"],
  [{ at: { "a.b": [1] } }, '{"a":{"b":[1]}}', '{"a":{"b":[1,2]}}', "result.content"],
  [{ at: { a: false } }, '{"a":false}', "{}", "result.content"],
  [{ snapshot }, reply([1, 2]), reply([2, 1]), "result.snapshot"],
  [{ snapshot: { text: "took N s", masks: [["\\d+", "N"]] } }, "took 12 s\n", "took 12 ms", "result.snapshot"],
])("%j is met by %s and not by %s", (expectation, good, bad, check) => {
  expect(checks(expectation, good)).toEqual([]);
  expect(checks(expectation, bad)).toEqual([check]);
});

test("isError can be ruled out", () => {
  expect(checks({ flagged: false }, '{"error":"x"}')).toEqual([]);
  expect(checks({ flagged: false }, "x", true)).toEqual(["result.succeeds"]);
});

test("a deadline is the server's fault only if the live plugin had answered", () => {
  const hung = { status: "fail", findings: [{ check: "rpc.answered", level: "must" }] };
  const request = { kind: "request", request: 1, route: "/decompile_function" };
  const answer = { kind: "reply", request: 1, source: "live" };
  expect(allowingForLivePlugin(hung, [request, answer, { kind: "deadline" }])).toBe(hung);
  expect(allowingForLivePlugin(hung, [request, { kind: "deadline" }, answer])).toMatchObject({
    status: "inconclusive",
    findings: [],
  });
  const withheld = { ...answer, source: "withheld", text: '{"error":"stopped"}' };
  expect(allowingForLivePlugin({ status: "pass", findings: [] }, [request, withheld]).status).toBe("inconclusive");
});

showsItsChecks(import.meta.url);
