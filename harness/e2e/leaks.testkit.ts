import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { gunzipSync } from "node:zlib";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { NODE } from "./workspace.testkit.ts";

export const KEYED_BRIDGE = [NODE, packagePath("harness/e2e/keyed-bridge.testkit.js")];

/** Each file under a folder by its name, with zipped fields and the page's packed data unzipped. */
export function textsUnder(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return Object.fromEntries(
    entries.map(({ parentPath, name }) => {
      const bytes = readFileSync(join(parentPath, name));
      const text = String(name.endsWith(".gz") ? gunzipSync(bytes) : bytes);
      const packed = (text.match(/H4sI[\w+/=]{20,}/g) ?? []).map((each) => gunzipSync(Buffer.from(each, "base64")));
      return [relative(folder, join(parentPath, name)), [text, ...packed].join("\n")];
    }),
  );
}

/** The names of the texts that hold this piece of a secret, as it is or inside base64. */
export function placesOf(piece, texts) {
  const decoded = (text) => (text.match(/[A-Za-z\d+/]{12,}/g) ?? []).map((run) => Buffer.from(run, "base64")).join();
  return Object.keys(texts).filter((name) => texts[name].includes(piece) || decoded(texts[name]).includes(piece));
}
