// Each action imports its code only when it runs, so that no command pays for another's start-up.

import { Command, InvalidArgumentError } from "commander";
import { InputError } from "../../cases/format/io/input-error.ts";
import { AGENTS, MAX_EXPLORE_SECONDS, MAX_SEED, PROFILES, TIERS, TRANSPORTS } from "../../cases/format/vocabulary.ts";

export const REFERENCE = "use the built-in reference server of the target, in place of a COMMAND";

export function runCommand(): Command {
  return withServerOptions(withSelectionOptions(new Command("run")))
    .option(...NO_NAMESPACES)
    .description("test a server by running cases against it")
    .option("--reference", REFERENCE)
    .option("--url <url>", "attach to a server that is already running; repeat it for its WebSocket", repeatable())
    .option("--plugin-port <port>", "with --url: where that server looks for the plugin (default: 8089)", whole(65535))
    .option("--agent-path <[name=]program>", "run this build of an agent; repeatable", repeatable())
    .option("--backend <url>", "pass reads on to a real plugin at http://HOST:PORT or unix:PATH")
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
    .option("--learn", "learn the contract even if a built-in target fits")
    .option("--update", "where the server now differs from the learned files, change the files")
    .option("--target <name|file>", "use this target, and learn nothing")
    .option("--contract <path>", "an OpenAPI file, a ghidra-mcp checkout or a recording (default: the target's)")
    .action(async (command, flags) => (await import("./init.ts")).init(command, flags));
}

function withSelectionOptions(command: Command): Command {
  return command
    .option("--target <name|file>", "what the server supports and how it is set up (default: ghidra-mcp)")
    .option("--contract <path>", "an OpenAPI file, a ghidra-mcp checkout or a recording (default: the target's)")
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

export function withServerOptions(command: Command): Command {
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

/** `-- $SERVER` with the variable unset must not fall back on the config file's server. */
export function refuseEmptyCommand(command: Command): void {
  const { rawArgs } = (command.parent ?? command) as Command & { rawArgs: string[] };
  const dashes = rawArgs.indexOf("--");
  if (dashes >= 0 && !rawArgs[dashes + 1]?.trim()) {
    throw new InputError("The command after -- is empty. Give the one that starts your server, or leave out the --.");
  }
}

export function repeatable(choices?: readonly string[]): (value: string, earlier?: string[]) => string[] {
  return (value, earlier = []) => {
    if (choices && !choices.includes(value)) throw new InvalidArgumentError(`Use one of: ${choices.join(", ")}.`);
    return [...earlier, value];
  };
}

export function whole(most: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
  };
}

export function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= 3600) return Number(text);
  throw new InvalidArgumentError("Give a number of seconds above 0, up to 3600.");
}
