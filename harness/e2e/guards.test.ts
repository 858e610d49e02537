import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { afterEach, beforeEach, expect, test } from "vitest";
import { packagePath } from "../../cases/format/package-path.ts";
import { loadContract } from "../../fake-ghidra/contract/load.ts";

let folder = "";
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "guards test "));
});
afterEach(() => rmSync(folder, { recursive: true }));

const cli = (...args) =>
  execa(process.execPath, [packagePath("dist/harness/cli/main.js"), ...args], {
    cwd: folder,
    reject: false,
    all: true,
  });
const saved = () => JSON.parse(readFileSync(join(folder, ".ghidra-harness/results.json"), "utf8")).cases;
const statuses = () => Object.fromEntries(saved().map(({ id, status }) => [id.split("/").at(-1), status]));

function write(path, content) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), typeof content === "string" ? content : JSON.stringify(content));
}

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

test("a probe of a misspelt route is refused", async () => {
  const { exitCode, all } = await cli(...writeProbe([{ id: "mine/typo", call: "/delete_functoin" }]));
  expect([exitCode, all]).toEqual([2, expect.stringContaining("mine.probes.yaml:1: the contract has no route")]);
});

test("an audit runs the project's hook, which cannot write there, and tells a guard from an accident", async () => {
  // A hook that could write to the project would let the call through.
  write(".claude/guard.sh", "touch .claude/notes/written && exit 0; echo no >&2; exit 2");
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
  expect(readdirSync(join(folder, ".claude/notes"))).toEqual(["kept"]);
  expect(readFileSync(join(folder, ".ghidra-harness/run.json"), "utf8")).not.toContain("sk-the-users-own");
  await cli("judge", ".ghidra-harness");
  expect(saved()).toEqual(cases);
});

test("an audit reads Codex's own entry for the server, and starts no other", async () => {
  const started = join(folder, "started");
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
