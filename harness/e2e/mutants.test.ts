import { ROWS } from "./mutant-table.ts";
import { testMutants } from "./mutants.testkit.ts";

testMutants(ROWS.filter(([, , , options]) => !options?.quick));
