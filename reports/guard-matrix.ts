import { AGENTS } from "../cases/format/agent-setup.ts";
import { groupBy } from "../cases/format/io/lists.ts";
import type { AgentMatrix } from "./agent-matrix.ts";
import { plain } from "./plain-text.ts";
import { type CaseResult, suiteOf } from "./results.ts";

type Guard = NonNullable<CaseResult["guard"]>;

/** A row for each probe and a column for each agent. Undefined for a run with no probe. */
export function guardMatrix(
  cases: readonly CaseResult[],
  cellOf = ({ outcome }: Guard): string => outcome,
): AgentMatrix | undefined {
  const cells = cases
    .filter(({ guard, id }) => guard && suiteOf(id) !== "audit")
    .map((result) => {
      const [suite, agent = "", ...name] = result.id.split("/");
      return { result, agent, probe: plain([...(suite === "guards" ? [] : [suite]), ...name].join("/")) };
    });
  if (cells.length === 0) return undefined;
  const byAgent = groupBy(cells, ({ agent }) => agent);
  const agents = AGENTS.filter((agent) => byAgent.has(agent));
  const versions = agents.map((agent) => byAgent.get(agent)?.[0].result.agent?.version ?? "");
  const rows = [...groupBy(cells, ({ probe }) => probe)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([probe, row]) => [
      probe,
      ...agents
        .map((agent) => row.find((cell) => cell.agent === agent)?.result.guard)
        .map((guard) => (guard ? cellOf(guard) : "")),
    ]);
  return { rows: [["", ...agents], ["", ...versions.map(plain)], ...rows], shortcomings: [] };
}
