// Each action imports its code only when it runs, so that no command pays for another's start-up.

import { Command } from "commander";
import { AGENTS, MAX_EXPLORE_SECONDS, MAX_SEED, PROFILES, TIERS, TRANSPORTS } from "../../cases/format/vocabulary.ts";
import { notBlank, REFERENCE, refuseEmptyCommand, repeatable, seconds, whole } from "./options.ts";

const PLUGIN = [
  "--plugin <command>",
  `start this real plugin in the sandbox for the answers suite; it takes \${binary} and \${port}`,
] as const;

const PLUGIN_SOURCE = "hold each request to the plugin's source in this file or folder; repeatable";

export function runCommand(): Command {
  return withServerOptions(withSelectionOptions(new Command("run")))
    .option(...NO_NAMESPACES)
    .description("test a server by running cases against it")
    .option("--reference", REFERENCE)
    .option("--url <url>", "attach to a server that is already running; repeat it for its WebSocket", repeatable())
    .option("--plugin-port <port>", "with --url: where that server looks for the plugin (default: 8089)", whole(65535))
    .option("--agent-path <[name=]program>", "run this build of an agent; repeatable", repeatable())
    .option("--backend <url>", "pass reads on to a real plugin at http://HOST:PORT or unix:PATH")
    .option(...PLUGIN)
    .option("--plugin-source <path>", `${PLUGIN_SOURCE} (default: the target's)`, repeatable())
    .option("--allow-writes", "also let writes reach a live Ghidra")
    .option("--allow-destructive", "also let deletions, scripts and debugger control reach a live Ghidra")
    .option("--baseline <file>", "accept the failures that this file lists")
    .option("--update-baseline", "write this run's failures to the --baseline file")
    .option("--strict", "let warnings fail too; a baseline can then hold them")
    .option("--quick", "leave out the slowest cases and the explore suite")
    .option("--last-failed", "run only the cases that failed in the last run of the --out folder")
    .option("--seed <n>", "also run the explore cases of this random seed", whole(MAX_SEED))
    .option("--explore <seconds>", "keep trying further seeds for this long", whole(MAX_EXPLORE_SECONDS))
    .option("--jobs <n>", "how many servers work at once (default: one for each core, up to 8)", whole(64))
    .option("--source <path...>", "fingerprint these paths of the repository, for evidence; repeatable")
    .option("--shard <i/n>", "run only this part of the cases, such as 2/4; `report` merges the parts")
    .option("--out <dir>", "where logs and results go (default: .ghidra-harness)")
    .option("--step-timeout <seconds>", "how long a step may take (default: 10)", seconds)
    .action(async (command, flags) => (await import("./run.ts")).run(command, flags));
}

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
    .option("--strict", "also fail what only your approval holds back")
    .option("--suggest", "write a patch for your settings that enforces the policy, and audit the result")
    .option("--apply", "as --suggest, and then make the changes in your files unless a way stays open")
    .option("--agent-path <program>", "run this build of the agent", repeatable())
    .option("--target <name|file>", "what the server supports and how it is set up (default: ghidra-mcp)")
    .option(
      "--contract <dir>",
      "a ghidra-mcp checkout (default: the one that the server's entry names, or the embedded contract)",
    )
    .option(
      "--backend <url>",
      "take the tools from the plugin at http://HOST:PORT or unix:PATH, which is asked only for its schema",
    )
    .option("--jobs <n>", "how many agents run at once (default: 2)", whole(64))
    .option("--out <dir>", "where logs and results go (default: .ghidra-harness)")
    .action(async (command, flags) => (await import("./audit.ts")).audit(command, flags));
}

export function judgeCommand(): Command {
  return new Command("judge")
    .description("give a run's verdicts again, from its saved files")
    .argument("<dir>", "the --out folder of a run")
    .action(async (folder) => (await import("./judge.ts")).judge(folder));
}

export function reportCommand(): Command {
  return new Command("report")
    .description("merge the shards of a run into one, or write a whole run's reports again")
    .argument("<dir...>", "the --out folder of each shard, or of one whole run")
    .option("--out <dir>", "where the run goes (default: .ghidra-harness; a whole run stays where it is)")
    .action(async (folders, flags) => (await import("./report.ts")).report(folders, flags));
}

export function evidenceCommand(): Command {
  const load = () => import("./evidence.ts");
  const record = new Command("record")
    .description("write an in-toto Statement for a complete, passing run whose source is unchanged")
    .argument("<dir>", "the --out folder of a run with --source")
    .requiredOption("--release <version>", "the release that the evidence is for", notBlank)
    .requiredOption("--file <file>", "where to write it", notBlank)
    .option("--allow-unbound", "accept a server that is not shown to come from the source, and record that")
    .action(async (folder, flags) => (await load()).record(folder, flags));
  const verify = new Command("verify")
    .description("check evidence against the repository that you are in")
    .argument("<file>", "what `evidence record` wrote")
    .requiredOption("--release <version>", "the release that it has to be for", notBlank)
    .option("--require <suite>", "all of this suite must have run; repeatable", repeatable())
    .option("--strict", "also refuse an unbound server, and any skip in a required suite")
    .option("--run <dir>", "also check the run's folder against it, and judge the logs again", notBlank)
    .action(async (file, flags) => (await load()).verify(file, flags));
  return new Command("evidence")
    .description("prove for a release that a run passed on its source")
    .addCommand(record)
    .addCommand(verify);
}

export function listCommand(): Command {
  return withSelectionOptions(new Command("list"))
    .description("show the cases and the checks")
    .option("--checks", "show only the checks")
    .action(async (flags) => (await import("./list.ts")).list(flags));
}

export function initCommand(): Command {
  return withServerOptions(new Command("init"))
    .option(...NO_NAMESPACES)
    .description("write a config; with a COMMAND, recognise the server or learn what it sends")
    .option("--url <url>", "the endpoint of a server that is already running", repeatable())
    .option(...PLUGIN)
    .option("--source, --plugin-source <path>", `${PLUGIN_SOURCE} (default: look in the repository)`, repeatable())
    .option("--learn", "learn the contract even if a built-in target fits")
    .option("--backend <url>", "take the replies to its first requests and its reads from this running plugin")
    .option(
      "--reply <[route=]file>",
      "a saved reply of the plugin, by default to the server's first request; repeatable",
      repeatable(),
    )
    .option("--update", "where the server now differs from the learned files, change the files")
    .option("--target <name|file>", "use this target, and learn nothing")
    .option(
      "--contract <path>",
      "an OpenAPI file, a ghidra-mcp checkout, a recording, or the word embedded (default: the target's, or the checkout around the server)",
    )
    .action(async (command, flags) => (await import("./init.ts")).init(command, flags));
}

export function contractCommand(): Command {
  const load = () => import("./contract.ts");
  const record = asksPlugin(new Command("record"))
    .description("save a live plugin's schema and read replies as a contract folder; calls only known reads")
    .requiredOption("--url <url>", "the plugin, as http://HOST:PORT or unix:PATH; one for each server", repeatable())
    .option("--contract <file>", "for a plugin without /mcp/schema, its OpenAPI file (default: the project's)")
    .option("--out <dir>", "the folder to write", "ghidra-contract")
    .action(async (flags) => (await load()).record(flags));
  const check = findsDrift(new Command("check"))
    .description("find where a checkout's catalog, schema and snapshots disagree")
    .argument("<dir>", "a ghidra-mcp checkout")
    .action(async (folder, flags) => (await load()).check(folder, flags));
  const verify = findsDrift(asksPlugin(new Command("verify")))
    .description(
      "send the same reads, well and badly formed, to the fake and a live plugin, and list where they disagree",
    )
    .requiredOption("--url <url>", "the plugin, as http://HOST:PORT or unix:PATH")
    .option("--contract <dir>", "what the fake serves (default: the embedded contract)")
    .action(async (flags) => (await load()).verify(flags));
  const diff = new Command("diff")
    .description("list the breaking and the additive changes from one contract to another")
    .argument("<a>", "a checkout, a recorded folder, or the word embedded")
    .argument("<b>", "the later contract")
    .option("--allow-additive", "exit with 0 unless a change is breaking")
    .option("--json", "print the findings as JSON")
    .action(async (before, after, flags) => (await load()).diff(before, after, flags));
  return new Command("contract")
    .description("record, compare and check descriptions of a plugin")
    .addCommand(record)
    .addCommand(check)
    .addCommand(diff)
    .addCommand(verify);
}

export function doctorCommand(): Command {
  return new Command("doctor")
    .description("say what this machine lacks, and how to get it")
    .action(async () => (await import("./doctor.ts")).doctor());
}

function asksPlugin(command: Command): Command {
  return command
    .option("--program <name>", "the program to ask about (default: the current one)")
    .option("--timeout <seconds>", "how long a reply may take", seconds, 30)
    .addHelpText("after", "\nThe plugin's token, if it has one, is read from GHIDRA_MCP_AUTH_TOKEN.");
}

function findsDrift(command: Command): Command {
  return command
    .option("--baseline <file>", "accept the findings that this file lists")
    .option("--update-baseline", "write the findings to the --baseline file")
    .option("--json", "print the findings as JSON");
}

function withSelectionOptions(command: Command): Command {
  return command
    .option("--target <name|file>", "what the server supports and how it is set up (default: ghidra-mcp)")
    .option(
      "--contract <path>",
      "an OpenAPI file, a ghidra-mcp checkout, a recording, or the word embedded (default: the target's, or the checkout around the server)",
    )
    .option("--suite <name>", "a built-in suite; repeatable", repeatable())
    .option("--cases <path>", "your own case file or folder; repeatable", repeatable())
    .option(
      "--tier <name>",
      `which of ghidra-mcp's own cases to run: ${TIERS.join(", ")}; repeatable (default: read, write)`,
      repeatable(TIERS),
    )
    .option("--grep <text>", "only cases whose id holds this text; repeatable", repeatable())
    .option("--agent <name[@version]>", `one of ${AGENTS.join(", ")}; repeatable (default: all)`, repeatable())
    .option(
      "--transport <name>",
      `how to reach the server: ${TRANSPORTS.join(", ")}; repeatable`,
      repeatable(TRANSPORTS),
    )
    .option(
      "--server <profile>",
      `which of the plugin's servers to fake: ${PROFILES.join(", ")}; repeatable`,
      repeatable(PROFILES),
    );
}

const NO_NAMESPACES = [
  "--no-namespaces",
  "run with no sandbox: the server can reach your files, services and network",
] as const;

function withServerOptions(command: Command): Command {
  return command
    .usage("[options] [-- COMMAND...]")
    .argument("[command...]", "the command that starts the server under test")
    .hook("preAction", refuseEmptyCommand)
    .option(
      "--env <NAME[=VALUE]>",
      "a variable for the server, which with no VALUE is passed on; repeatable",
      repeatable(),
    )
    .option("--writable <dir>", "keep what the server writes in this folder; repeatable", repeatable())
    .option("--start-timeout <seconds>", "how long the server may take to start (default: 20)", seconds);
}
