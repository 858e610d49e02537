import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beginningOf, type IsOwn, OutputFolder } from "../../cases/format/io/outputs.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import type { BenchReceipt, ExecReceipt } from "../../reports/bench-receipt.ts";
import { execView, scenariosView } from "../../reports/html/bench-view.ts";
import { htmlDocument, PAGE_START } from "../../reports/html/document.ts";
import type { BenchView, PageData } from "../../reports/html/page-data.ts";
import { runView } from "../../reports/html/run-view.ts";
import type { Results } from "../../reports/results.ts";
import { CHECKS } from "../judge/checks/all.ts";
import { readExcerpts } from "./log-excerpts.ts";
import { readSideFiles } from "./report-page-files.ts";

export const PAGE = "report.html";
/** A page that was cut short is still the harness's own. */
export const PAGE_KIND: [string, IsOwn] = [PAGE, (file) => PAGE_START.startsWith(beginningOf(file, PAGE_START.length))];
/** The second is where `bench` writes by default, seen from where `run` does. */
const RECEIPTS = ["receipt.json", "bench/receipt.json"];

/** Writes the page of a folder: a run's results, and any benchmark receipts that lie there. */
export async function saveReportPage(folder: string, run?: { results: Results; manifest: Manifest }): Promise<void> {
  const data: PageData = { benches: [], notices: [] };
  if (run) {
    const { results, manifest } = run;
    const read = { ...(await readExcerpts(folder, results.cases, manifest)), ...readSideFiles(folder, results) };
    data.run = runView(results, manifest, read, (check) => CHECKS.get(check)?.disproves);
  }
  for (const name of RECEIPTS.filter((name) => existsSync(join(folder, name)))) {
    try {
      data.benches.push(benchView(JSON.parse(readFileSync(join(folder, name), "utf8"))));
    } catch (error) {
      // Any program may have left a file of that name, and it must not cost the run its verdict.
      data.notices.push(`${name} is not shown: ${(error as Error).message}`);
    }
  }
  new OutputFolder(folder, [PAGE_KIND]).write({ [PAGE]: htmlDocument(data) });
}

function benchView(receipt: BenchReceipt | ExecReceipt): BenchView {
  if (receipt.format !== 1) throw new Error("it is not a benchmark receipt of format 1.");
  return receipt.kind === "exec" ? execView(receipt) : scenariosView(receipt);
}
