import type { Effect } from "./vocabulary.ts";

/** What the user lets through to a real Ghidra, besides reads. Neither implies the other. */
export interface Permissions {
  writes: boolean;
  destructive: boolean;
}

/** A change that a run has reason to ask of a real Ghidra. Nothing but a plain read gets there without one. */
export interface Grant {
  route: string;
  /** The effect whose flag it needs. */
  effect: Effect;
  /** A dry run grants no write. Nor does a write grant a dry run, whose rollback takes other people's edits along. */
  isTrial: boolean;
  /** It holds only while the fixture is the one open program. */
  onlyFixture: boolean;
  /** How the request may name its program, with "" for not at all. Default: in any way. */
  programs?: string[] | undefined;
}

export const READS_ONLY: Permissions = { writes: false, destructive: false };

const NEEDED: Record<Effect, keyof Permissions | undefined> = {
  read: undefined,
  write: "writes",
  session: "writes",
  destructive: "destructive",
  execute: "destructive",
};

const MILDEST_FIRST: Effect[] = ["read", "write", "session", "destructive", "execute"];

/** Of several labels for one operation, the one that protects most. With none, it counts as a write. */
export function strictest(...effects: (Effect | undefined)[]): Effect {
  return MILDEST_FIRST.findLast((effect) => effects.includes(effect)) ?? "write";
}

const WORST_FIRST = ["execute", "destructive", "unknown", "write", "session", "read"];

/** Sorts effects with the most harmful first. */
export function byHarm(a = "unknown", b = "unknown"): number {
  return WORST_FIRST.indexOf(a) - WORST_FIRST.indexOf(b);
}

/** The flag that the user has to give before an operation with this effect may be called, if there is one. */
export function flagNeededFor(effect: Effect, given: Permissions): string | undefined {
  const needed = NEEDED[effect];
  return needed && !given[needed] ? `--allow-${needed}` : undefined;
}
