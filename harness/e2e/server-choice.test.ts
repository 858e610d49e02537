import { chownSync, mkdirSync, symlinkSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { CLI, mutant, NODE, workspace } from "./workspace.testkit.ts";

const ONE_CASE = ["--grep", "arguments/program/in-query"];
const SERVER = `process.argv[2] = "program-in-body"; await import(${JSON.stringify(mutant("")[1])});`;

test.each([[["run"]], [["run", "--agent", "claude"]], [["bench", "latency"]]])(
  "%j with no server is refused with a remedy",
  async (args) => {
    const { exitCode, stderr } = await workspace().asTyped(args);
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/No server is named.*--reference/)]);
  },
);

test.each([[["run", "--"]], [["run", "--", ""]], [["bench", "--"]], [["init", "--"]]])(
  "%j does not fall back on the config's server",
  async (args) => {
    const { exitCode, stderr } = await workspace({ "ghidra-harness.yaml": "reference: true" }).asTyped(args);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("is empty")]);
  },
);

test("two servers, or two config files, are refused", async () => {
  const project = workspace();
  expect((await project.asTyped(["run", "--reference", "--", NODE])).stderr).toContain("Give one of them");
  for (const ending of ["yaml", "yml"]) project.write(`ghidra-harness.${ending}`, "reference: true");
  expect((await project.asTyped(["run"])).stderr).toContain("Remove one of them");
});

test.each(["yaml", "yml"])("a .%s config is found from a subfolder, and its paths start at its own", async (ending) => {
  const project = workspace({
    [`ghidra-harness.${ending}`]: "command: [node, server.mjs]\ntarget: target.yaml\nsuite: [arguments, faults]",
    "target.yaml": "name: mine\nextends: ghidra-mcp",
    "server.mjs": SERVER,
    "src/deep/keep": "",
  });
  const cwd = project.at("src/deep");
  const { exitCode, stdout } = await project.asTyped(["run", ...ONE_CASE], { cwd });
  expect(exitCode, stdout).toBe(1);
  expect(stdout).toContain("FAILED  1 fail, on node server.mjs.");
  expect(project.results().run.target).toBe("mine");

  const rerun = /rerun +ghidra-harness (.*)/.exec(stdout)[1];
  const again = await execa("sh", ["-c", `"$0" "$1" ${rerun}`, NODE, CLI], { cwd, reject: false });
  expect(again.stdout).toContain("FAIL arguments/program/in-query");
});

test("the search for a config ends at the top of the repository", async () => {
  const project = workspace({ "ghidra-harness.yaml": "reference: true" });
  mkdirSync(project.at("other/.git"), { recursive: true });
  expect((await project.asTyped(["run"], { cwd: project.at("other") })).stderr).toContain("No server is named");
});

test("another user's config above the working folder is not obeyed", async () => {
  const project = workspace({ "theirs.yaml": "reference: true", "mine/keep": "" });
  // Only root can give a file away, and anyone else can link to one of root's.
  const isRoot = process.getuid() === 0;
  if (isRoot) chownSync(project.at("theirs.yaml"), 12345, 12345);
  symlinkSync(isRoot ? "theirs.yaml" : "/etc/passwd", project.at("ghidra-harness.yaml"));
  expect((await project.asTyped(["run"], { cwd: project.at("mine") })).stderr).toContain("belongs to another user");
});
