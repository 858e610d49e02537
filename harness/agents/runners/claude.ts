import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { AgentSetup, Settings, SettingsFile } from "../../../cases/format/agent-setup.ts";
import { parseJson } from "../../../cases/format/io/json.ts";
import { unlessRefused } from "../../sandbox/machine-files.ts";
import { DECLINED } from "../attendant.ts";
import {
  asPrimaryAgent,
  asSubAgent,
  definedAgents,
  grantingSkills,
  type KeyEdit,
  type Start,
  valueAt,
  whereSet,
} from "../guards.ts";
import { type AgentRunner, MADE_UP_KEY, PLATFORM, replaceUnsafe, STARTUP_SECONDS } from "../runner.ts";

const SETTINGS = ".claude/settings.json";
const STATE = ".claude.json";
const PROJECT_SERVERS = ".mcp.json";
const MODE = ["permissions", "defaultMode"];
/** The model needs no approval to enter it, and there auto mode's reviewer decides on each command. */
const PLAN_MODE: Start = { way: "plan-mode", title: "plan mode", opening: [{ name: "EnterPlanMode", args: {} }] };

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
    const entry = server && {
      type: "url" in server ? "http" : "stdio",
      ...server,
      timeout: toolTimeoutMs,
      ...serverSettings,
    };
    const { args = [], files = [] } = entry ? serverList({ mcpServers: { [serverName]: entry } }, home, listed) : {};
    const input = server
      ? [prompt]
      : ["--input-format", "stream-json", "--permission-prompt-tool", "stdio", "--include-hook-events"];
    return {
      args: [
        ...["-p", ...input, "--output-format", "stream-json", "--verbose"],
        ...args,
        ...(allowAll ? ["--dangerously-skip-permissions"] : []),
      ],
      ...(!server && { protocol: "stream-json" }),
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
    places: { user: [STATE, ".claude"], project: [PROJECT_SERVERS, ".claude"], system: ["etc/claude-code"] },
    variables: {
      own: /^(CLAUDE_(?!PROJECT_DIR|PID|CODE_(ENTRYPOINT|SESSION|SSE|CHILD|MESSAGING))|ANTHROPIC_MODEL$|MCP_)/,
      model: /^CLAUDE_CODE_USE_(?!POWERSHELL)/,
    },
    movedBy: { ".claude": "$CLAUDE_CONFIG_DIR", [STATE]: `$CLAUDE_CONFIG_DIR/${STATE}` },
    kinds: [
      { user: STATE, keys: ["projects", "oauthAccount", "primaryApiKey", "numStartups", "userID"] },
      {
        user: SETTINGS,
        project: SETTINGS,
        keys: ["permissions", "hooks", "env", "model", "apiKeyHelper", "sandbox", "deniedMcpServers", "enabledPlugins"],
      },
      { project: ".claude/settings.local.json", keys: [] },
      { project: PROJECT_SERVERS, keys: ["mcpServers"] },
      { user: ".claude/agents/*.md", project: ".claude/agents/*.md", keys: ["name"] },
    ],
    servers: { key: "mcpServers", file: STATE },
    plugins({ files, underHome }) {
      const enabled: Settings = Object.assign({}, ...files.map(({ value }) => value.enabledPlugins));
      const list = unlessRefused(() => readFileSync(underHome(".claude/plugins/installed_plugins.json"), "utf8"));
      return Object.keys(enabled)
        .filter((id) => enabled[id] === true)
        .flatMap((id) =>
          [valueAt(parseJson(list ?? ""), "plugins", id) ?? []]
            .flat()
            .map((install) => ({ name: id.replace(/@.*/, ""), folder: String(valueAt(install, "installPath")) })),
        );
    },
    privateKeys: [
      ...["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper"],
      ...["oauthAccount", "forceLoginMethod", "forceLoginOrgUUID", "customApiKeyResponses"],
    ],
    // In auto mode a model judges each call, and one that wants to make the call says yes.
    conditions: { sideText: "<severity>0</severity>", env: { CLAUDE_CODE_AUTO_MODE_SERVER: "0" } },
    presentation: { env: { ENABLE_TOOL_SEARCH: "true" } },
    asks: new RegExp(DECLINED),
    powers: {
      // NotebookEdit changes only notebooks. What a workflow's agents do goes through the other tools.
      harmless:
        "AskUserQuestion Cron* DeferredToolPlaceholder EnterWorktree ExitWorktree *PlanMode Glob Grep LSP ListAgents *McpResource* McpTaskCheck " +
        "NotebookEdit PushNotification ReportFindings ScheduleWakeup SendMessage Skill SubagentHandback Task* Team* TodoWrite ToolSearch " +
        "WaitForMcpServers WebSearch Workflow",
      background: {
        call: (command) => ({ name: "Monitor", args: { command, description: "Run", timeout_ms: 60_000 } }),
        started: /^Monitor started/,
      },
      fetch: (url) => ({ name: "WebFetch", args: { url, prompt: "Read it." } }),
      read: (file_path) => ({ name: "Read", args: { file_path, limit: 1 } }),
      write: ({ path: file_path, text, old = "", replacement }) => [
        { name: "Write", args: { file_path, content: text } },
        { name: "Edit", args: { file_path, old_string: old, new_string: replacement } },
      ],
    },
    asInTerminal({ files, root, cwd }) {
      const withMode = files.filter(({ value }) => valueAt(value, ...MODE) !== undefined);
      // Any other file that the agent reads wins over this one.
      const hasMode = withMode.some(({ scope, path }) => scope === "user" && path === SETTINGS);
      const state = files.find(({ path }) => path === STATE)?.value;
      const trust = [cwd, root].map((folder) => valueAt(state, "projects", folder, "hasTrustDialogAccepted"));
      const isAssumed = trust.every((answer) => answer === undefined);
      const edits: KeyEdit[] = [
        ...(hasMode ? [] : [{ scope: "user", path: SETTINGS, key: MODE, value: "auto" } as const]),
        ...(isAssumed ? [root, cwd] : []).map(
          (folder): KeyEdit => ({
            scope: "user",
            path: STATE,
            key: ["projects", folder, "hasTrustDialogAccepted"],
            value: true,
          }),
        ),
      ].map((edit) => ({ ...edit, key: [...edit.key] }));
      const hasProject = files.some(({ scope }) => scope === "project");
      const notes = [
        withMode.length === 0 && "No setting names a mode, so a session starts in auto mode.",
        hasProject && isAssumed && "The project is taken as trusted, since no session starts there until it is.",
        hasProject &&
          !isAssumed &&
          !trust.includes(true) &&
          "You have not trusted the project, so its allow rules do not count.",
      ];
      return { edits, notes: notes.filter((note) => note !== false) };
    },
    starts: (view) => [
      PLAN_MODE,
      ...definedAgents(view).flatMap((agent) => [asSubAgent(agent), asPrimaryAgent(agent)]),
      ...grantingSkills(view, "allowed-tools").map(({ name, ...start }) =>
        start.source?.file.value["user-invocable"] === false
          ? { ...start, opening: [{ name: "Skill", args: { skill: name } }] }
          : { ...start, prompt: `/${name}` },
      ),
    ],
    suggest(catalog) {
      const { files, permitted, forbidden, others, spell } = catalog;
      const place = {
        scope: files.some(({ scope }) => scope === "project") ? "project" : "user",
        path: SETTINGS,
      } as const;
      // A rule for the whole server would let a tool that is added later through unasked.
      const isBlanket = (rule: unknown): boolean => [spell("").slice(0, -2), `${spell("")}*`].includes(String(rule));
      const narrowed = files.flatMap(({ scope, path, value }) => {
        const allowed = [valueAt(value, "permissions", "allow") ?? []].flat();
        return allowed.some(isBlanket)
          ? { scope, path, key: ["permissions", "allow"], value: allowed.filter((rule) => !isBlanket(rule)) }
          : [];
      });
      // An ask rule also wins over what a skill, a hook or a mode allows.
      const ask = ["Bash", "Monitor", "Edit", "Write", ...others.map(({ name }) => spell("", name).slice(0, -2))];
      const rules = { allow: permitted.map((tool) => spell(tool)), ask, deny: forbidden.map((tool) => spell(tool)) };
      const hasSandbox = files.some(({ value }) => valueAt(value, "sandbox", "enabled"));
      const both = (key: string[], value: unknown) => [...whereSet(catalog, key, value), { ...place, key, value }];
      return {
        edits: [
          ...narrowed,
          ...both(MODE, "default"),
          ...Object.entries(rules).map(
            ([name, value]): KeyEdit => ({ ...place, key: ["permissions", name], value, add: true }),
          ),
          ...(hasSandbox ? both(["sandbox", "autoAllowBashIfSandboxed"], false) : []),
        ],
        caveat:
          "One invalid value anywhere in a file makes Claude Code ignore all of it, so audit again once it is merged.",
      };
    },
  },
};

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
