import type { Status } from "../results.ts";

export const WORST_FIRST: readonly Status[] = ["fail", "inconclusive", "untested", "warn", "known", "skip", "pass"];

export function bySeverity(a: { status: Status }, b: { status: Status }): number {
  return WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status);
}
