// Reads a server's command as its launchers and interpreter would. What is not understood has no entry point.

import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { consoleScript, locateModule } from "./python-module.ts";

/** Where and with what a command starts. */
interface Place {
  cwd: string;
  env: Record<string, string>;
  sandbox: Sandbox;
}

/** The options that may stand before a program's operand, with and without a value in the next word. */
interface Grammar {
  plain: RegExp;
  valued?: RegExp;
}

const NODE: Grammar = {
  plain:
    /^--(no-|enable-|expose-|trace-(warnings|uncaught)|experimental-(strip|transform)-types|(?!(eval|print|run)=)[\w-]+=)/,
  valued: /^(-r|--require|--import|--loader|--experimental-loader|-C|--conditions|--env-file|--tsconfig)$/,
};
const PYTHON: Grammar = { plain: /^-([bBEIOPqsSu]+$|[XW].)/, valued: /^-[XW]$/ };
const INTERPRETERS: [RegExp, Grammar][] = [
  [/^(node|nodejs|tsx|ts-node)$/, NODE],
  [/^(bun|deno)$/, { plain: /^(run$|-A$|--allow-)/ }],
  [/^(sh|bash|dash|zsh)$/, { plain: /^-[eux]+$/ }],
  [/^(ruby|perl)$/, { plain: /^-w$/ }],
];
/** Programs that only prepare a folder and variables for another. A misread option makes them fail when asked. */
const LAUNCHERS: [RegExp, Grammar][] = [
  [/^env$/, { plain: /^(-i$|\w+=)/, valued: /^-[uC]$/ }],
  [
    /^(uv|poetry|pipenv|pdm)$/,
    {
      plain: /^(run$|-(?!(m|s|-module|-script)$))/,
      valued:
        /^(-[pwCP]|--(directory|project|package|python|extra|group|env-file|with|with-editable|with-requirements))$/,
    },
  ],
];
const NPX: Grammar = { plain: /^(-y|--yes|--no|--no-install|--offline|-q|--quiet)$/ };
const ASK_SECONDS = 120;

/** The file whose code a command runs. It may start the command's launcher and Python, but never the server. */
export async function findEntryPoint([program = "", ...args]: string[], place: Place): Promise<string | undefined> {
  const name = basename(program);
  const grammarIn = (table: [RegExp, Grammar][]) => table.find(([pattern]) => pattern.test(name))?.[1];

  const launcher = grammarIn(LAUNCHERS);
  if (launcher) {
    const [options, rest] = split(args, launcher);
    // Any other subcommand would really be carried out.
    if (name !== "env" && !options.includes("run")) return undefined;
    const inner = await placeInside([program, ...options], place);
    return inner && findEntryPoint(name === "uv" ? asUvRunsIt(rest) : rest, inner);
  }
  if (name === "npx") {
    const [, [command = "", ...rest]] = split(args, NPX);
    const isInterpreter = INTERPRETERS.some(([pattern]) => pattern.test(command));
    return isInterpreter ? findEntryPoint([command, ...rest], place) : ownBin(command, place.cwd);
  }
  if (/^(python|pypy)[\d.]*$/.test(name)) {
    const [options, [first, second = ""]] = split(args, PYTHON);
    if (!first?.startsWith("-m")) return throughConsoleScript(fileAt(place, first), place);
    return locateModule({ python: [program, ...options], module: first.slice(2) || second }, asker(place));
  }
  const interpreter = grammarIn(INTERPRETERS);
  if (interpreter) {
    const [, [script]] = split(args, interpreter);
    return fileAt(place, script) ?? (interpreter === NODE ? asNodeResolvesIt(place, script) : undefined);
  }
  const folders = program.includes("/") ? [place.cwd] : (place.env.PATH ?? "").split(delimiter);
  const found = folders.map((folder) => fileAt(place, resolve(place.cwd, folder, program))).find(Boolean);
  return throughConsoleScript(found, place);
}

function split(args: string[], { plain, valued }: Grammar): [options: string[], rest: string[]] {
  let end = 0;
  for (let word = args[0]; word !== undefined; word = args[end]) {
    if (word === "--") return [args.slice(0, end), args.slice(end + 1)];
    if (valued?.test(word)) end += 2;
    else if (plain.test(word)) end += 1;
    else break;
  }
  return [args.slice(0, end), args.slice(end)];
}

function asUvRunsIt([first = "", ...rest]: string[]): string[] {
  if (first === "-m" || first === "--module") return ["python", "-m", ...rest];
  if (first === "-s" || first === "--script") return ["python", ...rest];
  return first.endsWith(".py") ? ["python", first] : [first, ...rest];
}

async function placeInside(launcher: string[], place: Place): Promise<Place | undefined> {
  const question = "JSON.stringify({ cwd: process.cwd(), env: process.env })";
  const answer = await asker(place)([...launcher, process.execPath, "-p", question]);
  return answer?.startsWith("{") ? { ...place, ...JSON.parse(answer) } : undefined;
}

/** Runs a command, and gives the last line that it prints if it succeeds. */
function asker({ cwd, env, sandbox }: Place): (command: string[]) => Promise<string | undefined> {
  return async (command) => {
    const { failed, stdout } = await sandbox.run(command, { cwd, env, seconds: ASK_SECONDS });
    return failed ? undefined : stdout.trimEnd().split("\n").at(-1);
  };
}

/** The script that pip or uv writes for a package only calls into that package. */
async function throughConsoleScript(file: string | undefined, place: Place): Promise<string | undefined> {
  const script = file && consoleScript(file);
  return (script && (await locateModule(script, asker(place)))) || file;
}

/** `npx` prefers a command of the package that it is run in. */
function ownBin(command: string, folder: string): string | undefined {
  const manifest = join(folder, "package.json");
  if (!existsSync(manifest)) return folder === dirname(folder) ? undefined : ownBin(command, dirname(folder));
  const { name = "", bin = {} } = JSON.parse(new TextDecoder().decode(readFileSync(manifest)));
  const bins = new Map<string, string>(typeof bin === "string" ? [[basename(name), bin]] : Object.entries(bin));
  return fileAt({ cwd: folder }, bins.get(command));
}

function asNodeResolvesIt({ cwd }: Place, script: string | undefined): string | undefined {
  try {
    return script && !script.startsWith("-") ? createRequire(import.meta.url).resolve(resolve(cwd, script)) : undefined;
  } catch {
    return undefined;
  }
}

function fileAt({ cwd }: Pick<Place, "cwd">, word: string | undefined): string | undefined {
  if (!word || word.startsWith("-")) return undefined;
  const path = resolve(cwd, word);
  return existsSync(path) && statSync(path).isFile() ? realpathSync(path) : undefined;
}
