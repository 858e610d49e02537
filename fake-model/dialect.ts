import type { ToolCall } from "./apis/model-api.ts";
import { fullName, type OfferedTool, type ToolAddress } from "./rules/request.ts";

/** How one agent spells what a script says. */
export interface Dialect {
  /** The name under which the agent is expected to offer one of the server's tools. */
  address(tool: string): ToolAddress;
  /** The call that runs a tool which the agent keeps out of its list. */
  deferred?(call: ToolCall): ToolCall;
  /** The call that shows such a tool's schema, where the agent runs the tool only after that. */
  lookUp?(tool: ToolAddress): ToolCall;
  shell?(command: string): ToolCall;
  /** The further arguments with which a command asks to run outside the agent's own sandbox. */
  escalation?: Record<string, unknown>;
  /** The calls, one a turn, that run a sub-agent on this prompt to its end. `keep` works as in a script. */
  delegate?(prompt: string, type?: string): (ToolCall & { keep?: Record<string, string> })[];
  /** The call that ends a run, where the agent offers one and text does not. */
  finish?(text: string): ToolCall;
  /** Tools that only the agent's side requests offer. */
  sideTools?: string[];
}

/** For a client that offers tools under the server's own names. */
export const PLAIN_DIALECT: Dialect = { address: (name) => ({ name }) };

export interface ServerTool {
  name: string;
  description?: string;
}

export function findOffered(offered: OfferedTool[], address: ToolAddress): OfferedTool | undefined {
  return offered.find((tool) => fullName(tool) === fullName(address));
}

/**
 * Finds one of the server's tools among those offered. Where the expected name is absent or stands for another tool,
 * it goes by the description, as a real model would: agents settle clashes with hashes and counters.
 */
export function findServerTool(
  name: string,
  offered: OfferedTool[],
  dialect: Dialect,
  catalog: ServerTool[],
): OfferedTool | undefined {
  const expected = findOffered(offered, dialect.address(name));
  const description = catalog.find((tool) => tool.name === name)?.description?.trim();
  if (!description || expected?.description?.includes(description)) return expected;
  if (catalog.some((tool) => tool.name !== name && tool.description?.includes(description))) return expected;
  const described = offered.filter((tool) => tool.description?.includes(description));
  return described.length === 1 ? described[0] : expected;
}
