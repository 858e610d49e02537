// The answers suite on a server that needs no Ghidra: it passes in each style, and each of its checks can fail.
import { expect, test } from "vitest";
import { MUTANTS } from "../../fixtures/in-memory-ghidra/catalog.ts";
import { STYLES } from "../../fixtures/in-memory-ghidra/styles.ts";
import { answersOf, CAUGHT_BY, expectCaught, inMemory, QUICK } from "./answers.testkit.ts";
import { showsItsChecks } from "./shown.testkit.ts";

showsItsChecks(import.meta.url);

test.each(Object.keys(STYLES))("a correct server passes every case in the %s style", async (style) => {
  const { exitCode, all, cases, project } = await answersOf(inMemory(undefined, style));
  expect(exitCode, all).toBe(0);
  expect(cases.filter(({ status }) => status !== "pass")).toEqual([]);
  expect(cases.filter(({ id }) => id.startsWith("answers/tools/"))).toHaveLength(40);
  expect(project.results().run.note).toContain("the fixture answers.elf");
});

test("each mutant has a check that has to catch it", () => {
  expect(Object.keys(MUTANTS).filter((name) => !CAUGHT_BY[name])).toEqual(["never-ready"]);
});

test.each(QUICK)("%s fails", (mutant) => expectCaught(mutant, "default"));
