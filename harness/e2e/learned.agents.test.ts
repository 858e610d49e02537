// The agents suite on a bridge whose tools have other names than the reference bridge's, and which connects by a read.
import { beforeAll, expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { NODE, workspace } from "./workspace.testkit.ts";

let files = {};
beforeAll(async () => {
  const removals = [];
  const project = workspace({}, { onTestFinished: (remove) => removals.push(remove) });
  const bridge = [NODE, packagePath("harness/e2e/own-bridge.testkit.js"), `\${url}`];
  const { exitCode, all } = await project.cli("init", "--learn", "--", ...bridge);
  expect(exitCode, all).toBe(0);
  const names = ["ghidra-harness.yaml", "ghidra-target.yaml", "ghidra-openapi.yaml", "ghidra-snapshot.yaml"];
  files = Object.fromEntries(names.map((name) => [name, project.read(name)]));
  return removals[0];
});

// Both mostly wait for the agent's timeouts.
test.concurrent.for([
  ["claude", "large-result"],
  ["codex", "crash"],
])(
  "a sound bridge that was learned passes in %s, whose shortcoming in %s is known",
  async ([agent, shortcoming], context) => {
    const project = workspace(files, context);
    const { exitCode, all } = await project.cli("run", "--suite", "agents", "--agent", agent);
    expect(exitCode, all).toBe(0);
    const names = ["round-trip", "offered", "large-result", "timeout", "crash", "every-tool"];
    expect(project.statuses()).toMatchObject(
      Object.fromEntries(
        names.map((name) => [`agents/${agent}/stdio/${name}`, name === shortcoming ? "known" : "pass"]),
      ),
    );
  },
);

test("an agent's shortcoming does not excuse the bridge's own defect in the same case", async () => {
  const project = workspace(files);
  const id = "agents/claude/stdio/large-result";
  await project.cli("run", "--suite", "agents", "--agent", "claude", "--grep", id, "--env", "BUG=cut");
  const { status, findings } = project.results().cases.find((each) => each.id === id);
  expect(status).toBe("fail");
  expect(findings).toContainEqual(expect.objectContaining({ check: "result.intact" }));
});
