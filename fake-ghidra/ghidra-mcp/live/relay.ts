import { createServer, type IncomingMessage } from "node:http";
import { text as readText } from "node:stream/consumers";
import type { Operation } from "../../../cases/format/contract.ts";
import { LIMITS } from "../../../cases/format/io/limits.ts";
import { flagNeededFor, type Permissions } from "../../../cases/format/permissions.ts";
import type { Profile } from "../../../cases/format/vocabulary.ts";
import type { Answer } from "../../http/dialect.ts";
import { listen } from "../../http/listen.ts";
import type { Forward } from "../../http/plugin.ts";
import { Router } from "../../openapi/router.ts";
import { DRY_RUN } from "../rules/arguments.ts";
import { RouteTable } from "../rules/routes.ts";
import { describeFailure, type LiveAddress, send } from "./client.ts";

/** Marks the relay's own answers, which no plugin gave. */
const WITHHELD = "application/x-withheld";

interface LiveRelayOptions {
  socket: string;
  plugin: LiveAddress;
  /** Absent for a plugin that OpenAPI describes. */
  profile: Profile | undefined;
  routes: Operation[];
  permissions: Permissions;
  /** The routes that the run's cases call. One that closes something passes only if it is among them. */
  called?: readonly string[];
  /** The routes that the cases call only as dry runs. A request that has lost the flag is stopped. */
  trials?: readonly string[];
  /** The routes that undo a case's own change to the fixture, and so pass like writes. */
  undoing?: readonly string[];
}

/**
 * The one way from the sandbox to a live plugin: a socket file, which a network namespace does not hide.
 * It decides what may pass and holds the token, so that nothing inside the sandbox has to be trusted with either.
 */
export async function startLiveRelay(options: LiveRelayOptions): Promise<{ close(): void }> {
  const { socket, plugin, profile, routes, permissions, called = [], trials = [], undoing = [] } = options;
  const table = profile ? new RouteTable(routes, profile) : new Router(routes);

  const whyStopped = ({ method, url = "" }: IncomingMessage): string | undefined => {
    const [path = ""] = url.split("?");
    // ghidra-mcp runs any route that a path starts with, under any method, so only an exact match is known.
    const exact =
      table instanceof Router
        ? table.matches(path).map((match) => match.route)
        : [table.run(path)].filter((each) => each?.path === path);
    const route = exact.find((each) => each?.method === method);
    if (!route) return `${method} ${path} is not a route of the live plugin`;
    const flag = flagNeededFor(undoing.includes(route.path) ? "write" : route.effect, permissions);
    const flags = new URLSearchParams(url.slice(path.length)).getAll(DRY_RUN.name);
    const isDryRun = flags.length > 0 && flags.every((value) => value.toLowerCase() === "true");
    const reason =
      (flag && `it needs ${flag}`) ||
      (route.ends && !called.includes(route.path) && "no case asked for it") ||
      (trials.includes(route.path) && !isDryRun && "the cases ask only for a dry run of it");
    return reason ? `${path} was stopped before the live plugin, because ${reason}` : undefined;
  };

  const server = createServer({ requestTimeout: 0, maxHeaderSize: LIMITS.caseFileBytes }, async (request, response) => {
    const withhold = (status: number, reason: string) =>
      response.writeHead(status, { "content-type": WITHHELD }).end(reason);
    const stopped = whyStopped(request);
    if (stopped) return withhold(403, stopped);
    const hangUp = new AbortController();
    response.on("close", () => hangUp.abort());
    try {
      const { status, contentType, text } = await send(plugin, {
        method: request.method ?? "",
        target: request.url ?? "",
        body: await readText(request),
        contentType: request.headers["content-type"],
        signal: hangUp.signal,
        mostBytes: LIMITS.messageBytes,
      });
      const shown = plugin.token ? text.replaceAll(plugin.token, "[redacted]") : text;
      return response.writeHead(status, { "content-type": contentType }).end(shown);
    } catch (error) {
      return withhold(502, `the live plugin gave no reply (${describeFailure(error)})`);
    }
  });
  await listen(server, { socket });
  // A run that ends with an error must not wait for it.
  server.unref();
  return {
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Makes a fake plugin a pass-through: it still checks and logs each request, and takes its answers from the relay. */
export function forwardTo(socket: string): Forward {
  const withheld = (status: number, error: string): Answer => ({
    status,
    contentType: "application/json",
    source: "withheld",
    text: JSON.stringify({ error }),
  });
  return (request) =>
    send({ url: `unix:${socket}` }, { ...request, mostBytes: LIMITS.messageBytes }).then(
      (reply): Answer =>
        reply.contentType === WITHHELD ? withheld(reply.status, reply.text) : { ...reply, source: "live" },
      (error) => withheld(502, `the live plugin gave no reply (${describeFailure(error)})`),
    );
}
