import { expect, test } from "vitest";
import { agentMatrix, matrixMarkdown } from "./agent-matrix.ts";

const result = (id, status, ...findings) => ({ id, status, findings, agent: { version: "1.0.0" } });

test("tells an agent's shortcoming from an accepted defect of the server, and stdio from http", () => {
  const matrix = agentMatrix([
    result("agents/codex/http/crash", "pass"),
    result("agents/codex/stdio/crash", "known", { check: "agent.reconnects", known: "Gives <up> | stops." }),
    result("agents/claude/stdio/crash", "known", { check: "request.once", known: "Ours." }),
    result("mine/claude/http/write", "fail", { check: "agent.calls" }),
    result("routing/health", "pass"),
  ]);
  expect(matrixMarkdown(matrix).split("\n")).toEqual([
    "|  | claude 1.0.0 | codex 1.0.0 |",
    "|---|---|---|",
    "| crash | known | agent/pass |",
    "| mine/write | FAIL |  |",
    "",
    "- codex, crash: Gives \\<up\\> \\| stops.",
  ]);
});

test("a run with no agent has no matrix", () => {
  expect(agentMatrix([result("routing/health", "pass")])).toBeUndefined();
});
