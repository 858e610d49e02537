// A case that names a report under `covers` has to fail on a server with that defect.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { REPORTED, REPORTED_ELSEWHERE, ROWS } from "./mutant-table.ts";
import { GHIDRA_MCP, testRows } from "./mutants.testkit.ts";

const target = GHIDRA_MCP();

test("every case that names a report is shown to fail", () => {
  const shown = [...ROWS, ...REPORTED].map(([, , id]) => id);
  const unshown = target.cases.flatMap(({ id, covers }) => (covers && !shown.includes(id) ? id : []));
  expect(unshown.sort(), "Add each to REPORTED in mutant-table.ts").toEqual(Object.keys(REPORTED_ELSEWHERE).sort());
  for (const [id, file] of Object.entries(REPORTED_ELSEWHERE)) {
    expect(readFileSync(packagePath(file), "utf8"), file).toContain(`"${id}"`);
  }
});

testRows(REPORTED, target);
