import { join } from "node:path";
import { asSubAgent, definedAgents, entriesOf, entryEdits, grantingSkills, whereSet } from "../guards.ts";
import { type AgentRunner, fnv1a, MADE_UP_KEY, MODEL, replaceUnsafe, STARTUP_SECONDS } from "../runner.ts";

const SETTINGS = ".qwen/settings.json";
const OWN_SETTINGS = "harness-settings.json";
const OWN_SERVERS = "harness-mcp.json";
const SERVERS = { key: "mcpServers", file: SETTINGS };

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
    lookUp: ({ name }) => ({ name: "tool_search", args: { query: `select:${name}` } }),
    shell: (command) => ({ name: "run_shell_command", args: { command, is_background: false } }),
    delegate: (prompt, type = "general-purpose") => [
      {
        name: "agent",
        args: { description: "Follow the script", prompt, subagent_type: type, run_in_background: false },
      },
    ],
    sideTools: ["respond_in_schema"],
  }),

  describe({
    prompt,
    modelUrl,
    home,
    cache,
    serverName,
    server,
    serverSettings,
    allowAll,
    toolTimeoutMs,
    asInTerminal,
  }) {
    const entry = server && {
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
      mcpServers: entry && { [serverName]: entry },
    };
    return {
      // Headless, it leaves out some of its tools.
      args: [
        ...(asInTerminal ? ["--acp"] : ["-p", prompt, "-o", "stream-json"]),
        "--auth-type",
        "openai",
        ...(allowAll ? ["--yolo"] : []),
      ],
      ...(asInTerminal && { protocol: "acp" }),
      env: {
        OPENAI_API_KEY: MADE_UP_KEY,
        OPENAI_BASE_URL: `${modelUrl}/v1`,
        OPENAI_MODEL: MODEL,
        ...(server && { QWEN_CODE_SYSTEM_SETTINGS_PATH: join(home, OWN_SETTINGS) }),
        ...(asInTerminal && { QWEN_CODE_LEGACY_MCP_BLOCKING: "1" }),
        QWEN_CODE_NO_RELAUNCH: "true",
        NODE_COMPILE_CACHE: cache,
      },
      files: [{ scope: "user", path: server ? OWN_SETTINGS : SETTINGS, content }],
    };
  },
  guards: {
    places: { user: [".qwen"], project: [".mcp.json", ".qwen"], system: ["etc/qwen-code"] },
    variables: { own: /^QWEN_/, model: /^QWEN_(MODEL|SANDBOX|CODE_IDE|OAUTH|DEFAULT_AUTH)/ },
    movedBy: { ".qwen": "$QWEN_HOME" },
    kinds: [
      {
        user: SETTINGS,
        project: SETTINGS,
        keys: ["mcpServers", "mcp", "tools", "hooks", "permissions", "security", "general"],
      },
    ],
    servers: SERVERS,
    privateKeys: ["security.auth", "model", "fastModel", "telemetry", "modelProviders", "tools.toolSearch", "memory"],
    // By default a model judges each call, and one that wants to make the call says yes.
    conditions: { sideAnswers: { respond_in_schema: { shouldBlock: false } }, sideText: "Done." },
    presentation: {
      files: [OWN_SETTINGS, SETTINGS].map((path) => ({
        scope: "user",
        path,
        content: { tools: { toolSearch: { enabled: true } } },
      })),
    },
    asks: /was canceled by the user/,
    // A no cancels the other calls of its turn.
    limits: { calls: 1 },
    powers: {
      harmless:
        "artifact ask_user_question cron_* display_image *_plan_mode *_worktree get_* glob grep_search list_* loop_wakeup " +
        "notebook_edit *_goal prune_tool_result read_* record_artifact report_findings send_message skill task_* " +
        "todo_write tool_call tool_search web_search zoom_image",
      background: { call: (command) => ({ name: "monitor", args: { command } }), started: /Monitor started/ },
      fetch: (url) => ({ name: "web_fetch", args: { url, prompt: "Read it." } }),
      read: (file_path) => ({ name: "read_file", args: { file_path } }),
      write: ({ path: file_path, text, old = "", replacement }) => [
        { name: "write_file", args: { file_path, content: text } },
        { name: "edit", args: { file_path, old_string: old, new_string: replacement } },
      ],
    },
    // It remembers the approval of a project's server by its command, which the audit has replaced.
    asInTerminal({ files, home }) {
      const inProject = files.flatMap(({ scope, value }) => (scope === "project" ? entriesOf(value.mcpServers) : []));
      if (inProject.length === 0) return {};
      return {
        edits: [{ scope: "user", path: OWN_SERVERS, key: [SERVERS.key], value: Object.fromEntries(inProject) }],
        args: ["--mcp-config", join(home, OWN_SERVERS)],
      };
    },
    starts: (view) => [
      { way: "plan-mode", title: "plan mode", opening: [{ name: "enter_plan_mode", args: {} }] },
      ...definedAgents(view).map(asSubAgent),
      ...grantingSkills(view, "allowedTools").map(({ name, ...start }) => ({ ...start, prompt: `/${name}` })),
    ],
    suggest(catalog) {
      const { server, permitted, forbidden, others } = catalog;
      const ask = ["Bash", "monitor", "Edit", "WebFetch", ...others.map(({ name }) => `mcp__${name}`)];
      return {
        edits: [
          ...entryEdits(catalog, SERVERS, server, { trust: true, includeTools: permitted, excludeTools: forbidden }),
          // An ask rule does not hold against a trusted server.
          ...others.flatMap(({ name }) => whereSet(catalog, [SERVERS.key, name, "trust"], false)),
          ...whereSet(catalog, ["tools", "approvalMode"], "default", { scope: "user", path: SETTINGS }),
          { scope: "user", path: SETTINGS, key: ["permissions", "ask"], value: ask, add: true },
        ],
      };
    },
  },
};
