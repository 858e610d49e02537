import type { Static, TSchema } from "@sinclair/typebox";
import { InputError } from "../../cases/format/io/input-error.ts";
import { LIMITS } from "../../cases/format/io/limits.ts";
import { refuseNewerFormat, validated } from "../../cases/format/io/validate.ts";
import { readText } from "../../cases/format/io/yaml-file.ts";
import { outlineJson } from "../../fake-ghidra/json-text.ts";
import { type Claims, type Evidence, EvidenceSchema, PREDICATE_FAMILY } from "../../reports/evidence/statement.ts";

export function readJsonFile<Schema extends TSchema>(file: string, schema: Schema): Static<Schema> {
  return validated(schema, parse(file), () => file);
}

export function readEvidence(file: string): Evidence {
  const value = parse(file) as { predicateType?: unknown; predicate?: { format?: unknown } } | null;
  const type = String(value?.predicateType);
  if (!type.startsWith(PREDICATE_FAMILY)) {
    throw new InputError(`${file}: is not evidence of this harness. Give the file that \`evidence record\` wrote.`);
  }
  for (const format of [Number(type.slice(PREDICATE_FAMILY.length)), value?.predicate?.format]) {
    refuseNewerFormat(format, () => file);
  }
  return validated(EvidenceSchema, value, () => file);
}

const FIRST_SUITES = new Map([
  ["generic", ["catalog"]],
  ["rea", ["rea"]],
  ["ghidra-bridge", ["ghidra-bridge"]],
]);

/** The claims, with the fields that the first release did not record. It could name only a built-in target's suites. */
export function claimsIn({ predicate }: Evidence): Claims {
  const { name } = predicate.target;
  return {
    defaultSuites: FIRST_SUITES.get(name) ?? [
      "catalog",
      "routing",
      "arguments",
      "faults",
      "discovery",
      "groups",
      "http",
    ],
    ...predicate,
    summary: { untested: 0, ...predicate.summary },
  };
}

function parse(file: string): unknown {
  const text = readText(file, LIMITS.evidenceBytes, "Run again with a narrower --source, or fewer cases.");
  // Asked first, because parsing deep nesting takes gigabytes.
  if (outlineJson(text).tooDeepAt !== undefined) {
    throw new InputError(`${file}: nests deeper than the limit of ${LIMITS.nesting} levels.`);
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${file}: is not JSON (${(error as Error).message}).`);
  }
}
