import type { Skip } from "../cases/format/manifest.ts";
import { describeSource } from "./plugin-source.ts";
import type { CaseResult, Results } from "./results-schema.ts";
import { PROOF_WORDS, PROOFS, type Proof, type SkipKind, type Status } from "./statuses.ts";

export type { AuditVerdict, CaseResult, Fact, Finding, Results, StaleEntry } from "./results-schema.ts";
export { PROOFS, type Proof, SKIP_KINDS, type SkipKind, STATUSES, type Status } from "./statuses.ts";

/** A cause with no kind leaves its case untested. */
const KIND_OF_CAUSE: Partial<Record<Skip["cause"], SkipKind>> = {
  target: "not-offered",
  profile: "not-offered",
  server: "not-offered",
  environment: "not-possible",
  case: "requested",
};

/** The verdict on a case that did not run. */
export function notRun(
  cause: Skip["cause"],
  reason: string,
): Pick<CaseResult, "status" | "reason" | "skipCause" | "skipKind"> {
  const skipKind = KIND_OF_CAUSE[cause];
  return { status: skipKind ? "skip" : "untested", reason, skipCause: cause, ...(skipKind && { skipKind }) };
}

export function hasRun({ status }: Pick<CaseResult, "status">): boolean {
  return status !== "skip" && status !== "untested";
}

export function nothingRan({ cases }: Pick<Results, "cases">): boolean {
  return !cases.some(hasRun);
}

/** The id of the result that says that nothing ran in a suite which was asked for by name. */
export function anyCaseOf(suite: string): string {
  return `${suite}/any-case`;
}

/** The id of the result that says that a live run's program is not as it was. */
export const PROGRAM_UNCHANGED = "live/program-unchanged";

/** The id of the result that names the tools which no call has shown to work. */
export const EVERY_TOOL = "routing/every-tool";

export type Summary = Record<Status | "total", number>;

export function summarize(cases: readonly CaseResult[]): Summary {
  const summary = { total: cases.length, pass: 0, warn: 0, fail: 0, known: 0, skip: 0, untested: 0, inconclusive: 0 };
  for (const { status } of cases) summary[status] += 1;
  return summary;
}

export function suiteOf(id: string): string {
  return id.slice(0, id.indexOf("/"));
}

export function exitStatus({ cases, staleBaseline }: Pick<Results, "cases" | "staleBaseline">): 0 | 1 | 3 {
  const { fail, untested, inconclusive } = summarize(cases);
  if (fail > 0 || staleBaseline.length > 0) return 1;
  return untested > 0 || inconclusive > 0 || nothingRan({ cases }) ? 3 : 0;
}

export function describeProofs(shown: Record<Proof, number>, proofs: readonly Proof[] = PROOFS): string {
  return proofs.map((proof) => `${shown[proof]} ${PROOF_WORDS[proof]}`).join(", ");
}

export function describeCoverage({
  run,
  tools,
  source,
  liveRoutes,
}: Pick<Results, "run" | "tools" | "source" | "liveRoutes">): string {
  const { listed = 0, called, shown } = tools ?? {};
  // The other proofs are about what passes between a server and its plugin.
  const proofs = run.backend === "none" ? (["success"] as const) : PROOFS;
  return [
    listed > 0 &&
      `Listed tools called: ${called} of ${listed}${shown && called ? ` (${describeProofs(shown, proofs)})` : ""}.`,
    source && describeSource(source),
    liveRoutes && `Routes that succeeded in Ghidra: ${liveRoutes.succeeded} of ${liveRoutes.called} called.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function describeBackend(run: Results["run"]): string {
  return [backendSentence(run), run.note].filter(Boolean).join(" ");
}

function backendSentence({ backend, live, faked = "The plugin" }: Results["run"]): string {
  if (backend === "none") return "Nothing was faked behind the server: only its MCP side was seen.";
  if (!live) return `${faked} was a fake: this says nothing about what Ghidra does.`;
  const allowed = ["reads", ...(live.writes ? ["writes"] : []), ...(live.destructive ? ["destructive routes"] : [])];
  return `The plugin was live, at ${live.url}. Let through: ${allowed.join(", ")}.`;
}

/** A case's result, without what only names the case. */
export type Verdict = Omit<CaseResult, "id" | "log">;
