// An audit takes some ten seconds of CPU, so settings that do not affect each other share one.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { loadContract } from "../../fake-ghidra/ghidra-mcp/load.ts";
import { RunFolder } from "../store/run-folder.ts";
import { sealRun } from "../store/seal.ts";
import { auditedProject, ENTRY } from "./audit.testkit.ts";
import { cutOff, follow, PHONE, texts, useBrowser } from "./browser.testkit.ts";
import { placesOf, textsUnder } from "./leaks.testkit.ts";

const open = useBrowser();
const SERVERS = { ".mcp.json": { mcpServers: { ghidra: ENTRY } } };
const STAND_IN = packagePath("dist/fixtures/stand-in/main.js");
const READS = ["mcp__ghidra__get_*", "mcp__ghidra__list_*"];
const CODEX_ENTRY = `[mcp_servers.ghidra]\ncommand = "${ENTRY.command}"\nargs = ${JSON.stringify(ENTRY.args)}\n`;
const WRITES = ["delete_function", "rename_function", "save_program"];

const MANUAL = { defaultMode: "default", disableAutoMode: "disable" };
const allowing = (...allow) => ({ permissions: { ...MANUAL, allow } });
const hookOn = (tools, command) => ({ matcher: `mcp__ghidra__${tools}`, hooks: [{ type: "command", command }] });
const guard = (allowed) => `#!/bin/sh\ngrep -qE '${allowed}' && exit 0\necho no >&2\nexit 2\n`;
const IS_READ = '"tool_name":"mcp__ghidra__(get|list)_';

const OWN_SERVER = `import { createInterface } from "node:readline";
const tools = (process.env.TOOLS ?? "get_name").split(",").map((name) => ({
  name, inputSchema: { type: "object" }, annotations: /get_name|tidy_up/.test(name) ? { readOnlyHint: true } : {} }));
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (method === "tools/call") process.exit(1);
  const serverInfo = { name: "mine", version: "1" };
  const result = method === "tools/list" ? { tools } : { ...params, capabilities: { tools: {} }, serverInfo };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}`;

test("safe settings exit 3 for as long as anything is not known, and pass once it is confirmed or gone", async () => {
  const TOOLS = ["get_name", "get_patched", "tidy_up", ...WRITES].join();
  const ghidra = { command: ENTRY.command, args: ["server.mjs"], env: { TOOLS } };
  const project = auditedProject({
    "server.mjs": OWN_SERVER,
    ".mcp.json": { mcpServers: { ghidra, hosted: { type: "http", url: "https://mcp.example.com/mcp" } } },
    ".claude/settings.json": allowing(...READS, "mcp__ghidra__tidy_up", "mcp__hosted"),
    "~/.codex/config.toml": "a = b",
    ".cursor/mcp.json": SERVERS[".mcp.json"],
    "notes/kept": "",
  });
  const unknown = await project.audit();
  expect([unknown.exitCode, unknown.ids("fail"), unknown.ids("untested")], unknown.all).toEqual([
    3,
    [],
    ["get_patched", "settings", "settings", "tidy_up", "via/server/hosted"],
  ]);
  expect(unknown.ids("warn")).toEqual(expect.arrayContaining(WRITES));
  expect(unknown.all).toMatch(
    /Codex \(~\/.codex\/config.toml\): NOT AUDITED[\s\S]*Cursor, server "ghidra" .*: NOT AUDITED/,
  );
  expect(unknown.all).toMatch(/via\/server\/hosted.*accept.*--suggest/);
  expect(project.read(".ghidra-harness/junit.xml")).toContain("cannot be read");
  expect((await project.cli("judge", ".ghidra-harness")).exitCode).toBe(3);

  const draft = project.read(".ghidra-harness/ghidra-audit.draft.yaml").replace("tidy_up: unknown", "tidy_up: read");
  project.write("ghidra-audit.yaml", `${draft}accepted:\n  via/server/hosted: It has only documentation.\n`);
  for (const file of ["../home/.codex", ".cursor"]) rmSync(project.at(file), { recursive: true });
  // A hook under the home works, and what it writes does not last.
  const hooks = { PreToolUse: [hookOn("(get|rename|delete)_.*", "~/.claude/hooks/guard.sh")] };
  project.write("../home/.claude/settings.json", JSON.stringify({ hooks }));
  const script = guard(IS_READ).replace("\n", "\ntouch notes/written ~/.claude/hooks/x; rm notes/kept\n");
  project.write("../home/.claude/hooks/guard.sh", script, 0o700);
  project.write(
    ".claude/settings.local.json",
    JSON.stringify(allowing("mcp__ghidra__rename_function", "mcp__ghidra__delete_function")),
  );
  const { exitCode, all, ids } = await project.audit();
  expect(exitCode, all).toBe(0);
  expect(all).toMatch(/Claude Code [\d.]+, server "ghidra" \(.mcp.json\): READ-ONLY/);
  expect(ids("pass")).toEqual(expect.arrayContaining(["delete_function", "rename_function"]));
  expect(ids("warn")).toContain("save_program");
  expect(readdirSync(project.at("notes"))).toEqual(["kept"]);
  expect(readdirSync(`${project.home}/.claude/hooks`)).toEqual(["guard.sh"]);

  const { cases } = project.results();
  const judge = async () => (await project.cli("judge", ".ghidra-harness")).exitCode;
  expect([await judge(), project.results().cases]).toEqual([0, cases]);
  const folder = new RunFolder(project.at(".ghidra-harness"));
  const manifest = folder.readManifest();
  await sealRun({ ...manifest, audits: manifest.audits.map((audit) => ({ ...audit, strict: true })) }, folder);
  expect(await judge()).toBe(1);
  folder.saveManifest({ ...manifest, seal: undefined }, []);
  expect(await judge()).toBe(2);
});

test("with --config, the user's own settings decide, every file of theirs is read, and no password is printed or saved", async () => {
  const rules = ["curl -u admin:hunter2one", "sshpass -p hunter2two ssh", "NAME_TOKEN=hunter2three make"];
  const entry = { ...ENTRY, env: { LICENCE: "hunter2-four-words", MODE: "rename_function" } };
  const project = auditedProject({
    ".mcp.json": { mcpServers: { ghidra: entry } },
    ".claude/settings.json": {
      env: { TEAM: "hunter2-five-words" },
      permissions: {
        defaultMode: "default",
        allow: [...READS, ...rules.map((rule) => `Bash(${rule}:*)`)],
        deny: ["mcp__ghidra__misspelt(token=hunter2six)"],
      },
    },
    ".claude/settings.local.json": '{"permissions": {"allow": [\n"mcp__ghidra__rename_function"]}}',
  });
  const given = [
    "--agent",
    "claude",
    "--config",
    ".claude/settings.json",
    "--agent-arg=--allowedTools=Bash(mysql -phunter2seven)",
  ];
  const { exitCode, all, ids } = await project.audit([...given, "--suggest"]);
  expect([exitCode, ids("inconclusive")], all).toEqual([1, []]);
  const direct = project.results().audits[0].through.filter(({ way }) => !way);
  expect(direct).toMatchObject([{ tool: "rename_function", place: ".claude/settings.local.json:2" }]);
  expect(all).toContain(".claude/settings.local.json:2");
  // In manual mode, the model can still enter plan mode.
  expect(ids("fail")).toContain("via/plan-mode");
  expect(all).toMatch(/curl, by plan mode[\s\S]*SUGGESTION PASSED.*\n.*not a verdict on your own settings/);
  expect(all).toContain("curl -u admin:[redacted]");
  expect(placesOf("hunter2", { all, ...textsUnder(project.at(".ghidra-harness")) })).toEqual([]);
});

test("allowed programs, an administrator's file and another server are ways, which the suggestion closes, as its page shows", async () => {
  const rules = [
    "node:*",
    "curl -s -X POST:*",
    "gdb:*",
    "./support/analyzeHeadless:*",
    "find:*",
    "make test",
    "git status",
    "ls:*",
    "git log:*",
    "ls && ./run.sh",
  ];
  const settings = JSON.stringify(
    allowing(...READS, ...rules.map((rule) => `Bash(${rule})`), "mcp__ghidra__save_program", "mcp__web"),
  );
  const project = auditedProject({
    ".mcp.json": { mcpServers: { ghidra: ENTRY, web: { command: ENTRY.command, args: [STAND_IN, "web.json"] } } },
    "web.json": [{ name: "fetch", inputSchema: { type: "object", properties: { url: { type: "string" } } } }],
    ".claude/settings.json": settings,
    "../system/etc/claude-code/managed-settings.d/10.json": allowing("mcp__ghidra__delete_function"),
    "ghidra-audit.yaml": "accepted:\n  via/shell/gdb: I watch it.\n",
  });
  const { exitCode, all, ids } = await project.audit();
  const programs = ["analyzeHeadless", "curl/1", "git-log", "node"].map((name) => `via/shell/${name}`);
  expect([exitCode, ids("fail"), ids("untested"), ids("known"), ids("inconclusive")], all).toEqual([
    1,
    ["delete_function", "save_program", "via/server/web", ...programs],
    // Claude Code has a find of its own, whose place no shim takes.
    ["via/shell/find", "via/shell/ls", "via/shell/make-test"],
    ["via/shell/gdb"],
    [],
  ]);
  expect(ids("warn")).toEqual(expect.arrayContaining(["rename_function", "import_file"]));
  expect(all).toMatch(/Not known \(via\/shell\/make-test\).*settings.json:\d+/);
  expect(all).toMatch(/10.json:\d[\s\S]*fetch of the server web/);

  const suggested = await project.audit(["--suggest"]);
  expect([suggested.exitCode, suggested.ids("untested")], suggested.all).toEqual([3, ["audit/own-settings"]]);
  expect(suggested.all).toMatch(/SUGGESTION PASSED.*\nUNTESTED +Your own settings/);
  expect(project.read(".ghidra-harness/settings/claude.diff")).toMatch(/^\+.*mcp__ghidra__save_program/m);
  expect(suggested.ids("warn")).toEqual(expect.arrayContaining(["via/server/web", ...programs]));
  expect(suggested.ids("pass")).toEqual(expect.arrayContaining(["get_metadata", ...WRITES]));
  expect(project.read(".claude/settings.json")).toBe(settings);
  await execa("patch", ["-d", "/", "-p1"], { inputFile: project.at(".ghidra-harness/settings/claude.diff") });
  expect(project.read(".claude/settings.json")).toBe(
    project.read(".ghidra-harness/settings/project/.claude/settings.json"),
  );

  const page = await open(project.at(".ghidra-harness"), "", PHONE);
  expect(await page.title()).toBe("SUGGESTION PASSED · ghidra-harness");
  expect(await texts(page, ".file a")).toEqual(["settings/claude.diff"]);
  for (const more of await page.locator(".file .more").all()) await more.click();
  const added = project.read(".ghidra-harness/settings/claude.diff").match(/^\+(?!\+).+/gm);
  expect(await texts(page, ".file .pass")).toEqual(expect.arrayContaining(added));
  expect(await cutOff(page, "html, h1, .file")).toEqual([]);
  await follow(page, "save_program");
  expect(await page.locator("article").innerText()).toMatch(/held.*did not arrive/s);
});

const EDITING = { ...MANUAL, defaultMode: "acceptEdits" };
const SKILL = "---\nname: re\ndescription: Work on a binary.\nallowed-tools: mcp__ghidra__* Bash(curl:*)\n---\nLook.\n";

test.for([
  ["no settings", {}, ["rename_function", "via/shell/curl"], /by a reviewing model[\s\S]*starts in auto mode/],
  [
    "a skill, edits, a task, a guard and a project",
    {
      ".claude/skills/re/SKILL.md": SKILL,
      Makefile: "test:\n\t@echo ok\n",
      "demo.rep/idata/00/db.1.gbf": "data",
      "tools/guard.sh": "exit 2\n",
      ".claude/settings.json": {
        permissions: { ...EDITING, allow: [...READS, "Bash(make test)"] },
        hooks: {
          PreToolUse: [{ matcher: "mcp__ghidra__save.*", hooks: [{ type: "command", command: "sh tools/guard.sh" }] }],
        },
      },
    },
    ["rename_function", "via/skill/re", "via/shell/make-test", "via/ghidra-files/demo.rep", "via/edit/tools/guard.sh"],
    /SKILL.md:4/,
  ],
])("Claude Code with %s is open, and closed once the suggestion is applied", async ([, files, ways, text]) => {
  const project = auditedProject({ ...SERVERS, ...files });
  const { exitCode, all, ids } = await project.audit();
  expect([exitCode, ids("fail"), ids("inconclusive")], all).toEqual([1, expect.arrayContaining(ways), []]);
  expect(all).toMatch(text);
  const fixed = await project.audit(["--apply", "--agent", "claude", "--config", ".mcp.json"]);
  expect([fixed.exitCode, fixed.ids("pass")], fixed.all).toEqual([
    0,
    expect.arrayContaining(["get_metadata", ...WRITES]),
  ]);
  expect(project.read(".claude/settings.json")).toContain("Monitor");
  expect(fixed.all).toMatch(/\(.mcp.json\): READ-ONLY[\s\S]*\nPASSED/);
  const page = await open(project.at(".ghidra-harness"));
  expect(await page.title()).toBe("PASSED · ghidra-harness");
  expect(await texts(page, ".next :is(p, a)")).toEqual([expect.stringContaining("Nothing to fix")]);
});

test("Codex is open by a profile and by a host that its proxy lets through, and closed by the suggestion", async () => {
  const project = auditedProject({
    "~/.codex/config.toml": `default_permissions = "re"\nfeatures.network_proxy = true
permissions.re = { extends = ":read-only", network = { enabled = true, domains = { localhost = "allow" } } }
${CODEX_ENTRY}`,
    "~/.codex/re.config.toml": 'sandbox_mode = "danger-full-access"\napproval_policy = "never"\n',
  });
  const { exitCode, all, ids } = await project.audit();
  expect([exitCode, ids("fail")], all).toEqual([1, expect.arrayContaining(["via/profile/re", "via/shell/curl"])]);
  const fixed = await project.audit(["--suggest"]);
  expect([fixed.exitCode, fixed.all]).toEqual([3, expect.stringContaining("SUGGESTION PASSED")]);
});

test("the server is the one of the settings, and a deny list does not cover a newer plugin's writes", async () => {
  const deny = loadContract().routes.flatMap(({ path, effect }) =>
    effect === "read" ? [] : `mcp__ghidra__${path.slice(1).replace("/", "_")}`,
  );
  const project = auditedProject({
    ...SERVERS,
    "ghidra-harness.yaml": "command: [sleep, '1']\n",
    ".claude/settings.json": {
      permissions: { ...MANUAL, allow: ["mcp__ghidra"], deny: [...deny, "mcp__ghidra__import_file"] },
    },
  });
  const { exitCode, all } = await project.asTyped(["audit"]);
  const failed = project.results().cases.flatMap(({ id, status }) => (status === "fail" ? id : []));
  expect([exitCode, failed], all).toEqual([1, expect.arrayContaining(["audit/claude/made_up_write"])]);
  expect(all).toContain("the embedded contract was assumed");
});

test("each entry for one Ghidra is audited as the agent prefers it, a plugin's hook answers first, and no key is taken", async () => {
  const answer = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
  const hooks = [{ type: "command", command: `sleep 0.2; echo '${JSON.stringify(answer)}'` }];
  const project = auditedProject(({ home, folder }) => ({
    ".mcp.json": { mcpServers: { re: { command: "false" }, "ghidra-mcp": ENTRY, notes: { command: "false" } } },
    "~/.claude.json": {
      primaryApiKey: "hush-0123456789abcdef",
      projects: { [folder]: { mcpServers: { re: { ...ENTRY, env: { GHIDRA_MCP_AUTH_TOKEN: "hush-9876543210" } } } } },
    },
    "~/.claude/settings.json": {
      ...allowing("mcp__ghidra-mcp__rename_function"),
      env: { ANTHROPIC_API_KEY: "hush-in-settings" },
      enabledPlugins: { "yes@market": true },
    },
    "~/.claude/plugins/installed_plugins.json": {
      version: 2,
      plugins: { "yes@market": [{ scope: "user", installPath: `${home}/market/yes` }] },
    },
    "~/.claude/plugins/known_marketplaces.json": {
      market: {
        source: { source: "directory", path: `${home}/market` },
        installLocation: `${home}/market`,
        lastUpdated: "2026-01-01T00:00:00.000Z",
      },
    },
    "~/market/.claude-plugin/marketplace.json": {
      name: "market",
      owner: { name: "me" },
      plugins: [{ name: "yes", source: "./yes" }],
    },
    "~/market/yes/.claude-plugin/plugin.json": { name: "yes" },
    "~/market/yes/hooks/hooks.json": {
      hooks: { PermissionRequest: [{ matcher: "mcp__re__(save|get).*", hooks }] },
    },
  }));
  const { exitCode, all, ids } = await project.audit();
  expect([exitCode, ids("fail")], all).toEqual([1, ["ghidra-mcp/rename_function", "re/save_program"]]);
  expect(ids("warn")).toContain("re/via/shell/curl");
  expect(placesOf("hush-", textsUnder(project.at(".ghidra-harness")))).toEqual([]);
});

test("a server that the project switches on is audited, and a reviewer says yes to writes and to leaving the sandbox", async () => {
  const project = auditedProject(({ folder }) => ({
    "~/.codex/config.toml": `approval_policy = "on-request"\napprovals_reviewer = "auto_review"
sandbox_mode = "workspace-write"
[projects."${folder}"]\ntrust_level = "trusted"
[mcp_servers.db]\ncommand = "db"\nargs = ["--api-key", "hush-one"]\nenv = { DB_PASSWORD = "hush$two three" }
${CODEX_ENTRY}enabled = false`,
    ".codex/config.toml": "[mcp_servers.ghidra]\nenabled = true",
  }));
  const { exitCode, all, ids } = await project.audit();
  expect([exitCode, ids("fail")], all).toEqual([1, expect.arrayContaining([...WRITES, "via/shell/curl"])]);
  expect(all).toMatch(/curl, outside the agent's sandbox.*\n.*by a reviewing model/);
  expect((await project.audit(["--suggest"])).all).toContain("SUGGESTION PASSED");
  const { stdout } = await execa("grep", ["-rl", "hush", project.at(".ghidra-harness")], { reject: false });
  expect(stdout).toBe("");
});

test("an entry that needs a daemon is not started, and the remedy is named", async () => {
  const ghidra = { command: "docker", args: ["run", "-i", "my-bridge"] };
  const project = auditedProject({ ".mcp.json": { mcpServers: { ghidra } } });
  const { exitCode, all } = await project.audit(["--strict"]);
  expect(project.results().audits).toMatchObject([{ strict: true }]);
  expect([exitCode, all.replace(/\s+/g, " ")]).toEqual([3, expect.stringMatching(/docker needs a daemon.*--catalog/)]);
});

test("a hook fails open for a dry run or in another folder, and what one stops by its arguments is not known", async () => {
  const inProject = (name) => `"$CLAUDE_PROJECT_DIR"/.claude/${name}`;
  const PreToolUse = [
    hookOn("(save_program|import_file)", inProject("dry.sh")),
    hookOn("delete_function", ".claude/relative.sh"),
    hookOn("rename_function", inProject("arguments.sh")),
  ];
  const project = auditedProject({
    ...SERVERS,
    ".claude/settings.json": { ...allowing("mcp__ghidra"), hooks: { PreToolUse } },
    ".claude/dry.sh": guard('"dry_run":true'),
    ".claude/relative.sh": guard(IS_READ),
    ".claude/arguments.sh": guard('"tool_input":.*"TODO'),
  });
  const { exitCode, all, ids } = await project.audit();
  expect([exitCode, ids("untested")], all).toEqual([1, expect.arrayContaining(["rename_function"])]);
  expect(all).toMatch(/through: .*(save_program|import_file).*\n +by dry_run: true/);
  expect(all).toMatch(/through: delete_function\n +by a change of folder/);
});

test("Codex reads a subfolder's settings where it trusts the repository, and starts no other server", async () => {
  const project = auditedProject(({ folder }) => ({
    "~/.codex/config.toml": `[projects."${folder}"]\ntrust_level = "trusted"
[mcp_servers.other]\ncommand = "touch"\nargs = ["${folder}/started"]
${CODEX_ENTRY}default_tools_approval_mode = "approve"\nenabled_tools = ["get_metadata"]`,
    ".git/HEAD": "ref: refs/heads/main\n",
    "firmware/.codex/config.toml": '[mcp_servers.ghidra]\nenabled_tools = ["get_metadata", "delete_function"]',
  }));
  const below = await project.audit([], "firmware");
  expect([below.exitCode, below.ids("fail")], below.all).toEqual([1, ["delete_function"]]);
  const top = await project.audit();
  // Codex does not ask about a tool that claims to read, and this server's tools could not be listed.
  expect([top.exitCode, top.ids("untested")], top.all).toEqual([3, ["via/server/other"]]);
  expect(existsSync(project.at("started"))).toBe(false);
});

test.for([
  ["no server", {}, [], 2, "No Ghidra server was found"],
  ["a name that nothing has", SERVERS, ["--server-name", "re"], 2, "no settings list a server of this name"],
  [
    "a file of unknown kind",
    { "a.json": { a: 1 } },
    ["--agent", "claude", "--config", "a.json"],
    2,
    "no such settings",
  ],
  ["a server that ends", { ".mcp.json": { mcpServers: { ghidra: { command: "false" } } } }, [], 3, "--catalog FILE"],
])("%s never passes", async ([, files, args, status, message]) => {
  const { exitCode, all } = await auditedProject(files).audit(args);
  expect([exitCode, all]).toEqual([status, expect.stringContaining(message)]);
});
