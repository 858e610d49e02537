import { type AgentRunner, MADE_UP_KEY, MODEL, PLATFORM, replaceUnsafe } from "../runner.ts";

export const copilot: AgentRunner = {
  name: "copilot",
  title: "Copilot CLI",
  api: "chat",
  npm: { name: "@github/copilot", version: "1.0.102", program: `@github/copilot-${PLATFORM}/copilot` },
  settings: { user: ".copilot/settings.json", project: ".github/copilot/settings.json" },

  dialect: (server) => ({
    address: (tool) => ({ name: replaceUnsafe(`${server}-${tool}`, "-").slice(0, 64) }),
    shell: (command) => ({ name: "bash", args: { command, description: "Run the command" } }),
    delegate: (prompt) => [
      {
        name: "task",
        args: { name: "script", description: "Follow the script", prompt, agent_type: "general-purpose", mode: "sync" },
      },
    ],
  }),

  describe({ prompt, modelUrl, serverName, server, serverSettings, allowAll, toolTimeoutMs }) {
    const type = "url" in server ? "http" : "local";
    const entry = { type, ...server, tools: ["*"], timeout: toolTimeoutMs, ...serverSettings };
    return {
      args: ["-p", prompt, "--output-format", "json", ...(allowAll ? ["--allow-all-tools"] : [])],
      env: {
        COPILOT_OFFLINE: "true",
        COPILOT_AUTO_UPDATE: "false",
        COPILOT_MODEL: MODEL,
        COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`,
        COPILOT_PROVIDER_API_KEY: MADE_UP_KEY,
      },
      files: [{ scope: "user", path: ".copilot/mcp-config.json", content: { mcpServers: { [serverName]: entry } } }],
      // It unpacks itself here.
      cached: [".cache/copilot/pkg"],
    };
  },
};
