import { Command } from "commander";
import { AGENTS } from "../../cases/format/vocabulary.ts";
import { interruptibly } from "../sandbox/interrupt.ts";

export function agentsCommand(): Command {
  const list = new Command("list")
    .description("show each agent, its pinned version and whether it is installed")
    .action(listAgents);
  const install = new Command("install")
    .description("fetch agents from npm into the cache folder")
    .argument("[agent...]", "NAME or NAME@VERSION (default: all eight, about 2 GB)")
    .action(installAgents);
  return new Command("agents")
    .description("manage the coding agents that the harness runs")
    .addCommand(list)
    .addCommand(install);
}

async function listAgents(): Promise<void> {
  const { agentsFolder, installedBuild } = await import("../agents/install.ts");
  const { RUNNERS } = await import("../agents/runners.ts");
  for (const { name, title, npm } of Object.values(RUNNERS)) {
    const state = installedBuild({ name, version: npm.version }) ? "installed" : "not installed";
    console.log(`${name.padEnd(10)}${title.padEnd(13)}${`${npm.name}@${npm.version}`.padEnd(36)}${state}`);
  }
  console.log(`\nThey are kept in ${agentsFolder()}.`);
}

async function installAgents(names: string[]): Promise<void> {
  const { installAgent, parseAgentChoice } = await import("../agents/install.ts");
  for (const choice of (names.length > 0 ? names : AGENTS).map(parseAgentChoice)) {
    const { name, version } = await interruptibly((signal) => installAgent(choice, console.error, signal));
    console.log(`${name} ${version} is ready.`);
  }
}
