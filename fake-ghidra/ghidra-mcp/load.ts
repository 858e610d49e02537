import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Contract } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { PROFILES } from "../../cases/format/vocabulary.ts";
import { CATALOG_FILE, CORPUS_FOLDER, readCheckout, SNAPSHOTS_FOLDER } from "./checkout.ts";
import { isCheckout } from "./find-checkout.ts";
import { JAVA_FOLDER } from "./java/source.ts";
import { withLabels } from "./labels.ts";
import { EMBEDDED, ROUTES_FILE, readEmbedded, readRecordedFolder } from "./recorded-folder.ts";

/** The contract in a ghidra-mcp checkout or a folder of recordings, or else the embedded one. */
export function loadContract(folder?: string): Contract {
  if (folder === undefined || folder === EMBEDDED) return readEmbedded();
  if (isCheckout(folder)) return readCheckout(folder, readEmbedded().routes);
  if (existsSync(join(folder, ROUTES_FILE))) {
    // A recording holds the labels of its day, and one that was too mild must not go on costing work.
    const recorded = readRecordedFolder(folder);
    return { ...recorded, routes: withLabels(recorded.routes, readEmbedded().routes) };
  }
  const problem = existsSync(folder) ? `holds neither ${CATALOG_FILE} nor ${ROUTES_FILE}` : "no such folder";
  throw new InputError(
    `${folder}: ${problem}. Give --contract the top folder of a ghidra-mcp checkout, or the word embedded.`,
  );
}

/** The files and folders that the contract in a folder is read from. Some may not exist. */
export function contractPaths(folder: string): string[] {
  if (folder === EMBEDDED) return [];
  const names = isCheckout(folder)
    ? [CATALOG_FILE, SNAPSHOTS_FOLDER, CORPUS_FOLDER, JAVA_FOLDER]
    : [ROUTES_FILE, ...PROFILES.map((profile) => `replies-${profile}.jsonl`)];
  return names.map((name) => join(folder, name));
}
