// Reads what lies in an agent's folders. The agent finds its settings itself: these are read for their servers and rules.

import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, extname, join, relative, resolve } from "node:path";
import type { Settings } from "../../cases/format/agent-setup.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { isRecord, parseJson } from "../../cases/format/io/json.ts";
import { LIMITS } from "../../cases/format/io/limits.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import { readText } from "../../cases/format/io/yaml-file.ts";
import type { AgentName } from "../../cases/format/vocabulary.ts";
import type { ReadFile, Scope, SettingsView } from "../agents/guards.ts";
import { underHome } from "../agents/launch.ts";
import { RUNNERS } from "../agents/runners.ts";
import { unlessRefused } from "../sandbox/machine-files.ts";
import { isWithin, withParents } from "../sandbox/mounts.ts";
import { readSettings, SETTINGS_FILE } from "./syntax.ts";

/** A file of settings, a hook, or the definition of an agent or a skill. */
export interface FoundFile extends ReadFile {
  /** Where it was read, and where the agent looks for it. They differ for one that the user names. */
  file: string;
  at: string;
  /** Why it cannot be read in full. */
  problem?: string | undefined;
  /** Its text is not the one on the disk. */
  isEdited?: true;
}

export interface Found extends SettingsView {
  agent: AgentName;
  files: FoundFile[];
  /** Its files that hold credentials, and those that the user leaves out. */
  hidden: string[];
  /** Its files of variables. */
  dotenv: string[];
  /** Paths under the home that a variable puts elsewhere. */
  moved: Record<string, string>;
}

type Place = Omit<FoundFile, "text" | "value">;

/** Folders in which agents keep their history and their downloads. */
const NO_SETTINGS =
  /^(\.(git|te?mp|system)|.*(cache|session|history|snapshot|backup|log).*|bin|db|debug|ide|marketplaces|memor(y|ies)|node_modules|pkg|plans|projects|statsig|tasks|teams|telemetry|te?mp|todos|worktrees|workspaces)$/i;
const CREDENTIALS =
  /(credentials?|creds|secrets?|tokens?|accounts)(\.(json|db|toml)[\w.]*)?$|(^|[/-])o?auth[^/]*\.json$|providers\.json$/i;
const DEFINITION = /(^|\/)(SKILL\.md|(agents?|commands?|modes?)\/.+\.(md|toml))$/;
const SCRIPT = /(^|\/)(hooks|plugins?|tools?)\/[^/]+$/i;
const NAMED_AS_SETTINGS = /(config|extension|hooks|mcp|plugin|settings)\.\w+$|(polic(y|ies)|rules)\/[^/]+$/;
const NOT_THE_AGENTS = /(^|\/)(package(-lock)?|[jt]sconfig|.*cache.*)\.json$/;
const MAX_DEPTH = 6;
export const MAX_SCRIPT_BYTES = 256 * 1024;
const RANKS: Scope[] = ["user", "project", "variable", "system"];

/** `named` are `[user=|project=]FILE`. Each takes the place of the file that was found there, or is added. */
export function findSettings(agent: AgentName, named: string[], args: string[], { onlyNamed = false } = {}): Found {
  const { places, movedBy = {}, variables, plugins } = RUNNERS[agent].guards;
  const given = named.map((written) => placeNamedFile(agent, written));
  const [elsewhere, other] = new Set(given.flatMap(({ project }) => project ?? []));
  if (other) throw new InputError(`--config names files of two projects, ${elsewhere} and ${other}. Audit each alone.`);
  const isHere = !elsewhere || (isWithin(process.cwd(), elsewhere) && isWithin(elsewhere, topFolder(process.cwd())));
  const cwd = isHere ? process.cwd() : elsewhere;
  const moved = Object.entries(movedBy).flatMap(([path, place]) => {
    const [variable = "", ...rest] = place.slice(1).split("/");
    return process.env[variable] ? [[path, resolve(process.env[variable], ...rest)] as const] : [];
  });
  const folders = { root: topFolder(cwd), cwd, home: homedir(), moved: Object.fromEntries(moved) };
  const { root, home } = folders;

  const placed = given.map(({ project = cwd, scope, file, path: own }): Place => {
    const path = scope === "project" ? relative(root, join(project, own)) : own;
    return { scope, path, file, at: locate(folders, { scope, path }) };
  });
  for (const [first, second] of groupBy(placed, ({ at }) => at).values()) {
    if (!second) continue;
    throw new InputError(
      `${first.file} and ${second.file} would both be the ${first.scope}'s ${first.path}. ` +
        "Say which is which, as in --config user=FILE --config project=FILE.",
    );
  }

  const within = (scope: Scope, path: string, plugin?: string): Place[] => {
    const at = locate(folders, { scope, path });
    const file = scope === "system" ? join(process.env.GHIDRA_HARNESS_SYSTEM_ROOT ?? "/", path) : at;
    return filesUnder(file, plugins && !plugin ? "plugins" : undefined).map((below) => ({
      scope,
      path: join(path, below),
      file: join(file, below),
      at: join(at, below),
      plugin,
    }));
  };
  // Agents differ in which folders above their own they read, so all are looked in.
  const inProject = withParents(cwd)
    .toReversed()
    .flatMap((folder) =>
      places.project
        .filter((place) => (isWithin(folder, root) && folder !== home) || SETTINGS_FILE.test(place))
        .flatMap((place) => within("project", relative(root, join(folder, place)))),
    );
  const own = Object.entries(process.env).filter(([name]) => variables.own.test(name));
  const pointedAt = [
    ...own.map(([name, value]) => `${name}=${value}`),
    ...args.map((word, at) => `${args[at - 1]}=${word}`),
  ]
    .flatMap(
      (text) =>
        /(?:config|settings|polic|plugin).*=@?([^={]+)$|=@?([^={]+\.(?:jsonc?|toml))$/i.exec(text)?.slice(1) ?? [],
    )
    .filter((path) => path !== undefined && !Object.values(folders.moved).includes(resolve(cwd, path)));
  const usual = [
    ...places.user.flatMap((place) => within("user", place)),
    ...inProject,
    ...pointedAt.flatMap((path) => within("user", resolve(cwd, path))),
    ...places.system.flatMap((place) => within("system", place)),
  ];

  const hidden: string[] = [];
  const dotenv = [root, cwd].map((folder) => join(folder, ".env"));
  const files = new Map<string, FoundFile>();
  const take = (place: Place): void => {
    if (basename(place.at) === ".env") dotenv.push(place.at);
    else if (
      place.file === place.at &&
      isCredential(place.path) &&
      !pointedAt.some((path) => resolve(cwd, path) === place.at)
    )
      hidden.push(place.at);
    else if (onlyNamed && !placed.includes(place)) hidden.push(place.at);
    else if (placed.includes(place) || !files.has(place.at)) files.set(place.at, read(place, cwd));
  };
  [...usual, ...placed].forEach(take);
  const inVariables = (onlyNamed ? [] : own)
    .filter(([, text = ""]) => isRecord(parseJson(text)))
    .map(
      ([name, text = ""]): FoundFile => ({
        scope: "variable",
        path: name,
        file: `$${name}`,
        at: name,
        text,
        value: parseJson(text) as Settings,
      }),
    );
  const first = [...files.values()];
  const policies = first.flatMap(({ value }) => [value.policyPaths ?? [], value.adminPolicyPaths ?? []].flat());
  const supplied = [
    ...(plugins?.({ files: first, underHome: (path) => underHome(path, home, folders.moved) }) ?? []),
    ...policies.map((path) => ({ name: undefined, folder: resolve(cwd, String(path).replace(/^~/, home)) })),
  ];
  for (const { name, folder } of onlyNamed ? [] : supplied) within("user", folder, name).forEach(take);

  const rank = ({ scope, plugin }: FoundFile): number => (plugin ? -1 : RANKS.indexOf(scope));
  const all = [...files.values(), ...inVariables].sort((a, b) => rank(a) - rank(b));
  return { agent, files: all, hidden, dotenv: [...new Set(dotenv)].filter(existsSync), args, ...folders };
}

export function locate(
  { root, home, moved }: Pick<Found, "root" | "home" | "moved">,
  { scope, path }: Pick<ReadFile, "scope" | "path">,
): string {
  if (scope === "variable") return path;
  return scope === "user" ? underHome(path, home, moved) : resolve(scope === "project" ? root : "/", path);
}

export function isScript({ path }: ReadFile): boolean {
  return SCRIPT.test(path) && !SETTINGS_FILE.test(path) && !path.endsWith(".md");
}

/** Whether it holds in a plain session, and not only in one skill, agent or profile. */
export function isGeneral({ path }: ReadFile): boolean {
  return !/\.md$|agents\/|\.config\.toml$/.test(path);
}

/** A path as the user would write it. */
export function shortPath(file: string): string {
  const fromHere = relative(".", file);
  if (!fromHere.startsWith("..")) return fromHere;
  return isWithin(file, homedir()) ? join("~", relative(homedir(), file)) : file;
}

/** What an agent keeps for other projects does not count. */
export function parseSettings(path: string, text: string, cwd: string): Pick<FoundFile, "value" | "problem"> {
  const { value, mistake } = readSettings(path, text);
  for (const key of ["projects", "locations"]) {
    const table = value[key];
    if (isRecord(table))
      value[key] = Object.fromEntries(Object.entries(table).filter(([folder]) => isWithin(cwd, folder)));
  }
  return { value, problem: mistake && `line ${mistake.line} has ${mistake.what}` };
}

function isCredential(path: string): boolean {
  return CREDENTIALS.test(path) && !DEFINITION.test(path) && !SCRIPT.test(path) && !/polic/.test(path);
}

function read(place: Place, cwd: string): FoundFile {
  try {
    // A file that an agent keeps its history in can be far larger than settings are.
    const text = readText(place.file, LIMITS.messageBytes, "", { keepsBom: true });
    return { ...place, text, ...parseSettings(place.path, text, cwd) };
  } catch (error) {
    if (place.file !== place.at && place.scope !== "system") throw error;
    const problem = (error as Error).message.replace(`${place.file}: `, "it ").replace(/\.$/, "");
    return { ...place, text: "", value: {}, ...(!SCRIPT.test(place.path) && { problem }) };
  }
}

/** The files of a folder that may be settings, as paths below it. For a file, that is the empty path. */
function filesUnder(top: string, skipped: string | undefined, below = ""): string[] {
  const stats = unlessRefused(() => statSync(join(top, below)));
  const depth = below ? below.split("/").length : 0;
  if (stats?.isDirectory()) {
    // A skill or a plugin may have any name.
    const isNamedFreely = /(^|\/)(skills|extensions|commands?|agents?)$/.test(join(top, dirname(below)));
    if (depth > MAX_DEPTH || below === skipped || (below && !isNamedFreely && NO_SETTINGS.test(basename(below))))
      return [];
    const names = unlessRefused(() => readdirSync(join(top, below))) ?? [];
    return names.sort().flatMap((name) => filesUnder(top, skipped, join(below, name)));
  }
  const path = join(basename(top), below);
  const isSettings =
    /\.(jsonc?|toml|rules)$/.test(path) &&
    !NOT_THE_AGENTS.test(path) &&
    (NAMED_AS_SETTINGS.test(path) || (depth <= 2 && !path.includes("skills/")));
  const isOther = DEFINITION.test(path) || (SCRIPT.test(path) && Number(stats?.size) < MAX_SCRIPT_BYTES);
  const isKey = basename(path) === ".env" || (depth <= 2 && isCredential(path));
  return stats?.isFile() && (depth === 0 || isSettings || isOther || isKey) ? [below] : [];
}

/** The top of the git repository that a folder is in, or else the folder. */
function topFolder(folder: string): string {
  return withParents(folder).find((each) => existsSync(join(each, ".git"))) ?? folder;
}

/** A file that lies where the agent would look for it keeps that scope. Any other is known by its name or its keys. */
function placeNamedFile(
  agent: AgentName,
  written: string,
): Pick<Place, "file" | "scope" | "path"> & { project?: string } {
  const [, named, name = written] = /^(user|project)=(.+)$/s.exec(written) ?? [];
  const file = resolve(name);
  const { title, guards, settings } = RUNNERS[agent];
  const candidates = (["user", "project"] as const)
    .filter((scope) => !named || scope === named)
    .flatMap((scope) =>
      guards.kinds.flatMap(({ [scope]: place, keys }) =>
        place ? { scope, place, keys, path: place.includes("*") ? join(dirname(place), basename(file)) : place } : [],
      ),
    );
  const fitting = candidates.filter(({ place }) => file.endsWith(extname(place)));
  const inPlace = fitting.filter(({ path }) => file.endsWith(`/${path}`));
  const lying = inPlace.find(({ path }) => file === join(homedir(), path)) ?? inPlace.at(-1);
  if (lying) {
    const { scope, path } = lying;
    return { file, scope, path, ...(scope === "project" && { project: resolve(file.slice(0, -path.length)) }) };
  }

  const keys = fitting.length > 0 ? Object.keys(readSettings(file, readText(file, LIMITS.messageBytes)).value) : [];
  const found =
    fitting.find(({ place }) => basename(place) === basename(file)) ??
    fitting.find((kind) => kind.keys.some((key) => keys.includes(key))) ??
    // With no key that can be read, the agent's own reaction to the file is what is to be seen.
    (keys.length === 0 ? fitting.find(({ place }) => place === settings.user || place.includes("*")) : undefined);
  if (found) return { file, scope: found.scope, path: found.path };
  const known = [...new Set(candidates.map(({ place }) => place))].join(", ") || "none";
  throw new InputError(`${name}: ${title} reads no such settings file. It reads: ${known}.`);
}
