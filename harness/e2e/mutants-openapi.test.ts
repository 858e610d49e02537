import { ROWS } from "./mutant-table.ts";
import { OPENAPI, onOpenApi, testMutants } from "./mutants.testkit.ts";

testMutants(onOpenApi(ROWS), OPENAPI());
