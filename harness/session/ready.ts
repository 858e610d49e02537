import { needsGhidra, startsWithoutPlugin } from "../../cases/format/case-parts.ts";
import type { SetupFailedEvent } from "../../cases/format/log.ts";
import type { ToolCall } from "../../cases/format/target.ts";
import { routeOfCall } from "../../cases/format/tool-map.ts";
import { Examiner, Unanswered } from "../answers/examiner.ts";
import { showProgram } from "../answers/setup.ts";
import type { Venue } from "../answers/venue.ts";
import { COURTESY_SECONDS, type McpClient } from "../mcp/client.ts";
import { namesBinary, placeFixture } from "./backends/real-ghidra.ts";
import type { Environment } from "./environment.ts";
import type { Server } from "./server.ts";

/** How long a server that connects in the background may take to do so, and then to announce its tools. */
export const BACKGROUND_CONNECT_SECONDS = 3;
const ANNOUNCE_SECONDS = 1;

export interface ReadyServer {
  server: Server;
  client: McpClient;
  /** With `ready: opened`: it knows the program, and how the tools are called by role. */
  examiner?: Examiner;
}

/** Starts a server and takes it as far as the session's cases ask, or says why it did not get there. */
export async function readyServer(environment: Environment): Promise<ReadyServer | SetupFailedEvent> {
  const { backends, launch, diagnose } = environment;
  const trouble = needsGhidra(environment.setup) && (await backends.startPlugin?.({ ...launch, diagnose }));
  if (trouble) return { kind: "setup-failed", stage: "start", reason: trouble };
  return fromStart(environment, environment.setup.opening === "discover" ? COURTESY_SECONDS : undefined);
}

async function fromStart(environment: Environment, discoverySeconds?: number): Promise<ReadyServer | SetupFailedEvent> {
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
  client.isStateless ||= environment.setup.opening === "stateless";
  const { task, refusal } = (await client.open(startSeconds, discoverySeconds)) ?? {};
  // The log shows what the question did to the server. One that was only slow to start gets the time to answer it.
  if (discoverySeconds && (task || (client.missedOffer && discoverySeconds < startSeconds))) {
    await server.stop();
    return fromStart(environment, task ? undefined : startSeconds);
  }
  // It may start well with its plugin. So this is for the case to report, and a baseline can accept it.
  if (startsWithoutPlugin(environment.setup) && ready === "initialized") return { server, client };
  if (refusal !== undefined) return { ...notStarted(""), reason: `it refused ${task}: ${refusal}` };
  if (task) return notStarted(task);
  const connectedAtOnce = environment.connected;
  if (!(await client.listTools(startSeconds))) return notStarted("answer tools/list");
  if (ready === "initialized" || environment.unknownVersion()) return { server, client };

  const callWhereListed = async ({ call, args = {} }: ToolCall): Promise<boolean> => {
    if (!client.tools.some(({ name }) => name === call)) return true;
    const params = { name: call, arguments: environment.launch.expandArguments(args) };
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
  if (ready === "connected") return { server, client };
  // No fake sees a bridge connect to a real plugin, so it is always told to.
  const connecting = environment.settings.plugin && needsGhidra(environment.setup) ? (target.connect ?? []) : [];
  for (const call of [...connecting, ...(target.load ?? [])])
    if (!(await callWhereListed(call))) return notStarted(`answer ${call.call}`);
  if (!needsGhidra(environment.setup)) return { server, client };
  if (!(await client.listTools(startSeconds))) return notStarted("answer tools/list");
  if (ready !== "opened") return { server, client };
  const examiner = new Examiner(venueOf(environment, client));
  const witness = await showProgram(examiner).catch((error) => {
    if (error instanceof Unanswered) return error.message;
    throw error;
  });
  if (typeof witness !== "string") return { server, client, examiner };
  return { ...notStarted(""), reason: `it showed no program: ${witness}` };
}

export function venueOf(
  { settings, log, home, routes }: Environment,
  client: McpClient,
  more?: Pick<Venue, "restart" | "expectEnd">,
): Venue {
  const { target, reach, relay, stepSeconds, startSeconds, plugin, env } = settings;
  const isOwn = "command" in settings.server && relay === undefined;
  return {
    ...{ log, client, reach, stepSeconds, startSeconds },
    answers: target.answers,
    paths: placeFixture(home),
    hasBinary: isOwn && namesBinary(settings.server, plugin, env, target.env, target.flags),
    routeOf: (call) =>
      relay === undefined ? undefined : routes.find(({ path }) => path === routeOfCall(target, { call }, routes)),
    isOwn,
    ...(isOwn && more),
  };
}

function describeExit({ exit }: Server, task: string): string | undefined {
  if (!exit) return undefined;
  if (exit.error) return `its command could not be run (${exit.error})`;
  return `it ${exit.signal ? `was killed by ${exit.signal}` : `exited with status ${exit.code}`} and did not ${task}`;
}
