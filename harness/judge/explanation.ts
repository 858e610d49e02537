import type { Case } from "../../cases/format/case.ts";
import { eventsOf, type Logged } from "../../cases/format/log.ts";
import type { Target } from "../../cases/format/target.ts";
import type { Finding } from "../../reports/results.ts";
import type { Verdict } from "./case.ts";
import { SETUP_CHECKS } from "./checks.ts";
import { complaints, lastWords } from "./last-words.ts";
import { provocationsOf } from "./provocations.ts";
import type { Timeline } from "./timeline.ts";

/** What the server printed, where that may explain the verdict. A restart would push out the words of a crash. */
export function explainingOutput(
  { findings, reason }: Verdict,
  testCase: Case,
  events: readonly Logged[],
  stderr: string,
): string[] {
  const has = (...checks: string[]): boolean => findings.some(({ check }) => checks.includes(check));
  const atExit = eventsOf(events, "exit").find(({ expected }) => !expected)?.stderr;
  if (has("server.survives", ...SETUP_CHECKS) || (testCase.agent && reason)) return lastWords(atExit ?? stderr);
  return has("server.exits", "rpc.answered") ? complaints(stderr) : [];
}

export function withProvocations(
  finding: Finding,
  testCase: Case,
  target: Target,
  timeline: Timeline | undefined,
): Finding {
  const lastLine = finding.logLines.at(-1)?.line ?? Number.POSITIVE_INFINITY;
  const byLog = timeline?.steps.findLastIndex((events) => Number(events?.[0]?.seq) <= lastLine) ?? -1;
  const index = finding.step === undefined ? byLog : finding.step - 1;
  const provocations = provocationsOf(testCase, target, index);
  return provocations.length > 0 ? { ...finding, provocations } : finding;
}
