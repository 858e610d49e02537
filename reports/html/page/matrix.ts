import { groupBy } from "../../../cases/format/io/lists.ts";
import type { AgentMatrix } from "../../agent-matrix.ts";
import type { Status } from "../../results.ts";
import type { CaseView, RunView } from "../page-data.ts";
import { badge, type Child, h, table } from "./dom.ts";
import { link } from "./place.ts";

/** Each cell leads to its worst case, and has that case's colour. */
export function matrixView({ cases }: RunView, matrix: AgentMatrix, suite: "agents" | "guards", key: string): Child {
  const [[, ...agents] = [], [, ...versions] = [], ...rows] = matrix.rows;
  const byCell = groupBy(cases, (result) => cellOf(result, suite));
  const cell = (agent: string, row: string, word: string): Child => {
    const [worst] = byCell.get(`${agent} ${row}`) ?? [];
    // A bypass that a baseline accepts is a bypass all the same.
    const tone: Status = word === "bypassed" && worst?.status === "known" ? "warn" : (worst?.status ?? "skip");
    const q = `/${agent}/ ${row.replaceAll("/", " ")}`;
    return word && link({ q, case: worst?.id }, badge({ word, tone }));
  };
  return [
    h("h2", {}, suite === "agents" ? "What works through each agent" : "What became of each guarded call"),
    h("p", { class: "quiet" }, key),
    table(
      "matrix",
      [suite, ...agents.map((agent, column) => [agent, h("small", {}, versions[column])])],
      rows.map(([row = "", ...words]) => [row, ...words.map((word, column) => cell(agents[column] ?? "", row, word))]),
    ),
    matrix.shortcomings.length > 0 && h("ul", {}, ...matrix.shortcomings.map((text) => h("li", {}, text))),
  ];
}

/** Ids are `SUITE/AGENT/TRANSPORT/NAME` for agents and `SUITE/AGENT/NAME` for guards. A user's suite is named. */
function cellOf({ id }: CaseView, builtIn: "agents" | "guards"): string {
  const [suite, agent, ...rest] = id.split("/");
  return `${agent} ${[...(suite === builtIn ? [] : [suite]), ...rest.slice(builtIn === "agents" ? 1 : 0)].join("/")}`;
}
