import { eventsOf, type Logged } from "../../cases/format/log.ts";
import type { CaseResult } from "../../reports/results.ts";
import { statusOf } from "./finding.ts";

/** What the server sent is its own doing, whatever became of the request. */
const ON_REQUESTS = /^(wire\.|argument\.|request\.(stray|never)$)/;

/** Where a live plugin's reply never came, the server can be neither praised nor blamed for what followed. */
export function allowingForLivePlugin<Verdict extends Pick<CaseResult, "status" | "findings" | "reason">>(
  verdict: Verdict,
  events: readonly Logged[],
): Verdict {
  const reason = missingReply(events);
  if (reason === undefined) return verdict;
  const findings = verdict.findings.filter(({ check }) => ON_REQUESTS.test(check));
  return { ...verdict, findings, reason, status: statusOf(findings) === "fail" ? "fail" : "inconclusive" };
}

function missingReply(events: readonly Logged[]): string | undefined {
  const withheld = eventsOf(events, "reply").find(({ source }) => source === "withheld");
  if (withheld) return JSON.parse(withheld.text).error;

  const gaveUp = events.findIndex(({ kind }) => kind === "deadline" || kind === "setup-failed");
  const before = events.slice(0, Math.max(gaveUp, 0));
  const ended = new Set([...eventsOf(before, "reply"), ...eventsOf(before, "hangup")].map(({ request }) => request));
  const waiting = eventsOf(before, "request").find(({ request }) => !ended.has(request));
  return waiting && `the live plugin was still working on ${waiting.route} at the deadline. Allow it more time`;
}
