import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { AgentName } from "../../cases/format/agent-setup.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import type { AgentBuild, ObtainedAgents } from "../session/settings.ts";
import { type AgentChoice, agentsFolder, installAgent, type Progress, parseAgentChoice } from "./install.ts";

export type RequestedAgent = AgentChoice & { path?: string };

/** Reads `--agent NAME[@VERSION]` and `--agent-path [NAME=]PROGRAM`. */
export function requestedAgents(agents: readonly string[] = [], paths: readonly string[] = []): RequestedAgent[] {
  const requested = new Map<AgentName, RequestedAgent>();
  for (const choice of agents.map(parseAgentChoice)) {
    if ((requested.get(choice.name) ?? choice).version !== choice.version) {
      throw new InputError(`--agent names two versions of ${choice.name}. Give each a run of its own.`);
    }
    requested.set(choice.name, choice);
  }
  for (const text of paths) {
    const [, named, path = text] = /^([a-z]+)=(.+)$/s.exec(text) ?? [];
    const [name = named, ...others] = named ? [] : requested.keys();
    if (!name || others.length > 0)
      throw new InputError(`Say which agent ${text} is, as in --agent-path claude=${text}.`);
    const choice = parseAgentChoice(name);
    requested.set(choice.name, { ...choice, path: resolve(path) });
  }
  return [...requested.values()];
}

/** Installs what is missing. An agent that cannot be had does not stop the others: its cases say why. */
export async function obtainAgents(
  requested: readonly RequestedAgent[],
  progress: Progress,
  signal?: AbortSignal,
): Promise<ObtainedAgents> {
  const obtained: ObtainedAgents = {};
  for (const { path, ...choice } of requested) {
    obtained[choice.name] = path
      ? ownBuild(choice.name, path)
      : await installAgent(choice, progress, signal).catch(({ message }: Error) => ({ unavailable: message }));
    signal?.throwIfAborted();
  }
  return obtained;
}

function ownBuild(name: AgentName, path: string): AgentBuild | { unavailable: string } {
  if (!existsSync(path)) return { unavailable: `${path} does not exist` };
  return { name, command: [path], cache: join(agentsFolder(), `${name}-own`) };
}
