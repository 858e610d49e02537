// Turns what the checks saw into the findings of a case.

import type { Case } from "../../../cases/format/case.ts";
import { groupBy } from "../../../cases/format/io/lists.ts";
import type { Finding, Status } from "../../../reports/results.ts";
import { type Observation, RANKS } from "../checks/check.ts";
import { factsOf } from "./facts.ts";
import { clip, describeEvent, excerptOf, focusedLine, fromDifference } from "./show.ts";

const SHOWN_LINES = 6;

/** Observations of one check and one harm become one finding. A consequence is marked as one, and kept. */
export function toFindings(observations: Observation[], testCase?: Case): Finding[] {
  const { steps = [], title, definedAt } = testCase ?? {};
  const complete = observations.map((observation) => {
    const { check, step, during = step, harm = check.harm, level = check.level } = observation;
    const cause = observations.find(
      (other) =>
        check.follows?.includes(other.check.id) &&
        (other.step ?? other.during ?? during) === (during ?? other.step ?? other.during),
    );
    const numbered = steps.length > 1 ? step : undefined;
    return { ...observation, during, harm, level, followsFrom: cause?.check.id, step: numbered };
  });
  const groups = groupBy(
    complete,
    ({ check, level, harm, followsFrom, atStart }) => `${[check.id, level, followsFrom, atStart, harm]}`,
  );
  return [...groups.values()].map((group): Finding => {
    const [first] = group;
    const { check, level, harm, events = [], step, during, followsFrom, atStart } = first;
    const [expected, received] = fromDifference(first.expected, first.received);
    const { replies: [reply] = [], definedAt: place = definedAt } = steps[during ?? -1] ?? {};
    const provokedBy = reply ? (reply.fault ?? Object.keys(reply)[0]) : check.splitBy === "case" ? title : undefined;
    const signature = first.signature ?? (check.splitBy && provokedBy);
    return {
      check: check.id,
      level,
      message: harm,
      tools: [...new Set(group.flatMap(({ tool }) => tool ?? []))].sort(),
      ...(expected !== undefined && { expected: clip(expected) }),
      ...(received !== undefined && { received: clip(received) }),
      rank: RANKS.indexOf(check.rank),
      ...(signature && { signature }),
      ...(followsFrom && { followsFrom }),
      facts: factsOf(testCase?.examines ? group.map(({ step: _, ...each }) => each) : group, steps),
      ...(first.change && { changes: group.flatMap(({ change }) => change ?? []) }),
      ...(atStart && { atStart }),
      logLines: [...new Set(events)]
        .filter((event) => event !== undefined)
        .sort((a, b) => a.seq - b.seq)
        .slice(0, SHOWN_LINES)
        .map((event) => ({
          line: event.seq,
          text: excerptOf(focusedLine(event, first) ?? describeEvent(event), first),
        })),
      ...(step !== undefined && { step: step + 1 }),
      ...(place && { definedAt: place }),
    };
  });
}

export function statusOf(findings: Finding[]): Status {
  if (findings.some(({ level, known }) => level === "must" && !known)) return "fail";
  if (findings.some(({ known }) => known)) return "known";
  return findings.length > 0 ? "warn" : "pass";
}

/** The checks are worded for a server with a plugin behind it. `noun` is what stands there instead. */
export function inTermsOf(noun: string, { message, expected, provocations, logLines, ...finding }: Finding): Finding {
  const capitalised = noun.replace(/^\w/, (letter) => letter.toUpperCase());
  // What stands in quotes is a value, and stays as it is.
  const reword = (text: string): string =>
    text.replace(/"(?:[^"\\]|\\.)*"|\b(?:the|a) (?:fake )?plugin\b/gi, (found) =>
      found.startsWith('"') ? found : /^[A-Z]/.test(found) ? capitalised : noun,
    );
  return {
    ...finding,
    message: reword(message),
    ...(expected !== undefined && { expected: reword(expected) }),
    ...(provocations && { provocations: provocations.map(reword) }),
    logLines: logLines.map(({ line, text }) => ({ line, text: text.replace(/^(server → )?plugin \w+/, `$1${noun}`) })),
  };
}
