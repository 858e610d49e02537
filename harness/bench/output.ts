import { join } from "node:path";
import { replaceFiles } from "../../cases/format/io/replace-files.ts";
import { RunFolder } from "../store/run-folder.ts";

/** Fails before a long measurement, not after it. */
/** Also writes the page that plots it. */
export async function writeReceipt(folder: string, receipt: object): Promise<string> {
  const path = join(folder, "receipt.json");
  replaceFiles({ [path]: `${JSON.stringify(receipt, null, 2)}\n` });
  await new RunFolder(folder).savePage();
  return path;
}
