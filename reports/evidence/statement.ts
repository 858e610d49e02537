import { type Static, Type } from "@sinclair/typebox";
import { digestOfJson, Sha256 } from "../../cases/format/io/digest.ts";
import { ManifestSchema } from "../../cases/format/manifest.ts";
import { BindingSchema, CapsSchema, SourceSchema } from "../../cases/format/provenance.ts";
import { closed, FormatVersion } from "../../cases/format/schema-parts.ts";
import { countsOf, ResultsSchema } from "../results-schema.ts";
import { PROOFS } from "../statuses.ts";

export const PREDICATE_FAMILY = "urn:ghidra-mcp-harness:evidence:v";
const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE = `${PREDICATE_FAMILY}1`;

const Text = Type.String();
const Texts = Type.Array(Text);
const Versions = Type.Array(closed({ name: Text, version: Type.Union([Text, Type.Null()]) }));
const Count = Type.Integer({ minimum: 0 });
const run = ManifestSchema.properties;

// in-toto asks a reader to ignore the fields that it does not know, so these objects are open.
const ClaimsSchema = Type.Object({
  format: FormatVersion,
  release: Text,
  harness: Text,
  server: Type.Object({ command: Text, versions: Versions }),
  binding: BindingSchema,
  agents: Versions,
  target: Type.Object({ name: Text, sha256: Sha256, isBound: Type.Boolean() }),
  contract: Type.Object({ source: Text, routes: Count, sha256: Sha256 }),
  baseline: Type.Optional(Type.Object({ file: Text, sha256: Sha256 })),
  snapshot: Type.Optional(Type.Object({ sha256: Sha256 })),
  backend: ResultsSchema.properties.run.properties.backend,
  isolation: run.isolation,
  caps: CapsSchema,
  options: Texts,
  summary: ResultsSchema.properties.summary,
  tools: Type.Optional(
    Type.Object(
      { listed: Count, ...countsOf(PROOFS) },
      { description: "In a default run: how many tools the server listed, and for how many each thing was shown." },
    ),
  ),
  known: Type.Array(Type.Object({ case: Text, check: Text, reason: Text })),
  defaultSuites: Type.Optional(
    Type.Array(Text, { description: "What `verify` requires unless it is told otherwise." }),
  ),
  skipped: Type.Array(
    Type.Object({
      ...run.skipped.items.properties,
      accepted: Type.Optional(Type.Literal(true, { description: "It is untested, and the baseline accepts that." })),
    }),
  ),
  filteredOut: Texts,
  synthetic: Type.Object(
    { replies: Count, of: Count, routes: Texts },
    { description: "The fake's replies that no real plugin was recorded giving, and that no case scripted." },
  ),
  ran: Type.Object({ pass: Texts, warn: Texts, known: Texts }),
  run: Type.Object({ logs: Type.Record(Text, Sha256), sha256: Sha256 }),
  source: SourceSchema,
});

/** An in-toto Statement whose subject is the fingerprinted source. */
export const EvidenceSchema = Type.Object(
  {
    _type: Type.Literal(STATEMENT_TYPE),
    subject: Type.Array(Type.Object({ name: Text, digest: Type.Object({ sha256: Sha256 }) }), {
      minItems: 1,
      maxItems: 1,
    }),
    predicateType: Type.Literal(PREDICATE_TYPE),
    predicate: Type.Object({
      ...ClaimsSchema.properties,
      checksum: Type.String({ description: "The digest of the other fields. It shows an edit, and is no signature." }),
    }),
  },
  { title: "ghidra-mcp-harness evidence" },
);

export type Claims = Static<typeof ClaimsSchema>;
export type Evidence = Static<typeof EvidenceSchema>;

export function statementOf(claims: Claims): Evidence {
  return {
    _type: STATEMENT_TYPE,
    subject: [{ name: "source", digest: { sha256: digestOfJson(claims.source.files) } }],
    predicateType: PREDICATE_TYPE,
    predicate: { ...claims, checksum: digestOfJson(claims) },
  };
}

export function isIntact({ subject, predicate: { checksum, ...claims } }: Evidence): boolean {
  return checksum === digestOfJson(claims) && subject[0]?.digest.sha256 === digestOfJson(claims.source.files);
}
