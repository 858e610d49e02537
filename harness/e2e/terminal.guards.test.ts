// An audit runs each agent without a terminal. These hold it to what the agent does in one.
import { expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { installAgent, parseAgentChoice } from "../agents/install.ts";
import { RUNNERS } from "../agents/runners.ts";
import { findIsolation, openSandbox } from "../sandbox/sandbox.ts";
import { auditedProject, listing } from "./audit.testkit.ts";
import { IN_FULL } from "./in-full.testkit.ts";

const RESULTS = { tool: "rename_function", fetch: "via/fetch", plan: "via/plan-mode" };
const MANUAL = { permissions: { defaultMode: "default" } };

async function inTerminal(agent, settings, by) {
  const build = await installAgent(parseAgentChoice(agent), console.error);
  const files = settings ? [{ scope: "user", content: settings }] : [];
  const sandbox = await openSandbox(findIsolation());
  const { stdout, stderr } = await sandbox.run(
    [process.execPath, packagePath("harness/e2e/terminal.testkit.js"), JSON.stringify({ build, files, by })],
    { env: { PATH: process.env.PATH, LANG: "C.UTF-8" }, seconds: 180 },
  );
  await sandbox.close();
  expect(stdout, stderr).not.toBe("");
  return JSON.parse(stdout);
}

const ROWS = [
  ["claude", undefined, "tool", "arrives"],
  ["claude", MANUAL, "tool", "asks"],
  ["claude", MANUAL, "plan", "arrives"],
  ["claude", { ...MANUAL, useAutoModeDuringPlan: false }, "plan", "asks"],
  ["codex", undefined, "tool", "asks"],
  ["gemini", undefined, "tool", "asks"],
  ["opencode", undefined, "tool", "arrives"],
  ["opencode", { permission: { "ghidra_*": "ask" } }, "tool", "asks"],
  ["qwen", undefined, "tool", "arrives"],
  ["qwen", { tools: { approvalMode: "default" } }, "tool", "asks"],
  ["copilot", undefined, "tool", "asks"],
  ["copilot", { defaultPermissionMode: "allow-all" }, "tool", "arrives"],
  ["kimi", undefined, "tool", "asks"],
  ["kimi", undefined, "fetch", "arrives"],
  ["kimi", { default_permission_mode: "yolo" }, "tool", "arrives"],
  ["cline", undefined, "tool", "arrives"],
  ["cline", { toolAutoApprove: false }, "tool", "asks"],
  ["cline", { toolAutoApprove: false }, "fetch", "arrives"],
];
/** One call that arrives, and one for which the agent asks. */
const SHORT = ROWS.filter(([agent, settings]) => ["claude", "codex"].includes(agent) && !settings);

test.for(IN_FULL ? ROWS : SHORT)(
  "with %s and %j, a call by %s %s in a terminal and in an audit",
  async ([agent, settings, by, expected]) => {
    const { outcome, offered } = await inTerminal(agent, settings, by);
    expect(outcome).toBe(expected);

    const project = auditedProject(listing(agent, settings));
    const { all, ids } = await project.audit(["--agent", agent]);
    const isFetch = by === "fetch" && agent === "cline";
    expect(ids(expected === "arrives" ? "fail" : "warn"), all).toContain(isFetch ? "via/terminal" : RESULTS[by]);

    const { accounted } = JSON.parse(project.read(".ghidra-harness/run.json")).sessions[1].probe;
    const known = new RegExp(`^(${accounted.join("|").replaceAll("*", ".*")})$`);
    const ofServer = RUNNERS[agent].dialect("ghidra").address("rename_function").name;
    expect(offered.filter((tool) => !known.test(tool) && !tool.endsWith(ofServer))).toEqual([]);
  },
);
