import type { Finding, Status } from "../results.ts";

export const WORST_FIRST: readonly Status[] = ["fail", "inconclusive", "untested", "warn", "known", "skip", "pass"];

/** The status that a case with only this finding has. */
export function statusOf({ known, level }: Pick<Finding, "known" | "level">): Status {
  return known ? "known" : level === "must" ? "fail" : "warn";
}

export function bySeverity(a: { status: Status }, b: { status: Status }): number {
  return WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status);
}
