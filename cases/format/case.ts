import { type Static, Type } from "@sinclair/typebox";
import { AgentConditions } from "./agent-setup.ts";
import { ExaminationSchema } from "./answers.ts";
import { ParamSchema } from "./contract.ts";
import { CaseExpectationSchema } from "./expectation.ts";
import { ScriptedReplySchema } from "./reply.ts";
import { RolesSchema } from "./role.ts";
import { closed, FormatVersion, oneOf, RoutePath } from "./schema-parts.ts";
import { StepSchema } from "./step.ts";
import { EFFECTS, LEVELS, PROFILES, TRANSPORTS } from "./vocabulary.ts";

const { Optional } = Type;

const AddedRouteSchema = closed({
  path: RoutePath,
  method: oneOf(["GET", "POST", "DELETE"]),
  category: Optional(Type.String()),
  effect: Optional(oneOf(EFFECTS, { description: "Default: write." })),
  description: Optional(Type.String()),
  read_only: Optional(Type.Boolean({ description: "With it, the schema also shows the aliases of its parameters." })),
  params: Optional(Type.Array(ParamSchema)),
});

const BackendSchema = closed({
  server: Optional(oneOf(PROFILES, { description: "Default: each profile that the run names." })),
  project: Optional(Type.String({ description: "Empty for an instance that names no project." })),
  only: Optional(Type.Array(RoutePath, { description: "Keep just these routes of the contract in the schema." })),
  add: Optional(Type.Array(AddedRouteSchema, { description: "Routes that the case brings itself." })),
  rawEntries: Optional(Type.Array(Type.Unknown(), { description: "Put in the schema as they are, even if broken." })),
  replies: Optional(Type.Record(Type.String(), Type.Array(ScriptedReplySchema), { description: "By route." })),
  stopped: Optional(Type.Boolean({ description: "Wait for a `start` step." })),
  host: Optional(
    Type.String({
      pattern: "^(127(\\.\\d{1,3}){3}|::1|remote)$",
      errorText: "must be a loopback address, such as 127.0.0.2, or remote",
      description: "`remote` is an address beyond loopback, which only the sandbox's own network holds.",
    }),
  ),
  foreign: Optional(
    Type.Boolean({ description: "It is another service than the plugin, and must not see its token." }),
  ),
  decoy: Optional(Type.Boolean({ description: "It is foreign, and no request at all may reach it." })),
  port: Optional(Type.Integer({ minimum: 1024, maximum: 65535, description: "A fixed port. Needs namespaces." })),
  otherSlash: Optional(
    Type.Boolean({
      description: "The URL that the server is given gains a final slash, or loses the one that it has.",
    }),
  ),
  replaces: Optional(Type.String({ description: "Listen on the TCP address of this earlier backend." })),
  folder: Optional(oneOf(["runtime", "tmpdir", "temp", "tmp", "run-user"], { description: "A socket's folder." })),
  stale: Optional(Type.Boolean({ description: "Leave only the socket file of a process that has died." })),
});

const settings = {
  cites: Optional(Type.Array(Type.String(), { description: "Where the expectations come from. Shown on a finding." })),
  level: Optional(oneOf(LEVELS, { description: "`should` turns unmet expectations into warnings." })),
  needs: Optional(Type.Array(Type.String(), { description: "Features that the target must declare and switch on." })),
  wants: Optional(Type.Array(Type.String(), { description: "Features that are switched on where they can be." })),
  transports: Optional(Type.Array(oneOf(TRANSPORTS), { minItems: 1, description: "The first is the default." })),
  everyTransport: Optional(Type.Boolean({ description: "By default it runs on each of them, not just the first." })),
  everyRevision: Optional(
    Type.Boolean({
      description: "It runs again in MCP 2026-07-28, if the server speaks that beside an older revision.",
    }),
  ),
  alsoOnSocket: Optional(
    Type.Boolean({ description: "By default it also runs over the plugin's Unix socket, if the target uses that." }),
  ),
  shared: Optional(Type.Boolean({ description: "May share a server process with cases that have the same setup." })),
  slow: Optional(Type.Boolean({ description: "Mostly waits, so it runs beside the others, and not with --quick." })),
  costly: Optional(
    Type.Boolean({ description: "It spends much time on a rare setup or size, so --quick leaves it out." }),
  ),
  onFixture: Optional(
    Type.Boolean({ description: "It runs only on a live Ghidra in which the elf64 fixture is the one open program." }),
  ),
  watch: Optional(
    Type.Number({
      minimum: 0,
      maximum: 3600,
      description: "Keep the server running for so many seconds after the case, to see what it sends late.",
    }),
  ),
  ready: Optional(
    oneOf(["listening", "initialized", "connected", "loaded", "opened"], {
      description: "How far the server is taken before the first step. Default: loaded. `opened` needs a real Ghidra.",
    }),
  ),
  opening: Optional(
    oneOf(["discover", "stateless"], {
      description:
        "`discover`: the client asks server/discover first, and uses MCP 2026-07-28 if it is offered. `stateless`: it uses no other.",
    }),
  ),
  env: Optional(
    Type.Record(Type.String(), Type.Unsafe<string | null>({ type: ["string", "null"] }), {
      description: "Variables for the server. Null removes one.",
    }),
  ),
  flags: Optional(Type.Array(Type.String(), { description: "Added to the server's command." })),
  bind: Optional(oneOf(["127.0.0.1", "127.0.0.2", "::1", "0.0.0.0", "::"], { description: "For an HTTP server." })),
  roles: Optional(RolesSchema),
  agent: Optional(AgentConditions),
  backends: Optional(Type.Record(Type.String(), BackendSchema, { minProperties: 1 })),
};

export const CaseSchema = closed({
  id: Type.String({
    pattern: "^[\\w.-]+(/[^\\s]+)+$",
    errorText: "must be a path with no spaces that starts with its suite, such as mine/rename",
  }),
  title: Optional(Type.String()),
  covers: Optional(Type.Array(Type.String(), { description: "Known bugs that this case would have caught." })),
  skip: Optional(Type.String({ minLength: 1, description: "Why the case is not run." })),
  after: Optional(
    Type.Array(Type.String(), { description: "Earlier cases on the same server. It is untested unless they pass." }),
  ),
  ...settings,
  steps: Type.Array(StepSchema, { minItems: 1 }),
  expect: Optional(CaseExpectationSchema),
});

const DefinedAt = Optional(Type.String({ description: "FILE:LINE, in a case of the user's." }));

/** A case as a run holds it. */
export const PlannedCaseSchema = closed({
  ...CaseSchema.properties,
  definedAt: DefinedAt,
  examines: Optional(ExaminationSchema),
  steps: Type.Array(closed({ ...StepSchema.properties, definedAt: DefinedAt }), { minItems: 1 }),
});

export const CaseFileSchema = closed(
  {
    format: Optional(FormatVersion),
    defaults: Optional(closed(settings, { description: "For each case of this file. `needs` add up." })),
    cases: Type.Array(CaseSchema, { minItems: 1 }),
  },
  { title: "ghidra-mcp-harness cases" },
);

export type Backend = Static<typeof BackendSchema>;
export type Case = Static<typeof PlannedCaseSchema>;
