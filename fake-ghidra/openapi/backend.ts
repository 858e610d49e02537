import type { BackendRules } from "../../cases/format/backend.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { parseJson } from "../../cases/format/io/json.ts";
import { pluginAbilities } from "../abilities.ts";
import { readOpenApi } from "./read.ts";
import { likeExample } from "./reply-shape.ts";
import { sameOnWire } from "./values.ts";

const told = new Set<string>();

/** A command may read one file several times. */
function tellOnce(note: string): void {
  if (!told.has(note)) console.error(note);
  told.add(note);
}

/** Any plugin that speaks HTTP, as an OpenAPI file describes it. */
export const http: BackendRules = {
  title: "an HTTP plugin",
  variants: [],
  sweptVariants: [],
  abilities: pluginAbilities,
  runsApart: true,
  refusesWrongValues: true,
  ports: [],
  load(source) {
    if (source !== undefined) return readOpenApi(source, tellOnce);
    throw new InputError('The target has no contract. Name an OpenAPI file under "contract", or give --contract FILE.');
  },
  same: sameOnWire,
  snapshotPair: ({ text: saved }, text) => [parseJson(saved) ?? saved, parseJson(text) ?? text],
  inOwnShape: likeExample,
};
