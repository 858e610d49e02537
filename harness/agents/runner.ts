import type { AgentName, Settings, SettingsFile } from "../../cases/format/agent-setup.ts";
import type { ModelApiName } from "../../cases/format/model-transcript.ts";
import type { Dialect } from "../../fake-model/dialect.ts";
import type { AgentGuards } from "./guards.ts";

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
  /** Absent for the user's own session, whose settings list the server. It then asks before a call as it would ask them. */
  server?: ServerAddress | undefined;
  /** It has to offer the tools that it offers in a terminal. */
  asInTerminal?: boolean | undefined;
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
  /** It takes its prompt, and the answers to its questions, on stdin. */
  protocol?: "acp" | "stream-json";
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

export function replaceUnsafe(name: string, replacement = "_"): string {
  return name.replace(/[^\w-]/g, replacement);
}

/** 32-bit FNV-1a, signed. Two agents end a shortened name with it. */
export function fnv1a(text: string): number {
  return [...text].reduce((hash, character) => Math.imul(hash ^ character.charCodeAt(0), 16777619), 2166136261);
}
