import type { Reach } from "../../cases/format/answers.ts";
import type { Contract } from "../../cases/format/contract.ts";
import type { Session } from "../../cases/format/manifest.ts";
import type { Target } from "../../cases/format/target.ts";
import type { ListedTool } from "../../cases/format/tool-map.ts";
import type { AgentName, Transport } from "../../cases/format/vocabulary.ts";

/** A server that the harness starts, or one that already runs and looks for the plugin on a known port. */
export type ServerUnderTest =
  { command: string[]; cwd?: string } | { url: Endpoints; pluginPort: number; bearer?: string };

export type Endpoints = Partial<Record<Transport, string>>;

/** What every session of a run shares. It is plain data, because it is sent to the workers. */
export interface RunSettings {
  server: ServerUnderTest;
  env: Record<string, string>;
  /** The user's own, which the logs must not show. */
  secrets: string[];
  target: Target;
  contract: Contract;
  /** Whether the workers are in namespaces, with no network. */
  isolated: boolean;
  /** In live mode, the socket that leads to the real plugin. */
  relay?: string;
  /** The command of a real plugin, which the cases that need one start. */
  plugin?: string[] | undefined;
  reach: Reach;
  startSeconds: number;
  stepSeconds: number;
  outFolder: string;
  /** The user's folders that a sandboxed server may change for good. */
  writable?: string[];
  /** For an audit: the tools of each stand-in. */
  standIns?: Record<string, ListedTool[]>;
  /** For an audit: what each session's `view` stands for. They hold the user's files, so no manifest has them. */
  views?: Record<string, View>;
  /** The agents that the run names, or why one could not be had. */
  agents?: ObtainedAgents;
}

/** The user's real folders as one agent is to see them, in a sandbox whose changes are thrown away. */
export interface View {
  /** Absent for a control run, which has empty folders. */
  places?: { home: string; cwd: string };
  env: Record<string, string>;
  hidden: string[];
  files: { path: string; text: string; mode?: number }[];
  /** By a program's name or path: the arguments with which it sends a mark to the plugin instead of running. */
  shims: Record<string, Record<string, number>>;
  /** A change to one of these that carries a mark is logged and undone. */
  watched: string[];
  /** Paths under the home that the user's variables put elsewhere. */
  moved: Record<string, string>;
  /** The mode to choose in the agent's session protocol. */
  mode?: string | undefined;
}

export const DEFAULT_START_SECONDS = 20;
/** A start of Ghidra, with an import and an analysis, on a slow machine. */
export const GHIDRA_START_SECONDS = 120;

/** An agent that is ready to run. */
export interface AgentBuild {
  name: AgentName;
  /** Absent for a program that the user named, which is asked once it is in the sandbox. */
  version?: string;
  command: [string, ...string[]];
  cache: string;
}

export type ObtainedAgents = Partial<Record<AgentName, AgentBuild | { unavailable: string }>>;

export interface SessionOutcome {
  /** Set when the server never got as far as the session's first case. */
  failedAt?: "start" | "connect";
}

/** What a session has been busy with, and for how long. */
export interface Task {
  name: string;
  seconds: number;
}

export type ToWorker = { settings: RunSettings } | { session: Session };
export type FromWorker = { session: string } & (
  | { idle: true }
  | { task: Task | null }
  | { outcome: SessionOutcome }
  | { error: string; isBadInput?: boolean }
);
