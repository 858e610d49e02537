import { backendRoutes, backendsOf } from "../../cases/format/case-parts.ts";
import { type ModelScript, type ScriptedCall, scriptedCalls } from "../../cases/format/model-script.ts";
import { toolCallFor } from "../../cases/format/tool-call.ts";
import { type ListedTool, listedTools } from "../../cases/format/tool-map.ts";
import type { ServerView } from "../../fake-model/script-player.ts";
import type { Environment } from "../session/environment.ts";
import type { AgentServers } from "./agent-servers.ts";

/** Time for an agent to list the tools again, once the server has announced more. */
const RELIST_MS = 2000;

/** Tells the model what the tap has seen, so that one script fits any server's tool names. */
export function viewServer(environment: Environment, script: ModelScript, servers: AgentServers): ServerView {
  const { target, contract } = environment.settings;
  const { connect = [], load = [], bootstrap = [] } = target;
  const routes = backendsOf(environment.setup).flatMap(([, backend]) => backendRoutes(contract.routes, backend));
  const listed = new Map<string, ListedTool>();
  let hasConnected = environment.connected;
  environment.log.subscribe((event) => {
    hasConnected ||= environment.connected;
    if (event.kind !== "mcp" || event.from !== "server") return;
    for (const tool of listedTools(event.message.result)) listed.set(tool.name, tool);
  });
  const inServerTerms = (call: ScriptedCall) => toolCallFor(call, target, routes, [...listed.values()]);

  return {
    tools: () =>
      [...listed.values()].map(({ name, description }) => ({
        name,
        description: typeof description === "string" ? description : undefined,
      })),

    opening() {
      const { ready = "loaded" } = environment.setup;
      const allListed = scriptedCalls(script).every((call) => listed.has(inServerTerms(call).name));
      const calls = [
        ...(ready === "initialized" || hasConnected ? [] : connect),
        ...(ready !== "loaded" || allListed ? [] : load),
      ].filter(({ call }) => listed.has(call));
      const last = calls.at(-1);
      // An agent offers new tools only in a later request, and it takes a call to get one.
      return last ? [...calls, { pause: RELIST_MS }, last] : [];
    },

    async prepare(call) {
      await servers.settled();
      const { name, arguments: args } = inServerTerms(call);
      const isSafe = bootstrap.includes(name) || connect.some((step) => step.call === name);
      // In namespaces, insisting on a tool that no server has listed can reach nothing.
      if (!hasConnected && !isSafe && (listed.has(name) || (call.force && !environment.settings.isolated))) {
        throw new Error(`${name} was not called, because the server had not connected to the fake plugin.`);
      }
      return { ...call, call: name, args };
    },
  };
}
