import type { Static } from "@sinclair/typebox";
import type { EVENT_SCHEMAS, JsonRpcMessageSchema, StoredFieldSchema } from "./log-schema.ts";

/** The connection on which the harness ends a session that a refused request was given. */
export const LEFTOVER_CONNECTION = "leftover";

export type JsonRpcMessage = Static<typeof JsonRpcMessageSchema>;
export type StoredField = Static<typeof StoredFieldSchema>;
export type LogEvent = Static<(typeof EVENT_SCHEMAS)[number]>;

export type HttpEvent = Extract<LogEvent, { kind: "http" }>;
export type ExitEvent = Extract<LogEvent, { kind: "exit" }>;
export type SetupFailedEvent = Extract<LogEvent, { kind: "setup-failed" }>;

/** An event in a log. `seq` is its line number, and `ms` the time since the log began. */
export type Logged<Event = LogEvent> = Event & { seq: number; ms: number; holdsToken?: true };

export type EventOf<Kind extends LogEvent["kind"]> = Logged<Extract<LogEvent, { kind: Kind }>>;

export function storedFieldsFolder(logFile: string): string {
  return logFile.replace(/(\.jsonl)?$/, ".blobs");
}

export function eventsOf<Kind extends LogEvent["kind"]>(events: readonly Logged[], kind: Kind): EventOf<Kind>[] {
  return events.filter((event): event is EventOf<Kind> => event.kind === kind);
}

export function breaksConnection(event: LogEvent): boolean {
  return (event.kind === "reply" && event.fault !== undefined) || (event.kind === "backend" && event.state === "down");
}
