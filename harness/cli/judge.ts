import { exitStatus, type Results } from "../../reports/results.ts";
import { terminalReport } from "../../reports/terminal.ts";
import { judgeSavedRun } from "../run/execute.ts";
import { lockFolder } from "../store/out-folder.ts";
import { RunFolder } from "../store/run-folder.ts";
import { refuseBrokenSeal } from "../store/seal.ts";
import { reportToGitHub } from "./github.ts";

export async function judge(path: string): Promise<void> {
  const folder = new RunFolder(path);
  const manifest = folder.readManifest();
  folder.claimReports();
  const unlock = await lockFolder(path);
  await refuseBrokenSeal(manifest, folder);
  const results = await judgeSavedRun(manifest, folder);
  if (manifest.unfinished && exitStatus(results) === 0) {
    throw new Error(`${path}: the run was interrupted before it had finished, so it has no verdict. Run it again.`);
  }
  await folder.saveResults(results);
  unlock();
  printResults(results, path);
}

export function printResults(results: Results, path: string): void {
  const color = process.stdout.isTTY && process.stdout.hasColors();
  process.stdout.write(terminalReport(results, { folder: path, color: Boolean(color) }));
  reportToGitHub(results, path);
  process.exitCode = exitStatus(results);
}
