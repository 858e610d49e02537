import type { LogEvent } from "../../cases/format/log.ts";

/** Counts requests and hang-ups by route, for the steps that wait for them. */
export class TrafficCounter {
  readonly #routes = new Map<string, string>();
  readonly #counts = new Map<string, number>();

  observe(event: LogEvent): void {
    if (event.kind !== "request" && event.kind !== "hangup") return;
    const request = `${event.backend} ${event.request}`;
    if (event.kind === "request") this.#routes.set(request, event.route);
    const route = this.#routes.get(request) ?? "";
    this.#counts.set(`${event.kind} ${route}`, this.count(event.kind, route) + 1);
  }

  count(kind: "request" | "hangup", route: string): number {
    return this.#counts.get(`${kind} ${route}`) ?? 0;
  }
}
