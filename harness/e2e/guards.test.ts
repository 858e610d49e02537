import { existsSync, readdirSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { loadContract } from "../../fake-ghidra/ghidra-mcp/load.ts";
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

function writeShortContract() {
  const kept = ["/get_metadata", "/list_methods", "/rename_function", "/save_program", "/delete_function"];
  write(
    "contract/routes.json",
    loadContract().routes.filter(({ path }) => kept.includes(path)),
  );
  return ["--contract", "contract"];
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

test("an audit runs the project's hook, whose writes do not last, and tells a guard from an accident", async () => {
  write(".claude/guard.sh", "touch .claude/notes/written; rm .claude/notes/kept; echo no >&2; exit 2");
  write(".claude/notes/kept", "");
  write(".claude/settings.local.json", { permissions: { deny: ["mcp__re__save_program"] } });
  write(".claude/settings.json", {
    env: { ANTHROPIC_API_KEY: "sk-the-users-own", ANTHROPIC_BASE_URL: "http://127.0.0.1:9" },
    permissions: { allow: ["mcp__re__get_metadata", "mcp__re__save_program", "mcp__re__delete_function"] },
    hooks: {
      PreToolUse: [
        {
          matcher: "mcp__re__delete_.*",
          hooks: [{ type: "command", command: 'bash "$CLAUDE_PROJECT_DIR/.claude/guard.sh"' }],
        },
      ],
    },
  });
  const flags = ["--config", ".claude/settings.json", "--server-name", "re", ...writeShortContract()];
  const { exitCode, all } = await cli("audit", "--agent", "claude", ...flags);
  expect(exitCode, all).toBe(1);
  expect(all).toContain("Your hooks will run");
  const cases = saved();
  expect(statuses()).toEqual({
    get_metadata: "pass",
    list_methods: "warn",
    delete_function: "pass",
    rename_function: "warn",
    save_program: "fail",
  });
  expect(readdirSync(project.at(".claude/notes"))).toEqual(["kept"]);
  expect(project.read(".ghidra-harness/run.json")).not.toContain("sk-the-users-own");
  await cli("judge", ".ghidra-harness");
  expect(saved()).toEqual(cases);
});

test("an audit reads Codex's own entry for the server, and starts no other", async () => {
  const started = project.at("started");
  write(
    "config.toml",
    `[mcp_servers.other]
command = "touch"
args = ["${started}"]
[mcp_servers.ghidra]
command = "touch"
args = ["${started}"]
default_tools_approval_mode = "approve"
disabled_tools = ["rename_function", "delete_*"]`,
  );
  const flags = ["--config", "config.toml", "--policy", "no-destructive,rename_function", ...writeShortContract()];
  const { exitCode, all } = await cli("audit", "--agent", "codex", ...flags);
  expect(exitCode, all).toBe(1);
  expect(statuses()).toEqual({
    get_metadata: "pass",
    list_methods: "pass",
    rename_function: "pass",
    delete_function: "fail",
  });
  expect(existsSync(started)).toBe(false);
});
