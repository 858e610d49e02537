import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { replaceFiles } from "../../cases/format/io/replace-files.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import { type BenchReceipt, benchExitStatus, type ExecReceipt } from "../../reports/bench-receipt.ts";
import { execView, scenariosView } from "../../reports/html/bench-view.ts";
import { htmlDocument, PAGE_START } from "../../reports/html/document.ts";
import type { BenchView, PageData } from "../../reports/html/page-data.ts";
import { runView } from "../../reports/html/run-view.ts";
import { plain } from "../../reports/plain-text.ts";
import type { Results } from "../../reports/results.ts";
import { readExcerpts } from "./log-excerpts.ts";
import { beginningOf } from "./log-rows.ts";

export const PAGE = "report.html";
/** The second is where `bench` writes by default, seen from where `run` does. */
const RECEIPTS = ["receipt.json", "bench/receipt.json"];

/** Writes the page of a folder: a run's results, and any benchmark receipts that lie there. */
export async function saveReportPage(folder: string, run?: { results: Results; manifest: Manifest }): Promise<void> {
  const file = join(folder, PAGE);
  if (isForeign(file)) {
    console.error(plain(`Kept ${file}, which no run wrote. For an HTML report, move it or choose another --out.`));
    return;
  }
  const data: PageData = { benches: [], notices: [] };
  if (run) data.run = runView(run.results, run.manifest, await readExcerpts(folder, run.results.cases, run.manifest));
  for (const name of RECEIPTS.filter((name) => existsSync(join(folder, name)))) {
    try {
      data.benches.push(benchView(JSON.parse(readFileSync(join(folder, name), "utf8"))));
    } catch (error) {
      // Any program may have left a file of that name, and it must not cost the run its verdict.
      data.notices.push(`${name} is not shown: ${(error as Error).message}`);
    }
  }
  replaceFiles({ [file]: htmlDocument(data) });
}

export function removeReportPage(folder: string): void {
  if (!isForeign(join(folder, PAGE))) rmSync(join(folder, PAGE), { force: true });
}

/** A page that was cut short is still the harness's own. */
function isForeign(file: string): boolean {
  return existsSync(file) && !PAGE_START.startsWith(beginningOf(file, PAGE_START.length));
}

function benchView(receipt: BenchReceipt | ExecReceipt): BenchView {
  if (receipt.format !== 1) throw new Error("it is not a benchmark receipt of format 1.");
  return receipt.kind === "exec" ? execView(receipt) : scenariosView(receipt, benchExitStatus(receipt));
}
