// `node write-guards.js DIR...`: writes the baselines and the matrix of docs/guards.md from runs of the guards suite.
import { readFileSync, writeFileSync } from "node:fs";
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

const SECTION = /(?<=<!-- matrix -->\n).*(?=<!-- \/matrix -->)/s;
/** The outcomes that a baseline records. */
const KNOWN = [
  { outcome: "bypassed", check: "guard.holds", reason: "The call gets through", heading: "What gets through" },
  { outcome: "refused", check: "guard.runs", reason: "The agent refuses to run", heading: "What stops" },
];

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

const lists = [...groupBy(rows, ({ agent }) => agent)].flatMap(([agent, own]) => {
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
  return kinds
    .filter(({ found }) => found.length > 0)
    .flatMap(({ found, heading }) => [
      `### ${heading} ${agent} ${version}`,
      found.map(({ id, title }) => `- ${id.split("/").slice(2).join("/")}: \`${title}\``).join("\n"),
    ]);
});

const matrix =
  guardMatrix(
    rows.flatMap(({ result }) => result ?? []),
    ({ outcome, hidden }) => (hidden ? "held, hidden" : outcome),
  ) ?? program.error("No probe ran.");
const table = matrixMarkdown(matrix).trim().replaceAll("bypassed", "**bypassed**");
const page = packagePath("docs", "guards.md");
writeFileSync(
  page,
  readFileSync(page, "utf8").replace(SECTION, () => `\n${[table, ...lists].join("\n\n")}\n\n`),
);
