import { expect, test } from "vitest";
import { factsOf } from "../findings/facts.ts";
import { applyBaseline, staleEntries, updatedBaseline } from "./baseline.ts";

const finding = (check, tools, level = "must") => ({ check, level, message: "harm", tools, logLines: [] });
const result = (status, ...findings) => ({ id: "a/b", status, findings, log: null });
const entry = (tools, check = "request.once") => ({ case: "a/b", check, tools, reason: "known" });

function verdict(given, known, unknownCases = []) {
  const cases = applyBaseline([given], { known });
  return [cases[0].status, ...staleEntries(cases, { known, unknownCases }).map(({ problem }) => problem)];
}

const repeats = (...tools) => result("fail", finding("request.once", tools));

test.each([
  ["the listed failure is known", repeats("x"), [entry(["x"])], ["known"]],
  ["the same failure on another tool fails", repeats("x", "y"), [entry(["x"])], ["fail"]],
  ["an entry with no tools accepts none", repeats("x"), [entry(undefined)], ["fail"]],
  ["a mended tool is stale", repeats("x"), [entry(["x", "y"])], ["known", expect.stringContaining("affects y")]],
  ["a passing case is stale", result("pass"), [entry(["x"])], ["pass", expect.stringContaining("now passes")]],
  ["another check fails", repeats("x"), [entry(["x"], "result.intact")], ["fail", expect.any(String)]],
  ["a skipped case is left alone", result("skip"), [entry(["x"])], ["skip"]],
  ["an inconclusive case stays so", result("inconclusive"), [entry(["x"])], ["inconclusive"]],
  ["a doubt outlives its failure", { ...repeats("x"), reason: "no control" }, [entry(["x"])], ["inconclusive"]],
  [
    "a failed start is never known",
    result("fail", finding("server.starts", [])),
    [entry([], "server.starts")],
    ["fail"],
  ],
])("%s", (_, given, known, expected) => {
  expect(verdict(given, known)).toEqual(expected);
});

test("an entry that names no case is stale, and one that was not selected is not", () => {
  const elsewhere = { ...entry(["x"]), case: "c/d" };
  expect(verdict(result("pass"), [elsewhere])).toEqual(["pass"]);
  expect(verdict(result("pass"), [elsewhere], ["c/d"])).toEqual(["pass", expect.stringContaining("no case has")]);
});

test("an update keeps reasons and the entries of cases that did not run, and leaves warnings out", () => {
  const elsewhere = { ...entry(["x"]), case: "c/d" };
  const now = result("fail", finding("request.once", ["y"]), finding("tool.default", ["z"], "should"));
  const known = [elsewhere, entry(["x"]), entry(["x"], "result.intact")];
  expect(updatedBaseline([now], { known, unknownCases: [] })).toEqual({
    known: [{ ...entry(["y"]), received: [] }, elsewhere],
    untested: [],
  });
});

test.each([
  [["a"], ["known"]],
  [["b"], ["fail"]],
  [["a", "b"], ["fail"]],
])("an entry that holds one value, given %j", (values, expected) => {
  const given = result("fail", { ...finding("request.once", ["x"]), facts: values.map((text) => ({ text })) });
  expect(verdict(given, [{ ...entry(["x"]), received: ["a"] }])).toEqual(expected);
});

test.each([
  ["refused by 127.0.0.1:40123", "refused by 127.0.0.1:20999", true],
  ["no /tmp/run-a1/x.sock after 3.2 s", "no /dev/shm/b/x.sock after 10 s", true],
  ['"Mark0_rename"', '"Mark4_rename"', true],
  ['"0xadd_numbers"', '"0xaddbe"', false],
  ["<Reply object at 0x7f00aa11bb22>", "<Reply object at 0x7f33cc44dd55>", true],
  ["wrote at 0x00401000", "wrote at 0xdeadbeef", false],
  ["3", "2", false],
  [`${"x".repeat(500)}a`, `${"x".repeat(500)}b`, false],
])("two values are one fact (%#)", (one, other, isSame) => {
  expect(factsOf([{ received: one }])[0].text === factsOf([{ received: other }])[0].text).toBe(isSame);
});

test.each([
  ["its fact", "x: a success", "known"],
  ["the words of an earlier release", 'x: "Done."', "known"],
  ["words that the server has since changed", 'x: "Renamed!"', "known"],
  ["the words of another tool", 'y: "Done."', "fail"],
  ["another fact", "x: no request", "fail"],
])("an entry for a swallowed failure that holds %s", (_, received, status) => {
  const facts = factsOf([{ tool: "x", received: '"Done."', fact: "a success", anyWording: true }]);
  const given = result("fail", { ...finding("result.shows-failure", ["x"]), facts });
  expect(verdict(given, [{ ...entry(["x"], "result.shows-failure"), received: [received] }])).toEqual([status]);
});
