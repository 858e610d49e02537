import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { CATALOG_FILE, SCHEMA_FILE } from "./checkout.ts";
import { JAVA_FOLDER } from "./java/source.ts";

/** A fork may have dropped any of these, and is still no place for the embedded contract. */
const SIGNS = [CATALOG_FILE, SCHEMA_FILE, join(JAVA_FOLDER, "com", "xebyte")];

export function isCheckout(folder: string): boolean {
  return SIGNS.some((sign) => existsSync(join(folder, sign)));
}

/**
 * The ghidra-mcp checkout that a server belongs to, as a path from the working folder: the one in which its arguments,
 * its program or its variables name a file, or else the one in which it starts.
 */
export function findCheckout(server: {
  command?: string[];
  env?: Record<string, string>;
  cwd?: string;
}): string | undefined {
  const { command: [program = "", ...args] = [], env = {}, cwd = "." } = server;
  const words = [
    ...args.map((word) => word.replace(/^[\w-]+=/, "")),
    program,
    ...Object.values(env).flatMap((value) => value.split(":")),
  ];
  // A word such as `run` may also be a file where the server starts, which says nothing.
  const named = words.filter((word) => word.includes("/") || word === "..").map((word) => resolve(cwd, word));
  const bare = words.filter((word) => word !== "").map((word) => resolve(cwd, word));
  const found = [...named, ...bare, resolve(cwd)]
    .filter((path) => existsSync(path))
    .map(checkoutOf)
    .find(Boolean);
  return found && (relative(".", found) || ".");
}

/** A link counts where it lies, as that of a virtual environment does, or else where it leads. */
function checkoutOf(path: string): string | undefined {
  const around = (each: string): string | undefined =>
    isCheckout(each) ? each : each === dirname(each) ? undefined : around(dirname(each));
  return around(path) ?? around(realpathSync(path));
}
