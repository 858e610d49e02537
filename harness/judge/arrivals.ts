import { isRecord } from "../../cases/format/io/json.ts";
import { eventsOf, type Logged } from "../../cases/format/log.ts";
import { methodsRunBy } from "../../cases/format/methods.ts";
import { hasBackend, type Target } from "../../cases/format/target.ts";

/** A call that got as far as the log can see. `route` is a tool's name or a method where there is no plugin. */
export type Arrival = Logged & { route: string; query: Record<string, unknown>; body: Record<string, unknown> };

/** The requests that reached the plugin or, for a target with no backend, the calls that reached the server. */
export function arrivalsIn(events: readonly Logged[], target: Target): Arrival[] {
  if (hasBackend(target)) return eventsOf(events, "request");
  const { operations } = target;
  return eventsOf(events, "mcp").flatMap((event) => {
    const { method, params } = event.message;
    if (event.from !== "client" || method !== "tools/call" || !isRecord(params)) return [];
    const call = { name: String(params.name), arguments: isRecord(params.arguments) ? params.arguments : {} };
    const runs = operations ? methodsRunBy(operations, call) : [{ method: call.name, params: call.arguments }];
    return runs.map((run) => ({ ...event, route: run.method, query: {}, body: run.params }));
  });
}
