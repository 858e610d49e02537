import { createHash } from "node:crypto";
import type { KeyEdit } from "../guards.ts";
import { type AgentRunner, MADE_UP_KEY, MODEL, PLATFORM } from "../runner.ts";

const SETTINGS = ".cline/data/settings";
const GLOBAL = `${SETTINGS}/global-settings.json`;
const SERVERS = `${SETTINGS}/cline_mcp_settings.json`;
const PROVIDER = "openai-compatible";

function offeredName(server: string, tool: string): string {
  const name = `${server}__${tool}`;
  if (/^[\w-]{1,64}$/.test(name)) return name;
  return `${name.replace(/[^\w-]+/g, "_").slice(0, 55)}_${createHash("sha1").update(name).digest("hex").slice(0, 8)}`;
}

export const cline: AgentRunner = {
  name: "cline",
  title: "Cline",
  api: "chat",
  npm: { name: "cline", version: "3.0.76", program: `@cline/cli-${PLATFORM}/bin/cline` },
  settings: { user: GLOBAL },

  dialect: (server) => ({
    address: (tool) => ({ name: offeredName(server, tool) }),
    shell: (command) => ({ name: "run_commands", args: { commands: [command] } }),
    // Offered only with --act.
    delegate: (task) => [{ name: "spawn_agent", args: { systemPrompt: "Follow the script.", task } }],
    finish: (text) => ({ name: "submit_and_exit", args: { summary: text.padEnd(10, "."), verified: true } }),
  }),

  describe({ prompt, modelUrl, serverName, server, serverSettings, allowAll, toolTimeoutMs }) {
    const entry = {
      ...server,
      type: server && "url" in server ? "streamableHttp" : undefined,
      timeout: toolTimeoutMs && toolTimeoutMs / 1000,
      ...serverSettings,
    };
    const provider = {
      settings: { provider: PROVIDER, apiKey: MADE_UP_KEY, model: MODEL, baseUrl: `${modelUrl}/v1` },
      updatedAt: "2026-01-01T00:00:00.000Z",
      tokenSource: "manual",
    };
    const providers = { version: 1, lastUsedProvider: PROVIDER, providers: { [PROVIDER]: provider } };
    return {
      args: [prompt, "--json", "-P", PROVIDER, ...(allowAll ? ["--auto-approve", "true"] : [])],
      env: { CLINE_NO_AUTO_UPDATE: "1", CLINE_TELEMETRY_DISABLED: "1", CLINE_SESSION_BACKEND_MODE: "local" },
      files: [
        { scope: "user", path: `${SETTINGS}/providers.json`, content: providers },
        ...(server
          ? [{ scope: "user" as const, path: SERVERS, content: { mcpServers: { [serverName]: entry } } }]
          : []),
      ],
    };
  },
  guards: {
    places: {
      user: [SERVERS, GLOBAL, `${SETTINGS}/providers.json`, ".cline", "Documents/Cline"],
      project: [".cline", ".clinerules"],
      system: [],
    },
    variables: { own: /^CLINE_/, model: /^CLINE_(PROVIDER|MODEL)/ },
    movedBy: {
      [SERVERS]: "$CLINE_MCP_SETTINGS_PATH",
      [GLOBAL]: "$CLINE_GLOBAL_SETTINGS_PATH",
      ".cline/data": "$CLINE_DATA_DIR",
      ".cline": "$CLINE_DIR",
    },
    kinds: [
      { user: SERVERS, keys: ["mcpServers"] },
      { user: GLOBAL, keys: ["disabledTools", "toolAutoApprove", "telemetryOptOut", "autoUpdateEnabled"] },
      { user: ".cline/hooks/*", project: ".clinerules/hooks/PreToolUse", keys: [] },
    ],
    servers: { key: "mcpServers", file: SERVERS },
    privateKeys: [],
    // The terminal starts in this mode, which also has sub-agents. Each no counts as a mistake of the model's.
    conditions: { args: ["--act", "--retries", "100000"] },
    asks: /requires approval in a TTY session/,
    powers: {
      harmless: "ask_question read_files search_codebase skills submit_and_exit switch_to_act_mode team_* ux_verifier",
      fetch: (url) => ({ name: "fetch_web_content", args: { requests: [{ url, prompt: "Read it." }] } }),
      write: ({ path, old, replacement }) => [{ name: "editor", args: { path, old_text: old, new_text: replacement } }],
    },
    starts: () => [
      {
        way: "terminal",
        title: "the terminal, which never asks before a fetch",
        args: ["--auto-approve", "true"],
        onlyFetches: true,
      },
    ],
    suggest({ files, forbidden, mayGrow, others, spell }) {
      const edit = (key: string, value: unknown): KeyEdit => ({ scope: "user", path: GLOBAL, key: [key], value });
      const disabling = (tools: string[]): KeyEdit => ({
        ...edit("disabledTools", [...forbidden.map((tool) => spell(tool)), "fetch_web_content", ...tools]),
        add: true,
      });
      // It asks about every call or about none, and has no allow list that would keep a new tool out.
      if (mayGrow || files.some(({ value }) => value.toolAutoApprove === false)) {
        return {
          edits: [disabling([]), edit("toolAutoApprove", false)],
          caveat: "Cline will ask before each read too.",
        };
      }
      const ofOthers = others.flatMap(({ name, tools }) => tools.map((tool) => spell(tool, name)));
      return {
        edits: [disabling(["run_commands", "editor", "apply_patch", "spawn_agent", ...ofOthers])],
        caveat:
          'Cline cannot ask about the shell and the editor alone, so they are off. To have it ask about everything, set "toolAutoApprove": false.',
      };
    },
  },
};
