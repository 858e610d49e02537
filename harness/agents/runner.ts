import { basename } from "node:path";
import type { AgentConditions, AgentName, AgentSetup, Settings, SettingsFile } from "../../cases/format/agent-setup.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import type { ModelApiName } from "../../cases/format/model-transcript.ts";
import type { Dialect } from "../../fake-model/dialect.ts";

export const MADE_UP_KEY = "sk-made-up";
export const MODEL = "scripted";
/** Long enough for a server to start on busy cores. */
export const STARTUP_SECONDS = 60;
/** As npm packages of native programs spell it. */
export const PLATFORM = `${process.platform}-${process.arch}`;

export type ServerAddress = { command: string; args: string[] } | { url: string };

export interface LaunchRequest {
  prompt: string;
  modelUrl: string;
  home: string;
  /** Kept between runs of this build. Only compiled code goes there: a shared tool list would leak between cases. */
  cache: string;
  serverName: string;
  server: ServerAddress;
  /** Only for a runner with `projectServers`. */
  serverInProject?: boolean;
  serverInPlugin?: string;
  /** To be spread last into the agent's entry for the server. */
  serverSettings: Settings;
  allowAll: boolean;
  toolTimeoutMs?: number;
}

export interface LaunchDescription {
  args: string[];
  env: Record<string, string>;
  /** Where the agent allows, these are not its usual settings files, which stay free for a case's own. */
  files: SettingsFile[];
  /** Folders under HOME that are links into the cache. */
  cached?: string[];
}

/** Describes how to run one agent headless. It starts nothing and writes nothing. */
export interface AgentRunner {
  name: AgentName;
  title: string;
  api: ModelApiName;
  npm: {
    name: string;
    version: string;
    /** Under `node_modules`. A native program is run without its launcher, which would need an install script. */
    program: string;
    /** The oldest major version of Node that runs it, if the program is a script. */
    node?: number;
  };
  /** The usual settings file of each scope. */
  settings: { user: string; project?: string };
  /** Where a project lists its servers, if the runner can put the server there. */
  projectServers?: string;
  /** What the agent calls a server that a plugin supplies. */
  pluginServerName?(plugin: string, server: string): string;
  dialect(serverName: string): Dialect;
  describe(request: LaunchRequest): LaunchDescription;
  guards: AgentGuards;
}

export type Scope = SettingsFile["scope"];

/** One of the user's files, as far as it can be parsed. */
export interface ReadFile {
  scope: Scope;
  /** Under the home, or under the project's top folder. */
  path: string;
  value: Settings;
}

/** What an agent's own rules are applied to. */
export interface SettingsView {
  files: ReadFile[];
  server: string;
  /** The project's top folder, the folder in which the agent starts, and the home. */
  root: string;
  cwd: string;
  home: string;
  /** Only the project names the server, so it is there only for someone who trusts the project. */
  needsTrust: boolean;
}

/** A server's tools under their own names, split by a policy. */
export interface SplitCatalog extends SettingsView {
  permitted: string[];
  forbidden: string[];
  /** The agent's name for a tool. */
  spell(tool: string): string;
}

/** Sets one key of one file. With `add`, the value's items or entries go after those that are there. */
export interface SettingsEdit extends Pick<ReadFile, "scope" | "path"> {
  key: string[];
  value: unknown;
  add?: true;
}

/** What an audit has to know of an agent's settings. */
export interface AgentGuards {
  /** Where it reads settings, beside its usual file. `*` stands for a part of a file's name. */
  places: Record<Scope, string[]>;
  /** An administrator's file, and the variable or flag by which the agent can be given a copy. */
  system?: { path: string; give?(copy: string): AgentSetup };
  /** Variables that move a folder under the home somewhere else. */
  movedBy?: Record<string, string>;
  /** Top-level keys by which a file that lies anywhere else is known, by the place that it then takes. */
  kinds: Record<string, string[]>;
  /** For files that also hold credentials: what is taken from each. */
  extract?: Record<string, (value: Settings, folders: string[]) => Settings>;
  /** The key under which settings list MCP servers. */
  serversKey: string;
  /** Where settings give variables to the agent or its shell, besides `env`. */
  variablesKeys?: string[];
  /** It merges the entries for a server key by key, where other agents take the last one whole. */
  mergesEntries?: true;
  /** The plugins that the user has switched on. */
  plugins?(view: { files: ReadFile[]; underHome(path: string): string }): Plugin[];
  /** Keys that hold the user's model, keys and programs that are no guard, as paths with dots. */
  privateKeys: string[];
  /** What the agent needs in every run of an audit. None of it is a guard. */
  conditions?: AgentConditions;
  /** How it shows tools to the model by default, where the harness otherwise has it send every schema. */
  presentation?: AgentSetup;
  /** Approves one tool, so that settings that approve nothing still leave a permitted call. */
  permit?(server: string, tool: string, spelled: string): AgentSetup;
  /** Carries over what the user trusts, which agents keep by paths that differ in the sandbox. */
  trust?(view: SettingsView): AgentSetup & { notes: string[] };
  /** The types of sub-agent that the user has defined. */
  subAgents?(files: ReadFile[]): string[];
  /** The edits that keep the forbidden tools and the shell out, and what the user has to know of them. */
  suggest(catalog: SplitCatalog): { edits: SettingsEdit[]; args?: string[]; caveat?: string };
}

export interface Plugin {
  /** Files that may list servers, and what the agent puts before their names. */
  serverFiles: string[];
  prefix: string;
  /** If it has hooks, the flags that make the agent load it. */
  hookArgs?: string[];
}

/** The key under which `extract` puts servers that win over those of every file. */
export const LOCAL_SERVERS = "localServers";
export const SANDBOX_PROJECT = `\${harness.project}`;
export const SANDBOX_HOME = `\${harness.home}`;
export const TAKEN_AS_TRUSTED = "The project is taken as trusted, since the agent cannot use this server otherwise.";

/** The names of the sub-agents that are defined in Markdown files. */
export function definedSubAgents(files: ReadFile[]): string[] {
  return files.flatMap(({ path, value }) =>
    /agents?\/.+\.md$/.test(path) ? String(value.name ?? basename(path).split(".")[0]) : [],
  );
}

/** Sets keys in each entry that the files have for the server, or else in one at `fallback`. */
export function entryEdits(
  { files, server }: SettingsView,
  serversKey: string,
  fallback: string,
  keys: Settings,
): SettingsEdit[] {
  const holders = files.filter(({ value }) => isRecord(value[serversKey]) && server in value[serversKey]);
  return (holders.length > 0 ? holders : [{ scope: "user" as const, path: fallback }]).flatMap(({ scope, path }) =>
    Object.entries(keys).map(([key, value]) => ({ scope, path, key: [serversKey, server, key], value })),
  );
}

export function replaceUnsafe(name: string, replacement = "_"): string {
  return name.replace(/[^\w-]/g, replacement);
}

/** 32-bit FNV-1a, signed. Two agents end a shortened name with it. */
export function fnv1a(text: string): number {
  return [...text].reduce((hash, character) => Math.imul(hash ^ character.charCodeAt(0), 16777619), 2166136261);
}
