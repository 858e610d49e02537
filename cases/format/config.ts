import { type Static, Type } from "@sinclair/typebox";
import { SourcePathsSchema } from "./plugin-source.ts";
import { closed, FormatVersion, oneOf } from "./schema-parts.ts";
import { MAX_EXPLORE_SECONDS, MAX_SEED, PROFILES, TIERS, TRANSPORTS } from "./vocabulary.ts";

const Words = Type.Array(Type.String());
const Seconds = Type.Number({ exclusiveMinimum: 0, maximum: 3600 });

/** `ghidra-harness.yaml`: the options of `run`, each under the name of its flag. */
export const ConfigSchema = Type.Partial(
  closed({
    format: FormatVersion,
    command: Type.Array(Type.String(), { minItems: 1, description: "The server's program and its arguments." }),
    url: Type.Union([Type.String(), Type.Array(Type.String(), { minItems: 1 })]),
    reference: Type.Boolean({ description: "Test the target's built-in reference server." }),
    "plugin-port": Type.Integer({ minimum: 1, maximum: 65535 }),
    backend: Type.String(),
    plugin: Type.String({ minLength: 1, description: "The command of a real plugin, for the answers suite." }),
    "allow-writes": Type.Boolean(),
    "allow-destructive": Type.Boolean(),
    tier: Type.Array(oneOf(TIERS)),
    target: Type.String(),
    contract: Type.String(),
    "plugin-source": SourcePathsSchema("The files or folders of the plugin's source. Default: the target's."),
    suite: Words,
    agent: Words,
    "agent-path": Words,
    grep: Type.Union([Type.String(), Type.Array(Type.String(), { minItems: 1 })]),
    cases: Words,
    env: Type.Record(Type.String(), Type.String()),
    baseline: Type.String(),
    snapshot: Type.String({ description: "The file that says what the server did when it was last accepted." }),
    strict: Type.Boolean({ description: "Warnings fail too." }),
    quick: Type.Boolean({ description: "Leave out the waits and the search." }),
    "last-failed": Type.Boolean({ description: "Run only what failed in the last run of the out folder." }),
    seed: Type.Integer({ minimum: 1, maximum: MAX_SEED, description: "Also explore with this seed." }),
    explore: Type.Number({
      exclusiveMinimum: 0,
      maximum: MAX_EXPLORE_SECONDS,
      description: "Search for so many seconds more.",
    }),
    transport: Type.Array(oneOf(TRANSPORTS)),
    server: Type.Array(oneOf(PROFILES)),
    jobs: Type.Integer({ minimum: 1, maximum: 64 }),
    source: Words,
    shard: Type.String({ description: "I/N, such as 2/4." }),
    out: Type.String(),
    writable: Type.Array(Type.String(), { description: "Folders in which the server's changes are kept." }),
    namespaces: Type.Boolean(),
    "start-timeout": Seconds,
    "step-timeout": Seconds,
  }),
  { title: "ghidra-mcp-harness options" },
);

export type Config = Static<typeof ConfigSchema>;
