import { type Static, Type } from "@sinclair/typebox";
import { Sha256 } from "./io/digest.ts";
import { closed, oneOf } from "./schema-parts.ts";

const SourceFileSchema = closed({
  path: Type.String(),
  sha256: Sha256,
  mode: Type.Optional(oneOf(["executable", "link"], { description: "A link's digest is that of where it points." })),
});

export const SourceSchema = closed(
  {
    paths: Type.Array(Type.String(), { minItems: 1, description: "What --source named." }),
    inputs: Type.Array(Type.String(), {
      description: "The run's baseline, snapshot, target, cases and contract in the repository.",
    }),
    files: Type.Array(SourceFileSchema, { minItems: 1 }),
  },
  { description: "The fingerprint of a working tree. Each path starts at the top of the repository." },
);

export const BindingSchema = Type.Union([
  closed({ entryPoint: Type.String({ description: "The fingerprinted file that the server's command starts." }) }),
  closed({ unbound: Type.String({ description: "Why the server is not shown to come from the source." }) }),
]);

const Limit = Type.Union([Type.Number(), Type.Literal("unlimited"), Type.Null()]);

export const CapsSchema = closed({
  startSeconds: Type.Number(),
  stepSeconds: Type.Number(),
  cgroups: Type.Array(closed({ memoryMiB: Limit, cores: Limit, tasks: Limit }), {
    description: "The limits that the run was under, or each shard of it. Null where they could not be read.",
  }),
});

/** What `run --source` adds to `run.json`, for evidence. */
export const ProvenanceSchema = closed({
  source: SourceSchema,
  changes: Type.Array(Type.String(), { description: "What became of the source during the run." }),
  binding: BindingSchema,
  isTargetBound: Type.Boolean({ description: "The target is built in, or its file is in the fingerprint." }),
  contractSha256: Sha256,
  wroteBaseline: Type.Boolean(),
  filteredOut: Type.Array(Type.String(), { description: "The cases of the run's suites that its options left out." }),
  caps: CapsSchema,
});

export type SourceFile = Static<typeof SourceFileSchema>;
export type Source = Static<typeof SourceSchema>;
export type Binding = Static<typeof BindingSchema>;
export type Provenance = Static<typeof ProvenanceSchema>;
