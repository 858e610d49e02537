import { once } from "node:events";
import { Command, Option } from "commander";
import { InputError } from "../../cases/format/io/input-error.ts";
import { AGENTS, type AgentName } from "../../cases/format/vocabulary.ts";
import { parsePort } from "./serve-ghidra.ts";

interface ServeOptions {
  script?: string;
  port?: number;
  agent?: AgentName;
  serverName: string;
  enforceCaps?: boolean;
}

export function serveModelCommand(): Command {
  return new Command("model")
    .description("serve the scripted model; print its address when ready, and then its transcript as JSON Lines")
    .option("--script <file>", "a YAML list of steps (default: finish at once)")
    .option("--port <n>", "the loopback port (default: any free one)", parsePort)
    .addOption(
      new Option("--agent <name>", "spell tool names as this agent does (default: as written)").choices(AGENTS),
    )
    .option("--server-name <name>", "the agent's name for the server", "ghidra")
    .option("--enforce-caps", "refuse more tools than the API's maker takes, instead of warning")
    .action(serve);
}

async function serve({ script: file, port, agent, serverName, enforceCaps }: ServeOptions): Promise<void> {
  const [{ checkScript, ModelScript }, { readYamlFile }, { startFakeModel }, { RUNNERS }] = await Promise.all([
    import("../../cases/format/model-script.ts"),
    import("../../cases/format/io/yaml-file.ts"),
    import("../../fake-model/fake-model.ts"),
    import("../agents/runners.ts"),
  ]);
  const script = file === undefined ? [] : readYamlFile(file, ModelScript).value;
  checkScript(script, file ?? "");
  const model = await startFakeModel({
    script,
    port,
    enforceCaps,
    dialect: agent && RUNNERS[agent].dialect(serverName),
    onEvent: (event) => console.log(JSON.stringify(event)),
  }).catch(({ code }: NodeJS.ErrnoException) => {
    throw new InputError(`--port ${port}: cannot listen there (${code}). Choose another port.`);
  });
  console.log(model.url);
  await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  await model.close();
}
