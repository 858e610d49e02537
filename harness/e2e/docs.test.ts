// Runs the commands that the docs show, each page's in order in a project of its own. See docs/treatments.testkit.ts.

import { readFileSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { shellWords } from "../../reports/plain-text.ts";
import { agentsFolder } from "../agents/install.ts";
import { commandsOf, PAGES } from "./docs/blocks.testkit.ts";
import { FILES, PROGRAMS } from "./docs/stand-ins.testkit.ts";
import { HARNESS_COMMANDS, OTHER_PROGRAMS } from "./docs/treatments.testkit.ts";
import { IN_FULL } from "./in-full.testkit.ts";
import { inPrivateNetwork } from "./private-network.testkit.ts";
import { NODE, workspace } from "./workspace.testkit.ts";

if (IN_FULL) vi.setConfig({ maxConcurrency: 1, testTimeout: 3_600_000 });

const HARNESS = /^(\w+=\S+ )*(npx )?ghidra-harness /;
const PARSE_ONLY = `NODE_OPTIONS=--import=${pathToFileURL(packagePath("harness/e2e/docs/parse-only.js"))}`;
const { scripts } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));

const PRELUDE = `
trap 'kill $servers 2>/dev/null; wait' EXIT
run() { echo "$ $1"; eval "$1" || { echo "It exited $?."; exit 1; }; }
serve() { echo "$ $1"; exec {out}< <(eval "exec env $1"); servers+=" $!"; read -ru $out line && echo "$line" || exit 1; }`;

function treatmentOf(command) {
  const rows = HARNESS.test(command) ? HARNESS_COMMANDS : OTHER_PROGRAMS;
  return rows.find(({ match }) => match.test(command));
}

const unaccounted = (commands) => commands.filter((command) => !HARNESS.test(command) && !treatmentOf(command));

/** The command with its program stopped once it has read its arguments, if that program is this package's. */
function parsedOnly(command) {
  if (HARNESS.test(command)) return `${PARSE_ONLY} ${command}`;
  const [, name, args = ""] = /^npm (?:run |(?=start|test))(\S+)(?: -- (.*))?/.exec(command) ?? [];
  if (name) expect(Object.keys(scripts), command).toContain(name);
  const [, program, words] = /^node (dist\S+)([^&;]*)/.exec(scripts[name] ?? "") ?? [];
  return program
    ? `${PARSE_ONLY} ${shellWords([NODE, packagePath(program)])}${words} ${args}`
    : `: ${shellWords([command])}`;
}

function lineFor(command) {
  const { quick, slow, never, serves, exits } = treatmentOf(command) ?? {};
  if (never || (slow && !IN_FULL)) return shellWords(["run", parsedOnly(command)]);
  if (serves) return shellWords(["serve", command.replace(/ &$/, "")]);
  const shortened = quick && !IN_FULL ? command.replace(/(?= -- )|$/, ` ${quick}`) : command;
  return shellWords(["run", exits ? `${shortened}; [ $? = ${exits} ]` : shortened]);
}

async function play(context, commands) {
  const project = workspace(FILES, context);
  for (const [name, text] of Object.entries(PROGRAMS)) project.write(name, text, 0o755);
  const lines = commands.flatMap((command, index) => {
    const { before } = treatmentOf(command) ?? {};
    // The real /tmp is not this test's to write in.
    const line = lineFor(command.replaceAll(" /tmp/", ' "$TMPDIR"/'));
    const isFirst = commands.findIndex((other) => treatmentOf(other)?.before === before) === index;
    return before && isFirst ? [before, line] : [line];
  });
  // The docs name ports on which a real Ghidra may be listening.
  const [program, ...args] = [...inPrivateNetwork(), "bash", "-c", [PRELUDE, ...lines].join("\n")];
  const env = {
    PATH: [project.at("bin"), dirname(NODE), process.env.PATH].join(delimiter),
    HOME: project.at("home"),
    TMPDIR: project.temporary,
    XDG_RUNTIME_DIR: project.temporary,
    GHIDRA_HARNESS_SYSTEM_ROOT: project.temporary,
    GHIDRA_HARNESS_CACHE: dirname(agentsFolder()),
  };
  return execa(program, args, {
    cwd: project.folder,
    env,
    extendEnv: false,
    stdin: "ignore",
    reject: false,
    all: true,
  });
}

test("each command is accounted for, and each row of the table is used", () => {
  const commands = PAGES.flatMap((page) => commandsOf(page).map(({ command }) => command));
  expect(unaccounted(commands), "Give each a row in harness/e2e/docs/treatments.testkit.ts").toEqual([]);
  const used = commands.map(treatmentOf);
  expect([...HARNESS_COMMANDS, ...OTHER_PROGRAMS].filter((row) => !used.includes(row))).toEqual([]);
});

test.concurrent.for(PAGES.filter((page) => commandsOf(page).length > 0))(
  "the commands of %s",
  async (page, context) => {
    const shown = commandsOf(page);
    const commands = shown.map(({ command }) => command);
    expect(unaccounted(commands)).toEqual([]);
    const { exitCode, all } = await play(context, commands);
    expect(exitCode, all).toBe(0);
    for (const line of shown.flatMap(({ output }) => output))
      for (const piece of line.split("…")) expect(all).toContain(piece);
  },
);

test.concurrent.for([
  ["is run", "ghidra-harness judge nowhere", "holds no run.json"],
  ["is only parsed", "ghidra-harness audit --agent claude --polcy read-only", "unknown option '--polcy'"],
  ["should keep running", "ghidra-harness serve model --script nowhere.yaml", "no such file"],
])("a wrong command that %s fails", async ([, command, message], context) => {
  expect(await play(context, [command])).toMatchObject({ exitCode: 1, all: expect.stringContaining(message) });
});
