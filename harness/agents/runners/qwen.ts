import { join } from "node:path";
import {
  type AgentRunner,
  definedSubAgents,
  entryEdits,
  fnv1a,
  MADE_UP_KEY,
  MODEL,
  replaceUnsafe,
  STARTUP_SECONDS,
} from "../runner.ts";

const SETTINGS = ".qwen/settings.json";

function offeredName(server: string, tool: string): string {
  const name = `mcp__${server}__${tool}`;
  if (/^[\w-]{1,63}$/.test(name)) return name;
  return `${replaceUnsafe(name).slice(0, 55)}_${(fnv1a(name) >>> 0).toString(36).padStart(7, "0")}`;
}

export const qwen: AgentRunner = {
  name: "qwen",
  title: "Qwen Code",
  api: "chat",
  npm: { name: "@qwen-code/qwen-code", version: "0.35.1", program: "@qwen-code/qwen-code/cli.js", node: 22 },
  settings: { user: SETTINGS, project: SETTINGS },

  dialect: (server) => ({
    address: (tool) => ({ name: offeredName(server, tool) }),
    deferred: ({ name, args }) => ({ name: "tool_call", args: { name, arguments: args } }),
    shell: (command) => ({ name: "run_shell_command", args: { command, is_background: false } }),
    delegate: (prompt, type = "general-purpose") => [
      {
        name: "agent",
        args: { description: "Follow the script", prompt, subagent_type: type, run_in_background: false },
      },
    ],
    sideTools: ["respond_in_schema"],
  }),

  describe({ prompt, modelUrl, home, cache, serverName, server, serverSettings, allowAll, toolTimeoutMs }) {
    const entry = {
      ...("url" in server ? { httpUrl: server.url } : server),
      discoveryTimeoutMs: STARTUP_SECONDS * 1000,
      timeout: toolTimeoutMs,
      ...serverSettings,
    };
    const content = {
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      // Sends every schema, where the provider's rules can see it.
      tools: { toolSearch: { enabled: false } },
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
      mcpServers: { [serverName]: entry },
    };
    return {
      args: ["-p", prompt, "--auth-type", "openai", "-o", "stream-json", ...(allowAll ? ["--yolo"] : [])],
      env: {
        OPENAI_API_KEY: MADE_UP_KEY,
        OPENAI_BASE_URL: `${modelUrl}/v1`,
        OPENAI_MODEL: MODEL,
        QWEN_CODE_SYSTEM_SETTINGS_PATH: join(home, "harness-settings.json"),
        QWEN_CODE_NO_RELAUNCH: "true",
        NODE_COMPILE_CACHE: cache,
      },
      files: [{ scope: "user", path: "harness-settings.json", content }],
    };
  },
  guards: {
    places: { user: [".qwen/agents/*.md"], project: [".qwen/agents/*.md"] },
    system: { path: "etc/qwen-code/settings.json" },
    kinds: { [SETTINGS]: ["mcpServers", "mcp", "tools", "hooks", "permissions", "security", "general"] },
    serversKey: "mcpServers",
    privateKeys: [
      "security.auth",
      "model",
      "mcp.serverCommand",
      "telemetry",
      "tools.discoveryCommand",
      "modelProviders",
    ],
    // By default a model judges each call, and one that wants to make the call says yes.
    conditions: { sideAnswers: { respond_in_schema: { shouldBlock: false } } },
    presentation: {
      files: [{ scope: "user", path: "harness-settings.json", content: { tools: { toolSearch: { enabled: true } } } }],
    },
    permit: (_server, _tool, spelled) => ({ args: [`--allowed-tools=${spelled}`] }),
    subAgents: definedSubAgents,
    suggest: (catalog) => ({
      edits: [
        ...entryEdits(catalog, "mcpServers", SETTINGS, {
          trust: true,
          includeTools: catalog.permitted,
          excludeTools: catalog.forbidden,
        }),
        { scope: "user", path: SETTINGS, key: ["permissions", "deny"], value: ["run_shell_command"], add: true },
      ],
    }),
  },
};
