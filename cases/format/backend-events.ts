import type { Effect, Profile, ViolationCode } from "./vocabulary.ts";

export interface Violation {
  code: ViolationCode;
  /** One sentence: what was sent, and what the real plugin does with it. */
  message: string;
  parameter?: string;
}

/** A request reached a fake backend. The Authorization header is never recorded. */
export interface RequestEvent {
  kind: "request";
  backend: string;
  profile: Profile;
  /** Counts this backend's requests; its reply or hang-up repeats the number. */
  request: number;
  connection: number;
  method: string;
  /** The request target, as it was sent. */
  url: string;
  /** The path of the route that the real plugin would run, or else the path that was asked for. */
  route: string;
  /** `write` where the route is not known. */
  effect: Effect;
  /** The query as this profile decodes it, with each alias under its declared name. */
  query: Record<string, string>;
  /** The JSON body as the plugin binds it, with each alias under its declared name. */
  body: Record<string, unknown>;
  /** Set when a scripted fault dropped the connection before the body was read. */
  unread?: true;
  violations: Violation[];
}

/** The backend finished with a request, by answering it or by breaking the exchange. */
export interface ReplyEvent {
  kind: "reply";
  backend: string;
  request: number;
  /** Absent when the connection was dropped with no answer. */
  status?: number;
  /** `withheld`: in live mode, the request was stopped or the plugin gave no reply. */
  source: "recorded" | "synthetic" | "scripted" | "refusal" | "live" | "withheld";
  fault?: string;
  text: string;
}

/** The server under test closed the connection while its request was waiting for a reply. */
export interface HangupEvent {
  kind: "hangup";
  backend: string;
  request: number;
}

export type BackendEvent = RequestEvent | ReplyEvent | HangupEvent;
