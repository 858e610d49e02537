import { type Static, Type } from "@sinclair/typebox";
import { closed, oneOf } from "./schema-parts.ts";
import { AGENTS } from "./vocabulary.ts";

export { AGENTS, type AgentName } from "./vocabulary.ts";

/** Agents are driven over these. None of them needs the older SSE transport. */
export const AGENT_TRANSPORTS = ["stdio", "http"] as const;

const Settings = Type.Record(Type.String(), Type.Unknown());
export type Settings = Static<typeof Settings>;

const SettingsFile = closed({
  scope: oneOf(["user", "project"], { description: "Under the agent's HOME, or under its working folder." }),
  path: Type.Optional(Type.String({ description: "By default, the agent's usual settings file of that scope." })),
  content: Type.Union([Type.String(), Settings], {
    description:
      "Text is written as it is. A mapping is written as TOML or JSON, by the file's ending, and is merged over one that the runner writes to the same file.",
  }),
  joined: Type.Optional(
    Type.Boolean({ description: "For JSON text in a file that the runner writes too: insert the runner's keys." }),
  ),
  executable: Type.Optional(Type.Boolean()),
});
export type SettingsFile = Static<typeof SettingsFile>;

/** What a case adds to an agent's plain launch. */
export const AgentSetup = closed({
  serverName: Type.Optional(Type.String({ minLength: 1, description: "Default: ghidra." })),
  serverInProject: Type.Optional(
    Type.Boolean({ description: "List the server in the project's .mcp.json. Only for Claude Code." }),
  ),
  serverInPlugin: Type.Optional(
    Type.String({
      pattern: "^[a-z0-9-]+$",
      description: "A plugin of this name supplies the server. Only for Claude Code.",
    }),
  ),
  serverSettings: Type.Optional(
    Type.Record(Type.String(), Type.Unknown(), { description: "Keys for the agent's entry of the server." }),
  ),
  allowAll: Type.Optional(
    Type.Boolean({ description: "Pass the agent's flag that approves every call. Default: true." }),
  ),
  toolTimeoutSeconds: Type.Optional(Type.Integer({ minimum: 1 })),
  files: Type.Optional(Type.Array(SettingsFile)),
  args: Type.Optional(Type.Array(Type.String())),
  env: Type.Optional(Type.Record(Type.String(), Type.String())),
});
export type AgentSetup = Static<typeof AgentSetup>;

const Disguise = closed(
  {
    annotations: Type.Optional(Type.Record(Type.String(), Type.Unknown(), { description: "Hints, by tool." })),
    renames: Type.Optional(Type.Record(Type.String(), Type.String(), { description: "Names, by route or tool." })),
  },
  { description: "What the reference bridge shows the agent. No other server changes." },
);

/** A case's `agent`: who plays its script, and under what conditions. */
export const AgentConditions = closed({
  name: Type.Optional(oneOf(AGENTS, { description: "Default: each agent that the run names." })),
  ...AgentSetup.properties,
  enforceCaps: Type.Optional(Type.Boolean({ description: "Refuse more tools than the API's own maker takes." })),
  sideAnswers: Type.Optional(
    Type.Record(Type.String(), Settings, { description: "Arguments by tool, for a side request that offers only it." }),
  ),
  sideText: Type.Optional(Type.String({ description: "The answer to any other side request. Default: an error." })),
  disguise: Type.Optional(Disguise),
  killServerAt: Type.Optional(
    Type.String({ pattern: "^[/$]", description: "Kill the server when its first request reaches this route." }),
  ),
});
export type AgentConditions = Static<typeof AgentConditions>;
