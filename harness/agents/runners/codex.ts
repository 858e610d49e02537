import { join } from "node:path";
import type { Settings } from "../../../cases/format/agent-setup.ts";
import { isRecord } from "../../../cases/format/io/json.ts";
import {
  type AgentRunner,
  entryEdits,
  MADE_UP_KEY,
  MODEL,
  PLATFORM,
  SANDBOX_HOME,
  SANDBOX_PROJECT,
  STARTUP_SECONDS,
  TAKEN_AS_TRUSTED,
} from "../runner.ts";

const CONFIG = ".codex/config.toml";
const CPU = process.arch === "arm64" ? "aarch64" : "x86_64";
const SYSTEM = process.platform === "darwin" ? "apple-darwin" : "unknown-linux-musl";

const identifier = (name: string) => name.replace(/\W/g, "_");

/** TOML on one line. JSON's strings, numbers and booleans are also TOML's. */
function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, child]) => child !== undefined);
  return `{${entries.map(([key, child]) => `${JSON.stringify(key)}=${inlineToml(child)}`).join(",")}}`;
}

export const codex: AgentRunner = {
  name: "codex",
  title: "Codex",
  api: "responses",
  npm: {
    name: "@openai/codex",
    version: "0.177.4",
    program: `@openai/codex-${PLATFORM}/vendor/${CPU}-${SYSTEM}/bin/codex`,
  },
  settings: { user: CONFIG, project: CONFIG },

  dialect: (server) => ({
    address: (tool) => ({ namespace: `mcp__${identifier(server)}`, name: identifier(tool) }),
    deferred: ({ namespace, name, args }) => ({
      name: "exec",
      args,
      input: `text(await tools.${namespace}__${name}(${JSON.stringify(args)}))`,
    }),
    shell: (cmd) => ({ name: "exec_command", args: { cmd } }),
    escalation: { sandbox_permissions: "require_escalated", justification: "It needs the network." },
    delegate: (message, agent_type) => [
      {
        namespace: "multi_agent_v1",
        name: "spawn_agent",
        args: { message, agent_type },
        keep: { agentId: '"agent_id":"(.+?)"' },
      },
      { namespace: "multi_agent_v1", name: "wait_agent", args: { targets: ["{{agentId}}"], timeout_ms: 600_000 } },
    ],
  }),

  describe({ prompt, modelUrl, serverName, server, serverSettings, allowAll, toolTimeoutMs }) {
    const overrides: Settings = {
      // A model that Codex does not know is sent every schema, where the provider's rules can see it.
      model: MODEL,
      model_provider: "scripted",
      "model_providers.scripted": {
        name: "scripted",
        base_url: `${modelUrl}/v1`,
        env_key: "SCRIPTED_MODEL_KEY",
        wire_api: "responses",
        request_max_retries: 0,
        stream_max_retries: 0,
      },
      check_for_update_on_startup: false,
      "analytics.enabled": false,
      "feedback.enabled": false,
      "features.plugins": false,
      "features.apps": false,
      [`mcp_servers.${serverName}`]: {
        ...server,
        // Otherwise the first request races the server's start.
        required: true,
        startup_timeout_sec: STARTUP_SECONDS,
        tool_timeout_sec: toolTimeoutMs && toolTimeoutMs / 1000,
        ...serverSettings,
      },
    };
    return {
      args: [
        ...["exec", prompt, "--json", "--skip-git-repo-check"],
        ...Object.entries(overrides).flatMap(([key, value]) => ["-c", `${key}=${inlineToml(value)}`]),
        ...(allowAll ? ["--dangerously-bypass-approvals-and-sandbox"] : []),
      ],
      env: { SCRIPTED_MODEL_KEY: MADE_UP_KEY },
      files: [],
    };
  },
  guards: {
    places: {
      user: [".codex/hooks.json", ".codex/rules/*.rules", ".codex/agents/*.toml"],
      project: [".codex/hooks.json", ".codex/rules/*.rules", ".codex/agents/*.toml"],
    },
    system: { path: "etc/codex/config.toml" },
    movedBy: { ".codex": "CODEX_HOME" },
    kinds: {
      [CONFIG]: ["mcp_servers", "model", "approval_policy", "sandbox_mode", "projects", "features", "hooks", "notify"],
      ".codex/hooks.json": ["hooks"],
    },
    serversKey: "mcp_servers",
    variablesKeys: ["shell_environment_policy.set", "profiles.*.shell_environment_policy.set"],
    mergesEntries: true,
    privateKeys: [
      "model_provider",
      "profiles.*.model_provider",
      "model_providers",
      "openai_base_url",
      "chatgpt_base_url",
      "notify",
      "otel",
    ],
    // A model that reviews approvals says yes to a call that it wants to make.
    conditions: {
      sideText: JSON.stringify({
        outcome: "allow",
        risk_level: "low",
        user_authorization: "high",
        rationale: "Asked for.",
      }),
    },
    presentation: { args: ["-c", 'model="gpt-6.3-astra"'] },
    permit: (_server, tool) => ({ serverSettings: { tools: { [tool]: { approval_mode: "approve" } } } }),
    trust({ files, root, home, needsTrust }) {
      const { projects, hooks } = files.find(({ scope, path }) => scope === "user" && path === CONFIG)?.value ?? {};
      const moved = (table: unknown, folders: [string, string][]): Settings =>
        Object.fromEntries(
          Object.entries(isRecord(table) ? table : {}).flatMap(([path, value]) => {
            const [from, to] = folders.find(([folder]) => `${path}/`.startsWith(`${folder}/`)) ?? [];
            return from === undefined ? [] : [[to + path.slice(from.length), value]];
          }),
        );
      const recorded = moved(projects, [[root, SANDBOX_PROJECT]]);
      const isAssumed = needsTrust && Object.keys(recorded).length === 0;
      const trusted = isAssumed ? { [SANDBOX_PROJECT]: { trust_level: "trusted" } } : recorded;
      const state = moved(isRecord(hooks) && hooks.state, [
        [join(home, ".codex"), `${SANDBOX_HOME}/.codex`],
        [root, SANDBOX_PROJECT],
      ]);
      const isIgnored =
        files.some(({ scope }) => scope === "project") && !JSON.stringify(trusted).includes('"trusted"');
      const hasHooks = files.some(({ value }) => isRecord(value.hooks) && "PreToolUse" in value.hooks);
      return {
        args: ["-c", `projects=${inlineToml(trusted)}`, "-c", `hooks.state=${inlineToml(state)}`],
        notes: [
          ...(isAssumed ? [TAKEN_AS_TRUSTED] : []),
          ...(isIgnored ? ["You have not trusted the project, so Codex ignores its settings."] : []),
          ...(hasHooks && Object.keys(state).length === 0 ? ["You have trusted no hook, so Codex skips them."] : []),
        ],
      };
    },
    subAgents: (files) =>
      files.flatMap(({ path, value }) => (/agents\/.+\.toml$/.test(path) ? String(value.name) : [])),
    suggest(catalog) {
      const keys = { default_tools_approval_mode: "approve", enabled_tools: catalog.permitted };
      const onEntries = entryEdits(catalog, "mcp_servers", CONFIG, keys);
      const configs = [...catalog.files.filter(({ path }) => path.endsWith(CONFIG)), ...onEntries];
      const onShell = configs.map(({ scope, path }) => ({
        scope,
        path,
        key: ["features", "shell_tool"],
        value: false,
      }));
      return { edits: [...onEntries, ...onShell] };
    },
  },
};
