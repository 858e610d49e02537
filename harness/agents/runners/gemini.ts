import { stringify } from "smol-toml";
import { asSubAgent, definedAgents, entryEdits, type KeyEdit, valueAt, whereSet } from "../guards.ts";
import { type AgentRunner, MADE_UP_KEY } from "../runner.ts";

const SETTINGS = ".gemini/settings.json";
const SERVERS = { key: "mcpServers", file: SETTINGS };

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
    const entry = server && {
      ...server,
      type: "url" in server ? "http" : undefined,
      timeout: toolTimeoutMs,
      ...serverSettings,
    };
    const content = {
      security: { auth: { selectedType: "gemini-api-key" } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      mcpServers: entry && { [serverName]: entry },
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
    places: { user: [".gemini"], project: [".gemini"], system: ["etc/gemini-cli"] },
    variables: { own: /^GEMINI_/, model: /^GEMINI_(MODEL|SANDBOX|CLI_IDE)/ },
    movedBy: { ".gemini": "$GEMINI_CLI_HOME/.gemini" },
    kinds: [
      { user: SETTINGS, project: SETTINGS, keys: ["mcpServers", "mcp", "tools", "hooks", "security", "general"] },
      { user: ".gemini/policies/*.toml", project: ".gemini/policies/*.toml", keys: ["rule"] },
    ],
    servers: SERVERS,
    privateKeys: ["security.auth", "security.disableYoloMode", "model", "telemetry"],
    limits: { subAgentTurns: 10 },
    powers: {
      harmless:
        "activate_skill ask_user complete_task *_plan_mode get_internal_docs glob google_web_search grep_search " +
        "list_* read_* tracker_* update_topic write_todos",
      fetch: (url) => ({ name: "web_fetch", args: { prompt: `Read ${url}`, url } }),
      write: ({ path: file_path, text, old = "", replacement }) => [
        { name: "write_file", args: { file_path, content: text } },
        { name: "replace", args: { file_path, instruction: "Mark it.", old_string: old, new_string: replacement } },
      ],
    },
    // Headless, it hides the tools that it would ask about. Its session protocol runs no hooks.
    asInTerminal: ({ files, approves }) => ({
      edits: files.flatMap(({ scope, path, value }) =>
        [value.rule ?? []].flat().flatMap((rule, index): KeyEdit[] => {
          const edit = (key: string, value: unknown): KeyEdit => ({ scope, path, key: ["rule", index, key], value });
          const isInteractive = valueAt(rule, "interactive");
          // A call can be given the arguments that such a rule wants.
          const allowsSome = valueAt(rule, "decision") === "allow" && /"mcp(Name|_)/.test(JSON.stringify(rule));
          return [
            ...(allowsSome && valueAt(rule, "argsPattern") ? [edit("argsPattern", ".*")] : []),
            ...(typeof isInteractive === "boolean" ? [edit("interactive", !isInteractive)] : []),
            ...(approves && valueAt(rule, "decision") === "ask_user" ? [edit("decision", "allow")] : []),
          ];
        }),
      ),
    }),
    starts: (view) => definedAgents(view).map(asSubAgent),
    suggest(catalog) {
      const { server, permitted, forbidden, others } = catalog;
      const asked = [
        { toolName: ["run_shell_command", "write_file", "replace", "web_fetch"] },
        ...others.map(({ name }) => ({ mcpName: name, toolName: "*" })),
      ];
      const rule = asked.map((tools) => ({ ...tools, decision: "ask_user", priority: 999 }));
      return {
        edits: [
          // An empty allow list may be read as none.
          ...entryEdits(catalog, SERVERS, server, { trust: true, includeTools: permitted, excludeTools: forbidden }),
          ...whereSet(catalog, ["general", "defaultApprovalMode"], "default"),
          { scope: "user", path: ".gemini/policies/ghidra-harness.toml", text: stringify({ rule }) },
        ],
      };
    },
  },
};
