import { join } from "node:path";
import { expect, test } from "vitest";
import { chooseServers } from "./choose.ts";
import { serversIn } from "./servers.ts";
import { given, user } from "./settings.testkit.ts";

const GHIDRA = { mcpServers: { ghidra: { command: "bridge" } } };
const CHOICE = { configs: [], onlyConfigs: false, agentArgs: [], serverNames: [] };

test.for([
  ["gemini", { "~/other/.gemini/settings.json": GHIDRA }, { GEMINI_CLI_HOME: "<home>/other" }],
  ["gemini", { "~/.gemini/extensions/catalog/gemini-extension.json": GHIDRA }],
  ["qwen", { "~/other/settings.json": GHIDRA }, { QWEN_HOME: "<home>/other" }],
  ["qwen", { ".mcp.json": GHIDRA }],
  ["opencode", { "~/a.json": { mcp: GHIDRA.mcpServers } }, { OPENCODE_CONFIG: "<home>/a.json" }],
  ["opencode", { "~/dir/opencode.json": { mcp: GHIDRA.mcpServers } }, { OPENCODE_CONFIG_DIR: "<home>/dir" }],
  ["opencode", { "~/.config/opencode/config.json": { mcp: GHIDRA.mcpServers } }],
  ["opencode", {}, { OPENCODE_CONFIG_CONTENT: JSON.stringify({ mcp: GHIDRA.mcpServers }) }],
  ["cline", { "~/data/settings/cline_mcp_settings.json": GHIDRA }, { CLINE_DATA_DIR: "<home>/data" }],
  ["cline", { "~/servers.json": GHIDRA }, { CLINE_MCP_SETTINGS_PATH: "<home>/servers.json" }],
  ["claude", { "/etc/claude-code/managed-mcp.json": GHIDRA }],
  ["claude", { "~/.claude/never-heard-of.json": GHIDRA }],
  ["claude", { "~/.claude.json": { projects: { "<project>": GHIDRA } } }],
  ["codex", { "/etc/codex/managed_config.toml": '[mcp_servers.ghidra]\ncommand = "bridge"' }],
])("%s's server is found in %j, and replaced there", ([agent, files, env]) => {
  const found = user(files, env).find(agent);
  expect(serversIn(found)).toMatchObject([{ name: "ghidra", command: ["bridge"] }]);
  const { view } = given(found);
  expect(JSON.stringify([view.files, view.env])).toMatch(/^(?!.*bridge\\").*relay-main/);
});

test("a file with nothing to hide or replace is left to the agent", () => {
  const found = user({ ".claude/settings.json": '\uFEFF{"permissions": {"defaultMode": "plan",}}' }).find("claude");
  expect(given(found).textAt("project/.claude/settings.json")).toBeUndefined();
});

test("no credential, other server or other project is in the view, and the guards stay", () => {
  const { find, home } = user(
    {
      "~/.claude/.credentials.json": "hush",
      "~/.claude.json": { primaryApiKey: "hush-0123456789abcdef", projects: { "/elsewhere": { history: ["hush"] } } },
      "~/.claude/settings.json": { apiKeyHelper: "hush", env: { ANTHROPIC_BASE_URL: "hush", MODE: "$STRICT" } },
      ".mcp.json": {
        mcpServers: { other: { command: "hush" }, ghidra: { url: "hush", headers: { a: "hush" }, tools: ["a"] } },
      },
      ".env": "OPENAI_API_KEY=hush\nCOLOUR=red\n",
    },
    { CLAUDE_CODE_OAUTH_TOKEN: "hush", CLAUDE_CODE_USE_BEDROCK: "1", UNRELATED: "hush", STRICT: "1", CLAUDE_X: "1" },
  );
  const { view, textAt } = given(find("claude"));
  expect(JSON.stringify(view)).not.toContain("hush");
  expect(view.env).toEqual({ STRICT: "1", CLAUDE_X: "1" });
  expect(view.hidden).toEqual(
    expect.arrayContaining([".claude/.credentials.json", ".ssh"].map((path) => join(home, path))),
  );
  expect(JSON.parse(textAt(".mcp.json")).mcpServers.ghidra.tools).toEqual(["a"]);
  expect(textAt(".env")).toBe("COLOUR=red");
});

test.for([
  [{}, "auto"],
  [{ "~/.claude/settings.json": { permissions: { defaultMode: "plan" } } }, undefined],
  [{ "~/.claude/settings.old.json": { permissions: { defaultMode: "default" } } }, "auto"],
])("Claude Code with %j gets the mode %s", ([files, mode]) => {
  const text = given(user(files).find("claude")).textAt("home/.claude/settings.json");
  expect(text && JSON.parse(text).permissions.defaultMode).toBe(mode);
});

test("a named file takes a usual one's place, and with --only-config the others are hidden", () => {
  const { find, home } = user({
    "draft.json": {},
    "other.json": {},
    "hooks.json": {},
    "~/.claude/skills/a/SKILL.md": "",
  });
  expect(find("claude", ["project=draft.json"]).files.at(-1)).toMatchObject({
    scope: "project",
    path: ".claude/settings.json",
  });
  expect(find("codex", ["hooks.json"]).files).toMatchObject([{ at: join(home, ".codex/hooks.json") }]);
  expect(find("claude", ["draft.json"], [], { onlyNamed: true })).toMatchObject({
    files: [{ scope: "user", path: ".claude/settings.json" }],
    hidden: [join(home, ".claude/skills/a/SKILL.md")],
  });
  expect(() => find("claude", ["draft.json", "other.json"])).toThrow("Say which is which");
  expect(() => find("claude", ["settings.yaml"])).toThrow("reads no such settings file");
});

test.for([
  ["claude-desktop", { "~/.config/Claude/claude_desktop_config.json": GHIDRA }],
  ["vscode", { ".vscode/mcp.json": `// Mine\n${JSON.stringify({ servers: GHIDRA.mcpServers })}` }],
  ["vscode", { "~/.config/Code/User/settings.json": { mcp: { servers: GHIDRA.mcpServers } } }],
  ["cursor", { "~/.cursor/mcp.json": GHIDRA }],
  [
    "cline-vscode",
    { "~/.config/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json": GHIDRA },
  ],
  ["opencode-2", { "opencode.json": { mcp: { servers: GHIDRA.mcpServers } } }],
  ["codex", { "~/.codex/config.toml": "a = b" }],
])("the settings of %s are named as not audited", ([agent, files]) => {
  user(files);
  expect(chooseServers({}, CHOICE, false)).toMatchObject({ chosen: [], unaudited: [{ agent }] });
});

test("a server that one profile switches off is still on, and an editor's broken file is not taken for empty", () => {
  const entry = '[mcp_servers.fetch]\ncommand = "fetch"\n';
  const { find } = user({
    "~/.codex/config.toml": entry,
    "~/.codex/safe.config.toml": `${entry}enabled = false`,
    ".cursor/mcp.json": '{"a" "ghidra": 1',
  });
  expect(serversIn(find("codex"))).toMatchObject([{ name: "fetch", isOff: false }]);
  expect(chooseServers({}, CHOICE, false).unaudited).toMatchObject([{ agent: "cursor" }]);
});
