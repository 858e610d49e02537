// A value such as `streamable-http` is too long to be plain by its shape. It is still no secret, since the harness, the
// contract or the server's own script spells it out, and to mask it would change what the judge reads.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Secret } from "../../cases/format/io/find-secrets.ts";
import { LIMITS } from "../../cases/format/io/limits.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { looksRandom, readsAsWords } from "../../cases/format/io/plain-values.ts";
import type { Options } from "./config-file.ts";

const SCRIPT = /\.(py|[cm]?[jt]s|rb)$/;

export type IsPublic = (text: string, of: Pick<Secret, "isMarked">) => boolean;

/** `material` is what else the run is made of. It must not hold the variables themselves. */
export function publicWords(
  { command = [], cwd = "", baseline }: Options,
  material: () => unknown = () => [],
): IsPublic {
  const spelt = once(() => JSON.stringify(material()));
  const scripts = once(() => command.filter((word) => SCRIPT.test(word)).map((word) => textOf(resolve(cwd, word))));
  const accepted = once(() => (baseline === undefined ? "" : textOf(baseline).replace(/^\s*(#|reason:).*/gm, "")));
  const isOption = (text: string): boolean =>
    accepted().includes(text) ||
    scripts().some((script) => ['"', "'"].some((quote) => script.includes(quote + text + quote)));
  return (text, { isMarked }) => {
    if (looksRandom(text)) return false;
    if (!isMarked && readsAsWords(text) && isOption(text)) return true;
    return spelt().includes(text) || OWN_TEXTS.some((own) => own().includes(text));
  };
}

/** The built-in cases and formats, and then the code, which has the words of MCP and HTTP. Bundles hold those of others. */
const OWN_TEXTS = [
  once(() => textsUnder(packagePath("cases"), /\.(yaml|json)$/)),
  once(() => textsUnder(packagePath("dist"), /^(?!.*bundled|harness.cli.main|harness.run.worker).*\.js$/)),
];

function textsUnder(folder: string, wanted: RegExp): string {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => wanted.test(name));
  return names.map((name) => textOf(join(folder, name))).join("\n");
}

function textOf(file: string): string {
  try {
    return statSync(file).size <= LIMITS.caseFileBytes ? readFileSync(file, "utf8") : "";
  } catch {
    // What cannot be read opens nothing.
    return "";
  }
}

function once<Value>(make: () => Value): () => Value {
  let made: { value: Value } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}
