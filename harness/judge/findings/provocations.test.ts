import { expect, test } from "vitest";
import { provocationsOf } from "./provocations.ts";

const TARGET = { name: "t" };
const told = (steps, more = {}) => provocationsOf({ id: "a/b", steps, ...more }, TARGET, steps.length - 1);

test("an earlier call is named if it changes the server's state, or if the failing step waits for its effect", () => {
  expect(told([{ call: "search", route: "/search" }, { call: "/read" }, { call: "/write" }])).toEqual([]);
  expect(told([{ call: "connect" }, { call: "/write" }])).toEqual(["The client called connect."]);
  expect(told([{ call: "/read" }, { until: "list-changed" }])).toEqual(["The client called the tool of /read."]);
});

test("where one plugin has another project, the usual one is named too", () => {
  expect(told([{ call: "/write" }], { backends: { a: {}, b: { project: "sample-backup" } } })).toEqual([
    'The fake plugins were "a" (project sample), "b" (project sample-backup).',
  ]);
});
