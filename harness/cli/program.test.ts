import { expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { harnessProgram } from "./program.ts";

const INTRODUCTION = `# Commands

This page lists every command, argument and option of \`ghidra-harness\`. \`npm run generate\` writes it from the text that
\`--help\` prints. \`--version\` prints the version.`;

const leavesOf = (command) => (command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command]);
const nameOf = (command) => (command.parent.parent ? `${command.parent.name()} ${command.name()}` : command.name());
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
/** Markdown would make a link of an address such as http://HOST:PORT. */
const unlinked = (text) => text.replace(/http:\/\/[\w:]+/g, "`$&`");

/** What `addHelpText` appends, which commander shows only as part of the whole help. */
function closingText(command) {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help.slice(command.helpInformation().length).trim();
}

/** `run` comes first and has most options, so other commands only name those that they share with it. */
function sectionOf(command, run) {
  const help = command.createHelp();
  const optionLine = (option) =>
    `- \`${option.flags}\`${option.mandatory ? " (required)" : ""}: ${unlinked(help.optionDescription(option))}`;
  const ofRun = command === run ? [] : run.options.map(optionLine);
  const shared = command.options.filter((option) => ofRun.includes(optionLine(option)));
  const own = command.options.filter((option) => !shared.includes(option));
  const groups = [...new Set(own.map((option) => option.helpGroupHeading))];
  const linesOf = (group) => own.filter((option) => option.helpGroupHeading === group).map(optionLine);
  const argumentLines = command.registeredArguments.map(
    (each) => `- \`${each.name()}\`: ${help.argumentDescription(each)}`,
  );
  return [
    `## ${nameOf(command)}`,
    `\`${help.commandUsage(command)}\``,
    sentence(command.description()),
    [...argumentLines, ...linesOf(undefined)].join("\n"),
    shared.length > 0 &&
      `It shares these options with [\`run\`](#run): ${shared.map(({ long }) => `\`${long}\``).join(", ")}.`,
    ...groups.filter(Boolean).flatMap((group) => [group, linesOf(group).join("\n")]),
    closingText(command),
  ].filter(Boolean);
}

// `npm run generate` writes the page.
test("docs/commands.md lists each command with its arguments and options", async () => {
  const commands = leavesOf(harnessProgram());
  const run = commands.find((command) => nameOf(command) === "run");
  const page = [INTRODUCTION, ...commands.flatMap((command) => sectionOf(command, run))].join("\n\n");
  await expect(`${page}\n`).toMatchFileSnapshot(packagePath("docs", "commands.md"));
});
