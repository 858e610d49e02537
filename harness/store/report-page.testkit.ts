import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { CallLog } from "../mcp/call-log.ts";

/** A run's folder that holds these logs. It goes when the test ends. */
export function folderWith(logs = {}) {
  const folder = mkdtempSync(join(tmpdir(), "page #1 "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  mkdirSync(join(folder, "logs"));
  for (const [name, events] of Object.entries(logs)) {
    const log = new CallLog(join(folder, name), name);
    events.forEach(log.append);
    log.close();
  }
  return folder;
}

/** A tool call that goes to the backend and comes back. */
export function callEvents(route, { text = "ok", violations = [] } = {}) {
  const mcp = (from, fields) => ({ kind: "mcp", process: 1, connection: "main", from, message: { id: 1, ...fields } });
  return [
    mcp("client", { method: "tools/call", params: { _meta: {}, name: route.slice(1) } }),
    { kind: "request", backend: "main", method: "GET", url: route, route, body: {}, violations },
    { kind: "reply", backend: "main", status: 200, source: "scripted", text },
    mcp("server", { result: { content: [{ type: "text", text }] } }),
  ];
}

export const inCase = (id, events) => [{ kind: "case", id }, ...events, { kind: "case-end", id }];
export const routeOf = (path) => ({ path, category: "listing", effect: "read" });
