import { createHash } from "node:crypto";
import { type AgentRunner, MADE_UP_KEY, MODEL, PLATFORM } from "../runner.ts";

const SETTINGS = ".cline/data/settings";
const PROVIDER = "openai-compatible";

function offeredName(server: string, tool: string): string {
  const name = `${server}__${tool}`;
  if (/^[\w-]{1,64}$/.test(name)) return name;
  return `${name.replace(/[^\w-]+/g, "_").slice(0, 55)}_${createHash("sha1").update(name).digest("hex").slice(0, 8)}`;
}

export const cline: AgentRunner = {
  name: "cline",
  title: "Cline",
  api: "chat",
  npm: { name: "cline", version: "3.0.76", program: `@cline/cli-${PLATFORM}/bin/cline` },
  settings: { user: `${SETTINGS}/global-settings.json` },

  dialect: (server) => ({
    address: (tool) => ({ name: offeredName(server, tool) }),
    shell: (command) => ({ name: "run_commands", args: { commands: [command] } }),
    // Offered only with --act.
    delegate: (task) => [{ name: "spawn_agent", args: { systemPrompt: "Follow the script.", task } }],
    finish: (text) => ({ name: "submit_and_exit", args: { summary: text.padEnd(10, "."), verified: true } }),
  }),

  describe({ prompt, modelUrl, serverName, server, serverSettings, allowAll, toolTimeoutMs }) {
    const entry = {
      ...server,
      type: "url" in server ? "streamableHttp" : undefined,
      timeout: toolTimeoutMs && toolTimeoutMs / 1000,
      ...serverSettings,
    };
    const provider = {
      settings: { provider: PROVIDER, apiKey: MADE_UP_KEY, model: MODEL, baseUrl: `${modelUrl}/v1` },
      updatedAt: "2026-01-01T00:00:00.000Z",
      tokenSource: "manual",
    };
    const providers = { version: 1, lastUsedProvider: PROVIDER, providers: { [PROVIDER]: provider } };
    return {
      args: [prompt, "--json", "-P", PROVIDER, ...(allowAll ? ["--auto-approve", "true"] : [])],
      env: { CLINE_NO_AUTO_UPDATE: "1", CLINE_TELEMETRY_DISABLED: "1", CLINE_SESSION_BACKEND_MODE: "local" },
      files: [
        { scope: "user", path: `${SETTINGS}/providers.json`, content: providers },
        {
          scope: "user",
          path: `${SETTINGS}/cline_mcp_settings.json`,
          content: { mcpServers: { [serverName]: entry } },
        },
      ],
    };
  },
  guards: {
    places: { user: [`${SETTINGS}/cline_mcp_settings.json`, ".cline/hooks/*"], project: [".clinerules/hooks/*"] },
    movedBy: { ".cline": "CLINE_DIR" },
    kinds: {
      [`${SETTINGS}/cline_mcp_settings.json`]: ["mcpServers"],
      [`${SETTINGS}/global-settings.json`]: ["disabledTools", "telemetryOptOut", "autoUpdateEnabled"],
    },
    serversKey: "mcpServers",
    privateKeys: [],
    // Only this mode has sub-agents.
    conditions: { args: ["--act"] },
    suggest: ({ forbidden, spell }) => ({
      edits: [
        {
          scope: "user",
          path: `${SETTINGS}/global-settings.json`,
          key: ["disabledTools"],
          value: [...forbidden.map(spell), "run_commands", "spawn_agent"],
          add: true,
        },
      ],
      caveat: "This is a deny list, so a tool that the server adds later is open.",
    }),
  },
};
