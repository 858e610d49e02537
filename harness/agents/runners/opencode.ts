import { isRecord } from "../../../cases/format/io/json.ts";
import { asPrimaryAgent, asSubAgent, definedAgents, entriesOf, fits, type ReadFile } from "../guards.ts";
import { type AgentRunner, MADE_UP_KEY, MODEL, PLATFORM, replaceUnsafe } from "../runner.ts";

const VERSION = "1.19.5";
const CONFIG = ".config/opencode";

const KEYS = ["$schema", "mcp", "permission", "agent", "tools", "plugin"];
const BUILT_IN_MODES: Record<string, string> = { build: "primary", plan: "primary", explore: "subagent" };
/** The general sub-agent is always tried, and the others have no tools. */
const NOT_STARTED = ["general", "title", "summary", "compaction"];

const localEntry = (command: string, args: string[]) => ({ type: "local", command: [command, ...args] });

/** The last that fits wins, but one with patterns adds to those before it. */
function ruleOn(tool: string, permissions: unknown[]): unknown {
  const asPatterns = (rule: unknown) => (isRecord(rule) ? rule : rule === undefined ? {} : { "*": rule });
  return permissions
    .flatMap((rules) => Object.entries(asPatterns(rules)))
    .filter(([pattern]) => fits(pattern, tool))
    .reduce<unknown>((earlier, [, rule]) => (isRecord(rule) ? { ...asPatterns(earlier), ...rule } : rule), undefined);
}

function asking(rule: unknown): unknown {
  if (!isRecord(rule)) return rule === "deny" ? rule : "ask";
  return Object.fromEntries(Object.entries({ "*": "ask", ...rule }).map(([pattern, own]) => [pattern, asking(own)]));
}

export const opencode: AgentRunner = {
  name: "opencode",
  title: "OpenCode",
  api: "chat",
  npm: { name: "opencode-ai", version: VERSION, program: `opencode-${PLATFORM}/bin/opencode` },
  settings: { user: `${CONFIG}/opencode.json`, project: "opencode.json" },

  dialect: (server) => ({
    address: (tool) => ({ name: replaceUnsafe(`${server}_${tool}`) }),
    shell: (command) => ({ name: "bash", args: { command, description: "Run the command" } }),
    delegate: (prompt, type = "general") => [
      { name: "task", args: { description: "Follow the script", prompt, subagent_type: type } },
    ],
  }),

  describe({ prompt, modelUrl, serverName, server, serverSettings, allowAll, toolTimeoutMs }) {
    const address =
      server &&
      ("url" in server ? { type: "remote", url: server.url, oauth: false } : localEntry(server.command, server.args));
    const options = { baseURL: `${modelUrl}/v1`, apiKey: MADE_UP_KEY };
    const config = {
      autoupdate: false,
      share: "disabled",
      model: `scripted/${MODEL}`,
      provider: { scripted: { npm: "@ai-sdk/openai-compatible", options, models: { [MODEL]: {} } } },
      ...(address
        ? { mcp: { [serverName]: { ...address, timeout: toolTimeoutMs, ...serverSettings } } }
        : { experimental: { continue_loop_on_deny: true } }),
    };
    const manifest = { dependencies: { "@opencode-ai/plugin": VERSION } };
    return {
      // With a title, it does not ask the model for one.
      args: ["run", prompt, "--format", "json", "--title", "script", ...(allowAll ? ["--auto"] : [])],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_DISABLE_MODELS_FETCH: "1",
        OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
        // It installs packages for a project's plugins, and would wait a minute for the network.
        npm_config_offline: "true",
      },
      // These look like a finished npm install, so that it does not attempt one.
      files: [
        { scope: "user", path: `${CONFIG}/node_modules/.keep`, content: "" },
        { scope: "user", path: `${CONFIG}/package.json`, content: manifest },
        { scope: "user", path: `${CONFIG}/package-lock.json`, content: { packages: { "": manifest } } },
      ],
    };
  },
  guards: {
    places: {
      user: [CONFIG, ".opencode", ".local/share/opencode/auth.json"],
      project: ["opencode.json", "opencode.jsonc", ".opencode"],
      system: ["etc/opencode"],
    },
    variables: { own: /^OPENCODE_(?!PID|SERVER)/ },
    movedBy: { ".config": "$XDG_CONFIG_HOME", ".local/share": "$XDG_DATA_HOME" },
    kinds: [
      ...["opencode.json", "opencode.jsonc"].map((name) => ({ user: `${CONFIG}/${name}`, project: name, keys: KEYS })),
      { user: `${CONFIG}/plugins/*.js`, project: ".opencode/plugins/*.js", keys: [] },
      { user: `${CONFIG}/agents/*.md`, project: ".opencode/agents/*.md", keys: ["description"] },
    ],
    servers: { key: "mcp", file: `${CONFIG}/opencode.json`, entry: localEntry },
    privateKeys: ["provider", "model", "small_model", "enabled_providers", "agent.*.model", "mode.*.model"],
    asks: /The user rejected permission/,
    powers: {
      harmless: "codesearch glob grep list lsp plan_* question *_mcp_resource* skill todo* websearch",
      fetch: (url) => ({ name: "webfetch", args: { url } }),
      read: (filePath) => ({ name: "read", args: { filePath, limit: 1 } }),
      write: ({ path: filePath, text, old = "", replacement }) => [
        { name: "write", args: { filePath, content: text } },
        { name: "edit", args: { filePath, oldString: old, newString: replacement } },
      ],
    },
    starts(view) {
      const inSettings = view.files.flatMap((file) =>
        [file.value.mode, file.value.agent].flatMap(entriesOf).map(([name, value]) => ({
          name,
          file,
          value,
        })),
      );
      const inFiles = definedAgents(view).map((agent) => ({ ...agent, value: agent.file.value }));
      const builtIn = Object.keys(BUILT_IN_MODES).map((name) => ({ name, value: {} as ReadFile["value"] }));
      const agents = new Map([...builtIn, ...inSettings, ...inFiles].map((agent) => [agent.name, agent]));
      const hasOtherDefault = view.files.some(({ value }) => value.default_agent);
      return [...agents.values()].flatMap((agent) => {
        const { mode = BUILT_IN_MODES[agent.name], disable } = agent.value;
        if (disable || NOT_STARTED.includes(agent.name) || (agent.name === "build" && !hasOtherDefault)) return [];
        return [
          ...(mode === "subagent" ? [] : [asPrimaryAgent(agent)]),
          ...(mode === "primary" ? [] : [asSubAgent(agent)]),
        ];
      });
    },
    suggest(catalog) {
      const { files, permitted, others, spell } = catalog;
      const asked = ["bash", "edit", "webfetch", ...others.map(({ name }) => `${spell("", name)}*`)];
      const configs = files.filter(({ path }) => /(opencode|config)\.jsonc?$/.test(path));
      const holders =
        configs.length > 0 ? configs : [{ scope: "user", path: `${CONFIG}/opencode.json`, value: {} } as ReadFile];
      /** What the user's rules deny or ask about stays so. */
      const rulesOver = (present: unknown[]) => ({
        [`${spell("")}*`]: "deny",
        ...Object.fromEntries(permitted.map((tool) => [spell(tool), ruleOn(spell(tool), present) ?? "allow"])),
        ...Object.fromEntries(asked.map((name) => [name, asking(ruleOn(name, present))])),
      });
      // An agent's own rules come after the general ones.
      const edits = [...holders, ...definedAgents(catalog).map(({ file }) => file)].flatMap(({ scope, path, value }) =>
        [[[], value] as const, ...entriesOf(value.agent).map(([name, own]) => [["agent", name], own] as const)].map(
          ([keys, own]) => ({
            scope,
            path,
            key: [...keys, "permission"],
            value: rulesOver([...configs.map(({ value }) => value.permission), own.permission]),
            add: true as const,
          }),
        ),
      );
      return { edits, caveat: "The last rule that matches wins, so keep broader allow rules above these." };
    },
  },
};
