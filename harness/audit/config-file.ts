import { isDeepStrictEqual } from "node:util";
import { applyEdits, modify, parseTree, stripComments } from "jsonc-parser";
import type { Settings } from "../../cases/format/agent-setup.ts";
import { secretsInSettings } from "../../cases/format/io/find-secrets.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { readText } from "../../cases/format/io/yaml-file.ts";
import type { AgentGuards } from "../agents/runner.ts";
import { nodeAt, readSettings, repeatedKey, unreadSecrets } from "./syntax.ts";
import { cutToml } from "./toml-edits.ts";

const BOM = "\uFEFF";
/** How a server is reached. The harness supplies its own. */
const ADDRESS_KEY =
  /^(type|transport|transportType|command|args|cwd|url|httpUrl|tcp|oauth|env.*|.*headers.*|bearer.*)$/i;
const PRIVATE_VARIABLE =
  /^(ANTHROPIC|OPENAI|GEMINI|GOOGLE|AWS|CLAUDE_CODE_USE)_|KEY|TOKEN|SECRET|PASSW|CREDENTIAL|PROXY|BASE_URL/i;

/** One of the user's files, without their keys, their model and their other servers. */
export interface CleanConfig {
  /** The file's own bytes, apart from what had to go. Its mistakes stay. */
  text: string;
  /** As far as it can be read. */
  value: Settings;
  /** The guards in its entry for the audited server, if it has one and they cannot stay there. */
  serverSettings?: Settings;
  removed: string[];
  /** What some agents cannot read, in words. */
  quirks: string[];
}

/** A byte order mark stays, since some agents cannot read past one. */
export function readConfigText(file: string, mostBytes: number): string {
  return readText(file, mostBytes, "", { keepsBom: true });
}

/** `keepsEntry`: the harness's address is added to the server's entry, so its guards can stay in the file. */
export function cleanConfig(
  file: string,
  text: string,
  { serversKey, privateKeys, variablesKeys = [] }: AgentGuards,
  { server, keepsEntry }: { server: string; keepsEntry: boolean },
): CleanConfig {
  const isToml = file.endsWith(".toml");
  const mark = text.startsWith(BOM) ? BOM : "";
  const body = text.slice(mark.length);
  const { value, mistake } = readSettings(file, body, { isStrict: true });
  const repeated = repeatedKey(file, body);
  if (Array.isArray(value[serversKey]) && value[serversKey].length > 0) {
    throw new InputError(
      `${file}: ${serversKey} is a list, so its keys cannot be left out. Put each server under its name.`,
    );
  }

  const lists = isToml
    ? []
    : (parseTree(body)?.children ?? []).filter(({ children }) => children?.[0]?.value === serversKey);
  if (lists.length > 1) {
    throw new InputError(`${file}: has ${serversKey} twice, so its servers cannot be left out. Merge the two.`);
  }

  const servers = isRecord(value[serversKey]) ? value[serversKey] : {};
  const serverNames = Object.keys(servers);
  const entry = isRecord(servers[server]) ? servers[server] : {};
  const unwanted = [
    ...privateKeys.flatMap((key) => pathsAt(value, key.split("."))),
    ...["env", ...variablesKeys]
      .flatMap((key) => pathsAt(value, [...key.split("."), "*"]))
      .filter((path) => PRIVATE_VARIABLE.test(path.at(-1) ?? "")),
    ...pathsAt(value, [serversKey, "*"]).filter(([, name]) => name !== server || !keepsEntry),
    ...(keepsEntry ? pathsAt(value, [serversKey, server, "*"]).filter(([, , key = ""]) => ADDRESS_KEY.test(key)) : []),
  ];
  const guards = Object.entries(entry).filter(([key]) => !ADDRESS_KEY.test(key));
  for (const path of unwanted) remove(value, path);

  const edited = unwanted.length === 0 ? body : (isToml ? cutToml : cutJson)(body, unwanted);
  // What cannot be parsed cannot be cleaned, and the agent's parser may get further than this one.
  const names = isToml ? [serversKey, ...privateKeys] : ["command", "url", ...privateKeys];
  const isUnread = isToml ? mistake : Object.keys(value).length === 0 && unwanted.length === 0;
  const grave = readSettings(file, body).mistake;
  const holdsKey = grave && secretsInSettings(edited).length > 0;
  if (holdsKey || (isUnread && names.some((name) => edited.includes(name)))) {
    const [place, cause] = grave ? [`${file}:${grave.line}`, `Fix ${grave.what}`] : [file, "Make it a JSON object"];
    throw new InputError(`${place}: cannot be parsed, so its keys and servers cannot be left out. ${cause}.`);
  }
  // A mistake can make an agent ignore the whole file, so it must not vanish with the part that is cut.
  const left = readSettings(file, edited, { isStrict: true });
  if (!left.mistake !== !mistake || !isDeepStrictEqual(leavesOf(left.value), leavesOf(value))) {
    const cause = mistake ?? repeated;
    throw new InputError(
      `${file}: has a syntax error or a repeated key among its keys and servers. Fix that first.` +
        (cause ? ` Line ${cause.line} has ${cause.what}.` : ""),
    );
  }
  return {
    text: mark + unreadSecrets(file, edited).reduce((copy, secret) => copy.replaceAll(secret, "redacted"), edited),
    value,
    ...(serverNames.includes(server) && !keepsEntry && { serverSettings: Object.fromEntries(guards) }),
    removed: unwanted.map((path) => path.join(".")),
    quirks: [
      ...(mark ? ["a byte order mark"] : []),
      ...(file.endsWith(".json") && hasComment(body) ? ["comments"] : []),
      ...(mistake ? [`a syntax error in line ${mistake.line}`] : []),
      ...(repeated ? [`${repeated.what} in line ${repeated.line}`] : []),
    ],
  };
}

function cutJson(text: string, paths: string[][]): string {
  const cut = paths.reduce(withoutKey, text);
  // Some agents ignore a file that has a comment, so the last one must not go with the part that is cut.
  return hasComment(text) && !hasComment(cut) ? `${cut}/* cut */` : cut;
}

function withoutKey(json: string, path: string[]): string {
  const parent = nodeAt(parseTree(json), path.slice(0, -1));
  const end = parent ? parent.offset + parent.length - 1 : -1;
  // The library would leave the trailing comma of an only key behind, and no parser takes `{,}`.
  if (parent?.children?.length === 1 && json[end] === "}") return json.slice(0, parent.offset + 1) + json.slice(end);
  return applyEdits(json, modify(json, path, undefined, {}));
}

function hasComment(json: string): boolean {
  return stripComments(json) !== json;
}

/** TOML loses a table when the last key that implied it is cut, which changes no setting. */
function leavesOf(value: unknown, path: string[] = []): [string[], unknown][] {
  if (!isRecord(value)) return [[path, value]];
  return Object.entries(value).flatMap(([key, child]) => leavesOf(child, [...path, key]));
}

function pathsAt(value: unknown, [key, ...rest]: string[]): string[][] {
  if (key === undefined) return [[]];
  if (!isRecord(value)) return [];
  return Object.keys(value)
    .filter((name) => key === "*" || name === key)
    .flatMap((name) => pathsAt(value[name], rest).map((path) => [name, ...path]));
}

function remove(value: unknown, [key = "", ...rest]: string[]): void {
  if (!isRecord(value)) return;
  if (rest.length === 0) delete value[key];
  else remove(value[key], rest);
}
