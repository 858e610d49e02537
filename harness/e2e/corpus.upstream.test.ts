import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "./workspace.testkit.ts";

const checkout = process.env.GHIDRA_MCP_CHECKOUT;
if (!checkout) throw new Error("Set GHIDRA_MCP_CHECKOUT to a checkout of bethington/ghidra-mcp at 0e5f0a41.");

test("contract check finds the drift in upstream's checkout", async () => {
  const { exitCode, stdout } = await workspace().cli("contract", "check", checkout, "--json");
  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout).summary).toEqual({
    category: 63,
    key: 1,
    route: 3,
    parameter: 1,
    "undeclared-category": 6,
    "captured-error": 20,
    "not-json": 2,
  });
});

test("upstream's 316 cases are read unchanged, and every snapshot survives the reference bridge", async () => {
  const project = workspace();
  await project.cli("run", "--contract", checkout, "--cases", join(checkout, "tests/conformance/corpus"));
  const { summary, cases } = project.results();
  expect(summary).toMatchObject({ total: 316, pass: 127, fail: 22, skip: 167 });
  // It flags the 20 captured errors, and two snapshots contradict the cases that ask the same.
  const checks = cases.flatMap(({ findings }) => findings.map(({ check }) => check));
  expect(checks.sort()).toEqual([...Array(2).fill("result.content"), ...Array(20).fill("result.succeeds")]);
});
