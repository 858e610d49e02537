import { expect, test } from "vitest";
import { CATALOG, folderWith, listing } from "../../fake-ghidra/ghidra-mcp/checkout.testkit.ts";
import { BRIDGE, onAnyMachine, workspace } from "./workspace.testkit.ts";

const paint = {
  path: "/paint",
  method: "GET",
  category: "listing",
  description: "Paints the listing.",
  effect: "read",
  params: [],
  servers: ["gui"],
};
const run = (project, ...args) =>
  project.cli("run", "--suite", "routing", "--server", "gui", ...onAnyMachine(), ...args);

test("init and run follow the checkout as it is at each run, unless a contract is named", async () => {
  const project = workspace();
  folderWith(listing(["/get_metadata"]), project.at("."));
  const { all: learned } = await project.cli("init", ...onAnyMachine(), "--", ...BRIDGE);
  expect(Number(/lists (\d+) tools/.exec(learned)?.[1]), learned).toBeLessThan(40);
  expect(project.read("ghidra-harness.yaml")).not.toContain("contract");

  folderWith(listing(["/get_metadata"], { added: [paint] }), project.at("."));
  expect((await run(project, "--grep", "routing/paint")).all).toMatch(/^PASSED .* Contract: the checkout in \.$/m);
  expect((await run(project, "--grep", "routing/list_methods", "--contract", "embedded")).all).toMatch(
    /^PASSED .* Contract: embedded, from ghidra-mcp 0e5f0a41\.$/m,
  );
});

test("a checkout that cannot be read stops a run, and says how to do without it", async () => {
  const { exitCode, all } = await run(workspace({ [CATALOG]: "<<<<<<<" }), "--reference");
  expect([exitCode, all]).toEqual([2, expect.stringMatching(/endpoints\.json:1: .* give --contract embedded/)]);
});
