// What passes between the answers suite and the session that it runs in.

import type { Answers, Reach } from "../../cases/format/answers.ts";
import type { Operation } from "../../cases/format/contract.ts";
import type { EventOf } from "../../cases/format/log.ts";
import type { CallLog } from "../mcp/call-log.ts";
import type { McpClient } from "../mcp/client.ts";

export interface Venue {
  reach: Reach;
  log: CallLog;
  client: McpClient;
  answers: Answers | undefined;
  stepSeconds: number;
  startSeconds: number;
  /** The two programs of the fixture, and an empty folder. */
  paths: { binary: string; otherBinary: string; folder: string };
  /** The server or its plugin was started with the fixture. */
  hasBinary: boolean;
  /** The route of a bridge's tool, where its plugin is someone's live one. */
  routeOf(tool: string): Operation | undefined;
  /** The harness has started the server, and its Ghidra with it. */
  isOwn: boolean;
  /** `afresh`: without the files that the server has left in its home. */
  restart?(afresh: boolean): Promise<McpClient | undefined>;
  expectEnd?(): void;
}

/** What a case could not show, and why. */
export type Gap = NonNullable<EventOf<"case-end">["gap"]>;

export const untested = (reason: string): Gap => ({ cause: "harness", reason });
export const notOffered = (reason: string): Gap => ({ cause: "server", reason });
export const notAllowed = (reason: string): Gap => ({ cause: "environment", reason });
