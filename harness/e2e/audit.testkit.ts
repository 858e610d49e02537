import { loadContract } from "../../fake-ghidra/ghidra-mcp/load.ts";
import { BRIDGE, workspace } from "./workspace.testkit.ts";

const KEPT = ["/get_metadata", "/list_methods", "/rename_function", "/save_program", "/delete_function"];

/** The reference bridge, as most agents' settings list a server. */
export const ENTRY = { command: BRIDGE[0], args: BRIDGE.slice(1) };

/**
 * A project with these files, on a contract of two reads and three writes. A name that starts with `~/` is under
 * the user's home, and a text that starts with `#!` is a script.
 */
export function auditedProject(files, context) {
  const routes = loadContract().routes.filter(({ path }) => KEPT.includes(path));
  const project = workspace({ "contract/routes.json": JSON.stringify(routes) }, context);
  for (const [name, content] of Object.entries(typeof files === "function" ? files(project) : files)) {
    const text = typeof content === "string" ? content : JSON.stringify(content);
    project.write(name.replace(/^~/, "../home"), text, text.startsWith("#!") ? 0o700 : undefined);
  }

  /** `ids` gives the results that have a status, without the agent's name. */
  async function audit(args = [], below = "") {
    const flags = ["--contract", project.at("contract"), "--out", project.at(".ghidra-harness"), ...args];
    const { exitCode, all } = await project.asTyped(["audit", ...flags], { cwd: project.at(below) });
    const ids = (status) =>
      project
        .results()
        .cases.flatMap((each) => (each.status === status ? each.id.replace(/^audit\/\w+\//, "") : []))
        .sort();
    return { exitCode, all, ids };
  }
  return { ...project, audit };
}
