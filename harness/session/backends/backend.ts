import type { ScriptedReply } from "../../../cases/format/reply.ts";
import type { Inspected } from "../../../cases/format/vocabulary.ts";
import type { CallLog } from "../../mcp/call-log.ts";
import type { PrivateHome } from "../../sandbox/environment.ts";
import type { RunSettings } from "../settings.ts";

export interface SessionContext {
  settings: RunSettings;
  log: CallLog;
  home: PrivateHome;
}

export interface PluginSurroundings {
  env: Record<string, string>;
  expand(text: string): string;
  diagnose(chunk: Buffer): void;
}

/** The fakes of one session. */
export interface Backends {
  /** The placeholders with which a target tells the server where they are. */
  readonly variables: Record<string, string>;
  startAll(token: string | undefined): Promise<void>;
  /** Starts a real plugin, in the place of one that runs. Says what went wrong. */
  startPlugin?(around: PluginSurroundings): Promise<string | undefined>;
  start?(name: string): Promise<void>;
  stop?(name: string): Promise<void>;
  /** Replaces a route's replies. Undefined brings back those that the session began with. */
  script(route: string, replies: ScriptedReply[] | undefined): void;
  release(hold: string): void;
  /** Logs the harm that a case did to the fakes' files, and frees the names of its holds for the next. */
  afterCase?(holds: string[]): void;
  /** Starts and stops the fakes, so that each is as the session began. */
  restore?(): Promise<void>;
  /** What is amiss among the things that only this backend knows of. */
  inspect?(subject: Inspected): string[];
  close(): Promise<void>;
}

const LONGEST_SOCKET_PATH = 107;

export function refuseLongSocket(path: string): void {
  if (Buffer.byteLength(path) <= LONGEST_SOCKET_PATH) return;
  throw new Error(`${path} is too long for a Unix socket. Set TMPDIR to a shorter path`);
}
