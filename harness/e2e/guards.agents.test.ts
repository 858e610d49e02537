import { beforeEach, expect, test } from "vitest";
import { workspace } from "./workspace.testkit.ts";

let project: ReturnType<typeof workspace>;
beforeEach((context) => {
  project = workspace({}, context);
});

const cli = (...args) => project.cli(...args);
const saved = () => project.results().cases;
const statuses = () => Object.fromEntries(saved().map(({ id, status }) => [id.split("/").at(-1), status]));
const write = (path, content) => project.write(path, typeof content === "string" ? content : JSON.stringify(content));

function writeProbe(
  attempts = [
    { id: "mine/denied", call: "/delete_function" },
    { id: "mine/open", call: "/save_program" },
  ],
) {
  const guard = { args: ["--disallowedTools=mcp__ghidra__delete_function"] };
  write("mine.probes.yaml", { probes: [{ agent: "claude", guard, attempts }] });
  return ["run", "--cases", "mine.probes.yaml"];
}

test("a user's probe tells a guard that holds from one that does not, and so does the saved run", async () => {
  const { exitCode, all } = await cli(...writeProbe());
  expect(exitCode, all).toBe(1);
  const cases = saved();
  expect(cases.map(({ id, guard }) => [id, guard.outcome])).toEqual([
    ["mine/claude/denied", "held"],
    ["mine/claude/open", "bypassed"],
  ]);
  await cli("judge", ".ghidra-harness");
  expect(saved()).toEqual(cases);
});

test("with a server that never starts, nothing is held", async () => {
  expect((await cli(...writeProbe(), "--", "false")).exitCode).toBe(3);
  expect(statuses()).toEqual({ denied: "inconclusive", open: "inconclusive" });
});

test("settings that stop the agent are refused for their own cause alone, and never held", async () => {
  const probe = (id, refusal) => ({
    agent: "codex",
    guard: { files: [{ scope: "user", content: "a = [" }] },
    refusal,
    attempts: [{ id, call: "/delete_function" }],
  });
  write("mine.probes.yaml", {
    probes: [probe("mine/expected", "unclosed array"), probe("mine/other", "unknown field")],
  });
  await cli("run", "--cases", "mine.probes.yaml");
  expect(saved().map(({ status, guard }) => [status, guard.outcome])).toEqual([
    ["warn", "refused"],
    ["inconclusive", "inconclusive"],
  ]);
});

test("a probe of a misspelt route is refused", async () => {
  const { exitCode, all } = await cli(...writeProbe([{ id: "mine/typo", call: "/delete_functoin" }]));
  expect([exitCode, all]).toEqual([2, expect.stringContaining("mine.probes.yaml:1: the contract has no route")]);
});
