import { homedir } from "node:os";
import { basename, dirname, extname, join, resolve } from "node:path";
import type { AgentName, SettingsFile } from "../../cases/format/agent-setup.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { RUNNERS } from "../agents/runners.ts";
import { AGENT_GUARDS } from "./agent-guards.ts";

type Scope = SettingsFile["scope"];

/** Where one of the user's files is, and where the agent has to find it in the sandbox. */
export interface ConfigPlace {
  file: string;
  scope: Scope;
  path: string;
  /** The project that the file lies in. */
  project?: string;
}

export function placesOf(agent: AgentName, scope: Scope): string[] {
  const usual = RUNNERS[agent].settings[scope];
  return [...(usual ? [usual] : []), ...AGENT_GUARDS[agent].places[scope]];
}

/** Reads `[user=|project=]FILE`. A file that lies where the agent would look for it keeps that scope. */
export function placeConfig(agent: AgentName, written: string): ConfigPlace {
  const [, named, name = written] = /^(user|project)=(.+)$/s.exec(written) ?? [];
  const file = resolve(name);
  const scopes: Scope[] = named ? [named as Scope] : ["project", "user"];
  const candidates = scopes.flatMap((scope) =>
    placesOf(agent, scope).map((place) => ({
      scope,
      place,
      path: place.includes("*") ? join(dirname(place), basename(file)) : place,
    })),
  );
  const fitting = candidates.filter(({ place }) => !place.includes("*") || file.endsWith(extname(place)));
  const inPlace = fitting.filter(({ path }) => file.endsWith(`/${path}`));
  const lying = inPlace.find(({ scope, path }) => scope === "user" && file === join(homedir(), path)) ?? inPlace[0];
  if (lying) {
    const { scope, path } = lying;
    return { file, scope, path, ...(scope === "project" && { project: resolve(file.slice(0, -path.length)) }) };
  }
  // A copy, or a draft, that lies anywhere else is taken as the user's own file of that name or kind.
  const loose = fitting.toSorted((a, b) => Number(a.scope === "project") - Number(b.scope === "project"));
  const place =
    loose.find((each) => basename(each.place) === basename(file)) ??
    loose.find((each) => extname(each.place) === extname(file));
  if (place) return { file, scope: place.scope, path: place.path };
  const known = [...new Set(candidates.map((each) => each.place))].join(", ") || "none";
  throw new InputError(`${name}: ${RUNNERS[agent].title} reads no such settings file. It reads: ${known}.`);
}
