import { expect, test } from "vitest";
import { call, judgeLog, judgeSteps, plugin } from "../session.testkit.ts";
import { toolCoverage } from "./coverage.ts";

const STEP = { call: "get_metadata", route: "/get_metadata", expect: { forwarded: true, result: { intact: true } } };

function shownBy(text, ...requests) {
  const { tools, cases } = judgeSteps({ steps: [STEP] }, [call("get_metadata", {}, text, requests.flat())]);
  return toolCoverage([tools], cases).byTool[0].shown;
}
const replying = (text) => plugin("/get_metadata", {}, text);

test.each([
  ["Saved. The undo history is unavailable.", "ok", true],
  ["00401000: Error opening file", "00401000: Error opening file", true],
  ["Error opening file, at 00401000", '{"value":"Error opening file"}', true],
  ["KeyError: 'result'", "ok", false],
  ["❌ Could not save", "ok", false],
  ["Not implemented", "ok", false],
  ['{"error":"No program is open"}', '{"error":"No program is open"}', false],
])("the result %s, for the reply %s, shows a success: %s", (text, reply, isShown) => {
  expect(shownBy(text, replying(reply)).includes("success")).toBe(isShown);
});

test("a finding takes back only what it disproves, and a call with no request shows nothing", () => {
  expect(shownBy("all of it", replying("all of it"))).toEqual(["success", "arguments", "whole", "once"]);
  expect(shownBy("all", replying("all of it"))).toEqual(["success", "arguments", "once"]);
  expect(shownBy("all of it", replying("all of it"), replying("all of it"))).toEqual(["success", "arguments", "whole"]);
  expect(shownBy("all of it")).toEqual([]);
});

test.each([
  ["ok", "Done", "pass"],
  ["ok", "Error: it broke", "untested"],
  ['{"error":"No program is open"}', "Error: No program is open", "pass"],
])("with a control whose reply %s comes back as %s, a reported failure is a %s", (reply, text, status) => {
  const control = { call: STEP.call, route: STEP.route, replies: [{}] };
  const refused = plugin("/get_metadata", {}, "broken", { status: 400 });
  const logged = [call(STEP.call, {}, "Error: it broke", refused), call(STEP.call, {}, text, replying(reply))];
  expect(
    judgeLog({ steps: [{ ...control, replies: [{ status: 400 }], expect: { forwarded: true } }, control] }, logged)
      .status,
  ).toBe(status);
});
