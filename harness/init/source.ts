// Finds the plugin's source, says what it shows, and notes where it is for each later run.

import { readFileSync } from "node:fs";
import { parseDocument } from "yaml";
import type { Config } from "../../cases/format/config.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { replaceFiles } from "../../cases/format/io/replace-files.ts";
import { counted, someOf } from "../../reports/plain-text.ts";
import { describeSource, sourceResults } from "../../reports/plugin-source.ts";
import type { Subject } from "../plan/subject.ts";
import type { Options } from "../run/config-file.ts";
import { withPluginSource } from "../run/plugin-source.ts";
import { namedBy } from "../source/files.ts";
import { findPlugin } from "../source/find.ts";
import { LAYOUT, TARGET_FILE } from "./files.ts";

const REMEDY = "To hold the bridge to it, run init again with --plugin-source PATH.";

interface Adopted {
  notes: string[];
  /** What a new config has to hold. */
  config: Pick<Config, "plugin-source">;
}

/** `options` name the server and its target. `saved` is the project's config, if that is already there. */
export async function adoptSource(subject: Subject, options: Options, saved: Config | undefined): Promise<Adopted> {
  const told = options["plugin-source"];
  const known = told ?? saved?.["plugin-source"] ?? subject.target.source;
  const nothing = (...notes: string[]): Adopted => ({ notes, config: {} });
  if (!known && !(subject.contract.openApi && options.command && subject.routes.length > 0)) return nothing();
  let paths: string[] | undefined;
  let source: Subject["source"];
  try {
    paths = known ? [known].flat() : findPlugin(namedBy(options.command, options.cwd));
    if (paths) ({ source } = await withPluginSource(subject, { ...options, "plugin-source": paths }));
  } catch (error) {
    if (known || !(error instanceof InputError)) throw error;
    return nothing(`The plugin's source was not found. ${error.message}`, REMEDY);
  }
  if (!paths || !source) return nothing(`The plugin's source was not found in this repository. ${REMEDY}`);

  const results = sourceResults(source, subject.routes);
  const listed = (what: string, names: string[]): string[] => (names[0] ? [`${what}: ${someOf(names, 30)}.`] : []);
  const twice = source.routes.find(({ decodesTwice }) => decodesTwice)?.decodesTwice;
  const notes = [
    `Read ${counted(source.files, "file")} of the plugin's source (${paths.join(", ")}). ${describeSource(results)}`,
    ...listed(
      "The source lacks these routes",
      results.routes.flatMap(({ route, status }) => (status === "missing" ? route : [])),
    ),
    ...listed(
      "It never reads these parameters",
      results.routes.flatMap(({ route, unread = [] }) => unread.map((name) => `${name} of ${route}`)),
    ),
    ...(twice ? [`It decodes a query twice, at ${twice}, so a bridge that encodes it once fails.`] : []),
  ];
  const written = paths.length === 1 ? (paths[0] as string) : paths;
  if (known && !told) return nothing(...notes);
  if (options.target === TARGET_FILE && !saved?.["plugin-source"]) {
    const document = parseDocument(readFileSync(TARGET_FILE, "utf8"));
    document.set("source", written);
    replaceFiles({ [TARGET_FILE]: document.toString(LAYOUT) });
    return { notes, config: { "plugin-source": undefined } };
  }
  if (saved) notes.push(`To have each run read it, write "plugin-source: ${JSON.stringify(written)}" in the config.`);
  return { notes, config: { "plugin-source": written } };
}
