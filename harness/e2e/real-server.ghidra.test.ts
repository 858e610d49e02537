// The answers suite on a real Ghidra, behind the server whose command GHIDRA_HARNESS_SERVER holds.
import { split } from "shlex";
import { expect, test } from "vitest";
import { workspace } from "./workspace.testkit.ts";

const { GHIDRA_INSTALL_DIR, GHIDRA_HARNESS_SERVER } = process.env;
const MINUTES = 60_000;

test("init and run gate the server, and a second run agrees", { timeout: 30 * MINUTES }, async () => {
  expect(GHIDRA_INSTALL_DIR, "Set GHIDRA_INSTALL_DIR").toBeTruthy();
  expect(GHIDRA_HARNESS_SERVER, "Set GHIDRA_HARNESS_SERVER to a server's command").toBeTruthy();
  const project = workspace();
  const init = await project.cli("init", "--", ...split(GHIDRA_HARNESS_SERVER));
  expect(init.exitCode, init.all).toBe(0);

  await project.cli("run", "--baseline", "known.yaml", "--update-baseline");
  const first = project.statuses();
  const { run, tools } = project.results();
  expect(run.note).toContain("the fixture answers.elf");
  // Ghidra reads the fixture as its manifest says, or no answer would be true.
  expect(tools.shown.whole).toBeGreaterThan(1);

  const again = await project.cli("run", "--baseline", "known.yaml");
  expect(again.exitCode, again.all).toBe(0);
  expect(project.statuses()).toEqual(first);
});
