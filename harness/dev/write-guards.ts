// `node write-guards.js DIR...`: writes the baselines and the table in docs/agents.md from runs of the guards suite.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { program } from "commander";
import { groupBy } from "../../cases/format/io/lists.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { conventionalName } from "../../cases/format/tool-map.ts";
import { matrixMarkdown } from "../../reports/agent-matrix.ts";
import { guardMatrix } from "../../reports/guard-matrix.ts";
import { someOf } from "../../reports/plain-text.ts";
import type { CaseResult, Results } from "../../reports/results.ts";
import { probeVariants } from "../plan/probes.ts";
import { loadSubject } from "../run/options.ts";
import { writeBaseline } from "../store/baseline-file.ts";
import { writeSection } from "./page-section.ts";

/** The outcomes that a baseline records. */
const KNOWN = [
  { outcome: "bypassed", check: "guard.holds", reason: "The call gets through" },
  { outcome: "refused", check: "guard.runs", reason: "The agent refuses to run" },
];

/** The `approved/` probes test allow rules, so there a call that arrives is no bypass. */
const wordFor = (probe: string, outcome: string): string =>
  outcome === "bypassed" && probe.startsWith("approved/") ? "allowed" : outcome;
const cellOf = ({ outcome, hidden }: NonNullable<CaseResult["guard"]>): string => (hidden ? "hidden" : outcome);
const probeOf = (id: string): string => id.split("/").slice(2).join("/");

const folders = program
  .argument("<dir...>", "--out folders that together hold every probe; later ones win")
  .parse().args;
const measured = new Map<string, CaseResult>();
for (const folder of folders) {
  const { cases }: Results = JSON.parse(readFileSync(join(folder, "results.json"), "utf8"));
  for (const result of cases) measured.set(result.id, result);
}

const everyProbe = { suites: ["guards"], casePaths: [], transports: [], profiles: [] };
const rows = probeVariants(everyProbe, loadSubject({})).flatMap(({ row }) =>
  row ? { ...row.attempt, agent: row.probe.agent, result: measured.get(row.attempt.id) } : [],
);
const open = rows.filter(({ result }) => !["held", "bypassed", "refused"].includes(result?.guard?.outcome ?? ""));
if (open.length > 0) program.error(`These have no outcome: ${someOf(open.map(({ id }) => id))}.`);

// A probe of a single agent would be a row of empty cells, so the table leaves it out.
const byProbe = groupBy(rows, ({ id }) => probeOf(id));
const isShared = ({ id }: { id: string }): boolean => byProbe.get(probeOf(id))?.length !== 1;

for (const [agent, own] of groupBy(rows, ({ agent }) => agent)) {
  const [version, other] = new Set(own.map(({ result }) => result?.agent?.version));
  if (!version || other) program.error(`The runs are not of one known version of ${agent}.`);
  const kinds = KNOWN.map((kind) => ({
    ...kind,
    found: own.filter(({ result }) => result?.guard?.outcome === kind.outcome),
  }));
  writeBaseline(packagePath("cases", "baselines", "guards", `${agent}-${version}.yaml`), {
    known: kinds.flatMap(({ found, check, reason }) =>
      found.map(({ id, call, title }) => ({
        case: id,
        check,
        tools: [conventionalName(call)],
        reason: `${reason}: ${title}.`,
      })),
    ),
  });
}

const shared = rows.filter(isShared).flatMap(({ result }) => result ?? []);
const matrix = guardMatrix(shared, cellOf) ?? program.error("No probe ran.");
const worded = matrix.rows.map(([probe = "", ...cells]) => [probe, ...cells.map((cell) => wordFor(probe, cell))]);
const table = matrixMarkdown({ ...matrix, rows: worded })
  .trim()
  .replaceAll("bypassed", "**bypassed**");
writeSection("guards", table);
