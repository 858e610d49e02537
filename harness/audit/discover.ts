// Finds the files that an agent would read, and gives each the place that it takes in the sandbox.

import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, extname, join, relative, resolve } from "node:path";
import { parse as parseYaml } from "yaml";
import type { Settings } from "../../cases/format/agent-setup.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { LIMITS } from "../../cases/format/io/limits.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import type { AgentName } from "../../cases/format/vocabulary.ts";
import type { Plugin, ReadFile, Scope, SettingsView } from "../agents/runner.ts";
import { RUNNERS } from "../agents/runners.ts";
import { readConfigText } from "./config-file.ts";
import { readSettings, SETTINGS_FILE } from "./syntax.ts";

/** A file of settings, a hook or a sub-agent's definition. */
export interface FoundFile extends ReadFile {
  file: string;
  text: string;
  /** It is an administrator's. The sandbox hides those, so the agent is given a copy under its home. */
  isSystem?: true;
}

export interface Found extends Omit<SettingsView, "server" | "needsTrust"> {
  agent: AgentName;
  /** Later files win. */
  files: FoundFile[];
}

type Place = Pick<FoundFile, "file" | "scope" | "path" | "isSystem">;

const SYSTEM_COPY = "system-settings";

export function placesOf(agent: AgentName, scope: Scope): string[] {
  const { settings, guards } = RUNNERS[agent];
  return [settings[scope] ?? [], guards.places[scope]].flat();
}

/** `named` are `[user=|project=]FILE`. Each takes the place of the file that was found there, or is added. */
export function findSettings(agent: AgentName, named: string[], { onlyNamed = false } = {}): Found {
  const given = named.map((written) => placeNamedFile(agent, written));
  const [elsewhere, other] = new Set(given.flatMap(({ project }) => project ?? []));
  if (other) throw new InputError(`--config names files of two projects, ${elsewhere} and ${other}. Audit each alone.`);
  const isHere = !elsewhere || (isWithin(process.cwd(), elsewhere) && isWithin(elsewhere, topFolder(process.cwd())));
  const cwd = isHere ? process.cwd() : elsewhere;
  const root = topFolder(cwd);
  const placed = given.map(({ project = cwd, ...place }) =>
    place.scope === "project" ? { ...place, path: relative(root, join(project, place.path)) } : place,
  );
  for (const [first, second] of groupBy(placed, keyOf).values()) {
    if (!second) continue;
    throw new InputError(
      `${first.file} and ${second.file} would both be the ${first.scope}'s ${first.path}. ` +
        "Say which is which, as in --config user=FILE --config project=FILE.",
    );
  }
  const places = new Map(
    [...(onlyNamed ? [] : usualFiles(agent, root, cwd)), ...placed].map((each) => [keyOf(each), each]),
  );
  const rank = ({ isSystem, scope }: Place): number => (isSystem ? 2 : Number(scope === "project"));
  const files = [...places.values()].sort((a, b) => rank(a) - rank(b)).map((place) => read(agent, place, [root, cwd]));
  return { agent, files, root, cwd, home: homedir() };
}

/** Whatever of a file can be parsed. For Markdown that is its front matter. */
export function parseSettings(path: string, text: string): Settings {
  if (SETTINGS_FILE.test(path)) return readSettings(path, text).value;
  if (extname(path) !== ".md") return {};
  try {
    const value: unknown = parseYaml(/^\uFEFF?---\r?\n(.*?)\r?\n---/s.exec(text)?.[1] ?? "");
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

/** A sentence on each file in which a server may have been missed or misread. */
export function unreadable({ files }: Found): string[] {
  return files.flatMap(({ file, path, text }) => {
    const mistake = SETTINGS_FILE.test(path) && readSettings(path, text).mistake;
    return mistake
      ? `${shortPath(file)}:${mistake.line} has ${mistake.what}, so a server in it may be missed or misread.`
      : [];
  });
}

export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** A path as the user would write it. */
export function shortPath(file: string): string {
  const fromHere = relative(".", file);
  if (!fromHere.startsWith("..")) return fromHere;
  return isWithin(file, homedir()) ? join("~", relative(homedir(), file)) : file;
}

export function pluginsOf({ agent, files }: Found): Plugin[] {
  return RUNNERS[agent].guards.plugins?.({ files, underHome: (path) => underHome(agent, path) }) ?? [];
}

function underHome(agent: AgentName, path: string): string {
  const [first = "", ...rest] = path.split("/");
  const moved = process.env[RUNNERS[agent].guards.movedBy?.[first] ?? ""];
  return moved ? join(moved, rest.join("/") || first) : join(homedir(), path);
}

function keyOf({ scope, path }: Place): string {
  return `${scope} ${path}`;
}

function read(agent: AgentName, place: Place, folders: string[]): FoundFile {
  const extract = RUNNERS[agent].guards.extract?.[place.path];
  // A file that an agent keeps its history in can be far larger than settings are.
  const text = readConfigText(place.file, extract ? LIMITS.messageBytes : LIMITS.caseFileBytes);
  const value = parseSettings(place.path, text);
  return { ...place, text, value: extract?.(value, folders.toReversed()) ?? value };
}

/** The top of the git repository that a folder is in, or else the folder. */
function topFolder(folder: string, start = folder): string {
  if (existsSync(join(folder, ".git"))) return folder;
  return folder === dirname(folder) ? start : topFolder(dirname(folder), start);
}

/** Agents differ in which folders between the top and their own they read, so the sandbox gets all and the agent decides. */
function usualFiles(agent: AgentName, root: string, cwd: string): Place[] {
  const { system } = RUNNERS[agent].guards;
  const steps = relative(root, cwd).split("/").filter(Boolean);
  const folders = ["", ...steps.map((_, index) => join(...steps.slice(0, index + 1)))];
  const inProject = folders
    .filter((folder) => join(root, folder) !== homedir())
    .flatMap((folder) => placesOf(agent, "project").map((place) => join(folder, place)));
  const systemFile = system && join(process.env.GHIDRA_HARNESS_SYSTEM_ROOT ?? "/", system.path);
  return [
    ...placesOf(agent, "user").flatMap((place) => filesAt("user", place, (path) => underHome(agent, path))),
    ...inProject.flatMap((place) => filesAt("project", place, (path) => join(root, path))),
    ...(systemFile && existsSync(systemFile)
      ? [{ file: systemFile, scope: "user", path: SYSTEM_COPY + extname(systemFile), isSystem: true } as const]
      : []),
  ];
}

function filesAt(scope: Scope, place: string, locate: (path: string) => string): Place[] {
  const folder = dirname(place);
  const isFile = (path: string): boolean => statSync(locate(path), { throwIfNoEntry: false })?.isFile() ?? false;
  const listed = place.includes("*") && statSync(locate(folder), { throwIfNoEntry: false })?.isDirectory();
  const paths = listed
    ? readdirSync(locate(folder), { recursive: basename(folder) === "agents", encoding: "utf8" })
        .sort()
        .map((name) => join(folder, name))
    : [place];
  return paths
    .filter((path) => path.endsWith(extname(place)) && isFile(path))
    .map((path) => ({ scope, path, file: locate(path) }));
}

/** A file that lies where the agent would look for it keeps that scope. Any other is known by its name or its keys. */
function placeNamedFile(agent: AgentName, written: string): Place & { project?: string } {
  const [, named, name = written] = /^(user|project)=(.+)$/s.exec(written) ?? [];
  const file = resolve(name);
  const scopes: Scope[] = named ? [named as Scope] : ["user", "project"];
  const candidates = scopes.flatMap((scope) =>
    placesOf(agent, scope).map((place) => ({
      scope,
      place,
      path: place.includes("*") ? join(dirname(place), basename(file)) : place,
    })),
  );
  const fitting = candidates.filter(({ place }) => file.endsWith(extname(place)));
  const inPlace = fitting.filter(({ path }) => file.endsWith(`/${path}`));
  const lying = inPlace.find(({ path }) => file === join(homedir(), path)) ?? inPlace.at(-1);
  if (lying) {
    const { scope, path } = lying;
    return { file, scope, path, ...(scope === "project" && { project: resolve(file.slice(0, -path.length)) }) };
  }

  const { title, guards } = RUNNERS[agent];
  const keys = fitting.length > 0 ? Object.keys(parseSettings(file, readConfigText(file, LIMITS.messageBytes))) : [];
  const kinds = Object.entries(guards.kinds).flatMap(([place, marks]) =>
    keys.some((key) => marks.includes(key)) ? place : [],
  );
  const found =
    fitting.find(({ place }) => basename(place) === basename(file)) ??
    kinds.flatMap((kind) => fitting.filter(({ place }) => basename(place) === basename(kind)))[0] ??
    // With no key that can be read, the agent's own reaction to the file is what is to be seen.
    (keys.length === 0 ? fitting.find(({ place }) => extname(place) !== "") : undefined);
  if (found) return { file, scope: found.scope, path: found.path };
  const known = [...new Set(candidates.map(({ place }) => place))].join(", ") || "none";
  throw new InputError(`${name}: ${title} reads no such settings file. It reads: ${known}.`);
}
