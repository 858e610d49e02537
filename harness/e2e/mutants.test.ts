import { ROWS } from "./mutant-table.ts";
import { GHIDRA_MCP, testMutants } from "./mutants.testkit.ts";

testMutants(
  ROWS.filter(([, , , options]) => !options?.quick),
  GHIDRA_MCP(),
);
