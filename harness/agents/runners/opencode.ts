import { type AgentRunner, MADE_UP_KEY, MODEL, PLATFORM, replaceUnsafe } from "../runner.ts";

const VERSION = "1.19.5";
const CONFIG = ".config/opencode";

export const opencode: AgentRunner = {
  name: "opencode",
  title: "OpenCode",
  api: "chat",
  npm: { name: "opencode-ai", version: VERSION, program: `opencode-${PLATFORM}/bin/opencode` },
  settings: { user: `${CONFIG}/opencode.json`, project: "opencode.json" },

  dialect: (server) => ({
    address: (tool) => ({ name: replaceUnsafe(`${server}_${tool}`) }),
    shell: (command) => ({ name: "bash", args: { command, description: "Run the command" } }),
    delegate: (prompt) => [
      { name: "task", args: { description: "Follow the script", prompt, subagent_type: "general" } },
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
};
