import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { findSettings } from "./discover.ts";
import { bareEntry, serversIn } from "./servers.ts";
import { viewOf } from "./user-view.ts";

export const SERVER = {
  entry: bareEntry("ghidra"),
  listing: { tools: [{ name: "get" }, { name: "rename" }] },
  calls: [{ tool: "rename", forbidden: true }],
};

/** A throwaway user in a project. A name that starts with `~/` is under their home, and one with `/` under the root. */
export function user(files, env = {}) {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "audit test ")));
  const [home, project, system] = ["home", "project", "system"].map((name) => join(top, name));
  const filled = (text) => text.replaceAll("<home>", home).replaceAll("<project>", project);
  const pathOf = (name) =>
    name[0] === "~" ? join(home, name.slice(1)) : join(name[0] === "/" ? system : project, name);
  for (const folder of [home, project]) mkdirSync(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(pathOf(name)), { recursive: true });
    const text = typeof content === "string" ? content : JSON.stringify(content, null, 1);
    writeFileSync(pathOf(name), Buffer.isBuffer(content) ? content : filled(text));
  }
  for (const name of Object.keys(process.env)) if (name !== "PATH") vi.stubEnv(name, undefined);
  const variables = { HOME: home, GHIDRA_HARNESS_SYSTEM_ROOT: system, ...env };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, filled(value));
  const before = process.cwd();
  process.chdir(project);
  onTestFinished(() => {
    process.chdir(before);
    vi.unstubAllEnvs();
    rmSync(top, { recursive: true });
  });
  return { home, project, find: (agent, named = [], args = [], how = {}) => findSettings(agent, named, args, how) };
}

/** What the agent is given. `textAt` is undefined for a file that stays as it is. */
export function given(found) {
  const audited = serversIn(found).find(({ name }) => name === "ghidra") ?? bareEntry("ghidra");
  const made = viewOf(found, { audited, others: new Map() });
  return { ...made, textAt: (end) => made.view.files.find(({ path }) => path.endsWith(end))?.text };
}
