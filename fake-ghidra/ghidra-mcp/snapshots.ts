import { basename } from "node:path";
import { type Static, Type } from "@sinclair/typebox";
import { isNode } from "yaml";
import type { Operation, Recording } from "../../cases/format/contract.ts";
import { LIMITS, nestsTooDeep } from "../../cases/format/io/limits.ts";
import { findMismatch } from "../../cases/format/io/validate.ts";
import { parseYaml } from "../../cases/format/io/yaml-file.ts";
import { errorAt, parseJson, readSource, type Source } from "../contract/files.ts";
import { parseStructure } from "../json-text.ts";
import { errorIn } from "./live/reader.ts";
import { fillMasks, looksLikeJson, STAND_INS } from "./rules/masks.ts";

const { Optional } = Type;
const Arguments = Optional(Type.Union([Type.Record(Type.String(), Type.Unknown()), Type.Null()]));
const CorpusSchema = Type.Object({
  defaults: Optional(Type.Object({ args: Arguments })),
  tool_cases: Optional(
    Type.Array(Type.Object({ tool: Type.String(), name: Optional(Type.Unknown()), args: Arguments })),
  ),
});

/** Turns upstream's snapshots into recordings. A snapshot is named after its case, which holds the arguments. */
export function readSnapshots(files: string[], corpusFiles: string[], routes: Operation[]): Recording[] {
  const pathOfTool = new Map(routes.map(({ path }) => [path.slice(1).replaceAll("/", "_"), path]));
  const cases = new Map(corpusFiles.flatMap(readCases));
  return files.flatMap((file): Recording[] => {
    const name = basename(file, ".snap");
    const { tool, args } = cases.get(name) ?? { tool: name.split("__")[0] ?? name, args: {} };
    const path = pathOfTool.get(tool);
    const response = path && restoreReply(readSource(file));
    if (!path || !response) return [];
    // A reply that only says `"success": false` is a failure too, and must not answer other requests.
    return [
      { server: "gui", path, arguments: args, response, error: errorIn({ status: 200, text: response }) !== undefined },
    ];
  });
}

function readCases(file: string): [string, { tool: string; args: Record<string, unknown> }][] {
  const source = readSource(file);
  const tooDeep = () =>
    errorAt(source, 0, `nesting goes past the limit of ${LIMITS.nesting} levels`, "Flatten the value.");
  const document = parseYaml(source.text);
  if (!document) throw tooDeep();
  const [error] = document.errors;
  if (error) throw errorAt(source, error.pos[0], `this is not YAML (${error.message})`);
  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch (cause) {
    throw errorAt(source, 0, `this is not usable YAML (${(cause as Error).message})`);
  }
  if (nestsTooDeep(value)) throw tooDeep();
  const mismatch = findMismatch(CorpusSchema, value);
  if (mismatch) {
    const node = document.getIn(mismatch.place, true);
    throw errorAt(source, (isNode(node) && node.range?.[0]) || 0, mismatch.problem);
  }
  const { defaults, tool_cases = [] } = value as Static<typeof CorpusSchema>;
  return tool_cases.map(({ tool, name, args }) => [
    (name ? `${tool}__${name}` : tool).replace(/[^\w.-]/g, "_"),
    { tool, args: { ...defaults?.args, ...args } },
  ]);
}

/** A reply as it could have been on the wire, or nothing if a mask has broken it beyond repair. */
function restoreReply(source: Source): string | undefined {
  const filled = fillMasks(source.text);
  // The released bridge puts the plugin's error into these words.
  const [, error] = /^Error executing tool \w+: (.*)/s.exec(filled) ?? [];
  if (error) return JSON.stringify({ error });
  if (!looksLikeJson(filled) || parseStructure(filled)) return filled;
  if (!Object.keys(STAND_INS).some((mask) => source.text.includes(mask))) parseJson(source);
  return undefined;
}
