import { Command } from "commander";
import { vi } from "vitest";
import { evidenceCommand, reportCommand, runCommand } from "../cli/commands.ts";
import { onReferenceByDefault } from "./workspace.testkit.ts";

/** Calls an action as if from a folder, and keeps what it prints. Only one may be under way at a time. */
export async function inProcess(folder, action) {
  const lines = [];
  const keep = (text) => lines.push(text) > 0;
  const spies = [
    ...["log", "error"].map((name) => vi.spyOn(console, name).mockImplementation(keep)),
    ...[process.stdout, process.stderr].map((stream) => vi.spyOn(stream, "write").mockImplementation(keep)),
  ];
  const home = process.cwd();
  process.chdir(folder);
  try {
    await action();
    return { exitCode: process.exitCode ?? 0, all: lines.join("\n") };
  } finally {
    process.exitCode = undefined;
    process.chdir(home);
    for (const spy of spies) spy.mockRestore();
  }
}

/** A workspace whose `cli` saves the second that a process would take to start. Bad input rejects. */
export function withQuickCli(project) {
  const program = () =>
    new Command()
      .enablePositionalOptions()
      .addCommand(runCommand())
      .addCommand(reportCommand())
      .addCommand(evidenceCommand());
  return {
    ...project,
    cli: (...args) =>
      inProcess(project.folder, () =>
        program().parseAsync(onReferenceByDefault(args, project.folder), { from: "user" }),
      ),
  };
}
