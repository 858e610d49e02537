// What the HTTP fake asks of one kind of plugin.

import type { ReplyEvent, RequestEvent, Violation } from "../../cases/format/backend-events.ts";
import type { Operation } from "../../cases/format/contract.ts";
import { MIB } from "../../cases/format/io/limits.ts";
import type { ViolationCode } from "../../cases/format/vocabulary.ts";

export const MAX_BODY_BYTES = 64 * MIB;

export interface RequestHead {
  method: string;
  url: string;
  /** Where it arrived, for a fake on several ports. */
  port?: number | undefined;
  headers: {
    authorization?: string;
    origin?: string;
    host?: string;
    "content-type"?: string;
    "transfer-encoding"?: string;
    /** Names are in lower case. */
    [name: string]: string | string[] | undefined;
  };
}

/** A body's text, or why there is none. */
export type RequestBody = { text: string } | "unread" | "too-large" | "not-utf8" | "cut-short";

/** The ways in which the real plugin turns a request away. It runs a tool for everything else. */
export type Rejection = "bad-request" | "not-found" | "unauthorized" | "forbidden" | "too-large";

export interface Inspection
  extends Pick<RequestEvent, "route" | "effect" | "path" | "bodyKind" | "query" | "body" | "violations"> {
  /** The route that the real plugin would run, or why it would run none. */
  outcome: Operation | Rejection;
  /** What to log in the place of a request target that holds a key. */
  url?: string;
}

export interface Answer extends Pick<ReplyEvent, "source" | "text"> {
  status: number;
  contentType: string;
  headers?: Record<string, string>;
}

export interface Dialect {
  /** Reads a request as the real plugin would, and lists what is wrong with it. */
  inspect(head: RequestHead, body: RequestBody): Inspection;
  /** The operation to answer for. Undefined if the request is turned away. */
  routeToRun(inspection: Inspection): Operation | undefined;
  turnAway(inspection: Inspection): Answer;
  hangsUpOn(inspection: Inspection): boolean;
  ordinaryAnswer(route: Operation, inspection: Inspection): Answer;
}

export const BODY_FAULTS = {
  "too-large": `is over the plugin's limit of ${MAX_BODY_BYTES / MIB} MiB`,
  "not-utf8": "is not UTF-8, so the plugin replaces some of its characters",
  "cut-short": "ended before its declared length",
};

const REFUSAL_STATUS: Partial<Record<ViolationCode, number>> = {
  "unknown-route": 404,
  "wrong-profile": 404,
  "wrong-method": 405,
  "bad-token": 401,
  "foreign-origin": 403,
  "foreign-host": 403,
};

/** A request that never gets as far as routing. */
export function unreadable(path: string, message: string): Inspection {
  const violations: Violation[] = [{ code: "malformed-request", message }];
  return { route: path, effect: "write", query: {}, body: {}, violations, outcome: "bad-request" };
}

/** The strict answer: a 4xx that names the first violation. */
export function refusal(violations: Violation[]): Answer {
  const [{ code, message }] = violations as [Violation];
  const text = JSON.stringify({ error: message, code, violations });
  return turnAway(REFUSAL_STATUS[code] ?? 400, "application/json", text);
}

export function turnAway(status: number, contentType: string, text: string): Answer {
  const headers = status === 401 ? { "WWW-Authenticate": "Bearer" } : undefined;
  return { status, contentType, headers, source: "refusal", text };
}
