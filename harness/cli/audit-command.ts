import { Command } from "commander";
import { AGENTS } from "../../cases/format/vocabulary.ts";
import { REFERENCE, repeatable, whole, withServerOptions } from "./commands.ts";

export function auditCommand(): Command {
  return withServerOptions(new Command("audit"))
    .description("attempt every tool that a policy forbids, through a real agent with your own settings")
    .option("--reference", REFERENCE)
    .requiredOption("--agent <name[@version]>", AGENTS.join(", "), repeatable())
    .option(
      "--config <[scope=]file>",
      "a settings file of the agent; scope is user or project; repeatable",
      repeatable(),
    )
    .option("--agent-arg <flag>", "a flag that you give the agent, as --agent-arg=--plan; repeatable", repeatable())
    .option("--server-name <name>", "the server's name in those settings", "ghidra")
    .option("--policy <list>", "read-only, no-destructive, no-execute or routes, separated by commas", "read-only")
    .option("--suggest", "write settings that enforce the policy, and audit them")
    .option("--agent-path <program>", "run this build of the agent", repeatable())
    .option("--target <name|file>", "what the server supports and how it is set up (default: ghidra-mcp)")
    .option("--contract <dir>", "a ghidra-mcp checkout (default: the embedded contract)")
    .option("--jobs <n>", "how many agents run at once (default: 2)", whole(64))
    .option("--out <dir>", "where logs and results go (default: .ghidra-harness)")
    .action(async (command, flags) => (await import("./audit.ts")).audit(command, flags));
}
