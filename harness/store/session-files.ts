// How the files of a server's session are known, in the folder of a run or of a benchmark.

import { statSync } from "node:fs";
import { beginningOf, type IsOwn, type OutputFolder } from "../../cases/format/io/outputs.ts";
import { storedFieldsFolder } from "../../cases/format/log.ts";
import { type Session, sessionFiles } from "../../cases/format/manifest.ts";

const ENDING = /\.(jsonl|stderr\.txt|agent\.json|blobs)$/;

/** The log of a session that was interrupted may be empty. */
const isLog: IsOwn = (file) => statSync(file).size === 0 || /^\{"seq":1,.*"kind":"begin"/.test(beginningOf(file, 100));

export const SESSION_KINDS: [RegExp, IsOwn][] = [
  [/^logs\/.*\.blobs\//, () => true],
  // Nothing marks a server's own words, so they go with their log.
  [/^logs\//, (file) => isLog(file.replace(ENDING, ".jsonl"))],
];

/** A session's files, with the large fields that are stored beside its log. */
export function filesOf(outputs: OutputFolder, session: Pick<Session, "name">): string[] {
  const files = sessionFiles(session);
  return [...Object.values(files), ...outputs.matching(storedFieldsFolder(files.log), /^[\da-f]{64}(\.gz)?$/)];
}

/** The same for every session in the folder that has such a name. */
export function filesOfAll(outputs: OutputFolder, names: RegExp): string[] {
  const found = outputs.matching("logs", ENDING).map((file) => file.slice("logs/".length).replace(ENDING, ""));
  return [...new Set(found)].filter((name) => names.test(name)).flatMap((name) => filesOf(outputs, { name }));
}
