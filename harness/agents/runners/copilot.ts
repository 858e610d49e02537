import {
  type AgentRunner,
  definedSubAgents,
  entryEdits,
  MADE_UP_KEY,
  MODEL,
  PLATFORM,
  replaceUnsafe,
  SANDBOX_PROJECT,
  TAKEN_AS_TRUSTED,
} from "../runner.ts";

const SERVERS = ".copilot/mcp-config.json";
const STATE = ".copilot/config.json";

export const copilot: AgentRunner = {
  name: "copilot",
  title: "Copilot CLI",
  api: "chat",
  npm: { name: "@github/copilot", version: "1.0.102", program: `@github/copilot-${PLATFORM}/copilot` },
  settings: { user: ".copilot/settings.json", project: ".github/copilot/settings.json" },

  dialect: (server) => ({
    address: (tool) => ({ name: replaceUnsafe(`${server}-${tool}`, "-").slice(0, 64) }),
    shell: (command) => ({ name: "bash", args: { command, description: "Run the command" } }),
    delegate: (prompt, type = "general-purpose") => [
      {
        name: "task",
        args: { name: "script", description: "Follow the script", prompt, agent_type: type, mode: "sync" },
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
      files: [{ scope: "user", path: SERVERS, content: { mcpServers: { [serverName]: entry } } }],
      // It unpacks itself here.
      cached: [".cache/copilot/pkg"],
    };
  },
  guards: {
    places: {
      user: [SERVERS, STATE, ".copilot/hooks/*.json", ".copilot/agents/*.md"],
      project: [
        ".github/copilot/settings.local.json",
        ".github/hooks/*.json",
        ".github/agents/*.md",
        ".mcp.json",
        ".github/mcp.json",
      ],
    },
    movedBy: { ".copilot": "COPILOT_HOME" },
    kinds: {
      ".copilot/hooks/*.json": ["version"],
      [SERVERS]: ["mcpServers"],
      ".copilot/settings.json": ["hooks", "model", "allowedUrls", "deniedUrls"],
    },
    extract: {
      [STATE]({ trustedFolders, trusted_folders }, folders) {
        const trusted = [trustedFolders ?? trusted_folders ?? []].flat();
        const isTrusted = folders.some((folder) => trusted.some((each) => `${folder}/`.startsWith(`${each}/`)));
        return { trustedFolders: isTrusted ? [SANDBOX_PROJECT] : [] };
      },
    },
    serversKey: "mcpServers",
    privateKeys: ["model"],
    // Each refusal lists every tool, and a history that it has compacted cannot be followed.
    conditions: { env: { COPILOT_PROVIDER_MAX_PROMPT_TOKENS: "10000000" } },
    permit: (server, tool) => ({ args: [`--allow-tool=${server}(${tool})`] }),
    trust({ files, needsTrust }) {
      if (!files.some(({ scope }) => scope === "project")) return { notes: [] };
      const isRecorded = JSON.stringify(files.find(({ path }) => path === STATE) ?? "").includes(SANDBOX_PROJECT);
      if (isRecorded || needsTrust) return { args: ["--trust-folder"], notes: isRecorded ? [] : [TAKEN_AS_TRUSTED] };
      return { notes: ["You have not trusted the project, so Copilot CLI ignores its hooks."] };
    },
    subAgents: definedSubAgents,
    suggest: (catalog) => ({
      edits: entryEdits(catalog, "mcpServers", SERVERS, { tools: catalog.permitted }),
      args: [`--allow-tool=${catalog.server}`, "--deny-tool=shell"],
    }),
  },
};
