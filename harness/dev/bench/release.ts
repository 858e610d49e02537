// This build against a release, in turns on one server.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { atMost, CLI, type Cost, harnessAt, interleaved, type Row, type Workbench } from "./workbench.ts";

/** The case that the Python bridge's run says to start with. */
const RERUN = "catalog/dry-run";

export async function measureDefaultRun(workbench: Workbench): Promise<Row[]> {
  const costs = await sideBySide(workbench, []);
  return [ratio("default run, time", costs, "seconds", 0.95), ratio("default run, CPU", costs, "cpuSeconds", 1)];
}

export async function measureQuickRun(workbench: Workbench): Promise<Row[]> {
  return [ratio("--quick, time", await sideBySide(workbench, ["--quick"]), "seconds", 0.7)];
}

export async function measureRerun(workbench: Workbench): Promise<Row[]> {
  return [ratio("rerun of one case, time", await sideBySide(workbench, ["--grep", RERUN]), "seconds", 0.7)];
}

type Costs = Record<"own" | "released", Cost>;

async function sideBySide({ command, folder, release }: Workbench, options: string[]): Promise<Costs> {
  if (release === undefined) throw new Error("Give --release, with the dist/harness/cli/main.js of a built release.");
  const run = (cli: string) => {
    const out = mkdtempSync(join(folder, "run-"));
    return () => harnessAt(cli, "run", ...options, "--out", out, "--", ...command).done;
  };
  return interleaved({ own: run(CLI), released: run(release) });
}

function ratio(name: string, { own, released }: Costs, of: keyof Cost, limit: number): Row {
  const detail = `${own[of].toFixed(2)} s against ${released[of].toFixed(2)} s`;
  return atMost(`${name} / release`, own[of] / released[of], limit, "×", detail);
}
