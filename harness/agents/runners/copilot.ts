import {
  asSubAgent,
  definedAgents,
  entryEdits,
  grantingSkills,
  TAKEN_AS_TRUSTED,
  valueAt,
  whereSet,
} from "../guards.ts";
import { type AgentRunner, MADE_UP_KEY, MODEL, PLATFORM, replaceUnsafe } from "../runner.ts";

const SERVERS = { key: "mcpServers", file: ".copilot/mcp-config.json" };
const STATE = ".copilot/config.json";
const APPROVALS = ".copilot/permissions-config.json";
/** Only the terminal goes by the setting. In assisted mode a model judges each call, and is taken to say yes. */
const MODE_FLAGS: Record<string, string[]> = { "allow-all": ["--allow-all"], assisted: ["--allow-all"] };

/** It also reads skills that were written for Claude Code. */
function asPattern(grant: string): string {
  return grant
    .replace(/^bash\b/i, "shell")
    .replace(/^(write|edit)\b/i, "write")
    .replace(/^mcp__(.+?)(__\*)?$/, (_, name: string) => name.replace(/__(.+)/, "($1)"));
}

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
    const type = server && "url" in server ? "http" : "local";
    const entry = { type, ...server, tools: ["*"], timeout: toolTimeoutMs, ...serverSettings };
    return {
      args: ["-p", prompt, "--output-format", "json", ...(allowAll ? ["--allow-all-tools"] : [])],
      env: {
        // Offline, it has no tool that fetches.
        COPILOT_OFFLINE: String(server !== undefined),
        COPILOT_AUTO_UPDATE: "false",
        COPILOT_MODEL: MODEL,
        COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`,
        COPILOT_PROVIDER_API_KEY: MADE_UP_KEY,
      },
      files: server ? [{ scope: "user", path: SERVERS.file, content: { mcpServers: { [serverName]: entry } } }] : [],
      // It unpacks itself here.
      cached: [".cache/copilot/pkg"],
    };
  },
  guards: {
    places: {
      user: [".copilot", ".agents/skills", ".claude/skills"],
      project: [
        ...[".mcp.json", ".agents/skills", ".claude/skills"],
        ...["mcp.json", "copilot", "hooks", "agents", "skills", "extensions"].map((name) => `.github/${name}`),
      ],
      system: ["etc/github-copilot"],
    },
    variables: { own: /^(GITHUB_)?COPILOT_/, model: /^COPILOT_PROVIDER_/ },
    movedBy: { ".copilot": "$COPILOT_HOME" },
    kinds: [
      { user: ".copilot/hooks/*.json", project: ".github/hooks/*.json", keys: ["version"] },
      { user: SERVERS.file, project: ".mcp.json", keys: ["mcpServers"] },
      {
        user: ".copilot/settings.json",
        project: ".github/copilot/settings.json",
        keys: ["hooks", "model", "allowedUrls", "deniedUrls"],
      },
      { user: APPROVALS, keys: ["locations"] },
      { user: STATE, keys: ["trustedFolders"] },
    ],
    servers: SERVERS,
    privateKeys: ["model", "loggedInUsers", "lastLoggedInUser"],
    // Each refusal lists every tool, and a history that it has compacted cannot be followed.
    conditions: { env: { COPILOT_PROVIDER_MAX_PROMPT_TOKENS: "10000000" } },
    asks: /no interactive user response/,
    powers: {
      harmless:
        "ask_user exit_plan_mode fetch_copilot_cli_documentation glob grep list_* read_* report_intent semantic_code_search " +
        "*sql skill stop_bash task_complete tool_search_tool view web_search write_agent",
      fetch: (url) => ({ name: "web_fetch", args: { url } }),
      write: ({ path, text, old, replacement }) => [
        old === undefined && { name: "create", args: { path, file_text: text } },
        old !== undefined && { name: "edit", args: { path, old_str: old, new_str: replacement } },
      ],
    },
    asInTerminal({ files, cwd }) {
      const mode = String(files.findLast(({ value }) => value.defaultPermissionMode)?.value.defaultPermissionMode);
      const state = files.find(({ path }) => path === STATE)?.value;
      const trusted = [state?.trustedFolders ?? state?.trusted_folders ?? []].flat();
      const isAssumed =
        files.some(({ scope }) => scope === "project") && !trusted.some((folder) => `${cwd}/`.startsWith(`${folder}/`));
      return {
        args: ["--trust-folder", ...(MODE_FLAGS[mode] ?? [])],
        notes: [
          ...(isAssumed ? [TAKEN_AS_TRUSTED] : []),
          ...(mode === "assisted" ? ["In assisted mode a reviewing model decides."] : []),
        ],
      };
    },
    // Only the terminal applies a skill's grants, which mean what this flag does.
    starts: (view) => [
      ...definedAgents(view).map(asSubAgent),
      ...grantingSkills(view, "allowed-tools").map(({ grants, ...start }) => ({
        ...start,
        args: grants.map((grant) => (grant === "*" ? "--allow-all-tools" : `--allow-tool=${asPattern(grant)}`)),
      })),
    ],
    suggest(catalog) {
      const { files, server, permitted, root } = catalog;
      const saved = files.find(({ path }) => path === APPROVALS)?.value;
      const places = new Set([root, ...Object.keys(valueAt(saved, "locations") ?? {})]);
      const approvals = [{ kind: "mcp", serverName: server, toolName: null }];
      return {
        edits: [
          ...entryEdits(catalog, SERVERS, server, { tools: permitted }),
          // It has no rule that asks, so what was approved for this project has to go.
          ...[...places].map((folder) => ({
            scope: "user" as const,
            path: APPROVALS,
            key: ["locations", folder, "tool_approvals"],
            value: approvals,
          })),
          ...whereSet(catalog, ["defaultPermissionMode"], "manual"),
          ...grantingSkills(catalog, "allowed-tools").flatMap(({ source }) =>
            source
              ? { scope: source.file.scope, path: source.file.path, key: ["allowed-tools"], value: undefined }
              : [],
          ),
        ],
      };
    },
  },
};
