import { readFileSync } from "node:fs";
import { packagePath } from "../../cases/format/io/package-path.ts";

export function harnessVersion(): string {
  return JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version;
}
