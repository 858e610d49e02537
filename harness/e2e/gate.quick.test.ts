import { expect, test } from "vitest";
import { workspace } from "./workspace.testkit.ts";

test("the reference bridge passes a quick run, and judging it again gives the same results", async () => {
  const project = workspace();
  const { exitCode, all } = await project.cli(
    "run",
    "--quick",
    "--server",
    "gui",
    ...["catalog", "routing", "arguments"].flatMap((name) => ["--suite", name]),
  );
  expect(exitCode, all).toBe(0);
  const results = project.results();
  expect(results.summary.pass).toBeGreaterThan(250);
  expect(project.read(".ghidra-harness/report.html")).toContain("PASSED");
  expect(project.leftovers()).toEqual([]);

  expect((await project.cli("judge", ".ghidra-harness")).exitCode).toBe(0);
  expect(project.results()).toEqual(results);
});
