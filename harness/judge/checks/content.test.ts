import fc from "fast-check";
import { expect, test } from "vitest";
import { showsItsChecks } from "../../e2e/shown.testkit.ts";
import { call, checksOf, findingsOf } from "../session.testkit.ts";

const checks = (result, text, isError = false) =>
  checksOf({ call: "look", expect: { result } }, call("look", {}, { content: [{ type: "text", text }], isError }));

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

const PAGING = { items: "items", next: "next", into: "cursor" };

function judged(lists, expectation = {}, { leadsOn = false, ...paging } = {}) {
  const pages = lists.map((items, index) => {
    const next = leadsOn || index < lists.length - 1 ? index + 1 : null;
    return call("look", {}, JSON.stringify({ items, next }));
  });
  const step = { call: "look", pages: { ...PAGING, ...paging }, expect: { pages: expectation } };
  return findingsOf(step, ...pages).map(({ check, expected }) => [check, expected]);
}

test("pages that hold the listing pass, however it is cut", () => {
  expect(judged([[1, 2], [], [3]], { count: 3, include: [1, 2, 3] })).toEqual([]);
});

test("a lost and a repeated item are each found", () => {
  const listing = [0, 1, 2, 3, 4, 5];
  const place = fc.nat(5);
  const defective = fc.oneof(
    place.map((at) => listing.toSpliced(at, 1)),
    fc.tuple(place, place).map(([at, item]) => listing.toSpliced(at, 0, item)),
  );
  const property = fc.property(defective, place, (items, cut) => {
    expect(judged([items.slice(0, cut), items.slice(cut)], { include: listing })[0]?.[0]).toBe("pages.exact");
  });
  fc.assert(property, { seed: 7 });
});

test("a wrong total, a page with no list, and pages with no end are found", () => {
  expect(judged([[1], [2]], { count: 3 })).toEqual([["pages.exact", "3 items"]]);
  expect(judged([[1], undefined])).toEqual([["pages.exact", "a list at items"]]);
  expect(judged([[1]], {}, { leadsOn: true })).toEqual([["pages.exact", "a last page among the first 1000"]]);
});

test("a walk that the case cuts short may lead on, but has to have reached the known items", () => {
  const cut = { leadsOn: true, most: 2 };
  expect(judged([[{ a: 1, b: 2 }], [2]], { include: [2, { b: 2, a: 1 }] }, cut)).toEqual([]);
  expect(judged([[], []], { include: [1] }, cut)).toEqual([["pages.exact", "1"]]);
});

showsItsChecks(import.meta.url);
