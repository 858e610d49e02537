// Values and log lines as a finding shows them.

import type { Logged } from "../../../cases/format/log.ts";

const SHOWN_CHARS = 240;

export function show(value: unknown): string {
  return value === undefined ? "nothing" : clip(JSON.stringify(typeof value === "string" ? clip(value) : value));
}

/** For `received`, which a baseline holds in full. It is clipped where it is shown. */
export function showWhole(value: unknown): string {
  return JSON.stringify(value) ?? "nothing";
}

export function clip(text: string): string {
  return text.length <= SHOWN_CHARS ? text : `${text.slice(0, SHOWN_CHARS)}… (${text.length} characters)`;
}

export function describeEvent(event: Logged): string {
  return [partiesOf(event)?.join(" → "), contentOf(event)].filter(Boolean).join("  ");
}

export function partiesOf(event: Logged): [from: string, to: string] | undefined {
  if (event.kind === "request") return ["server", `plugin ${event.backend}`];
  if (event.kind === "reply") return [`plugin ${event.backend}`, "server"];
  const from = event.kind === "http" ? "client" : event.kind === "junk" ? "server" : "from" in event && event.from;
  return from ? [from, from === "client" ? "server" : "client"] : undefined;
}

export function contentOf(event: Logged): string {
  if (event.kind === "frame" || event.kind === "junk") return event.text;
  if (event.kind === "reply") return `${event.fault ?? event.status} (${event.source}) ${event.text}`;
  if (event.kind === "http")
    return `HTTP ${event.method} ${JSON.stringify(event.requestHeaders)}: ${event.status ?? event.error}`;
  if (event.kind === "request")
    return `${event.method} ${event.url}${Object.keys(event.body).length > 0 ? ` ${JSON.stringify(event.body)}` : ""}`;
  if (event.kind === "mcp") {
    const { method, params, result, error } = event.message;
    return [method, JSON.stringify(params ?? result ?? error)].filter(Boolean).join(" ");
  }
  const { seq: _seq, ms: _ms, kind, ...fields } = event;
  return `${kind} ${JSON.stringify(fields)}`;
}
