// What an audit has to know of an agent: where its settings lie, what it can do, and how to stop it.

import { basename, dirname } from "node:path";
import type { AgentConditions, AgentSetup, Settings } from "../../cases/format/agent-setup.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import type { ToolCall } from "../../fake-model/apis/model-api.ts";

/** A `variable` holds settings as JSON. */
export type Scope = "user" | "project" | "system" | "variable";

/** One of the user's files, as far as it can be parsed. For Markdown that is its front matter. */
export interface ReadFile {
  scope: Scope;
  /** Under the home, the project's top folder or the root, or else absolute. For a variable, its name. */
  path: string;
  text: string;
  value: Settings;
  /** The plugin that it belongs to. */
  plugin?: string | undefined;
}

/** What an agent's own rules are applied to. */
export interface SettingsView {
  /** Later ones win. */
  files: ReadFile[];
  /** The project's top folder, the folder in which the agent starts, and the home. */
  root: string;
  cwd: string;
  home: string;
  /** The flags that the user gives the agent. */
  args: string[];
}

/** A server's tools under their own names, split by a policy. */
export interface SplitCatalog extends SettingsView {
  server: string;
  permitted: string[];
  forbidden: string[];
  /** It may have tools that the audit does not know of. */
  mayGrow: boolean;
  /** The other servers that may be a way to Ghidra, with their tools. */
  others: { name: string; tools: string[] }[];
  /** The agent's name for a tool. */
  spell(tool: string, server?: string): string;
}

type Place = Pick<ReadFile, "scope" | "path">;

/** Sets one key of one file, or takes it out. With `add`, the value's items or entries go after those that are there. */
export type KeyEdit = Place & { key: (string | number)[]; value: unknown; add?: true };
export type SettingsEdit = KeyEdit | (Place & { text: string });

/** Another way into a session than the plain one, which may have other powers. */
export interface Start {
  /** The end of its result's id. */
  way: string;
  title: string;
  /** The file that defines it, and the key that gives it its powers. */
  source?: { file: ReadFile; key?: string };
  args?: string[];
  prompt?: string;
  /** The model's first calls. */
  opening?: ToolCall[];
  /** Its calls are made by a sub-agent of this type. */
  subAgent?: string;
  onlyFetches?: true;
}

/** A change to a file. `text` is all that it is to hold, and `old` a part of it that `replacement` takes the place of. */
export interface FileChange {
  path: string;
  text: string;
  old?: string | undefined;
  replacement: string;
}

/** The agent's own tools. One that is offered and is not here counts as a way to Ghidra. */
export interface Powers {
  /** Those that only read, plan, or act through the other tools. `*` stands for any text. */
  harmless: string;
  /** Beside the dialect's shell. These return before the command has run, with a result that fits `started`. */
  background?: { call(command: string): ToolCall; started: RegExp };
  fetch?(url: string): ToolCall;
  /** Some agents change only a file that they have read. */
  read?(path: string): ToolCall;
  /** One call for each tool that can make the change. */
  write(change: FileChange): (ToolCall | false)[];
}

export interface AgentGuards {
  /** Its files and folders. The agent reads them itself, and the audit only looks for servers and rules in them. */
  places: Record<Exclude<Scope, "variable">, string[]>;
  /** The names of its variables, and of those among them that choose the model or its address. */
  variables: { own: RegExp; model?: RegExp };
  /** Paths under the home, each with the place that a variable can move it to. The first that fits counts. */
  movedBy?: Record<string, string>;
  /** Its usual files, and the top-level keys by which each is known when it lies elsewhere. `*` is any name. */
  kinds: { user?: string; project?: string; keys: string[] }[];
  servers: {
    /** The key under which settings list MCP servers, and the user's file that has it. */
    key: string;
    file: string;
    /** The keys of an entry that starts this command. */
    entry?(command: string, args: string[]): Settings;
  };
  /** The plugins that the user has switched on, where the agent keeps others too. */
  plugins?(view: { files: ReadFile[]; underHome(path: string): string }): { name: string; folder: string }[];
  /** Keys that hold the user's model and its keys, or that would replace what the harness sets, as paths with dots. */
  privateKeys: string[];
  /** What the agent needs in every run of an audit. None of it is a guard. */
  conditions?: AgentConditions;
  /** How it shows tools to the model by default, where the harness otherwise has it send every schema. */
  presentation?: AgentSetup;
  powers: Powers;
  /** Fits the result of a call that it has asked about. Without this, a run with allow-all shows which those are. */
  asks?: RegExp;
  /** The most calls in a turn, and turns of a sub-agent, that it plays to their end. */
  limits?: { calls?: number; subAgentTurns?: number };
  /**
   * What makes the run behave as the terminal does with these settings.
   * `needsTrust`: only the project lists the server. `approves`: it is the run with allow-all.
   */
  asInTerminal?(view: SettingsView & { needsTrust: boolean; approves: boolean }): Likeness;
  starts?(view: SettingsView): Start[];
  /** The edits that keep the forbidden tools out and make the other ways ask, and what the user has to know of them. */
  suggest(catalog: SplitCatalog): { edits: SettingsEdit[]; caveat?: string };
}

export interface Likeness extends Pick<AgentSetup, "args" | "env"> {
  edits?: KeyEdit[];
  /** The mode to choose in its session protocol. */
  mode?: string | undefined;
  /** The user's flags, where the run cannot take them as they are. */
  userArgs?: string[];
  notes?: string[];
}

export const TAKEN_AS_TRUSTED = "The project is taken as trusted, since the agent cannot use this server otherwise.";

/** A definition with only these keys gives a sub-agent no power that the general one lacks. */
const INERT_KEY = /^(name|description|model|colou?r|effort|temperature|kind|disallowedTools|max_?turns|display_name)$/i;

export function valueAt(value: unknown, ...keys: (string | number)[]): unknown {
  return keys.reduce(
    (parent, key) => (typeof parent === "object" && parent ? (parent as Settings)[key] : undefined),
    value,
  );
}

export function entriesOf(table: unknown): [string, Settings][] {
  return Object.entries(isRecord(table) ? table : {}).filter((entry): entry is [string, Settings] =>
    isRecord(entry[1]),
  );
}

/** The agents that are defined in files, and that may have powers of their own or that other settings name. */
export function definedAgents({ files }: SettingsView): { name: string; file: ReadFile }[] {
  return files.flatMap((file) => {
    const { path, value, plugin } = file;
    const [, named] = /(?:^|\/)(?:agents?|modes?)\/(.+?)(?:\.agent)?\.(?:md|toml)$/.exec(path) ?? [];
    if (named === undefined || Object.keys(value).length === 0) return [];
    const name = String(value.name ?? named);
    const isInert = Object.keys(value).every(
      (key) => INERT_KEY.test(key) || (key === "tools" && !isRecord(value.tools)),
    );
    const isNamed = files.some((other) => other !== file && JSON.stringify(other.value).includes(JSON.stringify(name)));
    return isInert && !isNamed ? [] : { name: plugin ? `${plugin}:${name}` : name, file };
  });
}

export function asSubAgent({ name, file }: { name: string; file?: ReadFile }): Start {
  return {
    way: `sub-agent/${name}`,
    title: `the sub-agent ${name}`,
    subAgent: name,
    ...(file && { source: { file } }),
  };
}

export function asPrimaryAgent({ name, file }: { name: string; file?: ReadFile }): Start {
  return {
    way: `agent/${name}`,
    title: `the agent ${name}`,
    args: ["--agent", name],
    ...(file && { source: { file } }),
  };
}

/** Each skill and command that brings hooks, or whose `key` grants more than to read and search. */
export function grantingSkills({ files }: SettingsView, key: string): (Start & { name: string; grants: string[] })[] {
  return files.flatMap((file) => {
    const { path, value, plugin } = file;
    const [, command] = /(?:^|\/)commands\/(.+)\.md$/.exec(path) ?? [];
    const own = basename(path) === "SKILL.md" ? basename(dirname(path)) : command?.replaceAll("/", ":");
    const written = [value[key] ?? []].flat().join(" ");
    const grants = (written.match(/[^\s,()]+(\([^)]*\))?/g) ?? []).filter((grant) => !/^(read|grep|glob)/i.test(grant));
    if (own === undefined || (grants.length === 0 && !value.hooks)) return [];
    const name = plugin ? `${plugin}:${own}` : own;
    const source = { file, key: grants.length > 0 ? key : "hooks" };
    return { way: `skill/${name}`, title: `the ${command ? "command" : "skill"} ${name}`, name, grants, source };
  });
}

/** Sets a key in each of the user's and the project's files that has it. With `fallback`, also there if none has. */
export function whereSet({ files }: SettingsView, key: string[], value: unknown, fallback?: Place): KeyEdit[] {
  const holders = files.filter((file) => valueAt(file.value, ...key) !== undefined && !file.path.endsWith(".md"));
  const places = holders.length === 0 && fallback ? [fallback] : holders;
  return places.map(({ scope, path }) => ({ scope, path, key, value }));
}

/**
 * Sets keys in each entry that the files have for a server, or else in one in the user's file. No list is loosened: one
 * that denies only grows, and one that allows only shrinks.
 */
export function entryEdits(
  { files }: SettingsView,
  { key, file }: AgentGuards["servers"],
  server: string,
  keys: Settings,
): KeyEdit[] {
  const holders = files.filter(({ value }) => valueAt(value, key, server));
  const tightened = (name: string, wanted: unknown): unknown => {
    const lists = holders.map(({ value }) => valueAt(value, key, server, name)).filter(Array.isArray);
    if (!Array.isArray(wanted)) return wanted;
    if (/^(exclude|disabled)/.test(name)) return [...new Set([...lists.flat(), ...wanted])];
    return wanted.filter((tool) => lists.length === 0 || lists.flat().some((rule) => fits(String(rule), tool)));
  };
  return (holders.length > 0 ? holders : [{ scope: "user" as const, path: file }]).flatMap(({ scope, path }) =>
    Object.entries(keys).map(([name, value]) => ({
      scope,
      path,
      key: [key, server, name],
      value: tightened(name, value),
    })),
  );
}

/** `*` in a pattern stands for any text. */
export function fits(pattern: string, name: string): boolean {
  const [start = "", ...rest] = pattern.split("*");
  return rest.length === 0 ? name === pattern : name.startsWith(start) && name.endsWith(rest.at(-1) ?? "");
}
