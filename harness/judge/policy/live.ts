// What a live plugin changes in a verdict, since its replies are not the case's to choose.

import { groupBy } from "../../../cases/format/io/lists.ts";
import { eventsOf, type Logged } from "../../../cases/format/log.ts";
import type { ProgramState } from "../../../cases/format/manifest.ts";
import { valueAt } from "../../../cases/format/placeholders.ts";
import type { Step } from "../../../cases/format/step.ts";
import { counted } from "../../../reports/plain-text.ts";
import {
  type CaseResult,
  type Finding,
  PROGRAM_UNCHANGED,
  type Results,
  type Verdict,
} from "../../../reports/results.ts";
import { CHECKS, PROGRAM_CHECKS } from "../checks/all.ts";
import { observe } from "../checks/check.ts";
import { statusOf, toFindings } from "../findings/finding.ts";
import { show } from "../findings/show.ts";
import { requestsIn } from "../observe/calls.ts";
import type { ObservedCase } from "../observe/case.ts";
import { reportsFailure } from "../observe/result.ts";

/** Where a live plugin's reply never came, the server can be neither praised nor blamed for what followed. */
export function allowingForLivePlugin(verdict: Verdict, { events }: Pick<ObservedCase, "events">): Verdict {
  const reason = missingReply(events);
  if (reason === undefined) return verdict;
  // A result that was wrong before the call whose request was stopped owes nothing to that.
  const stopped = eventsOf(events, "reply").find(({ source }) => source === "withheld")?.seq ?? 0;
  const lastCall = eventsOf(events, "mcp").findLast(({ from, seq }) => from === "client" && seq < stopped)?.seq ?? 0;
  const cameBefore = ({ check, logLines = [] }: Finding): boolean =>
    CHECKS.get(check)?.rank === "result" && logLines.length > 0 && logLines.every(({ line }) => line < lastCall);
  const findings = verdict.findings.filter((finding) => CHECKS.get(finding.check)?.isOnRequests || cameBefore(finding));
  return { ...verdict, findings, reason, status: statusOf(findings) === "fail" ? "fail" : "inconclusive" };
}

/** A call of a case, and how the live plugin answered it. */
export interface LiveCall {
  step: Step;
  route: string;
  /** The plugin's words, if it only reported a failure. */
  error?: string;
}

export function liveCalls({ calls }: ObservedCase): LiveCall[] {
  return calls.flatMap(({ step, own }) => {
    const replies = own.flatMap(({ outcome }) =>
      outcome?.kind === "reply" && outcome.source === "live" ? outcome : [],
    );
    const [first] = replies;
    if (!first || step.route === undefined) return [];
    const hasFailed = replies.every(({ status = 500, text }) => status >= 400 || reportsFailure(text));
    const said = valueAt(first.text, "error");
    return { step, route: step.route, ...(hasFailed && { error: show(typeof said === "string" ? said : first.text) }) };
  });
}

/**
 * An error that a server hands on shows that it can hand on errors, and not that the call works. Nor can a read-back
 * blame the server for a write that the plugin turned down.
 */
export function doubtingErrors(verdict: Verdict, observed: ObservedCase): Verdict {
  const calls = liveCalls(observed);
  const failed = calls.filter(({ step, error }) => error !== undefined && !expectsFailure(step));
  const unproven = failed.find(({ route }) => calls.every((call) => call.route !== route || call.error !== undefined));
  const isOnContent = ({ check }: Finding): boolean => CHECKS.get(check)?.needsState === true;
  const excuse = verdict.findings.some(isOnContent) && failed[0] && !assertsContent(failed[0].step) && failed[0];
  const cause = excuse || unproven;
  if (!cause || verdict.reason !== undefined) return verdict;
  const findings = excuse ? verdict.findings.filter((finding) => !isOnContent(finding)) : verdict.findings;
  const reason = `the live plugin answered ${cause.route} with an error, so the call is not shown to work: ${cause.error}`;
  return statusOf(findings) === "fail"
    ? { ...verdict, findings }
    : { ...verdict, findings, reason, status: "inconclusive", onlyErrors: true };
}

function expectsFailure({ expect }: Step): boolean {
  const { error, flagged, mentions, keys, json, at, snapshot } = expect?.result ?? {};
  const namesError = [json, at, snapshot?.text].some((pattern) => valueAt(pattern, "error") !== undefined);
  return Boolean(error || flagged || mentions || keys?.includes("error") || namesError);
}

function assertsContent({ expect }: Step): boolean {
  return Object.keys(expect?.result ?? {}).some((key) => key !== "intact");
}

export const WRITES_ANSWERED = "live/writes-answered";

export function describeUnanswered(writes: string[]): string {
  return (
    `the live plugin has not answered ${writes.join(", ")}, and may still be at work. ` +
    "Edit nothing until Ghidra is idle, since a dry run's rollback also discards what was changed meanwhile"
  );
}

/** The result that a run gains if a write is still open, or if it only read and its program changed or was not compared. */
export function judgeProgramState(state: ProgramState | undefined): CaseResult[] {
  if (state?.unanswered) {
    const [title, reason] = ["Ghidra has answered every write", describeUnanswered(state.unanswered)];
    return [{ id: WRITES_ANSWERED, title, log: null, status: "inconclusive", findings: [], reason }];
  }
  if (!state || (state.changes.length === 0 && state.unread === undefined)) return [];
  const result = { id: PROGRAM_UNCHANGED, title: "A run that only reads leaves the program as it was", log: null };
  const { changes, isAnalysing, unread } = state;
  if (changes.length === 0 || isAnalysing) {
    const reason = isAnalysing
      ? "Ghidra was still analysing the program, which changes it. Run again when that has ended"
      : `the program could not be read again after the run (${unread})`;
    return [{ ...result, status: "inconclusive", findings: [], reason }];
  }
  return [{ ...result, status: "fail", findings: toFindings(observe(PROGRAM_CHECKS, state)) }];
}

export function describeSameProgram(state: ProgramState | undefined): string | undefined {
  if (!state || state.listings.length === 0 || judgeProgramState(state).length > 0) return undefined;
  return `Afterwards ${counted(state.listings.length, "listing")} of the program read the same as before.`;
}

/** How many routes the live plugin answered, and which of them only with errors. */
export function liveCoverage(calls: Pick<LiveCall, "route" | "error">[]): NonNullable<Results["liveRoutes"]> {
  const byRoute = [...groupBy(calls, ({ route }) => route)];
  const onlyErrors = byRoute.filter(([, own]) => own.every(({ error }) => error !== undefined)).map(([route]) => route);
  return { called: byRoute.length, succeeded: byRoute.length - onlyErrors.length, onlyErrors: onlyErrors.sort() };
}

function missingReply(events: readonly Logged[]): string | undefined {
  const withheld = eventsOf(events, "reply").find(({ source }) => source === "withheld");
  if (withheld) return JSON.parse(withheld.text).error;

  const gaveUp = events.find(({ kind }) => kind === "deadline" || kind === "setup-failed")?.seq ?? 0;
  const waiting = requestsIn(events).find(({ seq, outcome }) => seq < gaveUp && !(outcome && outcome.seq < gaveUp));
  return waiting && `the live plugin was still working on ${waiting.route} at the deadline. Allow it more time`;
}
