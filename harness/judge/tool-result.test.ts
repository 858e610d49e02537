import { expect, test } from "vitest";
import { ghidraMcp } from "../../fake-ghidra/ghidra-mcp/backend.ts";
import { judgeResult } from "./tool-result.ts";

const REJECTED = { status: "rejected", error: "name_quality", suggestion: "Use a verb" };

test.each([
  [REJECTED, "Error executing tool: name_quality — Use a verb", true, true],
  [REJECTED, "Error executing tool: name_quality", true, false],
  [REJECTED, "Error executing tool: name_quality — Use a verb", false, false],
  [{ success: false, deleted_count: 0, deleted_names: [] }, "Error executing tool: it failed", true, true],
  [{ success: false, errors: ["No label at 1"] }, "Error executing tool: it failed", true, false],
  [{ message: "Renamed" }, "Renamed", true, false],
])("the reply %j, put as %j with isError %s, is intact: %s", (reply, text, flagged, isIntact) => {
  const found = judgeResult(
    { intact: true },
    { text, flagged },
    { status: 200, text: JSON.stringify(reply) },
    ghidraMcp,
  );
  expect([...found].map(({ check }) => check)).toEqual(isIntact ? [] : ["result.intact"]);
});
