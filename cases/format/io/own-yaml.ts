// The package's own YAML files, which the build has parsed and a test has checked, so that no start waits for either.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { type Static, type TSchema, Type } from "@sinclair/typebox";
import { packagePath } from "./package-path.ts";
import type { Locate } from "./validate.ts";
import { readYamlFile } from "./yaml-file.ts";

/** `name` is the file's path below `cases/`. */
function parsedFile(name: string): string {
  return packagePath("dist", "cases", "parsed", `${name}.json`);
}

export function parseAhead(name: string): void {
  const file = packagePath("cases", name);
  const { value } = readYamlFile(file, Type.Unknown());
  mkdirSync(dirname(parsedFile(name)), { recursive: true });
  writeFileSync(parsedFile(name), JSON.stringify({ text: readFileSync(file, "utf8"), value }));
}

/** A file that has changed since the build is read as any other. */
export function readOwnYaml<Schema extends TSchema>(
  file: string,
  schema: Schema,
): { value: Static<Schema>; locate: Locate } {
  const parsed = parsedFile(relative(packagePath("cases"), file));
  const { text, value } = existsSync(parsed) ? JSON.parse(readFileSync(parsed, "utf8")) : { text: null, value: null };
  if (text !== readFileSync(file, "utf8")) return readYamlFile(file, schema);
  let locate: Locate | undefined;
  return {
    value,
    locate(path) {
      locate ??= readYamlFile(file, Type.Unknown()).locate;
      return locate(path);
    },
  };
}
