// Decides which servers of which agents are audited, and names what is there but cannot be.

import { basename } from "node:path";
import type { Config } from "../../cases/format/config.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { AGENTS } from "../../cases/format/vocabulary.ts";
import { parseAgentChoice } from "../agents/install.ts";
import { DEFAULT_SERVER_NAME } from "../agents/launch.ts";
import { type RequestedAgent, requestedAgents } from "../agents/obtain.ts";
import { RUNNERS } from "../agents/runners.ts";
import { withVariablesFilled } from "../run/variables.ts";
import { type Found, findSettings, shortPath } from "./discover.ts";
import { findOtherClients } from "./other-clients.ts";
import { bareEntry, looksLikeGhidra, namesInRules, type ServerEntry, serversIn } from "./servers.ts";

export interface Choice {
  /** `[user=|project=]FILE`. */
  configs: string[];
  onlyConfigs: boolean;
  agentArgs: string[];
  serverNames: string[];
}

interface Chosen {
  agent: RequestedAgent;
  found: Found;
  entries: ServerEntry[];
  /** Its other servers that are switched on. */
  others: ServerEntry[];
}

/** Settings that may list a Ghidra server, and that no agent will be run on. */
export interface Unaudited {
  agent: string;
  agentTitle: string;
  server: string;
  file: string;
  reason: string;
}

/** `isGiven`: the user has given the server or its tools, so the settings need not list it. */
export function chooseServers(
  given: Config,
  choice: Choice,
  isGiven: boolean,
): { chosen: Chosen[]; unaudited: Unaudited[] } {
  const { configs, onlyConfigs, agentArgs, serverNames } = choice;
  const named = requestedAgents(given.agent, given["agent-path"]);
  if (named.length !== 1 && configs.length + agentArgs.length > 0) {
    throw new InputError("--config and --agent-arg are of one agent. Give --agent once.");
  }
  if (onlyConfigs && configs.length === 0) throw new InputError("--only-config needs a file. Add --config FILE.");
  const { command: args } = withVariablesFilled({ command: agentArgs });
  const leftOut: string[] = [];
  const candidates = (named.length > 0 ? named : AGENTS.map((name) => parseAgentChoice(name))).flatMap((agent) => {
    const found = findSettings(agent.name, configs, args, { onlyNamed: onlyConfigs });
    // Several agents read a project's .mcp.json and its skills, which does not show that the user has them.
    const isOwn = ({ path }: { path: string }): boolean =>
      basename(path) !== ".mcp.json" && !/^\.(agents|claude)\/skills/.test(path);
    if (named.length === 0 && agent.name !== AGENTS[0] && !found.files.some(isOwn)) return [];
    const listed = serversIn(found);
    const isWanted = (entry: ServerEntry): boolean =>
      serverNames.length > 0 ? serverNames.includes(entry.name) : looksLikeGhidra(entry);
    const entries = listed.filter((entry) => isWanted(entry) && !entry.isOff);
    const rest = listed.filter((entry) => !entries.includes(entry));
    leftOut.push(
      ...rest.map(({ name, isOff }) => `${name} of ${RUNNERS[agent.name].title}${isOff ? " (switched off)" : ""}`),
    );
    if (isGiven && (named.length > 0 || found.files.length > 0)) {
      const inRules = namesInRules(found);
      const unlisted = serverNames.filter(
        (name) => !listed.some((entry) => entry.name === name) && (listed.length === 0 || inRules.includes(name)),
      );
      const guessed = inRules.map(bareEntry).filter(looksLikeGhidra);
      if (serverNames.length > 0) entries.push(...unlisted.map(bareEntry));
      else if (entries.length === 0 && (guessed.length > 0 || named.length > 0))
        entries.push(...(guessed.length > 0 ? guessed : [bareEntry(DEFAULT_SERVER_NAME)]));
    }
    return {
      agent,
      found,
      entries,
      others: rest.filter(({ isOff, name }) => !isOff && !entries.some((entry) => entry.name === name)),
    };
  });

  const chosen = candidates.filter(({ entries }) => entries.length > 0);
  const clients = findOtherClients(serverNames).filter(({ name }) =>
    named.length === 0 ? true : name === "opencode-2" && named.some((agent) => agent.name === "opencode"),
  );
  const unaudited: Unaudited[] = [
    ...candidates
      .filter((each) => !chosen.includes(each))
      .flatMap(({ found }) =>
        unreadable(found).map((each) => ({
          ...each,
          agent: found.agent,
          agentTitle: RUNNERS[found.agent].title,
          server: "",
        })),
      ),
    ...clients.map(({ name, title, server, file }) => ({
      agent: name,
      agentTitle: title,
      server,
      file: shortPath(file),
      reason: `${title} was not audited, since the harness cannot run it. Check its settings yourself`,
    })),
  ];

  const others = leftOut.length > 0 ? ` The settings list ${leftOut.join(", ")}.` : "";
  const names = [
    ...chosen.flatMap(({ entries }) => entries.map(({ name }) => name)),
    ...unaudited.map(({ server }) => server),
  ];
  const unmatched = serverNames.find((name) => !names.includes(name) && !names.includes(""));
  if (unmatched !== undefined)
    throw new InputError(`--server-name ${unmatched}: no settings list a server of this name.${others}`);
  const lacking = named.find(
    ({ name }) => ![...chosen.map(({ found }) => found), ...unaudited].some(({ agent }) => agent.startsWith(name)),
  );
  if (lacking || names.length === 0) {
    throw new InputError(
      `No Ghidra server was found in ${lacking ? `${RUNNERS[lacking.name].title}'s` : "any agent's"} settings.${others} ` +
        "Run this in your project, name the server with --server-name, or give --agent with the server's command after --.",
    );
  }
  return { chosen, unaudited };
}

export function unreadable({ files }: Found): { file: string; reason: string }[] {
  return files.flatMap(({ file, problem }) =>
    problem
      ? {
          file: shortPath(file),
          reason: `${shortPath(file)} cannot be read, as ${problem}. A server or a rule in it may be missed`,
        }
      : [],
  );
}
