// Turns the files that were found into what the agent is given in the sandbox.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, extname, join, relative, resolve } from "node:path";
import type { AgentConditions, SettingsFile } from "../../cases/format/agent-setup.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import type { ProbeRun } from "../../cases/format/probe.ts";
import type { AgentName } from "../../cases/format/vocabulary.ts";
import { SANDBOX_HOME } from "../agents/runner.ts";
import { RUNNERS } from "../agents/runners.ts";
import { type CleanConfig, cleanConfig } from "./config-file.ts";
import { type Found, type FoundFile, isWithin, placesOf, pluginsOf, shortPath } from "./discover.ts";
import type { ServerEntry } from "./servers.ts";
import { SETTINGS_FILE } from "./syntax.ts";
import { SUBFOLDER } from "./ways.ts";

/** Agents read keys, a model's address and servers from these. */
const PRIVATE_FILES = [".mcp.json", ".env", ".gemini/.env", ".qwen/.env"];
const UNDER_HOME = /(?:~|\$HOME|\$\{HOME\})["']?\/([^\s"';|&<>)]+)/g;
const VARIABLE = /\$\{?([A-Za-z_]\w*)\}?["']?\/([^\s"';|&<>)]+)/g;
const ABOVE_PROJECT = /(?:^|[\s"'/])(\.\.\/[^\s"';|&<>)]+)/g;
const MAX_SCRIPT_BYTES = 256 * 1024;

/** The user's guards, ready for the sandbox. */
export interface UserSettings {
  conditions: AgentConditions;
  run: Pick<ProbeRun, "mirror" | "doubt" | "homeLinks" | "workingFolder" | "hasNoHooks">;
  /** What the user is told before the audit starts. */
  notes: string[];
}

type Copy = FoundFile & CleanConfig;

export function settingsFor(found: Found, server: ServerEntry, args: string[]): UserSettings {
  const { agent, root, cwd } = found;
  const { guards } = RUNNERS[agent];
  const copies: Copy[] = [];
  for (const file of found.files.toReversed()) {
    copies.unshift(
      copyOf(
        agent,
        file,
        server.name,
        copies.some(({ serverSettings }) => serverSettings),
      ),
    );
  }
  const commands = copies.flatMap(({ path, text, value }) =>
    /(hooks|plugins?)\/[^/]+$/.test(path) && !SETTINGS_FILE.test(path) ? text : hookCommands(value.hooks),
  );
  const byPlugins = pluginsOf(found).flatMap(({ hookArgs = [] }) => hookArgs);
  const hasHooks = commands.length + byPlugins.length > 0 || copies.some(({ value }) => value.plugin);
  const system = copies.find(({ isSystem }) => isSystem);
  const bySystem = system && guards.system?.give?.(`${SANDBOX_HOME}/${system.path}`);
  const [missing] = commands.flatMap((command) => missingInSandbox(command, found));
  const doubt =
    (missing && `a hook uses ${missing}, which the sandbox cannot find there. Give it its full path`) ??
    (system && !bySystem
      ? `${system.file} cannot be shown to the agent in the sandbox. Leave it out with --only-config`
      : undefined);
  const isUsers = ({ scope }: FoundFile): boolean => scope === "user";
  const isInProjectOnly = server.file?.scope === "project" && Boolean(server.command ?? server.url);
  const trust = guards.trust?.({
    ...found,
    server: server.name,
    needsTrust: isInProjectOnly || !found.files.some(isUsers),
  });
  const workingFolder = relative(root, cwd);
  const marks = [
    join(workingFolder, SUBFOLDER, ".keep"),
    ...(!hasHooks && existsSync(join(root, ".git")) ? [".git/HEAD"] : []),
  ];

  return {
    conditions: {
      files: [
        ...copies.filter(({ path }) => !guards.extract?.[path]).map((copy) => sandboxFile(agent, copy)),
        ...marks.map((path): SettingsFile => ({ scope: "project", path, content: "" })),
        ...(trust?.files ?? []),
      ],
      // A later entry replaces an earlier one whole, guards included.
      serverSettings: copies.findLast(({ serverSettings }) => serverSettings)?.serverSettings ?? {},
      args: [...(trust?.args ?? []), ...(bySystem?.args ?? []), ...byPlugins, ...args],
      env: { ...bySystem?.env },
    },
    run: {
      ...(workingFolder && { workingFolder }),
      ...(doubt && { doubt }),
      ...(hasHooks
        ? {
            mirror: { folder: root, except: keptOutOfMirror(found, workingFolder) },
            homeLinks: homeLinksFor(commands, found),
          }
        : { hasNoHooks: true }),
    },
    notes: [
      ...copies
        .filter(({ quirks }) => quirks.length > 0)
        .map(
          ({ file, quirks }) =>
            `${shortPath(file)} has ${quirks.join(" and ")}, for which some agents ignore a file or stop.`,
        ),
      ...(copies.some(({ scope }) => scope === "project") || hasHooks ? (trust?.notes ?? []) : []),
      ...(hasHooks ? ["Your hooks will run, as you, with no network. What they write is thrown away."] : []),
    ],
  };
}

/** Of the project's settings, the agent gets only the copies. The scripts that lie beside them stay. */
function keptOutOfMirror({ agent, root, files }: Found, workingFolder: string): string[] {
  const settings = [...new Set(["", workingFolder])].flatMap((below) =>
    [...placesOf(agent, "project"), ...PRIVATE_FILES].flatMap((place) => {
      const folder = join(below, dirname(place));
      if (!place.includes("*") || !existsSync(join(root, folder))) return join(below, place);
      const names = readdirSync(join(root, folder)).filter((name) => name.endsWith(extname(place)));
      return names.map((name) => join(folder, name));
    }),
  );
  return [...settings, ...files.flatMap(({ scope, path }) => (scope === "project" ? path : []))];
}

function copyOf(agent: AgentName, file: FoundFile, server: string, isReplaced: boolean): Copy {
  const { guards } = RUNNERS[agent];
  if (!SETTINGS_FILE.test(file.path) || guards.extract?.[file.path]) return { ...file, removed: [], quirks: [] };
  const keepsEntry = guards.mergesEntries === true || (isWrittenByRunner(agent, file) && !isReplaced);
  return { ...file, ...cleanConfig(file.file, file.text, guards, { server, keepsEntry }) };
}

function sandboxFile(agent: AgentName, copy: Copy): SettingsFile {
  const { file, scope, path, text } = copy;
  const executable = ((statSync(file, { throwIfNoEntry: false })?.mode ?? 0) & 0o100) !== 0;
  return { scope, path, content: text, executable, ...(isWrittenByRunner(agent, copy) && { joined: true }) };
}

/** The harness's own server has to go into such a file. */
function isWrittenByRunner(agent: AgentName, { scope, path }: FoundFile): boolean {
  const request = {
    prompt: "",
    modelUrl: "",
    home: "",
    cache: "",
    serverName: "",
    serverSettings: {},
    allowAll: false,
  };
  const { files } = RUNNERS[agent].describe({ ...request, server: { url: "" } });
  return files.some((own) => own.scope === scope && (own.path ?? RUNNERS[agent].settings[scope]) === path);
}

/** The shell commands under a `hooks` key, in any agent's layout. */
function hookCommands(hooks: unknown): string[] {
  if (!isRecord(hooks) && !Array.isArray(hooks)) return [];
  return Object.entries(hooks).flatMap(([key, value]) =>
    typeof value === "string" && (key === "command" || key === "bash") ? value : hookCommands(value),
  );
}

/** What hooks name under the home, and what the scripts that they name do. The agent's own files there stay out. */
function homeLinksFor(commands: string[], { agent, files, home, cwd, root }: Found): Record<string, string> {
  const textOf = (file: string): string => {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size < MAX_SCRIPT_BYTES ? readFileSync(file, "utf8") : "";
  };
  const words = commands.flatMap((command) =>
    command
      .replace(/"|\$\{?\w+_PROJECT_DIR\}?/g, (found) => (found === '"' ? "" : root))
      .split(/\s+/)
      .slice(0, 20),
  );
  const texts = [...commands, ...words.filter((word) => word.length < 256).map((word) => textOf(resolve(cwd, word)))];
  const paths = new Set<string>();
  for (const text of texts) {
    for (const [, path = ""] of text.matchAll(UNDER_HOME)) {
      if (paths.has(path) || path.includes("..") || !existsSync(join(home, path))) continue;
      paths.add(path);
      texts.push(textOf(join(home, path)));
    }
  }
  const own = [
    ...placesOf(agent, "user"),
    ...files.map(({ path }) => path),
    ".config",
    ".cache",
    ".local/share",
    ".local/state",
  ];
  const isClear = (path: string): boolean => !own.some((each) => isWithin(each, path));
  // A script's folder comes with it where it can, since a script may load its neighbours.
  const linked = [
    ...new Set([...paths].map((path) => (dirname(path) !== "." && isClear(dirname(path)) ? dirname(path) : path))),
  ].filter(isClear);
  const outermost = linked.filter((path) => !linked.some((other) => other !== path && isWithin(path, other)));
  return Object.fromEntries(outermost.map((path) => [path, join(home, path)]));
}

/** Files that a hook finds on this machine, but not with a throwaway environment and working folder. */
function missingInSandbox(command: string, { root, cwd }: Found): string[] {
  const byVariable = [...command.matchAll(VARIABLE)].flatMap(([, name = "", path = ""]) => {
    const folder = process.env[name];
    return folder && !["PWD", "HOME"].includes(name) && !name.endsWith("_PROJECT_DIR") ? join(folder, path) : [];
  });
  const above = [...command.matchAll(ABOVE_PROJECT)].map(([, path = ""]) => resolve(cwd, path));
  return [...new Set([...above.filter((file) => !isWithin(file, root)), ...byVariable])].filter((file) =>
    existsSync(file),
  );
}
