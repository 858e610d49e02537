import { stringify } from "smol-toml";
import { asSubAgent, definedAgents, entryEdits, TAKEN_AS_TRUSTED, whereSet } from "../guards.ts";
import { type AgentRunner, fnv1a, MADE_UP_KEY, MODEL, replaceUnsafe, STARTUP_SECONDS } from "../runner.ts";

const CONFIG = ".kimi-code/config.toml";
const SERVERS = { key: "mcpServers", file: ".kimi-code/mcp.json" };
/** Its session protocol ignores these flags, and has a mode for each. */
const MODES: Record<string, string> = { "-y": "yolo", "--yolo": "yolo", "--auto": "auto", "--plan": "plan" };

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
    delegate: (prompt, subagent_type) => [
      { name: "Agent", args: { description: "Follow the script", prompt, subagent_type } },
    ],
  }),

  // Headless, it approves every call and takes no flag for that.
  describe({ prompt, modelUrl, cache, serverName, server, serverSettings, toolTimeoutMs }) {
    const entry = { ...server, startupTimeoutMs: STARTUP_SECONDS * 1000, toolTimeoutMs, ...serverSettings };
    return {
      ...(server ? { args: ["-p", prompt, "--output-format", "stream-json"] } : { args: ["acp"], protocol: "acp" }),
      env: {
        KIMI_MODEL_NAME: MODEL,
        KIMI_MODEL_PROVIDER_TYPE: "openai",
        KIMI_MODEL_BASE_URL: `${modelUrl}/v1`,
        KIMI_MODEL_API_KEY: MADE_UP_KEY,
        KIMI_DISABLE_TELEMETRY: "1",
        KIMI_CODE_NO_AUTO_UPDATE: "1",
        NODE_COMPILE_CACHE: cache,
      },
      files: server ? [{ scope: "user", path: SERVERS.file, content: { mcpServers: { [serverName]: entry } } }] : [],
    };
  },
  guards: {
    places: { user: [".kimi-code"], project: [".mcp.json", ".kimi-code"], system: ["etc/kimi"] },
    variables: { own: /^KIMI_/, model: /^KIMI_MODEL_/ },
    movedBy: { ".kimi-code": "$KIMI_CODE_HOME" },
    kinds: [
      { user: SERVERS.file, project: SERVERS.file, keys: ["mcpServers"] },
      { user: CONFIG, keys: ["tools", "hooks", "permission", "providers", "default_model", "default_permission_mode"] },
      { project: ".mcp.json", keys: [] },
    ],
    servers: SERVERS,
    privateKeys: ["providers", "models", "default_model", "secondary_model", "services"],
    asks: /user rejected the approval request/,
    powers: {
      harmless: "AgentSwarm AskUserQuestion Cron* *Goal* *PlanMode Glob Grep Read* Skill Task* TodoList WebSearch",
      fetch: (url) => ({ name: "FetchURL", args: { url } }),
      read: (path) => ({ name: "Read", args: { path } }),
      write: ({ path, text, old, replacement }) => [
        { name: "Write", args: { path, content: text } },
        old !== undefined && { name: "Edit", args: { path, old_string: old, new_string: replacement } },
      ],
    },
    asInTerminal: ({ args, needsTrust }) => ({
      env: { KIMI_CODE_TRUST_WORKSPACE: "1" },
      mode: args.map((flag) => MODES[flag]).findLast(Boolean),
      userArgs: args.filter((flag) => !MODES[flag]),
      notes: needsTrust ? [TAKEN_AS_TRUSTED] : [],
    }),
    starts: (view) => definedAgents(view).map(asSubAgent),
    suggest(catalog) {
      const { files, server, permitted, forbidden, others, spell } = catalog;
      const asked = ["Bash", "Write", "Edit", "FetchURL", ...others.map(({ name }) => `${spell("", name)}*`)];
      const { text = "" } = files.find(({ scope, path }) => scope === "user" && path === CONFIG) ?? {};
      const rules = [
        { decision: "allow", pattern: `${spell("")}*` },
        ...asked.map((pattern) => ({ decision: "ask", pattern })),
      ].map((rule) => stringify({ permission: { rules: [rule] } }));
      return {
        edits: [
          {
            scope: "user",
            path: CONFIG,
            text: [text, ...rules.filter((rule) => !text.includes(rule))].filter(Boolean).join("\n"),
          },
          ...entryEdits(catalog, SERVERS, server, { enabledTools: permitted, disabledTools: forbidden }),
          ...whereSet(catalog, ["default_permission_mode"], "manual"),
        ],
      };
    },
  },
};
