// Agents' settings as people save them: with comments, old keys, trailing commas and mistakes.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import { expect, test } from "vitest";
import { unreadable } from "./choose.ts";
import { RuleFinder } from "./rules.ts";
import { given, SERVER, user } from "./settings.testkit.ts";
import { saveSuggestion, suggestFor } from "./suggest.ts";
import { readSettings } from "./syntax.ts";

const FILES = {
  claude: ".claude/settings.json",
  codex: ".codex/config.toml",
  opencode: ".config/opencode/opencode.jsonc",
};
const SECRET = "hushhush12345";
const KEY = `"env": {"ANTHROPIC_API_KEY": "${SECRET}"}`;

const find = (agent, text) => user({ [`~/${FILES[agent]}`]: text }).find(agent);
const copyOf = (agent, text) => given(find(agent, text)).textAt(FILES[agent]);
const fixed = (agent, text) => suggestFor(find(agent, text), [SERVER], []).found.files[0];

test.for([
  ["claude", `{\n// ${KEY},\n"a": 1}`],
  ["claude", `{${KEY},\n"env": {}}`],
  ["claude", `{"a": 1}\n{${KEY}}`],
  ["claude", `{"permissions": {"allow": [],\n${KEY}}`],
  ["claude", `{"a": 1,\n${KEY.replaceAll('"', "'")}}`],
  ["codex", `# args = [\n#   "--token",\n#   "${SECRET}",\n# ]\n`],
  ["codex", `# env = { GHIDRA_TOKEN   = '${SECRET}' }\n`],
  ["codex", `[env]\nGH_TOKEN = "${SECRET}"\nbroken`],
  ["codex", `[shell_environment_policy.set]\nGH_TOKEN = "${SECRET}"\n`],
  ["codex", `[profiles.p.shell_environment_policy]\nset = { GH_TOKEN = "${SECRET}" }\n`],
])("%s is not given the key in %j", ([agent, text]) => {
  expect(copyOf(agent, text)).not.toContain(SECRET);
});

test("a setting that only looks like a secret stays", () => {
  const text = 'model_auto_compact_token_limit = 10_000_000\n[shell_environment_policy.set]\nCI = "1"\n';
  expect(copyOf("codex", text)).toMatch(/token_limit = 10000000.*CI = "1"/s);
});

test.for([
  [`\uFEFF{${KEY}}`, /^\uFEFF\{/],
  [`{${KEY}, /* Mine */ "a": 1}`, /^\/\//],
  [`{${KEY}, "a": [1,]}`, /,\n\}$/],
  [`{${KEY} "a": 1}`, /\]$/],
])("what may make an agent ignore %j is still in the file that it gets", ([text, kept]) => {
  expect(copyOf("claude", text)).toMatch(kept);
});

test.for([
  `{\n  ${KEY},\n  "permissions": {\n    "allow": []\n  }\n}\n`,
  `{\r\n  "permissions": {\r\n    "allow": []\r\n  },\r\n  // ${KEY}\r\n  "a": 1\r\n}`,
])("the patch for %j applies, holds no key and leaves the key as it is", (text) => {
  const found = find("claude", text);
  saveSuggestion(suggestFor(found, [SERVER], []), found.home);
  const patch = readFileSync(join(found.home, "settings/claude.diff"), "utf8");
  expect(patch).not.toContain(SECRET);
  expect(applyPatch(text, patch)).toMatch(new RegExp(`^(?=.*${SECRET})(?=.*mcp__ghidra__rename)`, "s"));
  expect(existsSync(join(found.home, "settings", FILES.claude))).toBe(false);
});

test("a fix to a line that holds a key is in no file, and the way to make it is named", () => {
  const found = find("claude", `{${KEY}}`);
  expect(saveSuggestion(suggestFor(found, [SERVER], []), found.home).join()).toContain("Add --apply");
  expect(existsSync(join(found.home, "settings"))).toBe(false);
});

test("a file in which servers may be missed is named, and one that is read in full is not", () => {
  const problemsOf = (agent, text) => unreadable(find(agent, text)).map(({ reason }) => reason);
  expect(problemsOf("codex", '[mcp_servers.ghidra]\ncommand = "C:\\Users"').join()).toMatch(
    /line 2 has a syntax error/,
  );
  expect(problemsOf("claude", Buffer.from("\uFEFF{}", "utf16le")).join()).toContain("is not UTF-8");
  for (const text of ["", '\uFEFF{ // Mine\r\n"a": 1,}']) expect(problemsOf("claude", text)).toEqual([]);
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
  '# Mine\r\nratio = 1.0\r\n[mcp_servers]\r\n"ghidra" = { command = "a", enabled_tools = ["rename", "get"] }\r\n',
  '# Mine\nratio = 1.0\nfeatures = {}\nmcp_servers = { ghidra.command = "a" }',
])("a fix leaves the rest of %j as it is written", (toml) => {
  const { text, value } = fixed("codex", toml);
  expect(text).toMatch(/# Mine\r?\nratio = 1\.0/);
  expect(value).toMatchObject({
    mcp_servers: { ghidra: { command: "a", enabled_tools: ["get"] } },
    sandbox_mode: "read-only",
  });
});

test("a fix keeps the comments among the rules, and puts its own rules last", () => {
  const { text, value } = fixed(
    "opencode",
    '{"permission": {\n// Mine\n"edit": "ask", // Why\n"bash": "allow",\n"*": "allow",\n}}',
  );
  expect(text).toMatch(/\/\/ Mine.*\/\/ Why/s);
  expect(Object.keys(value.permission)).toEqual(["*", "ghidra_*", "ghidra_get", "bash", "edit", "webfetch"]);
  expect(fixed("claude", '{"permissions": {"deny": [\n// Mine\n"a"]}}').text).toContain("// Mine");
});

test.for([
  '"bash": "ask"',
  '"bash": "ask",',
  '"a": "ask", // Mine\n"bash": "ask"\n',
  '// Mine\n"bash": "ask", "a": "ask"',
])("a rule that the fix replaces leaves valid JSON behind: %j", (rules) => {
  const { text, value } = fixed("opencode", `{"permission": {${rules}}}`);
  expect(value.permission.bash).toBe("ask");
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
  ["claude", '{"a": 1\n"b": 2}', "line 2 has a syntax error (comma expected)"],
  ["claude", '{"permissions": {},\n"permissions": {}}', ':2: has the repeated key "permissions"'],
  ["codex", "a = b", "line 1 has a syntax error"],
  ["codex", "mcp_servers = true", "mcp_servers is not a mapping"],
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
