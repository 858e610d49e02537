import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const root = dirname(createRequire(import.meta.url).resolve("ghidra-mcp-harness/package.json"));

/** A file of this package, wherever it is installed and whether the caller runs from source or from `dist/`. */
export function packagePath(...segments: string[]): string {
  return join(root, ...segments);
}
