// Reads a plugin's source once, for whatever is then asked of it.

import { existsSync } from "node:fs";
import { InputError } from "../../cases/format/io/input-error.ts";
import { pluginFiles, type SourceFile } from "./files.ts";
import { Program } from "./java/program.ts";
import { type JavaRoutes, javaRoutes } from "./java/routes.ts";
import { parseJava } from "./java/syntax.ts";
import { Literals } from "./literals.ts";

export interface PluginSource extends JavaRoutes {
  paths: string[];
  files: SourceFile[];
  literals: Literals;
}

/** `bridge` are the files that the server's command names, which never count. */
export async function readSource(paths: string[], bridge: readonly string[] = []): Promise<PluginSource> {
  const lost = paths.find((path) => !existsSync(path));
  if (lost !== undefined) throw new InputError(`${lost}: the plugin's source is not there. Check the path.`);
  const files = pluginFiles(paths, bridge);
  if (files.length > 0) return sourceOf(paths, files);
  throw new InputError(
    `${paths.join(", ")}: holds no plugin, since no file there opens a server. ` +
      "The bridge, tests and build output do not count. Name the folder of the plugin's source.",
  );
}

async function sourceOf(paths: string[], files: SourceFile[]): Promise<PluginSource> {
  const literals = new Literals(files);
  const java = files.filter(({ path }) => path.endsWith(".java"));
  const program = new Program(await Promise.all(java.map(({ path, text }) => parseJava(path, text))));
  const found = javaRoutes(program, literals.identifiers);
  // Code in another language may register routes too.
  return { paths, files, literals, ...found, isComplete: found.isComplete && java.length === files.length };
}
