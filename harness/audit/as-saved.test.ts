// Agents' settings as people save them: with comments, old keys, trailing commas and mistakes.

import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { findSettings, unreadable } from "./discover.ts";
import { RuleFinder } from "./rules.ts";
import { bareEntry } from "./servers.ts";
import { saveSuggestion, suggestFor } from "./suggest.ts";
import { readSettings } from "./syntax.ts";
import { settingsFor } from "./user-settings.ts";

const FILES = {
  claude: ".claude/settings.json",
  codex: ".codex/config.toml",
  opencode: ".config/opencode/opencode.jsonc",
};
const SECRET = "hushhush12345";
const KEY = `"env": {"ANTHROPIC_API_KEY": "${SECRET}"}`;
const SERVER = {
  name: "ghidra",
  tools: [{ name: "get" }, { name: "rename" }],
  calls: [{ tool: "rename", forbidden: true }],
};

let home = "";
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), "saved-"));
  vi.stubEnv("HOME", home);
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

function find(agent, text) {
  const file = join(home, FILES[agent]);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return findSettings(agent, [file], { onlyNamed: true });
}
const given = (agent, text) => settingsFor(find(agent, text), bareEntry("ghidra"), []);
const copyOf = (agent, text) => given(agent, text).conditions.files[0].content;
const fixed = (agent, text) => suggestFor(find(agent, text), [SERVER]).found.files[0];

test.for([
  ["claude", `{\n// ${KEY},\n"a": 1}`],
  ["codex", `# args = [\n#   "--token",\n#   "${SECRET}",\n# ]\n`],
  ["codex", `# env = { GHIDRA_TOKEN   = '${SECRET}' }\n`],
])("a secret in a comment of %s reaches neither the agent nor the suggestion", ([agent, text]) => {
  expect(copyOf(agent, text)).toBe(text.replace(SECRET, "redacted"));
  const found = find(agent, text);
  saveSuggestion(found, suggestFor(found, [SERVER]), home);
  for (const file of [FILES[agent], `${agent}.diff`]) {
    expect(readFileSync(join(home, "settings", file), "utf8")).not.toContain(SECRET);
  }
});

test.for([
  `[shell_environment_policy.set]\nGH_TOKEN = "${SECRET}"\nCI = "1"\n`,
  `[env]\nGH_TOKEN = "${SECRET}"\nCI = "1"\n`,
  `[profiles.p.shell_environment_policy.set]\nGH_TOKEN = "${SECRET}"\nCI = "1"\n`,
  `[shell_environment_policy]\nset = { GH_TOKEN = "${SECRET}", CI = "1" }\n`,
])("a key that Codex's shell would be given is left out of %j", (text) => {
  const copy = copyOf("codex", text);
  expect(copy).not.toContain(SECRET);
  expect(copy).toContain('CI = "1"');
});

test("a setting that only looks like a secret stays", () => {
  const text = "model_auto_compact_token_limit = 10_000_000\n";
  expect(copyOf("codex", text)).toBe(text);
});

test("a repeated key is named, and the secret under it is masked", () => {
  const { conditions, notes } = given("claude", `{${KEY},\n"env": {}}`);
  expect(JSON.stringify(conditions)).not.toContain(SECRET);
  expect(notes.join()).toContain('has the repeated key "env" in line 2');
});

test.for([
  ["claude", '{"mcpServers": {"a": {"command": "a"}}, "mcpServers": {}}', "has mcpServers twice"],
  ["claude", `{"a": 1}\n{${KEY}}`, ":2: cannot be parsed"],
  ["claude", `{"permissions": {"allow": [],\n${KEY}}`, ":2: cannot be parsed"],
  ["claude", `{"a": 1,\n${KEY.replaceAll('"', "'")}}`, ":2: cannot be parsed"],
  [
    "claude",
    '{"mcpServers": {"a":\n{"command": "C:\\Users"}}}',
    "Line 2 has a syntax error (invalid escape character)",
  ],
  ["codex", `[[mcp_servers]]\nenv = { TOKEN = "${SECRET}" }`, "mcp_servers is a list"],
])("%s is not given %j", ([agent, text, message]) => {
  expect(() => copyOf(agent, text)).toThrow(message);
});

test("an only key is cut with its trailing comma", () => {
  expect(copyOf("opencode", '{"mcp": {"other": {"url": "a",},},}')).toBe('{"mcp": {},}');
});

test("a file in which servers may be missed is named, and one that is read in full is not", () => {
  expect(unreadable(find("codex", '[mcp_servers.ghidra]\ncommand = "C:\\Users"')).join()).toMatch(
    /config.toml:2 has a syntax error \(.+\), so a server/,
  );
  for (const text of ["", '\uFEFF{ // Mine\r\n"a": 1,}']) expect(unreadable(find("claude", text))).toEqual([]);
});

test.for([
  [
    "codex",
    '\uFEFF# rename\n[mcp_servers]\nother.enabled_tools = ["rename"]\nghidra = { enabled_tools = [\n"rename"] }',
    5,
  ],
  ["claude", '{"permissions": {"allow": ["a"]},\n"permissions": {"allow": ["rename"]}}', 2],
])("the line of %s's rule is that of the rule in force", ([agent, text, line]) => {
  expect(new RuleFinder(find(agent, text), "ghidra").forTool("rename").place).toMatch(new RegExp(`:${line}$`));
});

test.for([
  '# Mine\nratio = 1.0\nmcp_servers.ghidra.command = "a"\nfeatures.other = true',
  '# Mine\nratio = 1.0\n[mcp_servers]\nghidra.command = "a"\n',
  '# Mine\r\nratio = 1.0\r\n[mcp_servers]\r\n"ghidra" = { command = "a", enabled_tools = ["rename"] }\r\n',
  '# Mine\nratio = 1.0\nfeatures = {}\nmcp_servers = { ghidra.command = "a" }',
])("a fix leaves the rest of %j as it is written", (toml) => {
  const { text, value } = fixed("codex", toml);
  expect(text).toMatch(/# Mine\r?\nratio = 1\.0/);
  expect(value).toMatchObject({
    mcp_servers: { ghidra: { command: "a", enabled_tools: ["get"] } },
    features: { shell_tool: false },
  });
});

test("a fix keeps the comments among the rules, and puts its own rules last", () => {
  const { text, value } = fixed(
    "opencode",
    '{"permission": {\n// Mine\n"edit": "ask", // Why\n"bash": "allow",\n"*": "allow",\n}}',
  );
  expect(text).toMatch(/\/\/ Mine.*\/\/ Why/s);
  expect(Object.keys(value.permission)).toEqual(["edit", "*", "ghidra_*", "ghidra_get", "bash", "task"]);
  expect(fixed("claude", '{"permissions": {"deny": [\n// Mine\n"a"]}}').text).toContain("// Mine");
});

test.for([
  '"bash": "ask"',
  '"bash": "ask",',
  '"a": "ask", // Mine\n"bash": "ask"\n',
  '// Mine\n"bash": "ask", "a": "ask"',
])("a rule that the fix replaces leaves valid JSON behind: %j", (rules) => {
  const { text, value } = fixed("opencode", `{"permission": {${rules}}}`);
  expect(value.permission.bash).toBe("deny");
  expect(text.includes("// Mine")).toBe(rules.includes("// Mine"));
  expect(readSettings("a.json", text, { isStrict: !rules.endsWith(",") }).mistake).toBeUndefined();
});

test("a fix indents as the file does, and keeps a rule that lacks its list", () => {
  const { text, value } = fixed("claude", '{\n\t"permissions": {\n\t\t"deny": "WebFetch"\n\t}\n}');
  expect(text).not.toMatch(/^\t* /m);
  expect(value.permissions.deny).toContain("WebFetch");
});

test.for([
  ["claude", "[]", "the file is not a mapping"],
  ["claude", '{"permissions": null}', "permissions is not a mapping"],
  ["claude", '{"a": 1\n"b": 2}', ":2: has a syntax error (comma expected)"],
  ["claude", '{"permissions": {},\n"permissions": {}}', ':2: has the repeated key "permissions"'],
  ["codex", "a = b", ":1: has a syntax error"],
  ["codex", "features = true", "features is not a mapping"],
])("no fix is merged into %s's %j", ([agent, text, message]) => {
  expect(() => fixed(agent, text)).toThrow(message);
});

test.for([
  ["claude", '{"permissions": {"deny": ["mcp__ghidra__rename",\n"mcp__ghidra__renam"]}}', ["mcp__ghidra__renam:2"]],
  ["claude", '{"permissions": {"ask": ["mcp__ghidra-mcp__rename", "mcp__ghidra"]}}', ["mcp__ghidra-mcp__rename:1"]],
  ["claude", '{"permissions": {"deny": ["Read(./ghidra/**)", "Bash", "mcp__ida__x", "mcp__ghidra__re*"]}}', []],
  [
    "codex",
    '[mcp_servers.ghidra]\ndisabled_tools = ["rename", "Get"]\n[mcp_servers.b]\ndisabled_tools = ["x"]',
    ["Get:2"],
  ],
  ["opencode", '{"permission": {"ghidra_*": "ask", "ghidra.get": "deny", "bash": "deny"}}', ["ghidra.get:1"]],
  ["opencode", '{"mcp": {"ghidra_old": {"url": "a"}}, "permission": {"ghidra_old_get": "deny"}}', []],
])("of %s's rules %s, those that are meant for the server and fit none of its tools are %j", ([agent, text, found]) => {
  const misses = new RuleFinder(find(agent, text), "ghidra").misses(["get", "rename"]);
  expect(misses.map((rule) => `${rule.text}:${rule.place.split(":").at(-1)}`)).toEqual(found);
});

test("a fix for Claude Code puts the reads in the place of a rule that allows the whole server", () => {
  const allow = ["mcp__ghidra", "Read", "mcp__ghidra__*", "mcp__other"];
  const { value } = fixed("claude", JSON.stringify({ permissions: { allow } }));
  expect(value.permissions.allow).toEqual(["Read", "mcp__other", "mcp__ghidra__get"]);
});
