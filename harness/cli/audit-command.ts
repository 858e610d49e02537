import { Command } from "commander";
import { AGENTS } from "../../cases/format/vocabulary.ts";
import { REFERENCE, repeatable, whole, withServerOptions } from "./commands.ts";

export function auditCommand(): Command {
  return withServerOptions(new Command("audit"))
    .description("find out whether your agent can change your Ghidra project, by having it try")
    .option("--reference", REFERENCE)
    .option(
      "--agent <name[@version]>",
      `one of ${AGENTS.join(", ")}; repeatable (default: each that has a Ghidra server)`,
      repeatable(),
    )
    .option(
      "--config <[scope=]file>",
      "add or replace a settings file; scope is user or project; repeatable",
      repeatable(),
    )
    .option("--agent-arg <flag>", "a flag that you give the agent, as --agent-arg=--plan; repeatable", repeatable())
    .option("--only-config", "use only the files that --config names")
    .option(
      "--server-name <name>",
      "the entry of the settings to audit; repeatable (default: each that looks like Ghidra)",
      repeatable(),
    )
    .option("--catalog <file>", "a saved answer to tools/list, for a server that cannot be started here")
    .option(
      "--policy <list>",
      "what to forbid: read-only, no-destructive, no-execute or tool names, separated by commas",
      "read-only",
    )
    .option("--suggest", "write copies of your settings that enforce the policy, and audit them")
    .option("--agent-path <program>", "run this build of the agent", repeatable())
    .option("--target <name|file>", "what the server supports and how it is set up (default: ghidra-mcp)")
    .option("--contract <dir>", "a ghidra-mcp checkout (default: the embedded contract)")
    .option("--jobs <n>", "how many agents run at once (default: 2)", whole(64))
    .option("--out <dir>", "where logs and results go (default: .ghidra-harness)")
    .action(async (command, flags) => (await import("./audit.ts")).audit(command, flags));
}
