import { Command } from "commander";
import { harnessVersion } from "../store/version.ts";
import { agentsCommand } from "./agents.ts";
import { benchCommand } from "./bench.ts";
import {
  auditCommand,
  contractCommand,
  doctorCommand,
  evidenceCommand,
  initCommand,
  judgeCommand,
  listCommand,
  reportCommand,
  runCommand,
} from "./commands.ts";
import { fixtureCommand } from "./fixture.ts";
import { serveGhidraCommand } from "./serve-ghidra.ts";
import { serveGhidraBridgeCommand } from "./serve-ghidra-bridge.ts";
import { serveModelCommand } from "./serve-model.ts";

/** Every command of `ghidra-harness`. The command reference in docs/ is generated from it. */
export function harnessProgram(): Command {
  const serve = new Command("serve")
    .description("start a fake or a reference server by itself")
    .addCommand(serveGhidraCommand())
    .addCommand(serveGhidraBridgeCommand())
    .addCommand(serveModelCommand());

  return new Command("ghidra-harness")
    .description("Proves that a Ghidra MCP server puts the right requests on the wire, with no Ghidra.")
    .version(harnessVersion())
    .enablePositionalOptions()
    .addCommand(runCommand())
    .addCommand(auditCommand())
    .addCommand(judgeCommand())
    .addCommand(reportCommand())
    .addCommand(evidenceCommand())
    .addCommand(listCommand())
    .addCommand(initCommand())
    .addCommand(benchCommand())
    .addCommand(contractCommand())
    .addCommand(fixtureCommand())
    .addCommand(agentsCommand())
    .addCommand(doctorCommand())
    .addCommand(serve);
}
