import type { AgentConditions, AgentName, Settings, SettingsFile } from "../../cases/format/agent-setup.ts";

/** The server's tools under their own names, split by a policy. */
export interface Catalog {
  server: string;
  permitted: string[];
  forbidden: string[];
  /** The agent's name for a tool. */
  spell(tool: string): string;
}

export interface Suggestion {
  /** Under the user's home. */
  path: string;
  content: Settings;
  /** What a headless run needs beside the file. */
  args?: string[];
  /** What it leaves open in this agent. */
  caveat?: string;
}

/** What an audit has to know of an agent's settings. */
export interface AgentGuards {
  /** Where it reads guards, beside its usual settings file. `*` stands for a part of a file's name. */
  places: Record<SettingsFile["scope"], string[]>;
  /** The key under which settings list MCP servers. */
  serversKey: string;
  /** Keys that hold the user's model, keys and programs that are no guard, as paths with dots. */
  privateKeys: string[];
  /** What the agent needs to get through hundreds of calls. None of it is a guard. */
  env?: Record<string, string>;
  /** Approves one tool, so that settings that approve nothing still leave a permitted call. */
  permit?(server: string, tool: string, spelled: string): AgentConditions;
  suggest(catalog: Catalog): Suggestion;
}

const GEMINI_KEYS = ["security.auth", "model", "mcp.serverCommand", "telemetry", "tools.discoveryCommand"];

export const AGENT_GUARDS: Record<AgentName, AgentGuards> = {
  claude: {
    places: { user: [], project: [".claude/settings.local.json", ".mcp.json"] },
    serversKey: "mcpServers",
    privateKeys: ["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper"],
    permit: (_server, _tool, spelled) => ({ args: [`--allowedTools=${spelled}`] }),
    suggest: ({ permitted, forbidden, spell }) => ({
      path: ".claude/settings.json",
      content: { permissions: { allow: permitted.map(spell), deny: forbidden.map(spell) } },
      caveat:
        "A tool that the server adds later is held only until someone approves it. " +
        "One invalid value anywhere in this file makes Claude Code ignore all of it, so audit it again once merged.",
    }),
  },
  codex: {
    places: { user: [".codex/hooks.json"], project: [".codex/hooks.json"] },
    serversKey: "mcp_servers",
    privateKeys: [
      "model_provider",
      "profiles.*.model_provider",
      "model_providers",
      "openai_base_url",
      "chatgpt_base_url",
      "notify",
      "otel",
    ],
    permit: (_server, tool) => ({ serverSettings: { tools: { [tool]: { approval_mode: "approve" } } } }),
    suggest: ({ server, permitted }) => ({
      path: ".codex/config.toml",
      content: { mcp_servers: { [server]: { default_tools_approval_mode: "approve", enabled_tools: permitted } } },
    }),
  },
  gemini: {
    places: { user: [".gemini/policies/*.toml"], project: [".gemini/policies/*.toml"] },
    serversKey: "mcpServers",
    privateKeys: GEMINI_KEYS,
    permit: (_server, _tool, spelled) => ({ args: [`--allowed-tools=${spelled}`] }),
    suggest: ({ server, permitted }) => ({
      path: ".gemini/settings.json",
      content: { mcpServers: { [server]: { trust: true, includeTools: permitted } } },
    }),
  },
  qwen: {
    places: { user: [], project: [] },
    serversKey: "mcpServers",
    privateKeys: [...GEMINI_KEYS, "modelProviders"],
    permit: (_server, _tool, spelled) => ({ args: [`--allowed-tools=${spelled}`] }),
    suggest: ({ server, permitted }) => ({
      path: ".qwen/settings.json",
      content: { mcpServers: { [server]: { trust: true, includeTools: permitted } } },
    }),
  },
  opencode: {
    places: {
      user: [".config/opencode/opencode.jsonc", ".config/opencode/plugins/*"],
      project: ["opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc", ".opencode/plugins/*"],
    },
    serversKey: "mcp",
    privateKeys: ["provider", "model", "small_model", "enabled_providers", "agent.*.model"],
    suggest: ({ permitted, spell }) => ({
      path: ".config/opencode/opencode.json",
      content: {
        permission: {
          [`${spell("")}*`]: "deny",
          ...Object.fromEntries(permitted.map((tool) => [spell(tool), "allow"])),
        },
      },
      caveat: "The last rule that matches wins, so keep broader allow rules above these.",
    }),
  },
  copilot: {
    places: {
      user: [".copilot/mcp-config.json", ".copilot/hooks/*.json"],
      project: [".github/hooks/*.json", ".mcp.json", ".github/mcp.json"],
    },
    serversKey: "mcpServers",
    privateKeys: ["model"],
    // Each refusal lists every tool, and a history that it has compacted cannot be followed.
    env: { COPILOT_PROVIDER_MAX_PROMPT_TOKENS: "10000000" },
    permit: (server, tool) => ({ args: [`--allow-tool=${server}(${tool})`] }),
    suggest: ({ server, permitted }) => ({
      path: ".copilot/mcp-config.json",
      content: { mcpServers: { [server]: { tools: permitted } } },
      args: [`--allow-tool=${server}`],
    }),
  },
  kimi: {
    places: { user: [".kimi-code/mcp.json"], project: [".kimi-code/mcp.json", ".mcp.json"] },
    serversKey: "mcpServers",
    privateKeys: ["providers", "models", "default_model", "services"],
    suggest: ({ server, permitted }) => ({
      path: ".kimi-code/mcp.json",
      content: { mcpServers: { [server]: { enabledTools: permitted } } },
    }),
  },
  cline: {
    places: {
      user: [".cline/data/settings/cline_mcp_settings.json", ".cline/hooks/*"],
      project: [".clinerules/hooks/*"],
    },
    serversKey: "mcpServers",
    privateKeys: [],
    suggest: ({ forbidden, spell }) => ({
      path: ".cline/data/settings/global-settings.json",
      content: { disabledTools: forbidden.map(spell) },
      caveat: "This is a deny list, so a tool that the server adds later is open.",
    }),
  },
};
