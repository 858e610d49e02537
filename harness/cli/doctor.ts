import which from "which";
import { AGENTS } from "../../cases/format/agent-setup.ts";
import { plain } from "../../reports/plain-text.ts";
import { agentsFolder, installedBuild, parseAgentChoice } from "../agents/install.ts";
import { livePluginSockets } from "../sandbox/plugin-sockets.ts";
import { findIsolation } from "../sandbox/sandbox.ts";

/** Exits 1 only for what would stop a run. A run installs the agents that it lacks. */
export async function doctor(): Promise<void> {
  const say = (state: "ok" | "missing" | "problem", subject: string, text: string): void => {
    console.log(plain(`${state.padEnd(9)}${subject.padEnd(12)}${text}`));
    if (state === "problem") process.exitCode = 1;
  };
  say("ok", "node", `${process.versions.node} on ${process.platform}-${process.arch}`);

  const { kind, unavailable } = findIsolation();
  if (unavailable) say("problem", "namespaces", unavailable);
  else say("ok", "namespaces", `through ${kind}`);
  for (const socket of kind === "none" ? await livePluginSockets() : []) {
    say("problem", "ghidra", `a real plugin listens on ${socket}. Close Ghidra, or get namespaces`);
  }

  const npm = which.sync("npm", { nothrow: true });
  if (!npm) say("missing", "npm", "put it on PATH to install agents, or name your own with --agent-path");
  else say("ok", "npm", `${npm}, which installs agents into ${agentsFolder()}`);

  for (const choice of AGENTS.map(parseAgentChoice)) {
    if (installedBuild(choice)) say("ok", choice.name, choice.version);
    else
      say("missing", choice.name, `run "ghidra-harness agents install ${choice.name}", or let the first run fetch it`);
  }
}
