import { stringify } from "smol-toml";
import { loadContract } from "../../fake-ghidra/ghidra-mcp/load.ts";
import { RUNNERS } from "../agents/runners.ts";
import { BRIDGE, workspace } from "./workspace.testkit.ts";

const KEPT = ["/get_metadata", "/list_methods", "/rename_function", "/save_program", "/delete_function"];

/** The reference bridge, as most agents' settings list a server. */
export const ENTRY = { command: BRIDGE[0], args: BRIDGE.slice(1) };

/** The user's files that list the server for an agent, with these settings in its usual file. */
export function listing(agent, settings = {}, guards = {}) {
  const { servers } = RUNNERS[agent].guards;
  const usual = RUNNERS[agent].settings.user;
  const entry = { ...(servers.entry?.(ENTRY.command, ENTRY.args) ?? ENTRY), ...guards };
  const listed = { ...(servers.file === usual && settings), [servers.key]: { ghidra: entry } };
  return { [`~/${usual}`]: settings, [`~/${servers.file}`]: listed };
}

/**
 * A project with these files, on a contract of two reads and three writes. A name that starts with `~/` is under
 * the user's home, and a text that starts with `#!` is a script.
 */
export function auditedProject(files, context) {
  const routes = loadContract().routes.filter(({ path }) => KEPT.includes(path));
  const project = workspace({ "contract/routes.json": JSON.stringify(routes) }, context);
  for (const [name, content] of Object.entries(typeof files === "function" ? files(project) : files)) {
    const text =
      typeof content === "string"
        ? content
        : name.endsWith(".toml")
          ? stringify(content)
          : JSON.stringify(content, null, 2);
    project.write(name.replace(/^~/, "../home"), text, text.startsWith("#!") ? 0o700 : undefined);
  }

  /** `ids` gives the results that have a status, without the agent's name. */
  async function audit(args = [], below = "", env = {}) {
    const flags = ["--contract", project.at("contract"), "--out", project.at(".ghidra-harness"), ...args];
    const { exitCode, all } = await project.asTyped(["audit", ...flags], { cwd: project.at(below), env });
    const ids = (status) =>
      project
        .results()
        .cases.flatMap((each) => (each.status === status ? each.id.replace(/^audit\/\w+\//, "") : []))
        .sort();
    return { exitCode, all, ids };
  }
  return { ...project, audit };
}
