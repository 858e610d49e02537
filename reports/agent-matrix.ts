import { AGENTS } from "../cases/format/agent-setup.ts";
import { groupBy } from "../cases/format/io/lists.ts";
import { escaped } from "./markdown.ts";
import { plain } from "./plain-text.ts";
import type { CaseResult } from "./results.ts";

const AGENT_CASE = new RegExp(`^([^/]+)/(${AGENTS.join("|")})/(stdio|http)/(.+)$`);

export interface AgentMatrix {
  /** A row of agents, a row of their versions, and a row for each behaviour. */
  rows: string[][];
  /** Each accepted shortcoming of an agent, with the baseline's reason. */
  shortcomings: string[];
}

export const MATRIX_KEY =
  '"agent" marks a known shortcoming of that agent, not of the server. Two results in a cell are for stdio and for HTTP.';

const isAgents = ({ check, known }: CaseResult["findings"][number]) =>
  check.startsWith("agent.") && known !== undefined;

function word({ status, findings }: CaseResult): string {
  if (status === "known" && findings.every((finding) => !finding.known || isAgents(finding))) return "agent";
  return status === "fail" ? "FAIL" : status;
}

/** Undefined for a run with no agent. */
export function agentMatrix(cases: readonly CaseResult[]): AgentMatrix | undefined {
  const cells = cases.flatMap((result) => {
    const [, suite, agent = "", , name] = AGENT_CASE.exec(result.id) ?? [];
    return name ? [{ result, agent, behaviour: plain(suite === "agents" ? name : `${suite}/${name}`) }] : [];
  });
  if (cells.length === 0) return undefined;
  const byAgent = groupBy(cells, ({ agent }) => agent);
  const agents = AGENTS.filter((agent) => byAgent.has(agent));
  const versions = agents.map(
    (agent) => byAgent.get(agent)?.find(({ result }) => result.agent?.version)?.result.agent?.version ?? "",
  );
  const behaviours = [...groupBy(cells, ({ behaviour }) => behaviour)].map(([behaviour, row]) => [
    behaviour,
    ...agents.map((agent) => {
      // Sorted by id, http comes before stdio.
      const results = row
        .filter((cell) => cell.agent === agent)
        .map(({ result }) => result)
        .sort((a, b) => (a.id < b.id ? 1 : -1));
      return [...new Set(results.map(word))].join("/");
    }),
  ]);
  const shortcomings = agents.flatMap((agent) =>
    (byAgent.get(agent) ?? []).flatMap(({ behaviour, result }) =>
      result.findings.filter(isAgents).map(({ known }) => plain(`${agent}, ${behaviour}: ${known}`)),
    ),
  );
  return {
    rows: [["", ...agents], ["", ...versions.map(plain)], ...behaviours],
    shortcomings: [...new Set(shortcomings)],
  };
}

export function matrixText({ rows, shortcomings }: AgentMatrix): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const lines = rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
  const needsKey = rows.some((row) => row.slice(1).some((cell) => cell.includes("agent") || cell.includes("/")));
  return needsKey ? [...lines, "", MATRIX_KEY, ...shortcomings.map((line) => `  ${line}`)] : lines;
}

export function matrixMarkdown({ rows: [agents = [], versions = [], ...rows], shortcomings }: AgentMatrix): string {
  const line = (cells: string[]) => `| ${cells.map(escaped).join(" | ")} |`;
  const head = agents.map((agent, column) => `${agent} ${versions[column]}`.trim());
  const table = [line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line)];
  return [...table, "", ...shortcomings.map((text) => `- ${escaped(text)}`)].join("\n");
}
