import type { Settings } from "../../../cases/format/agent-setup.ts";
import { isRecord } from "../../../cases/format/io/json.ts";
import {
  type AgentRunner,
  definedSubAgents,
  MADE_UP_KEY,
  MODEL,
  PLATFORM,
  type ReadFile,
  replaceUnsafe,
} from "../runner.ts";

const VERSION = "1.19.5";
const CONFIG = ".config/opencode";

const EXTRAS = ["plugins/*", "plugin/*", "agents/*.md", "agent/*.md"];
const KEYS = ["$schema", "mcp", "permission", "agent", "tools", "plugin"];
const BUILT_IN_AGENTS = ["build", "plan", "general", "title", "summary", "compaction"];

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
      "url" in server
        ? { type: "remote", url: server.url, oauth: false }
        : { type: "local", command: [server.command, ...server.args] };
    const options = { baseURL: `${modelUrl}/v1`, apiKey: MADE_UP_KEY };
    const config = {
      autoupdate: false,
      share: "disabled",
      model: `scripted/${MODEL}`,
      provider: { scripted: { npm: "@ai-sdk/openai-compatible", options, models: { [MODEL]: {} } } },
      mcp: { [serverName]: { ...address, timeout: toolTimeoutMs, ...serverSettings } },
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
      user: ["opencode.jsonc", ...EXTRAS].map((name) => `${CONFIG}/${name}`),
      project: ["opencode.jsonc", ...["opencode.json", "opencode.jsonc", ...EXTRAS].map((name) => `.opencode/${name}`)],
    },
    system: { path: "etc/opencode/opencode.json" },
    movedBy: { ".config": "XDG_CONFIG_HOME" },
    kinds: { [`${CONFIG}/opencode.json`]: KEYS, [`${CONFIG}/opencode.jsonc`]: KEYS },
    serversKey: "mcp",
    privateKeys: ["provider", "model", "small_model", "enabled_providers", "agent.*.model"],
    subAgents: (files) => [
      ...definedSubAgents(files.filter(({ value }) => value.mode !== "primary")),
      ...files.flatMap(({ value: { agent } }) =>
        Object.entries(isRecord(agent) ? agent : {}).flatMap(([name, own]) =>
          BUILT_IN_AGENTS.includes(name) || (own as Settings).mode === "primary" ? [] : name,
        ),
      ),
    ],
    suggest({ files, permitted, spell }) {
      const allowed = Object.fromEntries(permitted.map((tool) => [spell(tool), "allow"]));
      const value = { [`${spell("")}*`]: "deny", ...allowed, bash: "deny", task: "deny" };
      const configs = files.filter(({ path }) => /opencode\.jsonc?$/.test(path));
      const holders =
        configs.length > 0 ? configs : [{ scope: "user", path: `${CONFIG}/opencode.json`, value: {} } as ReadFile];
      // An agent's own rules come after the general ones.
      const keysIn = ({ agent }: Settings) => [
        ["permission"],
        ...Object.keys(agent ?? {}).map((name) => ["agent", name, "permission"]),
      ];
      return {
        edits: holders.flatMap(({ scope, path, value: own }) =>
          keysIn(own).map((key) => ({ scope, path, key, value, add: true })),
        ),
        caveat: "The last rule that matches wins, so keep broader allow rules above these.",
      };
    },
  },
};
