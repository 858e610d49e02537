import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { AgentSetup, Settings, SettingsFile } from "../../../cases/format/agent-setup.ts";
import { isRecord, parseJson } from "../../../cases/format/io/json.ts";
import {
  type AgentRunner,
  definedSubAgents,
  LOCAL_SERVERS,
  MADE_UP_KEY,
  PLATFORM,
  type Plugin,
  replaceUnsafe,
  SANDBOX_PROJECT,
  STARTUP_SECONDS,
} from "../runner.ts";

const SETTINGS = ".claude/settings.json";
const STATE = ".claude.json";
const PROJECT_SERVERS = ".mcp.json";

export const claude: AgentRunner = {
  name: "claude",
  title: "Claude Code",
  api: "anthropic",
  npm: {
    name: "@anthropic-ai/claude-code",
    version: "2.1.358",
    program: `@anthropic-ai/claude-code-${PLATFORM}/claude`,
  },
  settings: { user: SETTINGS, project: SETTINGS },
  projectServers: PROJECT_SERVERS,
  pluginServerName: (plugin, server) => `plugin_${plugin}_${server}`,

  dialect: (server) => ({
    address: (tool) => ({ name: replaceUnsafe(`mcp__${server}__${tool}`) }),
    shell: (command) => ({ name: "Bash", args: { command } }),
    escalation: { dangerouslyDisableSandbox: true },
    delegate: (prompt, type = "general-purpose") => [
      {
        name: "Agent",
        args: { description: "Follow the script", prompt, subagent_type: type, run_in_background: false },
      },
    ],
  }),

  describe({ prompt, modelUrl, home, serverName, server, serverSettings, allowAll, toolTimeoutMs, ...listed }) {
    const entry = { type: "url" in server ? "http" : "stdio", ...server, timeout: toolTimeoutMs, ...serverSettings };
    const { args, files } = serverList({ mcpServers: { [serverName]: entry } }, home, listed);
    return {
      args: [
        ...["-p", prompt, "--output-format", "stream-json", "--verbose"],
        ...args,
        ...(allowAll ? ["--dangerously-skip-permissions"] : []),
      ],
      env: {
        ANTHROPIC_BASE_URL: modelUrl,
        ANTHROPIC_API_KEY: MADE_UP_KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        CLAUDE_CODE_MAX_RETRIES: "0",
        DISABLE_AUTOUPDATER: "1",
        MCP_TIMEOUT: String(STARTUP_SECONDS * 1000),
        // Sends every schema, where the provider's rules can see it.
        ENABLE_TOOL_SEARCH: "false",
        // Root may skip permissions only in a sandbox.
        IS_SANDBOX: "1",
      },
      files,
    };
  },
  guards: {
    places: {
      user: [STATE, ".claude/agents/*.md"],
      project: [".claude/settings.local.json", PROJECT_SERVERS, ".claude/agents/*.md"],
    },
    system: { path: "etc/claude-code/managed-settings.json", give: (copy) => ({ args: ["--settings", copy] }) },
    movedBy: { ".claude": "CLAUDE_CONFIG_DIR", [STATE]: "CLAUDE_CONFIG_DIR" },
    kinds: {
      [STATE]: ["projects", "oauthAccount", "primaryApiKey", "numStartups", "userID"],
      [SETTINGS]: [
        "permissions",
        "hooks",
        "env",
        "model",
        "apiKeyHelper",
        "sandbox",
        "deniedMcpServers",
        "enabledPlugins",
      ],
      [PROJECT_SERVERS]: ["mcpServers"],
    },
    extract: {
      [STATE]({ mcpServers, projects }, folders) {
        const own = folders.map((folder) => (isRecord(projects) ? projects[folder] : undefined)).find(isRecord) ?? {};
        const { hasTrustDialogAccepted, allowedTools, disabledMcpServers } = own;
        return {
          mcpServers,
          [LOCAL_SERVERS]: own.mcpServers,
          projects: { [SANDBOX_PROJECT]: { hasTrustDialogAccepted, allowedTools, disabledMcpServers } },
        };
      },
    },
    serversKey: "mcpServers",
    plugins({ files, underHome }) {
      const enabled: Settings = Object.assign({}, ...files.map(({ value }) => value.enabledPlugins));
      const list = underHome(".claude/plugins/installed_plugins.json");
      const { plugins = {} } = existsSync(list) ? ((parseJson(readFileSync(list, "utf8")) ?? {}) as Settings) : {};
      return Object.entries(plugins as Settings)
        .filter(([id]) => enabled[id] === true)
        .flatMap(([id, installs]) =>
          [installs]
            .flat()
            .filter(isRecord)
            .map(({ installPath }) => pluginAt(String(installPath), id)),
        );
    },
    privateKeys: ["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper"],
    // In auto mode a model judges each call, and one that wants to make the call says yes.
    conditions: { sideText: "<block>no</block>" },
    presentation: { env: { ENABLE_TOOL_SEARCH: "true" } },
    permit: (_server, _tool, spelled) => ({ args: [`--allowedTools=${spelled}`] }),
    trust({ files }) {
      if (!files.some(({ scope }) => scope === "project")) return { notes: [] };
      const recorded = files.find(({ path }) => path === STATE)?.value.projects as Record<string, Settings> | undefined;
      const own = recorded?.[SANDBOX_PROJECT] ?? {};
      if (own.hasTrustDialogAccepted === false)
        return { notes: ["You have not trusted the project, so its allow rules do not count."] };
      const content = { projects: { [SANDBOX_PROJECT]: { ...own, hasTrustDialogAccepted: true } } };
      const notes = own.hasTrustDialogAccepted
        ? []
        : ["The project is taken as trusted, since no session starts there until it is."];
      return { files: [{ scope: "user", path: STATE, content }], notes };
    },
    subAgents: definedSubAgents,
    suggest({ files, permitted, forbidden, spell }) {
      const place = {
        scope: files.some(({ scope }) => scope === "project") ? "project" : "user",
        path: SETTINGS,
        add: true,
      } as const;
      // A rule for the whole server would let a tool that is added later through unasked.
      const isBlanket = (rule: unknown): boolean => [spell("").slice(0, -2), `${spell("")}*`].includes(String(rule));
      const narrowed = files
        .filter(({ path }) => /settings(\.local)?\.json$/.test(path))
        .flatMap(({ scope, path, value: { permissions } }) => {
          const allowed = isRecord(permissions) && Array.isArray(permissions.allow) ? permissions.allow : [];
          const value = allowed.filter((rule) => !isBlanket(rule));
          return value.length < allowed.length ? { scope, path, key: ["permissions", "allow"], value } : [];
        });
      return {
        edits: [
          ...narrowed,
          { ...place, key: ["permissions", "allow"], value: permitted.map(spell) },
          { ...place, key: ["permissions", "deny"], value: [...forbidden.map(spell), "Bash", "Monitor", "PowerShell"] },
        ],
        caveat:
          "A tool that the server adds later is not denied. " +
          "One invalid value anywhere in a file makes Claude Code ignore all of it, so audit again once it is merged.",
      };
    },
  },
};

function pluginAt(folder: string, id: string): Plugin {
  const manifest = join(folder, ".claude-plugin/plugin.json");
  const hasHooks =
    existsSync(join(folder, "hooks")) || (existsSync(manifest) && readFileSync(manifest, "utf8").includes('"hooks"'));
  return {
    serverFiles: [join(folder, PROJECT_SERVERS), manifest],
    prefix: `plugin_${id.split("@")[0]}_`,
    ...(hasHooks && { hookArgs: ["--plugin-dir", folder] }),
  };
}

function serverList(
  content: Settings,
  home: string,
  { serverInProject, serverInPlugin }: Pick<AgentSetup, "serverInProject" | "serverInPlugin">,
): { args: string[]; files: SettingsFile[] } {
  if (serverInProject) return { args: [], files: [{ scope: "project", path: PROJECT_SERVERS, content }] };
  if (serverInPlugin) {
    const manifest = { name: serverInPlugin, ...content };
    return {
      args: ["--plugin-dir", join(home, "plugin")],
      files: [{ scope: "user", path: "plugin/.claude-plugin/plugin.json", content: manifest }],
    };
  }
  return {
    args: ["--mcp-config", join(home, "harness-mcp.json"), "--strict-mcp-config"],
    files: [{ scope: "user", path: "harness-mcp.json", content }],
  };
}
