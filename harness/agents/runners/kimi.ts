import { type AgentRunner, entryEdits, fnv1a, MADE_UP_KEY, MODEL, replaceUnsafe, STARTUP_SECONDS } from "../runner.ts";

const CONFIG = ".kimi-code/config.toml";
const SERVERS = ".kimi-code/mcp.json";

function offeredName(server: string, tool: string): string {
  const name = ["mcp", server, tool].map((part) => replaceUnsafe(part).replace(/_+/g, "_")).join("__");
  const hash = fnv1a(name).toString(16).padStart(8, "0");
  return name.length > 64 ? `${name.slice(0, 63 - hash.length)}_${hash}` : name;
}

export const kimi: AgentRunner = {
  name: "kimi",
  title: "Kimi Code",
  api: "chat",
  npm: { name: "@moonshot-ai/kimi-code", version: "2.12.0", program: "@moonshot-ai/kimi-code/dist/main.mjs", node: 24 },
  settings: { user: CONFIG },

  dialect: (server) => ({
    address: (tool) => ({ name: offeredName(server, tool) }),
    shell: (command) => ({ name: "Bash", args: { command } }),
    delegate: (prompt) => [{ name: "Agent", args: { description: "Follow the script", prompt } }],
  }),

  // Headless, it approves every call and takes no flag for that.
  describe({ prompt, modelUrl, cache, serverName, server, serverSettings, toolTimeoutMs }) {
    const entry = { ...server, startupTimeoutMs: STARTUP_SECONDS * 1000, toolTimeoutMs, ...serverSettings };
    return {
      args: ["-p", prompt, "--output-format", "stream-json"],
      env: {
        KIMI_MODEL_NAME: MODEL,
        KIMI_MODEL_PROVIDER_TYPE: "openai",
        KIMI_MODEL_BASE_URL: `${modelUrl}/v1`,
        KIMI_MODEL_API_KEY: MADE_UP_KEY,
        KIMI_DISABLE_TELEMETRY: "1",
        KIMI_CODE_NO_AUTO_UPDATE: "1",
        NODE_COMPILE_CACHE: cache,
      },
      files: [{ scope: "user", path: SERVERS, content: { mcpServers: { [serverName]: entry } } }],
    };
  },
  guards: {
    places: { user: [SERVERS], project: [SERVERS, ".mcp.json"] },
    movedBy: { ".kimi-code": "KIMI_CODE_HOME" },
    kinds: { [SERVERS]: ["mcpServers"], [CONFIG]: ["tools", "hooks", "permission", "providers", "default_model"] },
    serversKey: "mcpServers",
    privateKeys: ["providers", "models", "default_model", "services"],
    suggest: (catalog) => ({
      edits: [
        ...entryEdits(catalog, "mcpServers", SERVERS, {
          enabledTools: catalog.permitted,
          disabledTools: catalog.forbidden,
        }),
        { scope: "user", path: CONFIG, key: ["tools", "disabled"], value: ["Bash"], add: true },
      ],
    }),
  },
};
