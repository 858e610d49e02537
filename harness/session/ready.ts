import type { SetupFailedEvent } from "../../cases/format/log.ts";
import type { ToolCall } from "../../cases/format/target.ts";
import type { McpClient } from "../mcp/client.ts";
import type { Environment } from "./environment.ts";
import type { Server } from "./server.ts";

/** How long a server that connects in the background may take to do so, and then to announce its tools. */
const BACKGROUND_CONNECT_SECONDS = 3;
const ANNOUNCE_SECONDS = 1;

export interface ReadyServer {
  server: Server;
  client: McpClient;
}

/** Starts a server and takes it as far as the session's cases ask, or says why it did not get there. */
export async function readyServer(environment: Environment): Promise<ReadyServer | SetupFailedEvent> {
  const { startSeconds, target } = environment.settings;
  const { ready = "loaded" } = environment.setup;
  const server = environment.startServer();
  const notStarted = (task: string): SetupFailedEvent => ({
    kind: "setup-failed",
    stage: "start",
    reason: describeExit(server, task) ?? `it did not ${task} within ${startSeconds} s`,
  });

  if (!(await server.listening(startSeconds))) {
    const task = `listen on ${environment.launch.url?.host}`;
    return server.family ? notStarted(task) : { ...notStarted(task), reason: `it does not ${task}` };
  }
  const client = server.connect("main");
  if (ready === "listening") return { server, client };
  const { task, refusal } = (await client.open(startSeconds)) ?? {};
  if (refusal !== undefined) return { ...notStarted(""), reason: `it refused ${task}: ${refusal}` };
  if (task) return notStarted(task);
  const connectedAtOnce = environment.connected;
  if (!(await client.listTools(startSeconds))) return notStarted("answer tools/list");
  if (ready === "initialized" || environment.unknownVersion()) return { server, client };

  const callWhereListed = async ({ call, args = {} }: ToolCall): Promise<boolean> => {
    if (!client.tools.some(({ name }) => name === call)) return true;
    const filled = Object.entries(args).map(([name, value]) => [
      name,
      typeof value === "string" ? environment.launch.expand(value) : value,
    ]);
    const params = { name: call, arguments: Object.fromEntries(filled) };
    return (await client.request("tools/call", params, startSeconds)) !== undefined;
  };

  if (!connectedAtOnce) {
    for (const call of target.connect ?? []) if (!environment.connected) await callWhereListed(call);
    await environment.log.until(() => environment.connected || server.exit !== undefined, BACKGROUND_CONNECT_SECONDS);
    if (!environment.connected) {
      const awaited = target.connectedBy?.length ? `request for ${target.connectedBy.join(" or ")}` : "request";
      const reason = describeExit(server, "connect") ?? `no ${awaited} arrived`;
      return { kind: "setup-failed", stage: "connect", reason };
    }
    // Tools with a written mapping are there from the start.
    if (!target.tools) await environment.log.until(() => client.toolsChanged, ANNOUNCE_SECONDS);
    if (!(await client.listTools(startSeconds))) return notStarted("answer tools/list");
  }
  if (ready === "loaded") {
    for (const call of target.load ?? []) if (!(await callWhereListed(call))) return notStarted(`answer ${call.call}`);
  }
  return { server, client };
}

function describeExit({ exit }: Server, task: string): string | undefined {
  if (!exit) return undefined;
  if (exit.error) return `its command could not be run (${exit.error})`;
  return `it ${exit.signal ? `was killed by ${exit.signal}` : `exited with status ${exit.code}`} and did not ${task}`;
}
