// `node write-matrix.js DIR...`: puts the matrix of these runs into docs/agents.md, if they agree.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { program } from "commander";
import { agentMatrix, matrixMarkdown } from "../../reports/agent-matrix.ts";
import { exitStatus, type Results } from "../../reports/results.ts";
import { writeSection } from "./page-section.ts";

const [table = "", ...others] = program
  .argument("<dir...>", "the --out folders of full runs")
  .parse()
  .args.map((folder) => {
    const results: Results = JSON.parse(readFileSync(join(folder, "results.json"), "utf8"));
    const matrix = agentMatrix(results.cases);
    if (!matrix || exitStatus(results) !== 0) return program.error(`${folder}: is not a run of agents that passed.`);
    return matrixMarkdown(matrix);
  });
if (others.some((other) => other !== table)) program.error("The runs do not agree.");

writeSection("agents", table);
