import { expect, test } from "vitest";
import { exitStatus } from "../../../reports/results.ts";
import { manifestOf } from "../../store/report-page.testkit.ts";
import { judgeRun } from "../run.ts";

test.for([
  [{}, "untested"],
  [{ "audit/cursor/settings": "I only read there." }, "known"],
  [{ settings: "I only read there." }, "known"],
])("what could not be tried, with %j accepted, is %s", ([accepted, status]) => {
  const audits = [{ prefix: "audit/cursor", agent: "cursor", policy: "read-only", rules: {}, accepted }];
  const skipped = [{ id: "audit/cursor/settings", cause: "harness", reason: "It cannot be run" }];
  const results = judgeRun(manifestOf([], { audits, skipped }), [], {});
  expect([results.cases.map((each) => each.status), exitStatus(results)]).toEqual([
    [status],
    status === "known" ? 0 : 3,
  ]);
});
