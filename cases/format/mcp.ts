// What the client, the taps and the judge all have to know of MCP's revisions.

import { isRecord } from "./io/json.ts";
import type { JsonRpcMessage } from "./log.ts";
import { type ListedTool, listedTools } from "./tool-map.ts";

export const CLIENT_INFO = { name: "ghidra-mcp-harness", version: "1" };
/** The revisions that open with `initialize`, newest first. */
export const HANDSHAKE_VERSIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"] as const;
/** This revision has no handshake, no session and no `ping`. Each request says by itself what it is. */
export const STATELESS_VERSION = "2026-07-28";

const META = "io.modelcontextprotocol/";

export const INITIALIZE_PARAMS = { protocolVersion: HANDSHAKE_VERSIONS[0], capabilities: {}, clientInfo: CLIENT_INFO };

export function statelessParams(params: unknown): Record<string, unknown> {
  const given = isRecord(params) ? params : {};
  const _meta = {
    [`${META}protocolVersion`]: STATELESS_VERSION,
    [`${META}clientInfo`]: CLIENT_INFO,
    [`${META}clientCapabilities`]: {},
    ...(isRecord(given._meta) && given._meta),
  };
  return { ...given, _meta };
}

export function isStateless({ params }: JsonRpcMessage): boolean {
  return isRecord(params) && isRecord(params._meta) && `${META}protocolVersion` in params._meta;
}

/** Whether this result of `server/discover` makes a client use 2026-07-28. */
export function offersStateless(result: unknown): boolean {
  return (
    isRecord(result) && Array.isArray(result.supportedVersions) && result.supportedVersions.includes(STATELESS_VERSION)
  );
}

/** What a client declares in this request, if it is one that says so. */
export function clientCapabilitiesIn({ method, params }: JsonRpcMessage): unknown {
  if (!isRecord(params)) return undefined;
  if (method === "initialize") return params.capabilities;
  return isRecord(params._meta) ? params._meta[`${META}clientCapabilities`] : undefined;
}

/** For each capability beside tools: its lists, and the method and the key by which a listed item is fetched. */
export const SURVEYS = {
  resources: { lists: ["resources/list", "resources/templates/list"], fetch: "resources/read", by: "uri" },
  prompts: { lists: ["prompts/list"], fetch: "prompts/get", by: "name" },
} as const;
export type Surveyed = keyof typeof SURVEYS;

/** The name and version that a server gives in the result of `initialize` or `server/discover`. */
export function serverInfoIn(result: unknown): Record<string, unknown> | undefined {
  if (!isRecord(result)) return undefined;
  const info = result.serverInfo ?? (isRecord(result._meta) ? result._meta[`${META}serverInfo`] : undefined);
  return isRecord(info) ? info : undefined;
}

/**
 * The tools known after one more page. An empty cursor is a cursor, but some servers mean "no more" by it, and then
 * answer it with their first page again.
 */
export function withPage(known: ListedTool[], cursor: unknown, result: unknown): ListedTool[] {
  const page = listedTools(result);
  if (cursor === undefined) return page;
  const startsOver = cursor === "" && page.every(({ name }, index) => known[index]?.name === name);
  return startsOver ? known : [...known, ...page];
}

export const LIST_CHANGED = "notifications/tools/list_changed";
