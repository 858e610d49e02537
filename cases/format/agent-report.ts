import type { AgentName } from "./agent-setup.ts";
import type { ModelEvent } from "./model-transcript.ts";

export type AgentEnd =
  | { how: "exited"; code: number | null; signal: string | null }
  | { how: "not-started"; reason: string }
  | { how: "stopped"; reason: string };

/** What one run of an agent looked like from its own side. Saved beside the call log, and no part of it. */
export interface AgentReport {
  format: 1;
  agent: AgentName;
  /** Absent if the agent could not be had. */
  version?: string | undefined;
  end: AgentEnd;
  /** From the start of its process to its end. */
  seconds: number;
  model: ModelEvent[];
  stdout: string;
  stderr: string;
}
