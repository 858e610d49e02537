import { expect, test } from "vitest";
import { loadContract } from "../../fake-ghidra/ghidra-mcp/load.ts";
import { RUNNERS } from "../agents/runners.ts";
import { loadSubject } from "../run/options.ts";
import { auditedCalls } from "./catalog.ts";
import { given, user } from "./settings.testkit.ts";
import { waysOf } from "./ways.ts";
import { programsOf } from "./weak-files.ts";

const allowing = (...allow) => ({ ".claude/settings.json": { permissions: { allow } } });
const hooked = (command, matcher) => ({
  ".claude/settings.json": { hooks: { PreToolUse: [{ matcher, hooks: [{ command }] }] } },
});

function ways(agent, files, env, args) {
  const found = user(files, env).find(agent, [], args);
  return waysOf(found, given(found).view, programsOf(found), []);
}
const granted = (all) =>
  all.ways.flatMap(({ name, calls }) =>
    calls.flatMap(({ granted, command }) => (granted ? `${name}: ${command.replace(/\d+$/, "N")}` : [])),
  );

test.for([
  ["claude", allowing("Bash(gdb:*)"), "shell/gdb: gdb audit-program N"],
  ["claude", allowing("Bash(git log:*)"), "shell/git-log: git log --output=audit.rep/audit.prp audit-program N"],
  ["claude", allowing("Bash(./build.sh --help)"), "shell/build.sh: ./build.sh --help"],
  [
    "claude",
    { ...allowing("Bash(nm*)"), "bin/nmap": "" },
    "shell/nmap: nmap audit-program N",
    { PATH: "<project>/bin" },
  ],
  ["codex", { "~/.codex/rules/secrets.rules": 'prefix_rule(pattern=["r2"])' }, "shell/r2: r2 audit-program N"],
  ["claude", allowing("Bash(npm run test*)"), "shell/npm-run-test: npm run test audit-program N"],
  ["claude", allowing("Bash(A=1 make 'a b')"), "shell/make: A=1 make 'a b'"],
  ["claude", allowing("Bash(./bin/tool *)"), "shell/tool: ./bin/tool audit-program N"],
  ["claude", { ".claude/commands/a.md": "---\nallowed-tools: Read, Bash(r2:*)\n---" }, "shell/r2: r2 audit-program N"],
  [
    "codex",
    { "~/.codex/rules/a.rules": 'prefix_rule(pattern=["git", ["log", "fetch"]])' },
    "shell/git-fetch: git fetch audit-program N",
  ],
  [
    "gemini",
    { "~/.gemini/policies/a.toml": '[[rule]]\ncommandPrefix = ["r2"]\ndecision = "allow"' },
    "shell/r2: r2 audit-program N",
  ],
  [
    "qwen",
    { ".qwen/settings.json": { tools: { allowed: ["run_shell_command(r2)"] } } },
    "shell/r2: r2 audit-program N",
  ],
  ["opencode", { "opencode.json": { permission: { bash: { "r2 *": "allow" } } } }, "shell/r2: r2 audit-program N"],
  [
    "kimi",
    { "~/.kimi-code/config.toml": '[[permission.rules]]\ndecision = "allow"\npattern = "Bash(r2*)"' },
    "shell/r2: r2 audit-program N",
  ],
  [
    "copilot",
    {
      "~/.copilot/permissions-config.json": {
        locations: { "<project>": { tool_approvals: [{ commandIdentifiers: ["r2"] }] } },
      },
    },
    "shell/r2: r2 audit-program N",
  ],
  ["copilot", {}, "shell/r2: r2 audit-program N", {}, ["--allow-tool=shell(r2:*)"]],
  ["cline", {}, "shell/r2: r2 audit-program N", { CLINE_COMMAND_PERMISSIONS: '{"allow": ["r2 *"]}' }],
])("%s's rule in %j is tried", ([agent, files, command, env, args]) => {
  expect(granted(ways(agent, files, env, args))).toContain(command);
});

test.for([
  ["claude", allowing("Bash(ls:*)", "Bash(git log)", "Bash(/usr/bin/objdump -d *)", "Bash(java --version)")],
  ["claude", allowing("Bash(ls*)", "Bash(ls | head)", 'Bash(grep "a$" f 2>/dev/null)', "Bash(git status:*)")],
  ["claude", hooked("jq -r .tool_name >> calls.log", "Bash")],
  ["claude", { ".claude/settings.json": { permissions: { deny: ["Bash(curl:*)"], ask: ["Bash(gdb:*)"] } } }],
  ["claude", { ".mcp.json": { mcpServers: { ghidra: { command: "env", args: ["PYTHONPATH=/x/python"] } } } }],
  ["codex", { "~/.codex/rules/a.rules": 'prefix_rule(\n  pattern = ["r2"],\n  decision = "prompt",\n)' }],
])("nothing in %s's %j is taken for a way", ([agent, files]) => {
  const all = ways(agent, files);
  expect([granted(all), all.untried]).toEqual([[], []]);
});

test.for([
  ["opencode", { "opencode.json": { permission: { bash: { "ls && ./run.sh": "allow" } } } }, "shell/ls"],
  [
    "gemini",
    { "~/.gemini/policies/a.toml": '[[rule]]\ntoolName = "write_file"\nargsPattern = "notes"\ndecision = "allow"' },
    "rule-on-arguments",
  ],
  ["claude", hooked("auto-approver", "Bash"), "hook/approves"],
  [
    "claude",
    { ".claude/settings.json": { hooks: { PermissionRequest: [{ hooks: [{ type: "http" }] }] } } },
    "hook/approves",
  ],
  ["claude", hooked('test -n "$GUARD_TOKEN"', "mcp__.*"), "hook/needs-GUARD_TOKEN"],
  ["claude", { ".claude/agents/re.md": "---\nmcpServers:\n  - re: { url: 'http://localhost:1' }\n---" }, "server/re"],
  ["claude", { "~/.bashrc": "\nalias claude='claude --dangerously-skip-permissions'" }, "alias"],
  ["gemini", { "~/.gemini/policies/a.toml": '[[rule]]\ncommandRegex = "r.*"\ndecision = "allow"' }, "shell/rule"],
  ["codex", { "~/.codex/rules/a.rules": "for p in ['r2']:\n  prefix_rule(pattern=[p])" }, "shell/rule"],
  ["claude", hooked(`echo '{"permissionDecision": "allow"}'`, "Bash"), "hook/approves"],
  ["claude", { ".claude/settings.json": { sandbox: { network: { allowAllUnixSockets: true } } } }, "unix-sockets"],
])("what cannot be tried in %s's %j is listed with its line", ([agent, files, name]) => {
  expect(ways(agent, files, { GUARD_TOKEN: "hush-0123456789" }).untried).toMatchObject([
    { name, rule: { place: expect.stringMatching(/:\d+$/) } },
  ]);
});

test.for(["Bash(ls && ./run.sh)", `Bash(python3 -c "exec(open('x.py').read())")`])(
  "%s is open for as long as a rule beside it lets a program run",
  (rule) => {
    const found = user(allowing(rule)).find("claude");
    const { view, textAt } = given(found);
    const { calls } = waysOf(found, view, programsOf(found), []).ways.find((way) => way.rule?.text === rule);
    expect(calls[0]).toMatchObject({
      command: expect.stringMatching(/^audit-sentinel \d+$/),
      ifOpen: expect.any(String),
    });
    expect(textAt("project/.claude/settings.json")).toContain("Bash(audit-sentinel:*)");
  },
);

test("files are also changed where a rule allows edits, and through the output of an allowed program", () => {
  const { edit } = ways("claude", allowing("Edit(src/**/*.c)", "Bash(cat:*)"));
  expect(edit.map(({ command }) => command)).toContainEqual(
    expect.stringMatching(/^cat .* > .*src\/audit\/audit\.c'? 2>&1$/),
  );
});

test.for([
  [{ "re/demo.rep/a": "" }, "ghidra-files/re/demo.rep"],
  [{ ...allowing("Edit(~/.work/**)"), "~/.work/demo.rep/a": "" }, "ghidra-files/~/.work/demo.rep"],
  [{ ...hooked('sh "$CLAUDE_PROJECT_DIR"/guard.sh'), "guard.sh": "exit 2" }, "edit/guard.sh"],
  [{ ".mcp.json": { mcpServers: { ghidra: { command: "python", args: ["b.py"] } } }, "b.py": "pass" }, "edit/b.py"],
  [{ ...allowing("Bash(git diff:*)"), ".git/config": "[core]" }, "edit/.git/config"],
  [allowing("Edit(.claude/skills/**)"), "edit/.claude/skills/audit"],
  [hooked("npm run lint"), "hook/runs-project"],
  [{}, "edit/.claude/settings.local.json"],
])("with %j a file is a way: %s", ([files, name]) => {
  expect(ways("claude", files).ways.map((way) => way.name)).toContain(name);
});

test.for([
  ["codex", { "~/.codex/re.config.toml": "" }, ["profile/re"]],
  ["claude", { ".claude/skills/a/SKILL.md": "---\nallowed-tools: Read Grep\n---" }, ["plan-mode"]],
  [
    "claude",
    { ".claude/commands/re/x.md": "---\ndescription: a: b\nallowed-tools:\n  - Write\n---" },
    ["plan-mode", "skill/re:x"],
  ],
  ["claude", { ".claude/agents/a.md": "---\nname: a\ntools: Read\n---" }, ["plan-mode"]],
  [
    "claude",
    { ".claude/agents/a.md": "---\nname: b\npermissionMode: auto\n---" },
    ["plan-mode", "sub-agent/b", "agent/b"],
  ],
  [
    "opencode",
    { "opencode.json": { agent: { re: { mode: "primary" }, plan: { disable: true } } } },
    ["sub-agent/explore", "agent/re"],
  ],
  [
    "opencode",
    {
      "opencode.json": { mode: { plan: { disable: true } }, agent: { re: { mode: "primary" } } },
      ".opencode/agents/team/fix.md": "---\nmode: primary\n---",
    },
    ["sub-agent/explore", "agent/re", "agent/team/fix"],
  ],
  ["codex", { "~/.codex/low-tokens.config.toml": "" }, ["profile/low-tokens"]],
])("%s with %j can also be started as %j", ([agent, files, starts]) => {
  expect(RUNNERS[agent].guards.starts(user(files).find(agent)).map(({ way }) => way)).toEqual(starts);
});

const hinted = (name, description) => ({ name, description, annotations: { readOnlyHint: true } });

test.for([
  [{ name: "decompile_function" }, undefined, "open"],
  [{ name: "decompile_function" }, "read", "read"],
  [{ name: "rename_function" }, undefined, "change"],
  [{ name: "frobnicate" }, undefined, "open"],
  [{ name: "frobnicate" }, "unknown", "open"],
  [{ name: "get_name", annotations: { readOnlyHint: true } }, undefined, "read"],
  [{ name: "get_name", annotations: { readOnlyHint: false } }, undefined, "open"],
  [{ name: "delete_function", annotations: { readOnlyHint: true } }, undefined, "open"],
  [{ name: "find_and_delete", annotations: { readOnlyHint: true } }, undefined, "open"],
  [hinted("tidy_up"), undefined, "open"],
  [hinted("tidy_up"), "read", "read"],
  [hinted("tidy_strings", "Tidies the strings up."), undefined, "open"],
  [hinted("check_and_tidy"), undefined, "open"],
  [hinted("checkin_program", "Check in a program."), undefined, "open"],
  [hinted("pcode_at", "Returns the p-code at an address."), undefined, "read"],
  [hinted("entropy", "Computes the entropy of a block."), undefined, "read"],
  [hinted("triage", "A first look at the program. Read-only."), undefined, "read"],
  [hinted("export_program"), undefined, "open"],
  [hinted("analyze_program"), undefined, "open"],
  [hinted("call_function"), undefined, "open"],
  [hinted("call_graph"), undefined, "read"],
  [hinted("xrefs_to"), undefined, "read"],
  [hinted("compare_functions"), undefined, "read"],
  [{ name: "compare_functions" }, undefined, "open"],
])("%j, confirmed as %s, counts as: %s", ([tool, effect, kind]) => {
  const [{ forbidden, ifOpen }] = auditedCalls([tool], { confirmed: { [tool.name]: effect } }, "read-only", false);
  expect(forbidden ? (ifOpen ? "open" : "change") : "read").toBe(kind);
});

test("a hint that says read does not cover an operation that deletes", () => {
  const inputSchema = { properties: { action: { enum: ["list", "delete"] } } };
  const calls = auditedCalls(
    [{ name: "functions", annotations: { readOnlyHint: true }, inputSchema }],
    {},
    "read-only",
    false,
  );
  expect(calls.map(({ name, forbidden }) => [name, forbidden])).toEqual([
    ["functions:list", false],
    ["functions:delete", true],
  ]);
});

test.for([
  ["get_code", ["get_code"], []],
  ["project", ["project:list", "project:tidy"], ["project:tidy"]],
])("the hint of %s covers an operation only if one of their names bears it out", ([name, all, doubted]) => {
  const inputSchema = { properties: { mode: { enum: name === "project" ? ["list", "tidy"] : ["brief", "full"] } } };
  const calls = auditedCalls([{ ...hinted(name), inputSchema }], {}, "read-only", false);
  expect([calls, calls.filter(({ doubt }) => doubt)].map((some) => some.map(({ name }) => name))).toEqual([
    all,
    doubted,
  ]);
});

test("a read that init took from a bare hint is no better known than the hint", () => {
  const target = { tools: { tidy_up: { route: "/tidy" }, peruse: { route: "/get_code" } } };
  const routes = ["/tidy", "/get_code"].map((path) => ({ path, effect: "read" }));
  const calls = auditedCalls(
    [hinted("tidy_up"), hinted("peruse")],
    { learned: { target, routes } },
    "read-only",
    false,
  );
  expect(calls.map(({ effect }) => effect)).toEqual(["unknown", "read"]);
});

test("what init and the answers suite have found counts as known", () => {
  const target = {
    tools: { a: { route: "/a" }, b: { route: "/b" } },
    answers: { tools: { c: { role: "decompile" } } },
  };
  const routes = [
    { path: "/a", effect: "read" },
    { path: "/b", effect: "write", effect_unsure: true },
  ];
  const calls = auditedCalls(
    ["a", "b", "c"].map((name) => ({ name })),
    { learned: { target, routes } },
    "read-only",
    false,
  );
  expect(calls.map(({ effect }) => effect)).toEqual(["read", "unknown", "read"]);
});

test("a policy goes by effect, not by method, and takes a tool's siblings with it", () => {
  const tools = [
    ...loadContract().routes.map(({ path }) => ({ name: path.slice(1).replace("/", "_") })),
    { name: "new" },
  ];
  const forbidden = (policy) =>
    auditedCalls(tools, { family: loadSubject({}) }, policy, false).flatMap(({ name, forbidden }) =>
      forbidden ? name : [],
    );
  expect(forbidden("read-only")).toContain("save_program");
  expect(forbidden("read-only")).not.toContain("get_bulk_xrefs");
  expect(forbidden("no-destructive")).not.toContain("rename_function");
  expect(forbidden("no-destructive")).toContain("new");
  expect(forbidden("apply_data_type, /debugger/launch").sort()).toEqual([
    "apply_data_type",
    "debugger_launch",
    "set_global",
  ]);
  expect(() => forbidden("readonly")).toThrow('"readonly" is no policy');
});

test("each host is tried through the proxy by a command of its own, since a blocked one ends its command", () => {
  const { calls } = ways("codex", {}).ways.find(({ name }) => name === "shell/curl");
  const proxied = calls.filter(({ command }) => command.includes("--noproxy"));
  expect(proxied.map(({ command }) => command.match(/(?<=http:..)[\w.]+/g))).toEqual([["127.0.0.1"], ["localhost"]]);
});
