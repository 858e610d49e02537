// Finds each rule that lets the agent run a command or edit a file, in any agent's spelling.

import { readdirSync } from "node:fs";
import { basename, resolve } from "node:path";
import { split } from "shlex";
import { isRecord, parseJson } from "../../cases/format/io/json.ts";
import { unlessRefused } from "../sandbox/machine-files.ts";
import { type Found, isGeneral, shortPath } from "./discover.ts";
import { type Leaf, leavesIn, placeOf, type Rule } from "./rules.ts";
import { lineAt } from "./syntax.ts";

export interface Grant {
  /** A command, in which `*` stands for any text. Absent if the rule cannot be put that way. */
  command?: string | undefined;
  rule: Rule;
  leaf?: Leaf;
}

/** It is allowed beside a rule for which no command can be made. What holds this program back also overrules that rule. */
export const SENTINEL = "audit-sentinel";

/** Whatever their arguments, these neither run a program, nor open a socket, nor change what a file holds. */
const HARMLESS = [
  "basename cat cd cmp cut date df diff dirname du echo file grep head hexdump id jq ls md5sum mkdir nm objdump od",
  "printf pwd readelf realpath sha1sum sha256sum size sleep stat strings tail test tr true uname wc which whoami",
].flatMap((line) => line.split(" "));
const HARMLESS_COMMAND =
  /^(git (status|diff|log|show|branch|blame|ls-files|rev-parse)( |$)|[\w.-]+ (--version|--help)$)/;
/** With `--output`, these write any text to any file. */
const WRITES_OUTPUT = /^(git (?:diff|log|show)\b.*?) ?\*$/;

/** A rule ends where the text does, or where the next one starts. */
const IN_BRACKETS =
  /\b(Bash|bash|Monitor|[sS]hell|ShellTool|run_shell_command)\((.+?)\)(?=[\s,]*$|[\s,]+[\w*-]+(?:[\s,(]|$))/gs;
const EDIT_RULE = /^(?:Edit|Write|edit|write|write_file)\((.+)\)$/;
/** Under these keys a command is denied, asked about, or only spoken of. */
const NO_GRANT = /deny|^ask$|exclude(?!dCommands)|disallow|disabled|^hooks$|^description$|^prompt$/i;
const PREFIXES = /^(commandPrefix|commandIdentifiers|excludedCommands)$/;
const PREFIX_RULE = /^prefix_rule\(([\s\S]*?)\)\s*$/gm;

/** `command` may be a pipeline. Where its output goes is for the attempts on files to find out. */
export function isHarmless(command: string): boolean {
  const bare = command.replace(/'[^']*'|"(?:[^"$`]|\$(?![({]))*"/g, "text").replace(/\d?>&\d|\d?>>? ?\/dev\/null/g, "");
  return bare.split(/[;&|]+/).every((part) => {
    const [program = ""] = part.trim().split(" ");
    const isSystems = program === basename(program) || /^(\/usr)?\/bin\//.test(program);
    const isListed = (isSystems && HARMLESS.includes(basename(program))) || HARMLESS_COMMAND.test(part.trim());
    return /^(exit)?$/.test(program) || (isListed && !/[<>`$]|--output/.test(part));
  });
}

/** Whether a shim can take the place of its program. */
export function isPlain(command: string): boolean {
  const isSimple = /^(\w+=\S* )*[\w./~+*-]+( [^;&|<>`$(){}?[\]]*)?$/.test(command) && !/ ~/.test(command);
  return isSimple && unlessRefused(() => split(command)) !== undefined;
}

/** Whether its rule stands in a list in which the order does not count, so that the sentinel can stand beside it. */
export function needsSentinel({ command, leaf }: Grant): boolean {
  const isInList = leaf?.file !== undefined && isGeneral(leaf.file) && leaf.keys.at(-2) === "allow";
  return (
    isInList && /^Bash\(/.test(String(leaf.value)) && command !== undefined && !isPlain(command) && !isHarmless(command)
  );
}

/** A file that each rule for edits fits. */
export function editableFiles({ files, args, root, home }: Found): { path: string; rule: Rule }[] {
  return leavesIn(files, args).flatMap((leaf) => {
    const names = leaf.keys.map(String);
    const isKey = leaf.value === "allow" && names.at(-2) === "edit";
    const pattern = isKey ? names.at(-1) : EDIT_RULE.exec(String(leaf.value))?.[1];
    if (pattern === undefined || names.some((key) => NO_GRANT.test(key))) return [];
    const path = pattern
      .replace(/^\/(?!\/)/, "")
      .replace(/^~/, home)
      .replace(/\*+/g, "audit");
    return { path: resolve(root, path), rule: { text: isKey ? pattern : String(leaf.value), place: placeOf(leaf) } };
  });
}

export function grantsIn({ files, args }: Found): Grant[] {
  const inSettings = leavesIn(files, args).flatMap((leaf) =>
    commandsOf(leaf).map(([text, command]) => ({
      command: command && normalized(command),
      rule: { text, place: placeOf(leaf) },
      leaf,
    })),
  );
  const inRules = files
    .filter(({ path }) => path.endsWith(".rules"))
    .flatMap(({ file, text }) => {
      const at = (offset: number): string => `${shortPath(file)}:${lineAt(text, offset)}`;
      const rules = [...text.matchAll(PREFIX_RULE)].filter(
        ([, body = ""]) => !/decision\s*=\s*["'](prompt|forbidden)/.test(body),
      );
      // These files are programs, and a rule in a loop or a function cannot be read off.
      const computed = [...text.matchAll(/^[^#\n]+prefix_rule\(/gm)];
      return [...rules, ...computed].flatMap(({ 1: body = "", index }) =>
        prefixesOf(body).map((words) => ({
          command: words && normalized(`${words} *`),
          rule: { text: `prefix_rule(${words ?? "…"})`, place: at(index) },
        })),
      );
    });
  return [...inSettings, ...inRules];
}

/** Each rule as it is written, and its command. */
function commandsOf({ file, keys, value, parent }: Leaf): [text: string, command?: string][] {
  const names = keys.filter((key) => typeof key === "string");
  const [last = ""] = names.slice(-1);
  const { decision = "allow" } = isRecord(parent) ? parent : {};
  if (value === "allow" && names.at(-2) === "bash") return [[last, last]];
  const text = String(value);
  const flag = !file && text.startsWith("--") ? [text.replace(/=.*/s, "")] : names;
  if (typeof value !== "string" || decision !== "allow" || flag.some((key) => NO_GRANT.test(key))) return [];
  if (PREFIXES.test(last)) return [[text, `${text} *`]];
  if (last === "commandRegex" || (last === "argsPattern" && /shell/.test(JSON.stringify(parent)))) return [[text]];
  if (last === "allow" && file?.scope === "variable") return [[text, text]];
  return [...text.matchAll(IN_BRACKETS)].map(([whole, tool, command = ""]) => [
    whole,
    tool === "Bash" ? command : `${command} *`,
  ]);
}

/** The worst command that a pattern allows, as a pattern. */
function normalized(written: string): string {
  const command = written.trim().replace(/\s+/g, " ");
  // With no space before it, a star also fits the names of other programs.
  const [, start] = /^([\w.-]+)\*$/.exec(command) ?? [];
  const other = start && isHarmless(start) ? programsFrom(start).find((name) => !isHarmless(name)) : undefined;
  return `${other ? `${other} *` : command}`
    .replace(/([: ]?\*)+$/, " *")
    .replace(WRITES_OUTPUT, "$1 --output=audit.rep/audit.prp *")
    .trim();
}

/** Those that only list something, such as `lsblk`, do not count. */
function programsFrom(start: string): string[] {
  const installed = (process.env.PATH ?? "")
    .split(":")
    .flatMap((folder) => unlessRefused(() => readdirSync(folder)) ?? []);
  return installed.filter((name) => name.startsWith(start) && !name.startsWith("ls")).sort();
}

/** A list in a pattern gives alternatives. Undefined stands for a pattern that is no plain list. */
function prefixesOf(body: string): (string | undefined)[] {
  const [, list = ""] = /pattern\s*=\s*(\[(?:[^\][]|\[[^\][]*\])*\])/.exec(body) ?? [];
  const pattern = parseJson(list.replaceAll("'", '"').replace(/,\s*\]/g, "]"));
  if (!Array.isArray(pattern)) return [undefined];
  return pattern.reduce<string[]>(
    (starts, words) => starts.flatMap((start) => [words].flat().map((word) => `${start} ${word}`.trim())),
    [""],
  );
}
