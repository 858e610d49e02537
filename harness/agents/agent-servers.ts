import { join } from "node:path";
import type { AgentConditions } from "../../cases/format/agent-setup.ts";
import { startPassThrough } from "../mcp/pass-through.ts";
import { startRelay } from "../mcp/relay.ts";
import type { Environment } from "../session/environment.ts";
import type { Server } from "../session/server.ts";
import type { ServerAddress } from "./runner.ts";

/** How long a server that was started ahead gets to connect by itself. Some wait for a client first. */
const HEAD_START_SECONDS = 10;

export interface AgentServers {
  address: ServerAddress;
  /** Resolves when a server that was started ahead, or after a kill, is up. */
  settled(): Promise<unknown>;
  close(): void;
}

/** Puts the server under test where an agent can reach it, behind a tap. */
export async function serveToAgent(
  environment: Environment,
  conditions: AgentConditions,
): Promise<AgentServers | { unavailable: string }> {
  const { log, launch, settings } = environment;
  // Some agents hold the handshake to the limit for a call, which a short one would make a race with the server's start.
  const shortTimeout = conditions.toolTimeoutSeconds !== undefined;
  let waiting: Server | undefined;
  let inUse: Server | undefined;
  let isListening = false;
  let settled = startAhead();

  async function startAhead(): Promise<void> {
    if (!launch.url && !shortTimeout) return;
    const server = environment.startServer();
    waiting = server;
    if (launch.url) isListening = await server.listening(settings.startSeconds);
    else await log.until(() => environment.connected || server.exit !== undefined, HEAD_START_SECONDS);
  }

  function take(): Server {
    inUse = waiting && !waiting.exit ? waiting : environment.startServer();
    waiting = undefined;
    return inUse;
  }

  const stopWatching = log.subscribe((event) => {
    if (event.kind !== "request" || event.route !== conditions.killServerAt) return;
    stopWatching();
    // A supervisor would start an HTTP server again. Over stdio, it is for the agent to take the new one.
    if (inUse) settled = inUse.crash().then(startAhead);
  });

  await settled;
  if (launch.url && !isListening) {
    const why = waiting?.exit && (waiting.exit.error ?? waiting.exit.signal ?? `status ${waiting.exit.code}`);
    return {
      unavailable: `the server ${why ? `ended with ${why}` : `did not listen within ${settings.startSeconds} s`}`,
    };
  }
  let connections = 0;
  const front = launch.url
    ? await startPassThrough(launch.url, async (connection) => {
        await settled;
        inUse = waiting ?? inUse;
        return (inUse as Server).tap(connection);
      })
    : await startRelay(join(environment.home.root, "relay.sock"), () => {
        const server = take();
        if (!server.family) throw new Error("a stdio server needs a command");
        return {
          child: server.family.child,
          tap: server.tap(`agent-${++connections}`),
          hangUp: () => server.closeStdin(),
        };
      });
  return { address: front.address, settled: () => settled, close: front.close };
}
