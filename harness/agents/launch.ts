import { existsSync, readFileSync } from "node:fs";
import { mkdir, rm, symlink } from "node:fs/promises";
import { dirname, isAbsolute, join, resolve, sep } from "node:path";
import { stringify as stringifyToml } from "smol-toml";
import type { AgentSetup, Settings, SettingsFile } from "../../cases/format/agent-setup.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { isRecord, parseJson } from "../../cases/format/io/json.ts";
import type { AgentBuild } from "../session/settings.ts";
import { joinJson } from "./join-json.ts";
import type { AgentRunner, LaunchDescription, ServerAddress } from "./runner.ts";
import { RUNNERS } from "./runners.ts";
import { replaceFile } from "./view.ts";

export const DEFAULT_SERVER_NAME = "ghidra";
export const PROMPT = "Follow the script.";

interface LaunchPlaces {
  modelUrl: string;
  /** Absent in the user's own folders, whose settings list the server. */
  server?: ServerAddress | undefined;
  home: string;
  /** Paths under the home that lie elsewhere. */
  moved?: Record<string, string> | undefined;
  prompt?: string;
  asInTerminal?: boolean;
  /** The agent's working folder. */
  project: string;
}

interface AgentLaunch extends Pick<LaunchDescription, "protocol"> {
  command: [string, ...string[]];
  /** To be added to the sandbox's environment. */
  env: Record<string, string>;
  files: { path: string; text: string; executable: boolean }[];
  links: { path: string; target: string }[];
}

/** A runner's launch with a case's setup on top. */
export function planAgentLaunch(build: AgentBuild, places: LaunchPlaces, setup: AgentSetup = {}): AgentLaunch {
  const runner = RUNNERS[build.name];
  if (setup.serverInProject && !runner.projectServers) {
    throw new InputError(`serverInProject: the harness cannot list the server in a project of ${runner.title}.`);
  }
  if (setup.serverInPlugin && !runner.pluginServerName) {
    throw new InputError(`serverInPlugin: the harness cannot put the server in a plugin of ${runner.title}.`);
  }
  const own = runner.describe({
    prompt: PROMPT,
    ...places,
    cache: build.cache,
    serverName: setup.serverName ?? DEFAULT_SERVER_NAME,
    serverInProject: setup.serverInProject,
    serverInPlugin: setup.serverInPlugin,
    serverSettings: setup.serverSettings ?? {},
    allowAll: setup.allowAll ?? true,
    toolTimeoutMs: setup.toolTimeoutSeconds && setup.toolTimeoutSeconds * 1000,
  });
  const files = new Map<string, SettingsFile>();
  for (const file of [...own.files, ...(setup.files ?? [])]) {
    const path = locate(file, runner, places);
    const [earlier, { content, joined }] = [files.get(path)?.content, file];
    const isJoined = joined && typeof content === "string" && isRecord(earlier);
    files.set(path, { ...file, content: isJoined ? joinJson(content, earlier) : merge(earlier, content) });
  }
  return {
    command: [...build.command, ...own.args, ...(setup.args ?? [])],
    env: { ...own.env, ...setup.env },
    protocol: own.protocol,
    files: [...files].map(([path, { content, executable = false }]) => ({
      path,
      text:
        !places.server && isRecord(content) && existsSync(path)
          ? joinJson(readFileSync(path, "utf8"), content)
          : format(path, content),
      executable,
    })),
    links: (own.cached ?? []).map((path) => ({ path: join(places.home, path), target: join(build.cache, path) })),
  };
}

export function dialectFor(agent: AgentBuild["name"], setup: AgentSetup): ReturnType<AgentRunner["dialect"]> {
  const { serverName = DEFAULT_SERVER_NAME, serverInPlugin } = setup;
  const runner = RUNNERS[agent];
  return runner.dialect((serverInPlugin && runner.pluginServerName?.(serverInPlugin, serverName)) || serverName);
}

export async function writeLaunchFiles({ files, links }: AgentLaunch): Promise<void> {
  for (const { path, text, executable } of files) {
    replaceFile(path, text, executable ? 0o700 : 0o600);
  }
  for (const { path, target } of links) {
    await mkdir(target, { recursive: true });
    await mkdir(dirname(path), { recursive: true });
    await rm(path, { recursive: true, force: true });
    await symlink(target, path);
  }
}

function locate({ scope, path }: SettingsFile, runner: AgentRunner, { home, project, moved }: LaunchPlaces): string {
  const relative = path ?? runner.settings[scope];
  if (!relative) throw new InputError(`${runner.title} has no usual ${scope} settings file. Give the file a path.`);
  const root = scope === "user" ? home : project;
  const absolute = resolve(root, relative);
  if (!absolute.startsWith(root + sep))
    throw new InputError(`The settings file ${relative} is outside its ${scope} folder.`);
  return scope === "user" ? underHome(relative, home, moved) : absolute;
}

export function underHome(path: string, home: string, moved: Record<string, string> = {}): string {
  const [from, to] = Object.entries(moved).find(([folder]) => `${path}/`.startsWith(`${folder}/`)) ?? ["", home];
  return isAbsolute(path) ? path : join(to, path.slice(from.length));
}

/** A variable that holds settings as JSON keeps the user's under the harness's. */
export function withUserVariables(user: Record<string, string>, own: Record<string, string>): Record<string, string> {
  const joined = Object.entries(own).map(([name, text]) => {
    const [theirs, ours] = [user[name] ?? "", text].map(parseJson);
    return [name, isRecord(theirs) && isRecord(ours) ? JSON.stringify(merge(theirs, ours)) : text];
  });
  return { ...user, ...Object.fromEntries(joined) };
}

/** Mappings merge key by key. Anything else replaces what was there. */
function merge<Value>(base: unknown, over: Value): Value {
  if (!isRecord(base) || !isRecord(over)) return over;
  const merged = Object.entries(over).map(([key, value]) => [key, merge(base[key], value)]);
  return { ...base, ...Object.fromEntries(merged) };
}

function format(path: string, content: string | Settings): string {
  if (typeof content === "string") return content;
  return path.endsWith(".toml") ? stringifyToml(content) : JSON.stringify(content, null, 2);
}
