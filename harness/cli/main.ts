#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { type Command, CommanderError } from "commander";
import { secretsInCommand, textsToMask } from "../../cases/format/io/find-secrets.ts";
import { maskText } from "../../cases/format/io/secrets.ts";
import { plain } from "../../reports/plain-text.ts";
import { explainFailure } from "./failure.ts";
import { harnessProgram } from "./program.ts";

// Node 20 spends a quarter of a command's CPU on optimising code that is about to finish. Later versions lack this flag.
if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=1000000");

/** An error may quote any word that was typed, such as a server's flag that lacks its `--`. */
function withoutTypedSecrets(message: string): string {
  return maskText(message, textsToMask(secretsInCommand(process.argv.slice(2)).flat()));
}

function throwInsteadOfExiting(command: Command): void {
  command.configureOutput({ outputError: (text, write) => write(withoutTypedSecrets(text)) });
  command.exitOverride().commands.forEach(throwInsteadOfExiting);
}

function exitStatusFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const { message, status } = explainFailure(error);
  console.error(`ghidra-harness: ${withoutTypedSecrets(message).split("\n").map(plain).join("\n")}`);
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
const program = harnessProgram();
throwInsteadOfExiting(program);
await program.parseAsync().catch((error) => {
  process.exitCode = exitStatusFor(error);
});
