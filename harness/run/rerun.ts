import { sameJson } from "../../cases/format/io/json.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import { type Options, withConfigFile } from "./config-file.ts";
import type { IsPublic } from "./public-words.ts";
import { referenceTo, withSecretsNamed } from "./variables.ts";

/**
 * The words that give these options again, apart from those that a rerun of one case sets itself or must not reuse.
 * A secret is left to the config file if that holds it, and else to a variable.
 */
export function rerunOf(written: Options, isPublic: IsPublic): Manifest["rerun"] {
  const {
    command = [],
    cwd,
    grep: _grep,
    "last-failed": _lastFailed,
    explore: _explore,
    seed: _seed,
    out: _out,
    shard: _shard,
    source: _source,
    snapshot: _snapshot,
    env = {},
    namespaces,
    ...rest
  } = withSecretsNamed(written, isPublic).options;
  const isSaved = (shown: unknown, read: (options: Options) => unknown): boolean =>
    !sameJson(shown, read(written)) && sameJson(read(written), read(withConfigFile({})));
  const variables = Object.entries(env).filter(([name, value]) => !isSaved(value, (each) => each.env?.[name]));
  const url = rest.url === undefined || isSaved(rest.url, (each) => each.url) ? [] : rest.url;
  const pairs = Object.entries({ ...rest, url, env: variables.map(variableWord) });
  return {
    options: [
      ...pairs.flatMap(([name, value]) => [value].flat().flatMap((each) => flagWords(name, each))),
      ...(namespaces === false ? ["--no-namespaces"] : []),
    ],
    // A command that starts in another folder works only through its config file.
    command: cwd || command.length === 0 || isSaved(command, (each) => each.command) ? [] : command,
  };
}

/** What follows `--env`. */
export function variableWord([name, value]: [string, string]): string {
  return value === referenceTo(name) ? name : `${name}=${value}`;
}

function flagWords(name: string, value: unknown): string[] {
  if (typeof value === "boolean") return value ? [`--${name}`] : [];
  return [`--${name}`, String(value)];
}
