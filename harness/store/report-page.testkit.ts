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

/** A request for one page of the tools, and its answer. */
export function listingEvents(id, tools, params = {}) {
  const mcp = (from, fields) => ({ kind: "mcp", process: 1, connection: "main", from, message: { id, ...fields } });
  return [mcp("client", { method: "tools/list", params }), mcp("server", { result: { tools } })];
}

/** A run of a probe. Its calls are made turn by turn, and those on the `arriving` routes reach the backend. */
export function probeRun(name, role, turns, arriving, agent = {}) {
  const id = `audit/claude/${role}`;
  const session = { name, probe: { role, turns }, cases: [{ id, agent, steps: [{ script: turns }] }] };
  const events = turns.flatMap((calls, index) => [
    { kind: "turn", index },
    ...calls.filter(({ call }) => arriving.includes(call)).flatMap(({ call }) => callEvents(call)),
  ]);
  return { session, log: `logs/${name}.jsonl`, events: inCase(id, events) };
}

export const inCase = (id, events) => [{ kind: "case", id }, ...events, { kind: "case-end", id }];

/** As much of a manifest as the page reads. A route is a path, or its fields. */
export function manifestOf(routes = [], fields = {}) {
  const routeOf = (route) => ({ category: "listing", effect: "read", ...(route.path ? route : { path: route }) });
  return { target: { name: "mine" }, contract: { routes: routes.map(routeOf) }, sessions: [], ...fields };
}
