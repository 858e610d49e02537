import { readFileSync } from "node:fs";
import { join } from "node:path";
import { OutputFolder, objectIn } from "../../cases/format/io/outputs.ts";
import { makeOutFolder } from "../store/out-folder.ts";
import { PAGE, PAGE_KIND } from "../store/report-page.ts";
import { RunFolder } from "../store/run-folder.ts";
import { filesOfAll, SESSION_KINDS } from "../store/session-files.ts";

const RECEIPT = "receipt.json";
const REPORT = "report.md";
/** The sessions of attempts, whose logs are kept if they are incomplete. */
const ATTEMPT = /-(baseline|candidate)-\d+$/;

interface BenchOutput {
  /** Also writes the page that plots the receipt. Returns the receipt's path. */
  save(receipt: object, markdown?: string): Promise<string>;
}

/** Makes the folder of a benchmark. It refuses before a long measurement, not after it. */
export function openBenchOutput(folder: string, kind: "exec" | "scenarios"): BenchOutput {
  const outputs = new OutputFolder(folder, [
    [RECEIPT, (file) => isReceipt(objectIn(file))],
    [REPORT, (file) => /^- (server|baseline): `.*\n\n### /s.test(readFileSync(file, "utf8"))],
    PAGE_KIND,
    ...SESSION_KINDS,
  ]);
  outputs.claim([RECEIPT, PAGE, ...(kind === "scenarios" ? [REPORT, ...filesOfAll(outputs, ATTEMPT)] : [])]);
  makeOutFolder(folder);
  return {
    async save(receipt, markdown) {
      outputs.write({ [RECEIPT]: `${JSON.stringify(receipt, null, 2)}\n`, ...(markdown && { [REPORT]: markdown }) });
      await new RunFolder(folder).savePage();
      return join(folder, RECEIPT);
    },
  };
}

function isReceipt({ format, kind, versions }: Record<string, unknown>): boolean {
  return typeof format === "number" && (kind === "exec" || kind === "scenarios") && versions !== undefined;
}
