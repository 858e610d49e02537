import type { BackendRules } from "../cases/format/backend.ts";
import type { Contract } from "../cases/format/contract.ts";
import { type BackendKind, backendOf, type Target } from "../cases/format/target.ts";
import { ghidraMcp } from "./ghidra-mcp/backend.ts";
import { http } from "./openapi/backend.ts";
import { isOpenApiFile } from "./openapi/read.ts";
import { rea } from "./rea/backend.ts";

/** Nothing is faked, and the log holds only the server's MCP side. */
const none: BackendRules = {
  // It loads the plugin's routes, so that a case which names one is skipped and not refused as misspelt.
  ...ghidraMcp,
  title: "no backend",
  names: { inFindings: "the server" },
  variants: [],
  sweptVariants: [],
  abilities: () => [],
  runsApart: undefined,
  ports: [],
};

export const BACKENDS: Record<BackendKind, BackendRules> = { "ghidra-mcp": ghidraMcp, http, rea, none };

export function rulesOf(target: Target): BackendRules {
  return BACKENDS[backendOf(target)];
}

/** The contract of an HTTP plugin: an OpenAPI file, a ghidra-mcp folder, or else the embedded one. */
export function loadHttpContract(source: string | undefined): Contract {
  return (source !== undefined && isOpenApiFile(source) ? http : ghidraMcp).load(source);
}
