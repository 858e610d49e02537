import { dirname } from "node:path";
import type { Settings } from "../../cases/format/agent-setup.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { entriesOf, type ReadFile } from "../agents/guards.ts";
import { RUNNERS } from "../agents/runners.ts";
import { type Found, type FoundFile, isGeneral } from "./discover.ts";

/** An MCP server as an agent's settings list it. */
export interface ServerEntry {
  name: string;
  /** Absent for a name that only the user or a rule gives. */
  file?: FoundFile | undefined;
  keys?: string[];
  command?: string[] | undefined;
  cwd?: string | undefined;
  env: Record<string, string>;
  url?: string | undefined;
  isSse?: boolean;
  headers: Record<string, string>;
  isOff: boolean;
}

/** One place in a file at which a server is listed. */
interface Listed {
  name: string;
  keys: string[];
  written: Settings;
}

const GHIDRA = /ghidra|ghydra|ghidr|\breva\b|mcp[-_]reva|bridge_mcp_hydra/i;
const VARIABLE = /\$\{(?:env:)?(\w+|\/)(?::-([^}]*))?\}|\{env:(\w+)\}|\$(\w+)/g;
/** Servers are listed at the top of a file, or under a project or a profile. */
const MAX_DEPTH = 2;

/** Every server that the files list. Of those with one name, the last that says how to reach it counts. */
export function serversIn(found: Found): ServerEntry[] {
  const listed = found.files
    .flatMap((file) => listedIn(found, file).map((each) => ({ ...each, file })))
    .sort((a, b) => Number(a.keys[0] === "projects") - Number(b.keys[0] === "projects"))
    .sort((a, b) => Number(isGeneral(b.file)) - Number(isGeneral(a.file)));
  const switchedOff = found.files
    .flatMap(({ value }) => [value, ...entriesOf(value.projects).map(([, project]) => project)])
    .flatMap(({ disabledMcpjsonServers = [], disabledMcpServers = [] }) =>
      [disabledMcpjsonServers, disabledMcpServers].flat(),
    );

  const entries = new Map<string, ServerEntry>();
  for (const { name, keys, written, file } of listed) {
    const entry = { ...entryOf(name, written, placesFor(file, found)), file, keys };
    const earlier = entries.get(name);
    const isOff = entry.isOff || (file.path.endsWith(".mcp.json") && switchedOff.includes(name));
    const isSwitchedOn = written.enabled === true || written.disabled === false;
    // An agent may ignore a project's file, and then it uses the earlier entry. So does a session without a profile.
    const leavesEarlierOn = ((isOff && file.scope === "project") || !isGeneral(file)) && earlier?.isOff === false;
    if (earlier && !(entry.command ?? entry.url)) {
      entries.set(name, { ...earlier, env: { ...earlier.env, ...entry.env }, isOff: earlier.isOff && !isSwitchedOn });
    } else if (!leavesEarlierOn) entries.set(name, { ...entry, isOff });
  }
  return [...entries.values()];
}

export function listedIn({ agent }: Pick<Found, "agent">, { path, value, plugin }: ReadFile): Listed[] {
  const { guards, pluginServerName } = RUNNERS[agent];
  const { key } = guards.servers;
  const tables = (table: Settings, keys: string[]): [string[], unknown][] => [
    [[...keys, key], table[key]],
    ...(keys.length < MAX_DEPTH ? entriesOf(table) : []).flatMap(([name, child]) =>
      name === key ? [] : tables(child, [...keys, name]),
    ),
  ];
  // A plugin's list may lack the key.
  const lists = path.endsWith(".mcp.json") && !value[key] ? [[[], value] as [string[], unknown]] : tables(value, []);
  return (path.endsWith(".md") ? [] : lists).flatMap(([keys, list]) =>
    entriesOf(list)
      // OpenCode 2 keeps its servers one level further down.
      .filter(([name, written]) => name !== "servers" || hasAddress(written))
      .map(([name, written]) => ({
        name: (plugin && pluginServerName?.(plugin, name)) || name,
        keys: [...keys, name],
        written,
      })),
  );
}

export function hasAddress(written: Settings): boolean {
  const { command, url } = entryOf("", written);
  return (command ?? url) !== undefined;
}

export function looksLikeGhidra({ name, command, env, url }: ServerEntry): boolean {
  // The folder of a project may have that name too.
  const words = command?.map((word) => word.replace(process.cwd(), ""));
  return GHIDRA.test(JSON.stringify([name, words, Object.keys(env), url]));
}

/** The servers that rules are written for, as `ghidra` in `mcp__ghidra__rename_function`. */
export function namesInRules({ files }: Found): string[] {
  const text = JSON.stringify(files.map(({ value }) => value));
  return [...new Set([...text.matchAll(/mcp__([a-z\d]+(?:[-_][a-z\d]+)*)/gi)].map(([, name = ""]) => name))];
}

export function bareEntry(name: string): ServerEntry {
  return { name, env: {}, headers: {}, isOff: false };
}

/** The variables that agents give the commands in a file. */
export function placesFor({ at }: FoundFile, { root, cwd }: Found): Record<string, string> {
  const own = dirname(at).replace(/\/(\.\w+-plugin|hooks)$/, "");
  const inProject = ["CLAUDE", "GEMINI", "QWEN"].map((agent) => [`${agent}_PROJECT_DIR`, root]);
  return {
    ...Object.fromEntries(inProject),
    workspacePath: cwd,
    CLAUDE_PLUGIN_ROOT: own,
    extensionPath: own,
    "/": "/",
  };
}

export function withVariables(text: string, places: Record<string, string> = {}): string {
  return text.replace(VARIABLE, (whole, braced, fallback, prefixed, bare) => {
    const name = braced ?? prefixed ?? bare;
    return places[name] ?? process.env[name] ?? fallback ?? whole;
  });
}

export function entryOf(name: string, written: Settings, places?: Record<string, string>): ServerEntry {
  const filled = (text: unknown): string => withVariables(String(text), places);
  const texts = (table: unknown): Record<string, string> =>
    Object.fromEntries(Object.entries(isRecord(table) ? table : {}).map(([key, value]) => [key, filled(value)]));
  const own = isRecord(written.transport) ? { ...written, ...written.transport } : written;
  const words = [own.command ?? [], own.args ?? []].flat().map(filled);
  // These only carry stdio to a URL, which the sandbox could not reach.
  const proxied = words.some((word) => /mcp-(remote|proxy)/.test(word))
    ? words.find((word) => /^https?:/.test(word))
    : undefined;
  const url = own.url ?? own.httpUrl ?? own.serverUrl ?? proxied;
  return {
    name,
    command: own.command && !proxied ? words : undefined,
    cwd: own.cwd === undefined ? undefined : filled(own.cwd),
    env: texts(own.env ?? own.environment),
    url: url === undefined ? undefined : filled(url),
    isSse: [own.type, own.transport, own.transportType].includes("sse") || /\/sse\/?(\?|$)/.test(String(url)),
    headers: texts(own.headers ?? own.http_headers),
    isOff: own.enabled === false || own.disabled === true,
  };
}
