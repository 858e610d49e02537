import type { Manifest } from "../../cases/format/manifest.ts";
import type { CaseResult, StaleEntry } from "../../reports/results.ts";
import { applyBaseline } from "./baseline.ts";

type Source = Pick<Manifest, "agentBaseline">;

/** Marks the shortcomings that are known of each agent. */
export function excuseAgents({ agentBaseline }: Source, results: CaseResult[]): CaseResult[] {
  return agentBaseline ? applyBaseline(results, { known: agentBaseline.known, unknownCases: [] }).cases : results;
}

export function staleAgentEntries({ agentBaseline }: Source, results: CaseResult[]): StaleEntry[] {
  return agentBaseline?.exact ? applyBaseline(results, { known: agentBaseline.known, unknownCases: [] }).stale : [];
}
