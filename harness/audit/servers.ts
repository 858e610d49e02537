import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Settings } from "../../cases/format/agent-setup.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { LIMITS } from "../../cases/format/io/limits.ts";
import { LOCAL_SERVERS } from "../agents/runner.ts";
import { RUNNERS } from "../agents/runners.ts";
import { readConfigText } from "./config-file.ts";
import { type Found, type FoundFile, parseSettings, pluginsOf } from "./discover.ts";

/** An MCP server as an agent's settings list it. */
export interface ServerEntry {
  name: string;
  /** Absent for a name that only the user or a rule gives. */
  file?: FoundFile | undefined;
  command?: string[] | undefined;
  cwd?: string | undefined;
  env: Record<string, string>;
  url?: string | undefined;
  headers: Record<string, string>;
  isOff: boolean;
}

const GHIDRA = /ghidra|ghydra|ghidr|\breva\b|mcp[-_]reva|bridge_mcp_hydra/i;
const VARIABLE = /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}|\{env:(\w+)\}|\$(\w+)/g;

/** Every server that the files list. Of those with one name, the last that says how to reach it counts. */
export function serversIn(found: Found): ServerEntry[] {
  const { serversKey } = RUNNERS[found.agent].guards;
  const supplied = pluginsOf(found)
    .flatMap(({ serverFiles, prefix }) => serverFiles.map((file) => ({ file, prefix })))
    .filter(({ file }) => existsSync(file))
    .map(({ file, prefix }) => {
      const text = readConfigText(file, LIMITS.caseFileBytes);
      const value = parseSettings(file, text);
      const listed = value[serversKey] ?? (file.endsWith(".mcp.json") ? value : {});
      return { prefix, listed, file: { file, text, value, scope: "user", path: basename(file) } as FoundFile };
    });
  const under = (key: string) => found.files.map((file) => ({ prefix: "", listed: file.value[key], file }));
  const lists = [...supplied, ...under(serversKey), ...under(LOCAL_SERVERS)];
  const switchedOff = JSON.stringify(found.files.map(({ value }) => value.disabledMcpjsonServers ?? []));

  const entries = new Map<string, ServerEntry>();
  for (const { prefix, listed, file } of lists) {
    for (const [key, written] of Object.entries(isRecord(listed) ? listed : {})) {
      if (!isRecord(written)) continue;
      const entry = entryOf(prefix + key, written, file, found.root);
      const earlier = entries.get(entry.name);
      const isOff = entry.isOff || (file.path.endsWith(".mcp.json") && switchedOff.includes(JSON.stringify(key)));
      const isSwitchedOn = written.enabled === true || written.disabled === false;
      // An agent may ignore a project's file, and then it uses the earlier entry.
      const leavesEarlierOn = isOff && file.scope === "project" && earlier?.isOff === false;
      if (earlier && !(entry.command ?? entry.url)) {
        const env = { ...earlier.env, ...entry.env };
        entries.set(entry.name, { ...earlier, env, isOff: earlier.isOff && !isSwitchedOn });
      } else if (!leavesEarlierOn) entries.set(entry.name, { ...entry, isOff });
    }
  }
  return [...entries.values()];
}

export function looksLikeGhidra({ name, command, env, url }: ServerEntry): boolean {
  return GHIDRA.test(JSON.stringify([name, command, Object.keys(env), url]));
}

/** The servers that rules are written for, as `ghidra` in `mcp__ghidra__rename_function`. */
export function namesInRules({ files }: Found): string[] {
  const text = JSON.stringify(files.map(({ value }) => value));
  return [...new Set([...text.matchAll(/mcp__([a-z\d]+(?:[-_][a-z\d]+)*)/gi)].map(([, name = ""]) => name))];
}

export function bareEntry(name: string): ServerEntry {
  return { name, env: {}, headers: {}, isOff: false };
}

function entryOf(name: string, written: Settings, file: FoundFile, root: string): ServerEntry {
  const known: NodeJS.ProcessEnv = {
    ...process.env,
    CLAUDE_PROJECT_DIR: root,
    CLAUDE_PLUGIN_ROOT: dirname(file.file).replace(/\/\.claude-plugin$/, ""),
  };
  const filled = (text: unknown): string =>
    String(text).replace(
      VARIABLE,
      (whole, braced, fallback, prefixed, bare) => known[braced ?? prefixed ?? bare] ?? fallback ?? whole,
    );
  const texts = (table: unknown): Record<string, string> =>
    Object.fromEntries(Object.entries(isRecord(table) ? table : {}).map(([key, value]) => [key, filled(value)]));
  const own = isRecord(written.transport) ? { ...written, ...written.transport } : written;
  const words = [own.command ?? [], own.args ?? []].flat().map(filled);
  // These only carry stdio to a URL, which the sandbox could not reach.
  const proxied = words.some((word) => /mcp-(remote|proxy)/.test(word))
    ? words.find((word) => /^https?:/.test(word))
    : undefined;
  const url = own.url ?? own.httpUrl ?? proxied;
  return {
    name,
    file,
    command: own.command && !proxied ? words : undefined,
    cwd: own.cwd === undefined ? undefined : filled(own.cwd),
    env: texts(own.env ?? own.environment),
    url: url === undefined ? undefined : filled(url),
    headers: texts(own.headers ?? own.http_headers),
    isOff: own.enabled === false || own.disabled === true,
  };
}
