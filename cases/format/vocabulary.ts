/** The three real servers of the plugin. */
export const PROFILES = ["gui", "socket", "headless"] as const;
export type Profile = (typeof PROFILES)[number];
/** The one that listens on a Unix socket. The others take TCP. */
export const SOCKET_PROFILE = "socket" satisfies Profile;

/** `http` opens with `initialize`, and `stateless` is Streamable HTTP at 2026-07-28, which has no such opening. */
export const MCP_TRANSPORTS = ["stdio", "http", "sse", "stateless"] as const;
/** A WebSocket carries a server's methods as bare JSON-RPC. On `ws-out` it is the server that dials. */
export const TRANSPORTS = [...MCP_TRANSPORTS, "ws", "ws-out"] as const;
export type Transport = (typeof TRANSPORTS)[number];

export function isWebSocket(transport: Transport): boolean {
  return transport === "ws" || transport === "ws-out";
}

/** What an `inspect` step can look at. */
export const INSPECTED = ["binary", "processes", "temporary-files", "listeners"] as const;
export type Inspected = (typeof INSPECTED)[number];

export const EFFECTS = ["read", "write", "destructive", "execute", "session"] as const;
export type Effect = (typeof EFFECTS)[number];

/** What an operation may close. Each takes those before it along. */
export const ENDINGS = ["program", "project", "ghidra"] as const;

/** The tiers of ghidra-mcp's own cases, in the order in which they run. */
export const TIERS = ["read", "write", "destructive", "debugger"] as const;
export type Tier = (typeof TIERS)[number];

/** `must` fails a case; `should` is a warning. */
export const LEVELS = ["must", "should"] as const;
export type Level = (typeof LEVELS)[number];

/** Why the fake plugin refuses a request. The codes are stored in logs and baselines, so they never change. */
export const VIOLATION_CODES = [
  "unknown-route",
  "wrong-profile",
  "wrong-method",
  "undeclared-parameter",
  "misplaced-parameter",
  "missing-parameter",
  "misread-value",
  "ignored-dry-run",
  "malformed-request",
  "bad-token",
  "foreign-origin",
  "foreign-host",
] as const;
export type ViolationCode = (typeof VIOLATION_CODES)[number];

// Apart from the schemas, so that the command line can list the agents without loading those.
export const AGENTS = ["claude", "codex", "gemini", "opencode", "qwen", "copilot", "kimi", "cline"] as const;
export type AgentName = (typeof AGENTS)[number];

export const MAX_SEED = 1e12;
export const MAX_EXPLORE_SECONDS = 6 * 3600;

/** The project that a fake plugin has open, unless its case names one. */
export const DEFAULT_PROJECT = "sample";
