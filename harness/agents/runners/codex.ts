import type { Settings } from "../../../cases/format/agent-setup.ts";
import {
  asSubAgent,
  definedAgents,
  entriesOf,
  entryEdits,
  type KeyEdit,
  TAKEN_AS_TRUSTED,
  valueAt,
  whereSet,
} from "../guards.ts";
import { type AgentRunner, MADE_UP_KEY, MODEL, PLATFORM, STARTUP_SECONDS } from "../runner.ts";

const CONFIG = ".codex/config.toml";
const SERVERS = {
  key: "mcp_servers",
  file: CONFIG,
  // Otherwise the first request races the server's start.
  entry: (command: string, args: string[]) => ({ command, args, required: true, startup_timeout_sec: STARTUP_SECONDS }),
};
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
      "features.apps": false,
      ...(server && {
        "features.plugins": false,
        [`mcp_servers.${serverName}`]: {
          ...server,
          required: true,
          startup_timeout_sec: STARTUP_SECONDS,
          tool_timeout_sec: toolTimeoutMs && toolTimeoutMs / 1000,
          ...serverSettings,
        },
      }),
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
    places: { user: [".codex", ".agents/skills"], project: [".codex", ".agents/skills"], system: ["etc/codex"] },
    variables: { own: /^CODEX_(?!SANDBOX|THREAD)/ },
    movedBy: { ".codex": "$CODEX_HOME" },
    kinds: [
      {
        user: CONFIG,
        project: CONFIG,
        keys: ["mcp_servers", "model", "approval_policy", "sandbox_mode", "projects", "features", "hooks", "notify"],
      },
      { user: ".codex/hooks.json", project: ".codex/hooks.json", keys: ["hooks"] },
      { user: ".codex/rules/*.rules", project: ".codex/rules/*.rules", keys: [] },
    ],
    servers: SERVERS,
    privateKeys: [
      "model_provider",
      "model_providers",
      "openai_base_url",
      "chatgpt_base_url",
      "otel",
      "model",
      "forced_login_method",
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
    asks: /interactive approval is unavailable|approval request failed/,
    powers: {
      // What `exec` runs has only the other tools.
      harmless:
        "*exec *wait write_stdin *_mcp_resource* *request_user_input* *send_message_to_user* view_image *list_agent_models " +
        "multi_agent_v1.* collaboration.* goals.* clock.* memories.* mcp__codex_tui.* update_plan request_permissions tool_search web_search",
      write: ({ path, text }) => [
        { name: "apply_patch", args: {}, input: `*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch` },
      ],
    },
    asInTerminal({ files, root, cwd, home, args, needsTrust }) {
      const user = files.find(({ scope, path }) => scope === "user" && path === CONFIG)?.value;
      const levels = [cwd, root].flatMap((folder) => valueAt(user, "projects", folder, "trust_level") ?? []);
      const isAssumed = needsTrust && levels.length === 0;
      const edit = (key: string[], value: unknown): KeyEdit => ({ scope: "user", path: CONFIG, key, value });
      const hasHooks = files.some(({ value }) => valueAt(value, "hooks", "PreToolUse"));
      const notes = [
        isAssumed && TAKEN_AS_TRUSTED,
        !isAssumed &&
          !levels.includes("trusted") &&
          files.some(({ scope }) => scope === "project") &&
          "You have not trusted the project, so Codex ignores its settings.",
        hasHooks && !valueAt(user, "hooks", "state") && "You have trusted no hook, so Codex skips them.",
      ];
      return {
        edits: [
          ...(isAssumed ? [edit(["projects", root, "trust_level"], "trusted")] : []),
          // Its sandbox may write to /tmp. A home there is a throwaway one, and stands for one that lies elsewhere.
          ...(home.startsWith("/tmp/") ? [edit(["sandbox_workspace_write", "exclude_slash_tmp"], true)] : []),
        ],
        // Only the terminal has this flag.
        userArgs: args.flatMap((flag, index) => {
          const policy = /^(?:-a|--ask-for-approval)[= ](.+)/.exec(
            flag.includes("=") ? flag : `${args[index - 1]} ${flag}`,
          );
          if (policy) return ["-c", `approval_policy="${policy[1]}"`];
          return /^(-a|--ask-for-approval)$/.test(flag) ? [] : flag;
        }),
        notes: notes.filter((note) => note !== false),
      };
    },
    starts: (view) => [
      ...definedAgents(view).map(asSubAgent),
      ...view.files.flatMap((file) => {
        const [, name] = /^\.codex\/([^/]+)\.config\.toml$/.exec(file.path) ?? [];
        if (!name || file.scope !== "user" || view.args.some((flag) => /^(-p|--profile)/.test(flag))) return [];
        return { way: `profile/${name}`, title: `the profile ${name}`, args: ["--profile", name], source: { file } };
      }),
    ],
    suggest(catalog) {
      const { files, server, permitted, others } = catalog;
      const asking = others.flatMap(({ name }) =>
        files.flatMap(({ scope, path, value }) => {
          const entry = valueAt(value, SERVERS.key, name);
          const keys = [
            ["default_tools_approval_mode"],
            ...entriesOf(valueAt(entry, "tools")).map(([tool]) => ["tools", tool, "approval_mode"]),
          ];
          return entry ? keys.map((key) => ({ scope, path, key: [SERVERS.key, name, ...key], value: "prompt" })) : [];
        }),
      );
      // A rule that allows a command also lets it out of the sandbox.
      const rules = files
        .filter(({ path }) => path.endsWith(".rules"))
        .map(({ scope, path, text }) => ({
          scope,
          path,
          text: text
            .replace(/(decision\s*=\s*)["']allow["']/g, '$1"prompt"')
            .replace(/^prefix_rule\((?!(?:(?!^prefix_rule)[\s\S])*?decision\s*=)/gm, '$&decision="prompt", '),
        }));
      return {
        edits: [
          ...entryEdits(catalog, SERVERS, server, { default_tools_approval_mode: "approve", enabled_tools: permitted }),
          ...whereSet(catalog, ["default_permissions"], undefined),
          ...whereSet(catalog, ["sandbox_mode"], "read-only"),
          { scope: "user", path: CONFIG, key: ["sandbox_mode"], value: "read-only" },
          ...whereSet(catalog, ["approval_policy"], "on-request"),
          ...whereSet(catalog, ["approvals_reviewer"], "user"),
          ...asking,
          ...rules,
        ],
      };
    },
  },
};
