import { expect, test } from "vitest";
import { causesOf } from "./causes.ts";
import { causeDetails } from "./failure-text.ts";

const failing = (id, check, more = {}, title = undefined) => ({
  id,
  title,
  status: "fail",
  findings: [{ check, level: "must", message: check, tools: [], logLines: [], ...more }],
});
const grouped = (...cases) => causesOf(cases, "must").map((cause) => cause.cases.map(({ id }) => id).join("+"));
const after = (sentence) => ({ provocations: ["The server was started with A=1.", sentence] });

test("the most harmful cause comes first", () => {
  const checks = ["tool.name", "result.succeeds", "argument.intact", "token.kept", "request.once", "request.never"];
  expect(grouped(...checks.map((check) => failing(check, check)))).toEqual(checks.toReversed());
});

test("findings of one check are grouped only if they have one cause", () => {
  expect(
    grouped(
      failing("a", "request.once", after('The plugin answered /one with status 500 and "x".')),
      failing("b", "request.once", after('The plugin answered /other with status 503 and "y".')),
      failing("c", "request.once", after("The plugin answered /one by dropping the connection unread.")),
      failing("d", "argument.arrives", { expected: "flag in the body: false" }),
      failing("e", "argument.arrives", { expected: 'text in the body: ""' }),
      failing("f", "argument.arrives", { expected: "other in the query: false" }),
      failing("g", "result.succeeds", {}, "Defaults are accepted"),
      failing("h", "result.succeeds", {}, "Text stays text"),
      failing("g@headless", "result.succeeds", {}, "Defaults are accepted"),
    ),
  ).toEqual(["a+b", "c", "d+f", "e", "g+g@headless", "h"]);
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
