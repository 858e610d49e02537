import { Command } from "commander";
import { InputError } from "../../cases/format/io/input-error.ts";
import { parsePort } from "./serve-ghidra.ts";

interface ServeOptions {
  port?: number;
  toolPrefix?: string;
  dial?: string;
}

export function serveGhidraBridgeCommand(): Command {
  return new Command("ghidra-bridge")
    .description("serve the reference server for Ghidra Bridge, and print its MCP and WebSocket URLs when ready")
    .option("--port <n>", "the loopback port (default: any free one)", parsePort)
    .option("--tool-prefix <name>", "what each tool's name starts with (default: ghidra)")
    .option("--dial <url>", "open a WebSocket to this URL instead of listening, and end with it")
    .addHelpText("after", "\nWith GHIDRA_BRIDGE_TOKEN set, clients need that bearer token.")
    .action(serve);
}

async function serve({ port, toolPrefix, dial }: ServeOptions): Promise<void> {
  if (dial !== undefined && port !== undefined) throw new InputError("Give --port or --dial, not both.");
  const { startGhidraBridge } = await import("../../fixtures/ghidra-bridge/server.ts");
  const token = process.env.GHIDRA_BRIDGE_TOKEN?.trim() || undefined;
  const place = dial === undefined ? { port: port ?? 0 } : { wsUrl: dial };
  const { mcpUrl, wsUrl, ended, close } = await startGhidraBridge({ ...place, toolPrefix, token }).catch((error) => {
    throw new InputError(error.message);
  });
  process.once("SIGINT", close).once("SIGTERM", close);
  if (mcpUrl) console.log(`${mcpUrl}\n${wsUrl}`);
  await ended;
}
