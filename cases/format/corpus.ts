import { existsSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { type Static, type TSchema, Type } from "@sinclair/typebox";
import type { Contract, Operation } from "./contract.ts";
import { InputError } from "./io/input-error.ts";
import { type Locate, validated } from "./io/validate.ts";
import { readText } from "./io/yaml-file.ts";
import type { Live } from "./manifest.ts";
import type { Permissions } from "./permissions.ts";
import { closed, oneOf, Values } from "./schema-parts.ts";
import type { Target } from "./target.ts";
import { type Profile, TIERS, type Tier } from "./vocabulary.ts";

const DEFAULT_SECONDS = 60;

/** Upstream's loader takes an empty value for an absent one. */
const Maybe = <Schema extends TSchema>(schema: Schema) =>
  Type.Optional(Type.Unsafe<Static<Schema> | null>({ ...schema, type: [schema.type, "null"] }));
const Texts = Maybe(Type.Array(Type.String()));
const Flag = Type.Optional(Type.Boolean());
const Args = Maybe(Values("The tool's arguments."));
const Seconds = Type.Optional(Type.Number({ exclusiveMinimum: 0, maximum: 3600 }));

const AssertionsSchema = closed({
  is_error: Flag,
  nonempty: Flag,
  contains: Texts,
  not_contains: Texts,
  json_keys: Texts,
  json_equals: Maybe(Values("Values by path.")),
  error_contains: Texts,
  no_error: Flag,
});

/** A file of ghidra-mcp's `tests/conformance/corpus/`. */
const CorpusSchema = Type.Object({
  defaults: Maybe(closed({ args: Args, timeout: Seconds })),
  tool_cases: Type.Array(
    closed({
      tool: Type.String({ pattern: "^[^\\s/]+$", errorText: "must be a tool's name" }),
      name: Maybe(Type.String()),
      tier: Type.Optional(oneOf(TIERS)),
      args: Args,
      assert: Maybe(AssertionsSchema),
      snapshot: Flag,
      // It only lets upstream's runner record an error as the snapshot.
      expect_error_payload: Flag,
      timeout: Seconds,
      skip: Maybe(Type.String()),
      normalize: Maybe(Type.Array(Type.Array(Type.String(), { minItems: 2, maxItems: 2 }))),
      extract: Maybe(Type.Record(Type.String(), Type.String({ minLength: 1 }))),
    }),
  ),
});

/** One of upstream's cases, with its file's defaults and its snapshot filled in. */
export interface CorpusCase {
  id: string;
  file: string;
  tool: string;
  tier: Tier;
  args: Record<string, unknown>;
  assertions: Static<typeof AssertionsSchema>;
  snapshot: { text: string; masks: string[][] } | undefined;
  seconds: number;
  skip: string | undefined;
  extract: Record<string, string>;
}

export function readCorpus(file: string, content: unknown, locate: Locate): CorpusCase[] {
  const { defaults, tool_cases } = validated(CorpusSchema, content, locate);
  const checkout = resolve(dirname(file), "..", "..", "..");
  const rooted = (value: unknown): unknown =>
    typeof value === "string" ? value.split("{REPO_ROOT}").join(checkout) : value;
  return tool_cases.map((written, index) => {
    const { tool, name, snapshot = true } = written;
    const snapshotName = `${name ? `${tool}__${name}` : tool}.snap`.replace(/[^\w.-]/g, "_");
    const snapshotFile = join(dirname(file), "..", "snapshots", snapshotName);
    const masks = (written.normalize ?? []).map((mask) =>
      fromPython(mask, () => locate(["tool_cases", index, "normalize"])),
    );
    const args = Object.entries({ ...defaults?.args, ...written.args });
    return {
      id: ["upstream", basename(file, extname(file)), tool, ...(name ? [name] : [])].join("/").replace(/\s/g, "_"),
      file,
      tool,
      tier: written.tier ?? "read",
      args: Object.fromEntries(args.map(([key, value]) => [key, rooted(value)])),
      assertions: written.assert ?? {},
      // As upstream does, a case whose snapshot is not recorded yet goes by its assertions.
      snapshot: snapshot && existsSync(snapshotFile) ? { text: readText(snapshotFile), masks } : undefined,
      seconds: written.timeout ?? defaults?.timeout ?? DEFAULT_SECONDS,
      skip: written.skip || undefined,
      extract: written.extract ?? {},
    };
  });
}

/** A pattern and its replacement for `re.sub`, as JavaScript spells them. */
function fromPython([pattern = "", replacement = ""]: string[], place: () => string): string[] {
  const source = pattern.replaceAll("(?P<", "(?<");
  try {
    new RegExp(source);
  } catch (error) {
    throw new InputError(`${place()}: ${(error as Error).message}. Use a pattern that JavaScript reads too.`);
  }
  return [source, replacement.replaceAll("$", "$$$$").replace(/\\(\d)/g, "$$$1")];
}

/** What decides how upstream's cases are run. */
export interface CorpusRun {
  target: Target;
  contract: Contract;
  routes: Operation[];
  profile: Profile | undefined;
  live?: Live | undefined;
  tiers?: Tier[] | undefined;
  permissions?: Permissions;
}
