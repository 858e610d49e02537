import { expect, test } from "vitest";
import { call, judgeSteps, plugin } from "../session.testkit.ts";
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
