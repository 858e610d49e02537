import type { BackendRules } from "../cases/format/backend.ts";
import { type BackendKind, backendOf, type Target } from "../cases/format/target.ts";
import { ghidraMcp } from "./ghidra-mcp/backend.ts";
import { http } from "./http/backend.ts";
import { rea } from "./rea/backend.ts";

/** Nothing is faked, and the log holds only the server's MCP side. */
const none: BackendRules = {
  // It loads the plugin's routes, so that a case which names one is skipped and not refused as misspelt.
  ...ghidraMcp,
  title: "no backend",
  variants: [],
  sweptVariants: [],
  speaksHttp: undefined,
  ports: [],
  cannotPlay: () => undefined,
};

export const BACKENDS: Record<BackendKind, BackendRules> = { "ghidra-mcp": ghidraMcp, http, rea, none };

export function rulesOf(target: Target): BackendRules {
  return BACKENDS[backendOf(target)];
}
