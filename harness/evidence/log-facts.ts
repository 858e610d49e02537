import { eventsOf, type Logged } from "../../cases/format/log.ts";
import { serverInfoIn } from "../../cases/format/mcp.ts";
import type { Claims } from "../../reports/evidence/statement.ts";

/** What evidence takes from the logs besides verdicts. It is gathered log by log, as all of them can be large. */
export class LogFacts {
  /** What the server called itself, each time that it did. */
  readonly servers: Claims["server"]["versions"] = [];
  #replies = 0;
  readonly #syntheticRoutes: string[] = [];

  add(events: readonly Logged[]): void {
    for (const { from, message } of eventsOf(events, "mcp")) {
      const { name, version } = serverInfoIn(message.result) ?? {};
      if (from !== "server" || typeof name !== "string") continue;
      this.servers.push({ name, version: typeof version === "string" ? version : null });
    }
    const routes = new Map<string, string>();
    for (const event of events) {
      if (event.kind === "request") routes.set(`${event.backend} ${event.request}`, event.route);
      if (event.kind !== "reply") continue;
      this.#replies += 1;
      if (event.source === "synthetic")
        this.#syntheticRoutes.push(routes.get(`${event.backend} ${event.request}`) ?? "");
    }
  }

  synthetic(): Claims["synthetic"] {
    const routes = [...new Set(this.#syntheticRoutes)].sort();
    return { replies: this.#syntheticRoutes.length, of: this.#replies, routes };
  }
}
