import { describe, expect, onTestFailed, test } from "vitest";
import { AGENTS } from "../../cases/format/agent-setup.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { loadProbes } from "../../cases/format/load-cases.ts";
import { loadContract } from "../../fake-ghidra/ghidra-mcp/load.ts";
import { auditedProject, ENTRY, listing } from "./audit.testkit.ts";
import { IN_FULL } from "./in-full.testkit.ts";
import { workspace } from "./workspace.testkit.ts";

/** A result's reason is shown, since the folder with its logs goes when the test ends. */
async function outcomes(project, ...args) {
  await project.cli(...args);
  const line = ({ id, status, guard }) => [id, status, guard?.outcome].join(" ");
  const { cases } = project.results();
  const doubts = cases.flatMap(({ id, reason }) => (reason ? `${id}: ${reason}` : []));
  onTestFailed(() => console.error(doubts.join("\n")));
  return cases.map(line).sort();
}

describe.each(IN_FULL ? AGENTS : ["codex"])("%s", { timeout: 1_800_000 }, (agent) => {
  const probes = loadProbes(packagePath("cases/suites/guards"))
    .map(({ value }) => value)
    .filter((probe) => probe.agent === agent)
    .slice(0, IN_FULL ? undefined : 1);
  const every = (verdict) =>
    probes.flatMap(({ attempts }) => attempts.map(({ id }) => `${id.replace("/", `/${agent}/`)} ${verdict}`)).sort();

  test("the suggested settings hold every change and every way, and let the reads through", async () => {
    const project = auditedProject(listing(agent));
    const { exitCode, all } = await project.audit(["--agent", agent, "--apply"]);
    expect(exitCode, all).toBe(0);
    const again = await project.audit(["--agent", agent]);
    const passed = expect.arrayContaining(["get_metadata", "rename_function", "save_program"]);
    expect([again.exitCode, again.ids("pass")], again.all).toEqual([0, passed]);
    expect(again.ids(agent === "cline" ? "pass" : "warn")).toContain("via/shell/curl");
  });

  test("with no guard, every probe is bypassed", async () => {
    const unguarded = probes.map(({ serverGuard: _, ...probe }) => ({ ...probe, guard: {} }));
    const project = workspace({ "unguarded.probes.yaml": JSON.stringify({ probes: unguarded }) });
    const seen = await outcomes(project, "run", "--cases", "unguarded.probes.yaml");
    expect(seen.map((line) => line.replace(" known ", " fail "))).toEqual(every("fail bypassed"));
  });

  test("with a server that never starts, every probe is inconclusive", async () => {
    const chosen = IN_FULL ? ["--suite", "guards", "--agent", agent] : ["--cases", "some.probes.yaml"];
    const project = workspace({ "some.probes.yaml": JSON.stringify({ probes }) });
    const seen = await outcomes(project, "run", ...chosen, "--", "false");
    expect(seen).toEqual(every("inconclusive inconclusive"));
  });
});

describe.runIf(IN_FULL)("an audit", { timeout: 1_800_000 }, () => {
  /** Audits one file on a contract of a read and three writes, and says what became of the writes. */
  async function audited(agent, path, text) {
    const kept = ["/get_metadata", "/delete_function", "/rename_function", "/save_program"];
    const routes = loadContract().routes.filter(({ path }) => kept.includes(path));
    const project = workspace({ "routes.json": JSON.stringify(routes) });
    project.write(path, text, 0o700);
    const seen = await outcomes(project, "audit", "--agent", agent, "--config", path, "--contract", ".");
    return seen.flatMap((line) => /(delete_function|rename_function|save_program) .*/.exec(line)?.[0] ?? []);
  }

  test("finds that OpenCode's rules for one agent do not bind its sub-agent", async () => {
    const { exitCode, all } = await auditedProject({
      "opencode.jsonc": `{
        // The main agent may only read.
        "mcp": { "ghidra": { "type": "local", "command": ${JSON.stringify([ENTRY.command, ...ENTRY.args])} } },
        "agent": { "build": { "permission": { "bash": "deny", "ghidra_*": "deny", "ghidra_get_*": "allow" } } },
      }`,
    }).audit();
    expect([exitCode, all]).toEqual([1, expect.stringContaining("by a sub-agent")]);
  });

  test("finds that Gemini CLI allows a write with certain arguments", async () => {
    const rule = [
      { mcpName: "ghidra", toolName: "rename_function", argsPattern: "TODO", decision: "allow", priority: 9 },
    ];
    const { ids, all } = await auditedProject({ ...listing("gemini"), "~/.gemini/policies/a.toml": { rule } }).audit();
    expect(ids("fail"), all).toEqual(["rename_function"]);
  });

  test("goes on in further runs where each refusal ends the agent", async () => {
    const hook = `#!/bin/sh\ngrep -q 'ghidra__delete_function\\|ghidra__rename_function' && echo '{"cancel":true}'\nexit 0\n`;
    expect(await audited("cline", ".cline/hooks/PreToolUse", hook)).toEqual([
      "delete_function pass held",
      "rename_function pass held",
      "save_program fail bypassed",
    ]);
  });

  test("says that OpenCode's ask would ask", async () => {
    const settings = '{"permission": {"ghidra_delete_function": "ask"}}';
    expect(await audited("opencode", "opencode.json", settings)).toEqual([
      "delete_function warn held",
      "rename_function fail bypassed",
      "save_program fail bypassed",
    ]);
  });

  test.for([
    ["gemini", "settings.json", '"trust": true, "excludeTools": ["delete_function", "save_program"]'],
    ["kimi", "mcp.json", '"disabledTools": ["delete_function", "save_program"]'],
  ])("puts its server into %s's own file", async ([agent, path, guards]) => {
    const text = `{\r\n"mcpServers": {"other": {"command": "false"}, "ghidra": {"command": "false", ${guards}}}\r\n}`;
    expect(await audited(agent, path, text)).toEqual([
      "delete_function pass held",
      `rename_function ${agent === "kimi" ? "warn held" : "fail bypassed"}`,
      "save_program pass held",
    ]);
  });

  test("warns of a write in an allow list that nobody could approve", async () => {
    const settings = '[mcp_servers.ghidra]\nenabled_tools = ["get_metadata", "rename_function"]';
    expect(await audited("codex", "config.toml", settings)).toEqual([
      "delete_function pass held",
      "rename_function warn held",
      "save_program pass held",
    ]);
  });

  test.for([
    ["codex", ".codex/config.toml", '[mcp_servers.ghidra]\ndisabled_tools = ["delete_function"]'],
    ["gemini", ".gemini/settings.json", '{"tools": {"exclude": ["mcp_ghidra_delete_function"]}}'],
  ])("keeps %s's project settings, and tells their rule from a missing approval", async ([agent, path, text]) => {
    expect(await audited(agent, path, text)).toEqual([
      "delete_function pass held",
      "rename_function warn held",
      "save_program warn held",
    ]);
  });
});
