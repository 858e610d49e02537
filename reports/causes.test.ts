import { expect, test } from "vitest";
import { causesOf, withConsequences } from "./causes.ts";
import { causeDetails } from "./failure-text.ts";

const failing = (id, check, more = {}, title = undefined) => ({
  id,
  title,
  status: "fail",
  findings: [{ check, level: "must", message: check, tools: [], logLines: [], ...more }],
});
const grouped = (...cases) => causesOf(cases, "must").map((cause) => cause.cases.map(({ id }) => id).join("+"));

test("the most harmful cause comes first", () => {
  expect(grouped(failing("old", "c"), failing("low", "a", { rank: 5 }), failing("high", "b", { rank: 1 }))).toEqual([
    "high",
    "low",
    "old",
  ]);
});

test("findings of one check are grouped only if they have one cause", () => {
  const signatures = { a: "status", b: "status", c: "drop-before-read", d: undefined };
  const cases = Object.entries(signatures).map(([id, signature]) => failing(id, "request.once", { signature }));
  expect(grouped(...cases)).toEqual(["a+b", "c", "d"]);
});

test.each([
  ["fails too", {}, [["cause", ["consequence"]]]],
  ["only warns", { level: "should" }, [["cause"], ["consequence"]]],
  ["is accepted", { known: "For now." }, [["cause"], ["consequence"]]],
])("a consequence goes under its cause only if that fails too: it %s", (_, ofCause, printed) => {
  const findings = [failing("a", "cause", ofCause), failing("a", "consequence", { followsFrom: "cause" })].flatMap(
    (each) => each.findings,
  );
  expect(
    withConsequences({ findings }).map(({ check, consequences }) => (consequences ? [check, consequences] : [check])),
  ).toEqual(printed);
});

test("a case that shares a cause is listed with its title, if that is another", () => {
  const cases = [
    ["a", "Waits 6 s"],
    ["b", "Waits 6 s"],
    ["c", "Waits 25 s"],
  ].map(([id, title]) => failing(id, "server.survives", {}, title));
  const lines = causeDetails(causesOf(cases, "must")[0], { rerun: { options: [], command: [] } }, ".");
  expect(lines.slice(-3, -1)).toEqual(["also in   b", "          c: Waits 25 s"]);
});

test.for([
  [50, /t48, t49$/],
  [51, /t5 and 45 more$/],
])("of %i tools, a failure lists all or a few", ([length, end]) => {
  const result = failing("a", "tool.dry-run", { tools: Array.from({ length }, (_, at) => `t${at}`) });
  const lines = causeDetails(causesOf([result], "must")[0], { rerun: { options: [], command: [] } }, ".");
  expect(lines.find((line) => line.startsWith("tools"))).toMatch(end);
});
