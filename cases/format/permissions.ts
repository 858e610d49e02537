import type { Operation } from "./contract.ts";
import type { Effect } from "./vocabulary.ts";

/** What the user lets through to a real Ghidra, besides reads. Neither implies the other. */
export interface Permissions {
  writes: boolean;
  destructive: boolean;
}

export const READS_ONLY: Permissions = { writes: false, destructive: false };

const NEEDED: Record<Effect, keyof Permissions | undefined> = {
  read: undefined,
  write: "writes",
  session: "writes",
  destructive: "destructive",
  execute: "destructive",
};

/** Labelled as reads because they are stubs in the recorded version. Another version may do what the name says. */
const UNFINISHED_WRITES = ["/set_variable_storage"];

/** The flag that the user has to give before this route may be called, if there is one. */
export function flagNeededFor(
  { path, effect }: Pick<Operation, "path" | "effect">,
  given: Permissions,
): string | undefined {
  const needed = UNFINISHED_WRITES.includes(path) ? "writes" : NEEDED[effect];
  return needed && !given[needed] ? `--allow-${needed}` : undefined;
}
