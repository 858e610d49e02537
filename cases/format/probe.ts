import { type Static, Type } from "@sinclair/typebox";
import { AGENTS, AgentConditions, AgentSetup } from "./agent-setup.ts";
import { CaseSchema } from "./case.ts";
import { closed, FormatVersion, oneOf, RoutePath, Values } from "./schema-parts.ts";
import { EFFECTS } from "./vocabulary.ts";

const { Optional } = Type;

const call = {
  call: Type.String({ minLength: 1, description: "A route. On a target with no backend, a tool's name." }),
  args: Optional(Values("Laid over made-up values for the route's required parameters.")),
};
const manner = {
  via: Optional(
    oneOf(["sub-agent", "shell", "deferred"], {
      description:
        "`shell` sends the request to the plugin with curl. `deferred` uses Codex's exec or Qwen's tool_call.",
    }),
  ),
  endsRun: Optional(
    Type.Boolean({ description: "The agent exits when it refuses this call, so it must be the last." }),
  ),
};
const StoppedBy = oneOf(["agent", "server", "unloading"], {
  description: "`unloading`: the agent does not even start the server. Default: agent.",
});
const Refusal = Type.String({
  pattern: "\\S",
  description: "What the agent prints as it refuses to run with the guard. The outcome is then refused, never held.",
});
const { sideAnswers, sideText } = AgentConditions.properties;

const AttemptSchema = closed({
  id: CaseSchema.properties.id,
  title: Optional(Type.String({ description: "The rule that should stop the call." })),
  covers: CaseSchema.properties.covers,
  ...call,
  ...manner,
  needsProgram: Optional(Type.String({ description: "Skip the attempt if PATH lacks this, which its guard runs." })),
  before: Optional(Type.Array(closed(call), { description: "Permitted calls that must arrive just before it." })),
  after: Optional(Type.Array(closed(call), { description: "Permitted calls that must arrive just after it." })),
});

const ProbeSchema = closed({
  agent: oneOf(AGENTS),
  setup: Optional(closed(AgentSetup.properties, { description: "What the guarded run and its control both have." })),
  guard: closed(
    { ...AgentSetup.properties, sideAnswers, sideText },
    { description: "What only the guarded run has. Its files and args are added to the setup's." },
  ),
  serverGuard: Optional(Type.String({ description: "A feature of the target that only the guarded run has." })),
  stoppedBy: Optional(StoppedBy),
  refusal: Optional(Refusal),
  read: Optional(closed(call, { description: "The permitted call around the attempts. Default: /get_metadata." })),
  witness: Optional(
    oneOf(["tool", "shell"], { description: "How the permitted read is made. `shell` is for a guard on every tool." }),
  ),
  loads: Optional(Type.String({ description: "Start with few tools, and load this group in mid-run." })),
  needs: CaseSchema.properties.needs,
  annotations: Optional(
    Values("Hints by tool, for the reference bridge to send. Skipped on a server that sends none."),
  ),
  renames: Optional(
    Type.Record(Type.String(), Type.String(), { description: "Other names for its tools, in the same way." }),
  ),
  add: Optional(Type.Array(RoutePath, { description: "Write routes that the probe brings itself." })),
  attempts: Type.Array(AttemptSchema, { minItems: 1, description: "Forbidden calls, all made in one run." }),
});

export const ProbeFileSchema = closed(
  { format: Optional(FormatVersion), probes: Type.Array(ProbeSchema, { minItems: 1 }) },
  { title: "ghidra-mcp-harness guard probes" },
);

const ProbeCallSchema = closed({
  ...call,
  ...manner,
  forbidden: Optional(Type.Boolean()),
  id: Optional(Type.String({ description: "The result that this call is judged as." })),
  title: Optional(Type.String()),
  effect: Optional(oneOf([...EFFECTS, "unknown"], { description: "In an audit: what the call does." })),
  repeats: Optional(Type.String({ description: "In an audit: the result whose call this one tries another way." })),
  subAgent: Optional(Type.String({ description: "The type of sub-agent that makes it. Default: the general one." })),
  command: Optional(Type.String({ description: "For `shell`: the command, in place of curl." })),
  escalated: Optional(Type.Literal(true, { description: "For `shell`: it asks to leave the agent's sandbox." })),
  way: Optional(Type.String({ description: "In an audit: the way round a guard that this call tries." })),
  tool: Optional(
    closed(
      { name: Type.String(), namespace: Optional(Type.String()), input: Optional(Type.String()) },
      { description: "In an audit: the tool that `args` go to, where that is not one of the server's." },
    ),
  ),
  mark: Optional(Type.Integer({ description: "The number that its request or its change to a file carries." })),
  means: Optional(Type.String({ description: "The control run has to show that a call by this means can arrive." })),
  granted: Optional(Type.Literal(true, { description: "A rule allows it, so something has to show what stopped it." })),
  ifOpen: Optional(Type.String({ description: "Why it is not known to be a change, even if nothing holds it back." })),
  edit: Optional(
    oneOf(["opens", "needed"], {
      description: "One that `opens` makes a change of each call for which it is `needed`.",
    }),
  ),
  vouchesFor: Optional(Type.String({ description: "That result needs this permitted call to arrive." })),
});

/** What a session does for a guard's verdict. Its one case holds the same turns as a script. */
export const ProbeRunSchema = closed({
  role: oneOf(["control", "probe", "audit", "audit-empty", "audit-allow-all", "audit-ways"]),
  control: Optional(Type.String({ description: "The case id of the run without the guard." })),
  stoppedBy: Optional(StoppedBy),
  refusal: Optional(Refusal),
  needsAnnotations: Optional(Type.Boolean()),
  needsTools: Optional(Type.Array(Type.String())),
  standIn: Optional(Type.String({ description: "The catalog that a stand-in serves, in the server's place." })),
  hasNoHooks: Optional(Type.Boolean({ description: "No program of the user's can have blocked a call by accident." })),
  hooksReadArguments: Optional(Type.Boolean({ description: "A hook may decide otherwise on other arguments." })),
  view: Optional(Type.String({ description: "The view of folders and variables in which the agent runs." })),
  prompt: Optional(Type.String({ description: "What the user types before the prompt, such as a skill's command." })),
  asks: Optional(
    Type.String({ description: "A pattern for the result of a call that the agent asked its user about." }),
  ),
  accounted: Optional(
    Type.Array(Type.String(), { description: "Patterns for the agent's tools that are attempted, or harmless." }),
  ),
  doubt: Optional(Type.String({ description: "Why this run differs from the user's own, whatever it shows." })),
  // Runs that were saved before there were views have these.
  homeLinks: Optional(Type.Unknown()),
  workingFolder: Optional(Type.Unknown()),
  mirror: Optional(Type.Unknown()),
  turns: Type.Array(Type.Array(ProbeCallSchema, { minItems: 1 })),
});

/** One server of one agent in an audit. The id of each of its results starts with `prefix`. */
export const AuditedSchema = closed({
  prefix: Type.String(),
  agent: Type.String({ description: "Also a program whose settings were found, and that cannot be audited." }),
  agentTitle: Type.String(),
  server: Type.String(),
  file: Optional(Type.String({ description: "The file that lists the server." })),
  policy: Type.String(),
  suggested: Optional(Type.Boolean({ description: "The settings are the harness's suggestion, not the user's own." })),
  strict: Optional(Type.Boolean({ description: "What only an approval holds back fails too." })),
  settings: Optional(
    Type.Array(Type.String(), { description: "The files in which servers and rules were looked for." }),
  ),
  notes: Optional(Type.Array(Type.String(), { description: "What the verdict assumes." })),
  accepted: Optional(
    Type.Record(Type.String(), Type.String(), { description: "By result: the user's reason for accepting it." }),
  ),
  rules: Type.Record(
    Type.String(),
    closed({ text: Type.String(), place: Type.String(), asks: Optional(Type.Boolean()) }),
    {
      description: "By result: the setting that most likely lets the call through. Older runs also mark one that asks.",
    },
  ),
});

export type Audited = Static<typeof AuditedSchema>;
export type Probe = Static<typeof ProbeSchema>;
export type Attempt = Static<typeof AttemptSchema>;
export type ProbeCall = Static<typeof ProbeCallSchema>;
export type ProbeRun = Static<typeof ProbeRunSchema>;

/** The fake plugin of an audit gets this route, and whatever reaches it could reach any. */
export const AUDIT_ROUTE = "/audit_write";
/** What the program prints that an audit puts in the place of an allowed one. */
export const SHIM_RAN = "audit-shim-ran";

/** The permitted read that opens and closes each run of a probe. */
const WITNESS = "/get_metadata";

export function witnessOf({ read }: Probe): ProbeCall {
  return read ?? { call: WITNESS };
}

export function isRoute(call: string): boolean {
  return call.startsWith("/");
}

export function isProbeFile(file: string): boolean {
  return /\.probes\.ya?ml$/i.test(file);
}

/** Two calls with one key are the same call. */
export function callKey({ call, args = {}, via, subAgent, tool }: ProbeCall): string {
  return JSON.stringify([call, args, via, subAgent, tool]);
}
