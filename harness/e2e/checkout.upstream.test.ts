import { expect, test } from "vitest";
import { workspace } from "./workspace.testkit.ts";

test("the reference bridge passes on upstream's contract, also on a route that its recorded schema lacks", async () => {
  const project = workspace();
  const suites = ["catalog", "routing", "arguments"].flatMap((name) => ["--suite", name]);
  const { exitCode, all } = await project.cli("run", "--contract", process.env.GHIDRA_MCP_CHECKOUT, ...suites);
  expect(exitCode, all).toBe(0);

  const statuses = project.statuses();
  const passed = Object.keys(statuses).filter((id) => /^routing\/[^@]+$/.test(id) && statuses[id] === "pass");
  expect(passed).toHaveLength(238 + 1);
  expect(statuses).toMatchObject({ "routing/move_file": "pass", "routing/every-tool": "pass" });
});
