import { Command } from "commander";
import { repeatable, seconds } from "./commands.ts";

const load = () => import("./contract-actions.ts");

export function contractCommand(): Command {
  const record = asksPlugin(new Command("record"))
    .description("save a live plugin's schema and read replies as a contract folder; calls only known reads")
    .requiredOption("--url <url>", "the plugin, as http://HOST:PORT or unix:PATH; one for each server", repeatable())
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
