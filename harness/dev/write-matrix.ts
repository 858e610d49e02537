// `node write-matrix.js DIR...`: puts the matrix of these runs into docs/agent-matrix.md, if they agree.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { program } from "commander";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { agentMatrix, matrixMarkdown } from "../../reports/agent-matrix.ts";
import { exitStatus, type Results } from "../../reports/results.ts";

const SECTION = /(?<=<!-- matrix -->\n).*(?=<!-- \/matrix -->)/s;

const tables = program
  .argument("<dir...>", "the --out folders of full runs")
  .parse()
  .args.map((folder) => {
    const results: Results = JSON.parse(readFileSync(join(folder, "results.json"), "utf8"));
    const matrix = agentMatrix(results.cases);
    if (!matrix || exitStatus(results) !== 0) return program.error(`${folder}: is not a run of agents that passed.`);
    return matrixMarkdown(matrix);
  });
if (new Set(tables).size > 1) program.error("The runs do not agree.");

const page = packagePath("docs", "agent-matrix.md");
writeFileSync(
  page,
  readFileSync(page, "utf8").replace(SECTION, () => `\n${tables[0]}\n\n`),
);
