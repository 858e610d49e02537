// Keeps a session's secrets up to date with what only its server can show.

import { keysAmong } from "../../cases/format/io/find-secrets.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { looksRandom } from "../../cases/format/io/plain-values.ts";
import { MASK } from "../../cases/format/io/secrets.ts";
import type { LogEvent } from "../../cases/format/log.ts";
import type { Session } from "../../cases/format/manifest.ts";
import { argumentSchemas, listedTools, writtenMappings } from "../../cases/format/tool-map.ts";
import type { RunSettings } from "./settings.ts";

const SHORTEST_KEY = 6;
/** A server may make up a new token for each request, and each one slows every later line. */
const MOST_KEYS = 32;
const MOST_CALLS = 64;

/** Returns what has to see each event before it is written. It changes `secrets` in place. */
export function watchSecrets(
  secrets: string[],
  { target, contract }: RunSettings,
  { cases }: Session,
): (event: LogEvent) => void {
  const keys: string[] = [];
  const calls: unknown[] = [];
  const fixed = writtenMappings(target).flatMap(({ sends = {} }) =>
    Object.keys(sends).filter((name) => sends[name] !== MASK),
  );
  let planned: string | undefined;
  let names = "";
  const drop = (isGone: (secret: string) => boolean): void => {
    secrets.splice(0, secrets.length, ...secrets.filter((secret) => !isGone(secret)));
  };
  /** The judge compares such a value with the case's, in which it is not masked. */
  const isExpected = (key: string): boolean => {
    planned ??= JSON.stringify([cases, target, contract.routes]);
    const written = JSON.stringify(key).slice(1, -1);
    return [names, planned, JSON.stringify(calls)].some((text) => text.includes(written));
  };

  return (event) => {
    if (event.kind === "request") {
      for (const [name, key] of keysAmong({ ...event.query, ...event.body })) {
        // Two keys look alike once they are masked, so a wrong one would pass for the one in the mapping.
        if (key.length < SHORTEST_KEY || secrets.includes(key) || fixed.includes(name) || isExpected(key)) continue;
        secrets.push(key);
        const oldest = keys.push(key) > MOST_KEYS && keys.shift();
        drop((secret) => secret === oldest);
      }
    }
    if (event.kind !== "mcp") return;
    const { params, result } = event.message;
    if (event.from === "client" && calls.push(params) > MOST_CALLS) calls.shift();
    if (!isRecord(result) || !result.tools) return;
    // A word in the name of a tool, an argument or a choice is shown to every model, and cases go by those names.
    names = JSON.stringify(
      listedTools(result).map((tool) => [tool.name, [...argumentSchemas(tool)].map(([name, of]) => [name, of.enum])]),
    );
    drop((secret) => !looksRandom(secret) && names.includes(secret));
  };
}
