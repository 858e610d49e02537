import { expect, test } from "vitest";
import { shown, showsItsChecks } from "../e2e/shown.testkit.ts";
import { judgeInspection } from "./inspection.ts";

test.each([
  ["binary", "binary.unchanged"],
  ["processes", "cleanup.processes"],
  ["temporary-files", "cleanup.files"],
])("an inspection of %s passes only if it was made and found nothing", (subject, check) => {
  const judged = (...events) => shown(judgeInspection(subject, events));
  expect(judged({ kind: "inspection", subject, found: [] })).toEqual([]);
  expect(judged({ kind: "inspection", subject, found: ["a", "b"] })).toMatchObject([{ check, received: "a, b" }]);
  expect(judged()).toMatchObject([{ check, received: "no inspection" }]);
});

showsItsChecks(import.meta.url);
