import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import type { AgentConditions, AgentName, SettingsFile } from "../../cases/format/agent-setup.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import type { ProbeRun } from "../../cases/format/probe.ts";
import { someOf } from "../../reports/plain-text.ts";
import { RUNNERS } from "../agents/runners.ts";
import { AGENT_GUARDS } from "./agent-guards.ts";
import { type CleanConfig, cleanConfig, readConfigText } from "./config-file.ts";
import { type ConfigPlace, placeConfig, placesOf } from "./config-place.ts";
import { hookCommands, missingInSandbox } from "./hook-scripts.ts";

/** Agents read keys, a model's address and servers from these. */
const PRIVATE_FILES = [".mcp.json", ".env", ".gemini/.env", ".qwen/.env"];
/** Any other file is a hook or a plugin. */
const SETTINGS_FILE = /\.(jsonc?|toml)$/;
const SANDBOX_PROJECT = `\${harness.project}`;

/** The user's guards, ready for the sandbox. */
export interface UserSettings extends Pick<ProbeRun, "mirror" | "doubt"> {
  conditions: AgentConditions;
  /** What the user is told before the audit starts. */
  notes: string[];
}

type Config = ConfigPlace & CleanConfig;

export function readUserSettings(agent: AgentName, written: string[], server: string, args: string[]): UserSettings {
  const places = written.map((each) => placeConfig(agent, each));
  const [project = process.cwd(), other] = new Set(places.flatMap((place) => place.project ?? []));
  if (other) throw new InputError(`--config names files of two projects, ${project} and ${other}. Audit each alone.`);
  for (const place of places) {
    const twin = places.find((each) => each !== place && each.scope === place.scope && each.path === place.path);
    if (twin) {
      throw new InputError(
        `${place.file} and ${twin.file} would both be the ${place.scope}'s ${place.path}. ` +
          "Say which is which, as in --config user=FILE --config project=FILE.",
      );
    }
  }
  // Later files win, and a project's settings win over the user's.
  const ordered = places.sort((a, b) => Number(a.scope === "project") - Number(b.scope === "project"));
  const configs: Config[] = [];
  for (const place of ordered.toReversed()) {
    const isReplaced = configs.some(({ serverSettings }) => serverSettings);
    configs.unshift(readConfig(agent, place, server, isReplaced));
  }
  const commands = configs.flatMap(({ path, text, value }) =>
    SETTINGS_FILE.test(path) ? hookCommands(value.hooks) : text,
  );
  const hasHooks = commands.length > 0 || configs.some(({ path, value }) => /hooks|plugins/.test(path) || value.plugin);
  const [missing] = commands.flatMap((command) => missingInSandbox(command, project));
  const servers = configs.flatMap((config) => config.servers);
  const trust = trustOf(agent, configs, project, hasHooks);

  return {
    conditions: {
      files: [...configs.map((config) => sandboxFile(agent, config)), ...(trust.files ?? [])],
      // A later entry replaces an earlier one whole, guards included.
      serverSettings: configs.findLast(({ serverSettings }) => serverSettings)?.serverSettings ?? {},
      args: [...(trust.args ?? []), ...args],
    },
    ...(hasHooks && { mirror: { folder: project, except: keptOutOfMirror(agent, project, configs) } }),
    ...(missing && { doubt: `a hook uses ${missing}, which the sandbox cannot find there. Give it its full path` }),
    notes: [
      ...configs.map(
        ({ file, scope, path, removed }) =>
          `${file} is the ${scope}'s ${path}, ${removed.length > 0 ? `without ${someOf(removed)}` : "unchanged"}.`,
      ),
      ...configs
        .filter(({ quirks }) => quirks.length > 0)
        .map(({ file, quirks }) => `${file} has ${quirks.join(" and ")}, for which some agents ignore a file or stop.`),
      ...(servers.length > 0 && !servers.includes(server)
        ? [`They have no server "${server}". If Ghidra is one of ${someOf(servers)}, name it with --server-name.`]
        : []),
      ...trust.notes,
      ...(hasHooks ? [`Your hooks will run, as you, with no network. They see ${project} read-only.`] : []),
    ],
  };
}

/** Of the project's settings, the agent gets only the copies. The scripts that lie beside them stay. */
function keptOutOfMirror(agent: AgentName, project: string, configs: Config[]): string[] {
  const settings = placesOf(agent, "project").flatMap((place) => {
    const folder = dirname(place);
    if (!place.includes("*") || !existsSync(join(project, folder))) return place;
    const names = readdirSync(join(project, folder)).filter((name) => name.endsWith(extname(place)));
    return names.map((name) => join(folder, name));
  });
  return [...settings, ...configs.flatMap(({ scope, path }) => (scope === "project" ? path : [])), ...PRIVATE_FILES];
}

function readConfig(agent: AgentName, place: ConfigPlace, server: string, isReplaced: boolean): Config {
  const text = readConfigText(place.file);
  if (!SETTINGS_FILE.test(place.path)) {
    return { ...place, text, value: {}, servers: [], removed: [], quirks: [] };
  }
  // Codex merges the server's entries key by key. Other agents take the last one whole.
  const keepsEntry = agent === "codex" || (isWrittenByRunner(agent, place) && !isReplaced);
  return { ...place, ...cleanConfig(place.file, text, AGENT_GUARDS[agent], { server, keepsEntry }) };
}

function sandboxFile(agent: AgentName, config: Config): SettingsFile {
  const { file, scope, path, text } = config;
  const executable = (statSync(file).mode & 0o100) !== 0;
  return { scope, path, content: text, executable, ...(isWrittenByRunner(agent, config) && { joined: true }) };
}

/** The harness's own server has to go into such a file. */
function isWrittenByRunner(agent: AgentName, { scope, path }: ConfigPlace): boolean {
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

/** Agents keep trust by a project's path, which differs in the sandbox. */
function trustOf(
  agent: AgentName,
  configs: Config[],
  project: string,
  hasHooks: boolean,
): Pick<AgentConditions, "files" | "args"> & { notes: string[] } {
  const inProject = configs.some(({ scope }) => scope === "project");
  const assumed = inProject ? ["The project is taken as trusted."] : [];
  if (agent === "claude" && inProject) {
    const content = { projects: { [SANDBOX_PROJECT]: { hasTrustDialogAccepted: true } } };
    return { files: [{ scope: "user", path: ".claude.json", content }], notes: assumed };
  }
  if (agent === "copilot" && inProject) return { args: ["--trust-folder"], notes: assumed };
  if (agent !== "codex") return { notes: assumed };

  const own = configs.find(({ scope, path }) => scope === "user" && path.endsWith(".toml"));
  const entry = isRecord(own?.value.projects) ? own.value.projects[project] : undefined;
  const isTrusted = inProject && (!own || (isRecord(entry) && entry.trust_level === "trusted"));
  return {
    args: [
      ...(isTrusted ? ["-c", `projects={"${SANDBOX_PROJECT}"={trust_level="trusted"}}`] : []),
      ...(hasHooks ? ["--dangerously-bypass-hook-trust"] : []),
    ],
    notes: [
      ...(inProject && !own ? ["The project is taken as trusted. Add your own config.toml to check that it is."] : []),
      ...(inProject && !isTrusted ? [`${own?.file} does not trust the project.`] : []),
      ...(hasHooks ? ["The hooks are taken as trusted. Codex silently skips one that you have not trusted."] : []),
    ],
  };
}
