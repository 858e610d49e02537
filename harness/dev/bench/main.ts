// `npm run bench [-- [--release FILE] [--only NAME...] [-- COMMAND...]]`: what the harness itself costs, against its targets.
import { loadavg } from "node:os";
import { Command, Option } from "commander";
import { packagePath } from "../../../cases/format/io/package-path.ts";
import { describeConditions } from "../../../reports/bench-figures.ts";
import { markdownTable } from "../../../reports/markdown.ts";
import { readConditions } from "../../bench/conditions.ts";
import { createPrivateHome } from "../../sandbox/environment.ts";
import { findIsolation, openSandbox } from "../../sandbox/sandbox.ts";
import { measureFake } from "./fake-throughput.ts";
import { measureSoak } from "./memory.ts";
import { measureDefaultRun, measureQuickRun, measureRerun } from "./release.ts";
import { measureRouting } from "./routing.ts";
import type { Row, Workbench } from "./workbench.ts";

const BENCHMARKS: Record<string, (workbench: Workbench) => Promise<Row[]>> = {
  default: measureDefaultRun,
  quick: measureQuickRun,
  rerun: measureRerun,
  routing: measureRouting,
  fake: measureFake,
  soak: measureSoak,
};

const program = new Command("npm run bench --")
  .argument("[command...]", "the server to measure with (default: the reference bridge)")
  .option("--release <file>", "the dist/harness/cli/main.js of the built release to compare with")
  .addOption(new Option("--only <names...>", "run just these; end the list with --").choices(Object.keys(BENCHMARKS)))
  .passThroughOptions()
  .parse();
const { only = Object.keys(BENCHMARKS), release } = program.opts<{ only?: string[]; release?: string }>();
const reference = [process.execPath, packagePath("dist/fixtures/reference-bridge/main.js")];
const command = program.args.length > 0 ? program.args : reference;

const isolation = findIsolation();
if (isolation.unavailable) program.error(isolation.unavailable);
const sandbox = await openSandbox(isolation);
// Exiting ends the children and removes the scratch folder, which the default action of a signal would not.
process.on("SIGINT", () => process.exit(130)).on("SIGTERM", () => process.exit(143));
const conditions = readConditions({});
const scratch = createPrivateHome();
const rows: (Row & { load: string })[] = [];
for (const [name, measure] of Object.entries(BENCHMARKS).filter(([name]) => only.includes(name))) {
  console.error(`Measuring: ${name}`);
  const measured = await measure({ command, folder: scratch.root, sandbox, release }).catch((error: Error) => {
    console.error(error.message);
    return [{ name, measured: "not measured", target: "", holds: false, detail: "it failed; see above" }];
  });
  rows.push(...measured.map((row) => ({ ...row, load: loadavg()[0]?.toFixed(1) ?? "" })));
}

const cells = rows.map((row) => [row.name, row.measured, row.target, row.holds ? "yes" : "NO", row.load, row.detail]);
console.log(markdownTable([["", "measured", "target", "holds", "load", "detail"], ...cells]));
console.log(`\n${describeConditions(conditions)}`);
if (rows.some(({ holds }) => !holds)) process.exitCode = 1;
