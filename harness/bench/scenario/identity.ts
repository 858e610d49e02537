import { createHash } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { ServerIdentity } from "../../../reports/bench-receipt.ts";

/** What is known of a server before it has started. */
export async function identify(command: string[]): Promise<ServerIdentity> {
  const [program = "", ...args] = command;
  const onPath = program.includes("/") ? [] : (process.env.PATH ?? "").split(delimiter);
  const paths = [onPath.map((folder) => join(folder, program)).find(isFile) ?? program, ...args].filter(isFile);
  const files: ServerIdentity["files"] = {};
  for (const path of paths) {
    const hash = createHash("sha256");
    for await (const chunk of createReadStream(path)) hash.update(chunk);
    files[path] = hash.digest("hex");
  }
  return { command, files, serverInfo: null, catalogSha256: null };
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
