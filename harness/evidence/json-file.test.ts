import { truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { LIMITS } from "../../cases/format/io/limits.ts";
import { workspace } from "../e2e/workspace.testkit.ts";
import { readEvidence } from "./json-file.ts";

test("evidence past a limit is refused before it is parsed", () => {
  const { at } = workspace({ "deep.json": "[".repeat(LIMITS.nesting + 1), "large.json": "" });
  truncateSync(at("large.json"), LIMITS.evidenceBytes + 1);
  expect(() => readEvidence(at("deep.json"))).toThrow("nests deeper than the limit");
  expect(() => readEvidence(at("large.json"))).toThrow("limit of 64 MiB. Run again with a narrower --source");
});
