#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { plain } from "../../reports/plain-text.ts";
import { harnessVersion } from "../store/version.ts";
import { agentsCommand, doctorCommand } from "./agents.ts";
import { auditCommand } from "./audit-command.ts";
import { benchCommand } from "./bench.ts";
import { initCommand, judgeCommand, listCommand, reportCommand, runCommand } from "./commands.ts";
import { contractCommand } from "./contract.ts";
import { evidenceCommand } from "./evidence-command.ts";
import { explainFailure } from "./failure.ts";
import { fixtureCommand } from "./fixture.ts";
import { serveGhidraCommand } from "./serve-ghidra.ts";
import { serveGhidraBridgeCommand } from "./serve-ghidra-bridge.ts";
import { serveModelCommand } from "./serve-model.ts";

const serve = new Command("serve")
  .description("run one of the fakes by itself")
  .addCommand(serveGhidraCommand())
  .addCommand(serveGhidraBridgeCommand())
  .addCommand(serveModelCommand());

const program = new Command("ghidra-harness")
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

function throwInsteadOfExiting(command: Command): void {
  command.exitOverride().commands.forEach(throwInsteadOfExiting);
}

function exitStatusFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const { message, status } = explainFailure(error);
  console.error(`ghidra-harness: ${message.split("\n").map(plain).join("\n")}`);
  return status;
}

// A reader such as `head` may close the pipe early. Output that is lost in any other way makes a success a failure.
process.stdout.on("error", () => {});
process.stdout.once("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  const status = exitStatusFor(Object.assign(error, { path: "standard output" }));
  process.once("exit", () => {
    process.exitCode ||= status;
  });
});
throwInsteadOfExiting(program);
await program.parseAsync().catch((error) => {
  process.exitCode = exitStatusFor(error);
});
