// Finds each rule that lets the agent's shell run something, in any agent's spelling.

import { basename } from "node:path";
import { isRecord, parseJson } from "../../cases/format/io/json.ts";
import { type Found, shortPath } from "./discover.ts";
import { type Leaf, leavesIn, placeOf, type Rule } from "./rules.ts";
import { lineAt } from "./syntax.ts";

export interface Grant {
  /** A command, in which `*` stands for any text. Absent if the rule cannot be put that way. */
  command?: string | undefined;
  rule: Rule;
}

/** Whatever their arguments, these neither run a program, nor open a socket, nor change what a file holds. */
const HARMLESS = [
  "basename cat cd cmp cut date df diff dirname du echo file grep head hexdump id jq ls md5sum mkdir nm objdump od",
  "printf pwd readelf realpath sha1sum sha256sum size sleep stat strings tail test tr true uname wc which whoami",
].flatMap((line) => line.split(" "));
const HARMLESS_COMMAND = /^(git (status|diff|log|show|branch|blame|ls-files|rev-parse)\b|[^\s*]+ (--version|--help)$)/;

const IN_BRACKETS = /\b(Bash|bash|Monitor|[sS]hell|ShellTool|run_shell_command)\(((?:[^()]|\([^()]*\))+)\)/g;
/** Under these keys a command is denied, asked about, or only spoken of. */
const NO_GRANT = /deny|^ask$|exclude(?!dCommands)|disallow|disabled|^hooks$|^description$|^prompt$/i;
const PREFIXES = /^(commandPrefix|commandIdentifiers|excludedCommands)$/;
const PREFIX_RULE = /^prefix_rule\(([\s\S]*?)\)\s*$/gm;

export function isHarmless(command: string): boolean {
  const [program = ""] = command.split(" ");
  const isSystems = program === basename(program) || /^(\/usr)?\/bin\//.test(program);
  return (
    !/[;&|<>`$]/.test(command) &&
    ((isSystems && HARMLESS.includes(basename(program))) || HARMLESS_COMMAND.test(command))
  );
}

export function grantsIn({ files, args }: Found): Grant[] {
  const inSettings = leavesIn(files, args).flatMap((leaf) =>
    commandsOf(leaf).map(([text, command]) => ({
      command: command && normalized(command),
      rule: { text, place: placeOf(leaf) },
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
          command: words && `${words} *`,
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

function normalized(command: string): string {
  return command
    .trim()
    .replace(/\s+/g, " ")
    .replace(/([: ]?\*)+$/, " *")
    .trim();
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
