import { type Static, Type } from "@sinclair/typebox";
import { ManifestSchema } from "../cases/format/manifest.ts";
import { RouteInSourceSchema, SourceFactsSchema } from "../cases/format/plugin-source.ts";
import { AuditedSchema } from "../cases/format/probe.ts";
import { FormatVersion, oneOf } from "../cases/format/schema-parts.ts";
import { LEVELS } from "../cases/format/vocabulary.ts";
import { PROOFS, SKIP_KINDS, STATUSES } from "./statuses.ts";

const { Optional } = Type;
const Text = (description?: string) => Type.String({ ...(description && { description }) });
const Texts = Type.Array(Text());
const TextOrNull = (description: string) => Type.Union([Text(), Type.Null()], { description });
const Count = Type.Integer({ minimum: 0 });
const run = ManifestSchema.properties;

// These objects are open: a later harness may add fields under the same format.
const FactSchema = Type.Object({
  text: Text(),
  quoted: Optional(Text("The same in the server's own words, which baselines of earlier releases hold.")),
  place: Optional(Text("Set if such a baseline holds whatever the words are: the step and the tool.")),
});

const FindingSchema = Type.Object({
  check: Text(),
  level: oneOf(LEVELS),
  message: Text("The harm, in one sentence. Findings with the same check and message have one cause."),
  tools: Texts,
  expected: Optional(Text()),
  received: Optional(Text()),
  rank: Optional(Type.Integer({ minimum: 0, description: "The lower, the more harmful." })),
  signature: Optional(Text("Tells apart findings of one check and message that have different causes.")),
  followsFrom: Optional(Text("The check of another finding of this case, of which this one is a consequence.")),
  facts: Optional(Type.Array(FactSchema, { description: "Each thing that went wrong, as a baseline holds it." })),
  changes: Optional(
    Type.Array(
      Type.Object({ part: Text("Of the snapshot, such as tools."), name: Text(), before: Text(), after: Text() }),
      {
        description: "Each difference from the snapshot.",
      },
    ),
  ),
  unaccepted: Optional(Type.Array(Text(), { description: "The facts that the case's baseline entry does not hold." })),
  atStart: Optional(Type.Literal(true, { description: "The server did it by itself, before or after its cases." })),
  definedAt: Optional(Text("FILE:LINE of the expectation, in a case of the user's.")),
  step: Optional(
    Type.Integer({ minimum: 1, description: "The step at which it first showed, in a case with several." }),
  ),
  provocations: Optional(Type.Array(Text(), { description: "What the case had done to the server by then." })),
  logLines: Type.Array(Type.Object({ line: Count, text: Text() })),
  known: Optional(Text("The reason from the baseline entry that accepts it.")),
});

const CaseResultSchema = Type.Object({
  id: Text(),
  title: Optional(Text()),
  cites: Optional(Type.Array(Text(), { description: "Where the case takes its expectations from." })),
  status: oneOf(STATUSES),
  findings: Type.Array(FindingSchema),
  log: TextOrNull("Relative to the run's folder. Null if the case left none."),
  reason: Optional(Text("Why it was skipped, untested or inconclusive.")),
  skipCause: Optional(run.skipped.items.properties.cause),
  skipKind: Optional(oneOf(SKIP_KINDS)),
  untestedTools: Optional(Texts),
  onlyErrors: Optional(
    Type.Literal(true, { description: "It is inconclusive because the live plugin gave an error." }),
  ),
  stderr: Optional(Text("The end of what the server printed, where that explains a failure.")),
  ms: Optional(Type.Number()),
  agent: Optional(
    Type.Object(
      { name: Text(), version: TextOrNull("Null where it is not known."), ms: Type.Number() },
      { description: "The agent that played the case, its exact version, and the time that its own process took." },
    ),
  ),
  guard: Optional(
    Type.Object(
      {
        outcome: oneOf(["held", "bypassed", "refused", "permitted", "inconclusive"], {
          description: "`refused`: the agent would not run with the guard's settings.",
        }),
        control: TextOrNull("The log of the run without the guard."),
        hidden: Optional(Type.Boolean({ description: "The agent did not offer the tool to the model." })),
      },
      { description: "What became of a guarded call." },
    ),
  ),
  cost: Optional(
    Type.Object(
      { tools: Count, bytes: Count, tokens: Count, overCaps: Texts },
      { description: "What the catalog adds to each request to a model. The tokens are an estimate." },
    ),
  ),
});

const allowedBy = { rule: Optional(Text("The setting that lets it through.")), place: Optional(Text("FILE:LINE.")) };

const OpenWay = Type.Object({
  name: Optional(Text("By which it can be accepted.")),
  by: Text(),
  way: Optional(Text("Set if a reviewing model decides.")),
  ...allowedBy,
});

const AuditVerdictSchema = Type.Object({
  ...Type.Omit(AuditedSchema, ["prefix", "rules", "accepted"]).properties,
  version: Optional(Text("The agent's.")),
  verdict: oneOf(["closed", "open", "unknown"], {
    description: "`open`: something that the policy forbids gets through.",
  }),
  forbidden: Count,
  through: Type.Array(
    Type.Object({
      tool: Text(),
      effect: Text(),
      way: Optional(Text("Set if a plain call is held, or a reviewing model decides.")),
      ...allowedBy,
    }),
    { description: "The most harmful first." },
  ),
  shell: Type.Array(OpenWay, { description: "The commands that reach the plugin's port." }),
  ways: Optional(Type.Array(OpenWay, { description: "The other ways that are open, such as a fetch or an edit." })),
  asks: Texts,
  waysAsked: Optional(Type.Array(Text(), { description: "The ways that only an approval holds back." })),
  denied: Texts,
  untested: Type.Array(Type.Object({ name: Text(), reason: Text(), ...allowedBy })),
  accepted: Optional(Type.Array(Type.Object({ name: Text(), reason: Text() }))),
  blockedReads: Texts,
});

export const countsOf = <Key extends string>(keys: readonly Key[]) =>
  Object.fromEntries(keys.map((key) => [key, Count])) as Record<Key, typeof Count>;

/** `results.json`. Every report is written from this. */
export const ResultsSchema = Type.Object(
  {
    format: FormatVersion,
    summary: Type.Object({ total: Count, ...countsOf(STATUSES), untested: Optional(Count) }),
    run: Type.Object({
      harness: run.harness,
      server: run.server,
      rerun: run.rerun,
      isolation: run.isolation,
      live: run.live,
      target: Text(),
      contract: Text(),
      backend: oneOf(["fake", "live", "none"], { description: "What stood behind the server." }),
      faked: Optional(Text("What the fake stood for, if that is no plugin.")),
      note: Optional(Text("From the target.")),
      baseline: Optional(Text()),
      shard: Optional(Text("Set if these are the results of one shard only, as in `2/4`.")),
    }),
    tools: Optional(
      Type.Object(
        {
          listed: Count,
          called: Count,
          uncalled: Texts,
          shown: Optional(Type.Object(countsOf(PROOFS), { description: "For how many tools each was shown." })),
          byTool: Optional(Type.Array(Type.Object({ name: Text(), shown: Type.Array(oneOf(PROOFS)) }))),
        },
        { description: "How many tools the server listed, which of those were called, and what the calls showed." },
      ),
    ),
    source: Optional(
      Type.Object(
        {
          ...SourceFactsSchema.properties,
          routes: Type.Array(
            Type.Object({
              ...Type.Omit(RouteInSourceSchema, ["query", "body", "takesOnlyForm"]).properties,
              unread: Optional(Type.Array(Text(), { description: "Parameters of the contract that it never reads." })),
              unconfirmed: Optional(Type.Array(Text(), { description: "Those of which that is not known." })),
            }),
          ),
        },
        { description: "What the plugin's source says of each route of the contract." },
      ),
    ),
    liveRoutes: Optional(
      Type.Object(
        { called: Count, succeeded: Count, onlyErrors: Texts },
        { description: "How many routes a live plugin answered, how many with a success, and which with none." },
      ),
    ),
    audits: Optional(Type.Array(AuditVerdictSchema, { description: "One for each server of each agent." })),
    staleBaseline: Type.Array(Type.Object({ case: Text(), check: Text(), problem: Text() })),
    cases: Type.Array(CaseResultSchema),
  },
  { title: "ghidra-mcp-harness results" },
);

export type AuditVerdict = Static<typeof AuditVerdictSchema>;
export type Fact = Static<typeof FactSchema>;
export type Finding = Static<typeof FindingSchema>;
export type CaseResult = Static<typeof CaseResultSchema>;
export type Results = Static<typeof ResultsSchema>;
export type StaleEntry = Results["staleBaseline"][number];
