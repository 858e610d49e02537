import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { CHECKS } from "../judge/checks/all.ts";
import { ROWS, SHOWN_ELSEWHERE } from "./mutant-table.ts";
import { GHIDRA_MCP, testMutants } from "./mutants.testkit.ts";

test("every check is shown to fail", () => {
  const shown = [...ROWS.map(([check]) => check), ...Object.keys(SHOWN_ELSEWHERE)];
  const unshown = [...CHECKS.keys()].filter((check) => !shown.includes(check));
  expect(unshown, "Add each to ROWS or SHOWN_ELSEWHERE in mutant-table.ts").toEqual([]);
  for (const file of new Set(Object.values(SHOWN_ELSEWHERE))) {
    expect(readFileSync(packagePath(file), "utf8"), file).toMatch(/^showsItsChecks\(import.meta.url\);$/m);
  }
});

testMutants(
  ROWS.filter(([, , , options]) => options?.quick),
  GHIDRA_MCP(),
);
