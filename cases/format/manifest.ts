import { type Static, Type } from "@sinclair/typebox";
import { BaselineSchema } from "./baseline.ts";
import { PlannedCaseSchema } from "./case.ts";
import { OperationSchema } from "./contract.ts";
import { Sha256 } from "./io/digest.ts";
import { SourceFactsSchema } from "./plugin-source.ts";
import { AuditedSchema, ProbeRunSchema } from "./probe.ts";
import { ProvenanceSchema } from "./provenance.ts";
import { closed, FormatVersion, oneOf } from "./schema-parts.ts";
import { SnapshotSchema } from "./snapshot.ts";
import { TargetSchema } from "./target.ts";
import { PROFILES, TRANSPORTS } from "./vocabulary.ts";

export const MAX_SHARDS = 999;

/**
 * What kept a case from running. `profile`: the contract has its route, but not on the profile that was asked for.
 * `server`: it showed that it does without something that MCP leaves to it.
 * `environment`: the user chose a way of running that rules it out. `machine`: this machine lacks what it needs.
 * `harness`: it applies, and the harness has no way to run it.
 */
const SKIP_CAUSES = ["case", "target", "profile", "server", "environment", "machine", "contract", "harness"] as const;

/** Cases that run one after another on one server, into one log. They all have the setup of the first. */
const SessionSchema = closed({
  name: Type.String({ pattern: "^\\d+-[\\w-]+$" }),
  transport: oneOf(TRANSPORTS),
  cases: Type.Array(PlannedCaseSchema, { minItems: 1 }),
  probe: Type.Optional(ProbeRunSchema),
  brief: Type.Optional(Type.Literal(true, { description: "Its server is killed as soon as the last case has ended." })),
});

/** A real plugin in the fake's place, and what the user let through to it besides reads. */
const LiveSchema = closed({
  url: Type.String(),
  server: Type.Optional(oneOf(PROFILES)),
  writes: Type.Boolean(),
  destructive: Type.Boolean(),
  program: Type.Optional(Type.String({ description: "The program that was open in it." })),
});

const ProgramStateSchema = closed(
  {
    listings: Type.Array(Type.String(), {
      description: "The routes that were read before the run, and again after it.",
    }),
    changes: Type.Array(closed({ route: Type.String(), before: Type.String(), after: Type.String() }), {
      description: "Each reply that differed, around its first difference.",
    }),
    isAnalysing: Type.Optional(Type.Literal(true, { description: "Ghidra's own analysis was changing the program." })),
    unread: Type.Optional(Type.String({ description: "The listing that could not be read again, and why." })),
    unanswered: Type.Optional(Type.Array(Type.String(), { description: "The writes that the plugin never answered." })),
  },
  { description: "What is known of a live run's program afterwards. Only a run that just reads compares it." },
);

/** `run.json`: with the logs, everything that the judge needs. */
export const ManifestSchema = closed(
  {
    format: FormatVersion,
    harness: Type.String({ description: "The version that made the run." }),
    server: Type.String({ description: "The command or URL, with secrets masked." }),
    rerun: Type.Object({ options: Type.Array(Type.String()), command: Type.Array(Type.String()) }),
    isolation: oneOf(["unshare", "bubblewrap", "none"]),
    target: TargetSchema,
    contract: closed({
      source: Type.String(),
      routes: Type.Array(OperationSchema),
      learned: Type.Optional(Type.Boolean()),
    }),
    source: Type.Optional(SourceFactsSchema),
    snapshot: Type.Optional(SnapshotSchema),
    live: Type.Optional(LiveSchema),
    madeUp: Type.Optional(
      Type.Literal(true, {
        description: "Fakes or the fixture stood behind the server, and no program of the user's.",
      }),
    ),
    programState: Type.Optional(ProgramStateSchema),
    baseline: Type.Optional(
      closed({
        file: Type.String(),
        known: BaselineSchema.properties.known,
        untested: BaselineSchema.properties.untested,
        unknownCases: Type.Array(Type.String(), { description: "Ids in the baseline that no suite has." }),
      }),
    ),
    agentBaseline: Type.Optional(
      closed({
        known: BaselineSchema.properties.known,
        exact: Type.Boolean({
          description: "Entries can go stale only on the reference bridge, where they were measured.",
        }),
      }),
    ),
    audits: Type.Optional(Type.Array(AuditedSchema)),
    strict: Type.Optional(Type.Literal(true, { description: "Warnings fail too." })),
    quick: Type.Optional(Type.Literal(true, { description: "The waits and the search were left out." })),
    coversTools: Type.Optional(Type.Literal(true, { description: "Each listed tool has to be called with success." })),
    namedSuites: Type.Optional(Type.Array(Type.String(), { description: "Something has to run in each of these." })),
    sessions: Type.Array(SessionSchema),
    skipped: Type.Array(
      closed({
        id: Type.String(),
        reason: Type.String(),
        cause: oneOf(SKIP_CAUSES),
      }),
    ),
    shard: Type.Optional(
      closed(
        {
          index: Type.Integer({ minimum: 1 }),
          total: Type.Integer({ minimum: 2, maximum: MAX_SHARDS }),
          plan: Sha256,
          server: Type.Optional(Sha256),
        },
        {
          description:
            "Set for a part of a run, with digests of the whole run's sessions and skips, and of its server.",
        },
      ),
    ),
    unfinished: Type.Optional(
      Type.String({ description: "The id of a run that has not finished, and so cannot pass." }),
    ),
    provenance: Type.Optional(ProvenanceSchema),
    seal: Type.Optional(
      closed(
        { logs: Type.Record(Type.String(), Sha256), sha256: Sha256 },
        { description: "Added when the run has finished: the digest of each log, and of those with this file." },
      ),
    ),
  },
  { title: "ghidra-mcp-harness run" },
);

export type Live = Static<typeof LiveSchema>;
export type ProgramState = Static<typeof ProgramStateSchema>;
export type Session = Static<typeof SessionSchema>;
export type Manifest = Static<typeof ManifestSchema>;
export type Skip = Manifest["skipped"][number];

/** The name of a session's files, which sort in the order of the plan. */
export function sessionName(position: number, label: string): string {
  return `${String(position + 1).padStart(3, "0")}-${label.replace(/[^\w-]+/g, "-").slice(0, 80)}`;
}

/** A session's files, relative to the run's folder. */
export function sessionFiles({ name }: Pick<Session, "name">): { log: string; diagnostics: string; agent: string } {
  return { log: `logs/${name}.jsonl`, diagnostics: `logs/${name}.stderr.txt`, agent: `logs/${name}.agent.json` };
}
