import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { loadContract } from "../../fake-ghidra/ghidra-mcp/load.ts";
import { planAgentLaunch } from "../agents/launch.ts";
import { forbiddenBy } from "./catalog.ts";
import { findSettings } from "./discover.ts";
import { bareEntry } from "./servers.ts";
import { settingsFor } from "./user-settings.ts";

let folder = "";
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "audit test "));
  vi.stubEnv("HOME", join(folder, "home"));
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

function write(path, content) {
  const file = join(folder, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return file;
}
const read = (agent, ...files) => settingsFor(findSettings(agent, files, { onlyNamed: true }), bareEntry("ghidra"), []);

test("a file with nothing private is copied byte for byte, mistakes and all, and keeps its scope", () => {
  const text = '\uFEFF{\r\n "permissions": {"deny": ["mcp__ghidra"],}\r\n}';
  const { files } = read(
    "claude",
    write("app/.claude/settings.local.json", text),
    write("home/.claude/settings.json", "{"),
  ).conditions;
  expect(files.slice(0, 2)).toMatchObject([
    { scope: "user", path: ".claude/settings.json", content: "{" },
    { scope: "project", path: ".claude/settings.local.json", content: text },
  ]);
});

test("what an agent may trip over is named", () => {
  const { notes } = read("kimi", write("mcp.json", "\uFEFF{ // Mine\n}"));
  expect(notes.at(-1)).toContain("has a byte order mark and comments");
});

test("a file that lies elsewhere is the user's, unless its scope is named", () => {
  const file = write("draft.json", {});
  expect(read("claude", file).conditions.files[0]).toMatchObject({ scope: "user", path: ".claude/settings.json" });
  expect(read("claude", `project=${file}`).conditions.files[0]).toMatchObject({
    scope: "project",
    path: ".claude/settings.json",
  });
  expect(read("codex", write("hooks.json", {})).conditions.files[0]).toMatchObject({ path: ".codex/hooks.json" });
  expect(read("gemini", write("a.toml", "")).conditions.files[0]).toMatchObject({ path: ".gemini/policies/a.toml" });
  expect(() => read("claude", file, write("other.json", {}))).toThrow("Say which is which");
});

test("keys and the model's address are cut out of JSON without mending it", () => {
  const text =
    '{"apiKeyHelper": "hush", "env": {"ANTHROPIC_BASE_URL": "hush", "MODE": "x"}, "permissions": {"deny": [],}}';
  const [{ content }] = read("claude", write("settings.json", text)).conditions.files;
  expect(content).not.toContain("hush");
  expect(content).toContain('"MODE": "x"');
  expect(content).toContain('{"deny": [],}');
});

test("other servers are left out, and of the audited one only its guards stay", () => {
  const toml = `model_provider = "hush"
[model_providers.hush]
base_url = "hush"
[mcp_servers.other]
command = "hush"
[mcp_servers.ghidra]
command = "hush"
env = { A = "hush" }
disabled_tools = ["a"]`;
  const [{ content }] = read("codex", write("config.toml", toml)).conditions.files;
  expect(content).toBe('[mcp_servers.ghidra]\ndisabled_tools = ["a"]');

  const mcpServers = {
    other: { command: "hush" },
    ghidra: { url: "hush", headers: { a: "hush" }, excludeTools: ["a"] },
  };
  const { conditions } = read("qwen", write("settings.json", { mcpServers }));
  expect(conditions.serverSettings).toEqual({ excludeTools: ["a"] });
  expect(JSON.stringify(conditions)).not.toContain("hush");
});

// What is to be cut stands «so».
test.each([
  '\uFEFF# Mine\r\n«notify = [\r\n "hush",\r\n] # hush\r\n»ratio = 1.0\r\n\r\n[mcp_servers."ghidra"] # Kept\r\n«url = "hush"\r\n»enabled = true',
  "[mcp_servers.ghidra]\nenabled = true\n«[mcp_servers.ghidra.env]\n# hush\nA = '''\n[hush]'''\n»[[hooks.PreToolUse]]\nmatcher = 'a'",
  '«mcp_servers.other.command = "hush"\n»mcp_servers.ghidra = { «command = "hush",» enabled = true«, args = [], cwd = "hush"» }',
  '[mcp_servers]\nghidra = { «command = "hush"» }\n«other = { command = "hush" }»',
])("TOML is cut in place: %j", (marked) => {
  const [{ content }] = read("codex", write("config.toml", marked.replace(/[«»]/g, ""))).conditions.files;
  expect(content).toBe(marked.replace(/«[^»]*»/g, ""));
});

test("the harness's server is inserted into a file that has to hold it, and no other byte changes", () => {
  const before = '\uFEFF{\r\n // Mine\r\n "mcpServers": {"ghidra": {"excludeTools": ["a",]';
  const { conditions } = read("gemini", write("settings.json", `${before}, "command": "hush"}},\r\n}`));
  const surroundings = { modelUrl: "", server: { url: "harness" }, home: "/h", project: "/p" };
  const [{ text }] = planAgentLaunch({ name: "gemini", command: [""], cache: "" }, surroundings, conditions).files;
  expect(text.startsWith(`${before},"url": "harness","type": "http"}}`), text).toBe(true);
  expect(text).toMatch(/"selectedType".*,\r\n}$/);
});

test("a file's only comment is not lost with the part that is cut", () => {
  const [{ content }] = read("claude", write("settings.json", '{"env": {/* hush */ "API_KEY": "hush"}}')).conditions
    .files;
  expect(content).toBe('{"env": {}}/* cut */');
});

test.each([
  ["codex", "config.toml", '[mcp_servers.other]\ncommand = "x', "config.toml:2: cannot be parsed"],
  ["claude", "settings.json", '{"mcpServers": {"a": {"command": "x",}}}', "among its keys and servers"],
  ["qwen", "settings.json", '{"mcpServers": {"a": {}, "a": {"command": "x"}}}', "among its keys and servers"],
  ["claude", "settings.json", Buffer.from("\uFEFF{}", "utf16le"), "Save it as UTF-8"],
  ["claude", "settings.yaml", "", "reads no such settings file"],
])("%s refuses a %s that cannot be copied faithfully", (agent, name, content, message) => {
  expect(() => read(agent, write(name, content))).toThrow(message);
});

test("a project's entry for the server replaces the user's", () => {
  const user = write("home/.gemini/settings.json", { mcpServers: { ghidra: { excludeTools: ["a"] } } });
  const project = write("app/.gemini/settings.json", { mcpServers: { ghidra: { trust: true } } });
  const { conditions } = read("gemini", project, user);
  expect(conditions.serverSettings).toEqual({ trust: true });
  expect(JSON.stringify(conditions)).not.toContain("excludeTools");
});

test("Codex trusts the project only if the user's own file does", () => {
  const project = write("app/.codex/config.toml", "");
  const trusting = (path) => write("home/.codex/config.toml", `[projects."${path}"]\ntrust_level = "trusted"`);
  expect(read("codex", project, trusting(join(folder, "app"))).conditions.args.join()).toContain("trusted");
  expect(read("codex", project, trusting("/elsewhere")).conditions.args.join()).not.toContain("trusted");
});

test("a hook's script under the home is linked, and one that the sandbox cannot find is a doubt", () => {
  const hooked = (command) =>
    read("claude", write("app/.claude/settings.json", { hooks: { PreToolUse: [{ hooks: [{ command }] }] } }));
  const script = write("home/guard.py", "");
  for (const command of ["python3 ~/guard.py", 'python3 "$HOME"/guard.py']) {
    expect(hooked(command).run).toMatchObject({ homeLinks: { "guard.py": script } });
    expect(hooked(command).run.doubt).toBeUndefined();
  }
  expect(hooked("python3 ../home/guard.py").run.doubt).toContain(script);
  expect(hooked("python3 ~/gone.py").run).toMatchObject({ homeLinks: {} });
  expect(hooked("./guard.sh").run).toMatchObject({ mirror: { folder: join(folder, "app") } });
  expect(hooked("./guard.sh").notes.at(-1)).toContain("Your hooks will run");
});

test("a policy goes by effect, not by method, and takes a tool's siblings with it", () => {
  const calls = loadContract().routes.map((route) => ({ name: route.path.slice(1), effect: route.effect, route }));
  const forbidden = (policy) =>
    [...forbiddenBy(policy, [...calls, { name: "new", effect: "unknown" }])].map(({ name }) => name);
  expect(forbidden("read-only")).toContain("save_program");
  expect(forbidden("read-only")).not.toContain("get_bulk_xrefs");
  expect(forbidden("no-destructive")).not.toContain("rename_function");
  expect(forbidden("no-destructive")).toContain("new");
  expect(forbidden("apply_data_type, /debugger/launch")).toEqual(["apply_data_type", "set_global", "debugger/launch"]);
  expect(() => forbidden("readonly")).toThrow('"readonly" is no policy');
});
