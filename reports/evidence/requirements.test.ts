import { expect, test } from "vitest";
import { shortfalls } from "./requirements.ts";

const skip = (cause) => ({ skipped: [{ id: "faults/b", cause, reason: "why" }] });
const check = (required, { strict = false, ...changes } = {}) => {
  const ran = { pass: ["faults/a", "agents/codex/stdio/a"], warn: [], known: [] };
  const claims = { ran, skipped: [], filteredOut: ["agents/claude/stdio/a"], target: { isBound: true }, ...changes };
  return shortfalls(claims, {
    named: required === undefined ? [] : [required],
    defaultSuites: ["faults", "routing"],
    strict,
  });
};

test.each([
  ["faults", {}],
  ["agents/codex", {}],
  ["faults", skip("target")],
  ["faults", { skipped: [{ ...skip("contract").skipped[0], accepted: true }] }],
  ["agents/codex", { ...skip("environment"), strict: true }],
])("--require %s accepts %j", (required, changes) => {
  expect(check(required, changes)).toEqual([]);
});

test.each([
  ["agents", {}, "narrower, and left out agents/claude/stdio/a"],
  [undefined, {}, "The default suite routing"],
  ["agents/codex", skip("contract"), "Cases went untested: faults/b"],
  ["routing", {}, "had no such case"],
  ["fault", {}, "had no such case"],
  ["", {}, "had no such case"],
  ["faults", skip("environment"), "the environment caused skips: faults/b (why)"],
  ["faults", { ...skip("target"), target: { isBound: false } }, "a target outside the source caused skips"],
  ["faults", { ...skip("target"), ran: { pass: ["catalog/a"] } }, "every case was skipped (why)"],
  ["faults", { ...skip("target"), strict: true }, "--strict refuses"],
])("--require %s refuses %j", (required, changes, reason) => {
  expect(check(required, changes)).toEqual([expect.stringContaining(reason)]);
});
