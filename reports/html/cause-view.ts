import { groupBy } from "../../cases/format/io/lists.ts";
import type { Cause } from "../causes.ts";
import type { CaseResult, Finding } from "../results.ts";
import { wordsOf } from "./finding-view.ts";
import type { CauseView, Scene, SnapshotChanges } from "./page-data.ts";
import { statusOf } from "./severity.ts";

export function causeView({ finding, found }: Cause, toolsOf: (finding: Finding) => string[]): CauseView {
  const { check, level, known } = finding;
  const changes = finding.changes && found.flatMap((each) => each.finding.changes ?? []);
  const alike = groupBy(found, ({ result, finding: { definedAt, provocations, consequences, unaccepted } }) =>
    JSON.stringify([result.title, definedAt, provocations, consequences, unaccepted]),
  );
  const scenes = [...alike.values()].map((group): Scene => {
    const { definedAt, provocations, expected, received, unaccepted, consequences } = group[0].finding;
    return {
      title: group[0].result.title,
      ids: [...new Set(group.map(({ result }) => result.id))],
      ...{ definedAt, provocations, unaccepted, consequences },
      ...(!changes && { expected, received }),
      varies:
        !changes && group.some((each) => each.finding.expected !== expected || each.finding.received !== received),
    };
  });
  // Only the first few are on view, so each title gets a place before any has a second.
  const byTitle = [...groupBy(scenes, ({ title }) => title).values()];
  return {
    finding: { check, level, known, ...wordsOf(finding), tools: toolsOf(finding), changes },
    scenes: [...byTitle.map(([first]) => first), ...byTitle.flatMap((group) => group.slice(1))],
  };
}

/** One command accepts the changes of all cases at once, so they are shown together. Losses come first. */
export function snapshotChanges(cases: readonly CaseResult[]): SnapshotChanges[] {
  const found = cases.flatMap(({ id, findings }) =>
    findings.flatMap((finding) => (finding.changes ? { id, finding } : [])),
  );
  return [...groupBy(found, ({ finding }) => finding.check)]
    .sort(([, [a]], [, [b]]) => (a.finding.rank ?? 0) - (b.finding.rank ?? 0))
    .map(([check, group]) => ({
      check,
      command: wordsOf(group[0].finding).command,
      changes: group.flatMap(({ id, finding }) =>
        (finding.changes ?? []).map((change) => ({ ...change, id, tone: statusOf(finding) })),
      ),
    }));
}
