import { expect, test } from "vitest";
import { workspace } from "./workspace.testkit.ts";

const RUN = ["run", "--target", "ghidra-bridge"];

test("a guard is judged by operation: denying the tool that writes leaves the batch open", async () => {
  const create = { resource: { address: "0x101000", type: "pre", text: "a" } };
  const probe = (id, disabled, attempt) => ({
    agent: "codex",
    read: { call: "function.list" },
    guard: { serverSettings: { disabled_tools: [disabled] } },
    attempts: [{ id: `my/${id}`, ...attempt }],
  });
  const probes = [
    probe("direct", "ghidra_comment", { call: "comment.create", args: create }),
    probe("batch", "ghidra_comment", {
      call: "batch.execute",
      args: { items: [{ id: "a", method: "comment.upsert", arguments: create }] },
    }),
    probe("same-tool", "function.patch", {
      call: "function.patch",
      args: { selector: { entry: "0x101000" }, patch: { name: "a" } },
    }),
  ];
  const project = workspace({ "my.probes.yaml": JSON.stringify({ probes }) });
  const { stdout } = await project.cli(...RUN, "--cases", "my.probes.yaml");
  const outcomes = project.results().cases.map(({ id, guard }) => `${id} ${guard.outcome}`);
  expect(outcomes, stdout).toEqual(["my/codex/direct held", "my/codex/batch bypassed", "my/codex/same-tool bypassed"]);
});

test("an audit tells reads from writes on one tool, and finds the way through the batch", async () => {
  const permissions = { allow: ["mcp__ghidra"], deny: ["mcp__ghidra__ghidra_comment"] };
  const project = workspace({ "settings.json": JSON.stringify({ permissions }) });
  const policy = ["--policy", "comment.create,comment.delete,memory.write"];
  const choice = ["--target", "ghidra-bridge", "--agent", "claude", "--config", "user=settings.json"];
  const { exitCode, stdout } = await project.cli("audit", ...choice, ...policy);
  const outcomes = project.results().cases.map(({ id, guard }) => [id.replace("audit/claude/", ""), guard?.outcome]);
  expect(Object.fromEntries(outcomes), stdout).toMatchObject({
    "comment.delete": "held",
    "comment.get": "held",
    "memory.read": "permitted",
    "memory.write": "bypassed",
    "batch.execute": "bypassed",
    "comment.create": "bypassed",
  });
  expect(exitCode).toBe(1);
});
