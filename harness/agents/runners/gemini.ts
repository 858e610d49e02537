import { type AgentRunner, definedSubAgents, entryEdits, MADE_UP_KEY } from "../runner.ts";

const SETTINGS = ".gemini/settings.json";

function offeredName(server: string, tool: string): string {
  const name = `mcp_${server}_${tool}`.replace(/[^\w.:-]/g, "_");
  return name.length > 63 ? `${name.slice(0, 30)}...${name.slice(-30)}` : name;
}

export const gemini: AgentRunner = {
  name: "gemini",
  title: "Gemini CLI",
  api: "gemini",
  npm: { name: "@google/gemini-cli", version: "0.72.0", program: "@google/gemini-cli/bundle/gemini.js", node: 20 },
  settings: { user: SETTINGS, project: SETTINGS },

  dialect: (server) => ({
    address: (tool) => ({ name: offeredName(server, tool) }),
    shell: (command) => ({ name: "run_shell_command", args: { command } }),
    delegate: (prompt, type = "generalist") => [{ name: "invoke_agent", args: { agent_name: type, prompt } }],
    finish: (response) => ({ name: "complete_task", args: { result: { response } } }),
  }),

  describe({ prompt, modelUrl, cache, serverName, server, serverSettings, allowAll, toolTimeoutMs }) {
    const entry = { ...server, type: "url" in server ? "http" : undefined, timeout: toolTimeoutMs, ...serverSettings };
    const content = {
      security: { auth: { selectedType: "gemini-api-key" } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      mcpServers: { [serverName]: entry },
    };
    return {
      // Naming a model keeps the router from asking one which to use.
      args: ["-p", prompt, "-m", "gemini-2.5-flash", "-o", "stream-json", ...(allowAll ? ["--yolo"] : [])],
      env: {
        GEMINI_API_KEY: MADE_UP_KEY,
        GOOGLE_GEMINI_BASE_URL: modelUrl,
        GEMINI_CLI_TRUST_WORKSPACE: "true",
        GEMINI_CLI_NO_RELAUNCH: "true",
        NODE_COMPILE_CACHE: cache,
      },
      files: [{ scope: "user", content }],
    };
  },
  guards: {
    places: {
      user: [".gemini/policies/*.toml", ".gemini/agents/*.md"],
      project: [".gemini/policies/*.toml", ".gemini/agents/*.md"],
    },
    system: {
      path: "etc/gemini-cli/settings.json",
      give: (copy) => ({ env: { GEMINI_CLI_SYSTEM_SETTINGS_PATH: copy } }),
    },
    kinds: {
      [SETTINGS]: ["mcpServers", "mcp", "tools", "hooks", "security", "general"],
      ".gemini/policies/*.toml": ["rule"],
    },
    serversKey: "mcpServers",
    privateKeys: ["security.auth", "model", "mcp.serverCommand", "telemetry", "tools.discoveryCommand"],
    permit: (_server, _tool, spelled) => ({ args: [`--allowed-tools=${spelled}`] }),
    subAgents: definedSubAgents,
    suggest: (catalog) => ({
      edits: [
        ...entryEdits(catalog, "mcpServers", SETTINGS, { trust: true, includeTools: catalog.permitted }),
        // An empty allow list may be read as none.
        ...entryEdits(catalog, "mcpServers", SETTINGS, { excludeTools: catalog.forbidden }),
        { scope: "user", path: SETTINGS, key: ["tools", "exclude"], value: ["run_shell_command"], add: true },
      ],
    }),
  },
};
