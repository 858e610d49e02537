// The cases of the answers suite are made as the server answers, so they are read back from the log.

import { type Examination, isAskedFor } from "../../../cases/format/answers.ts";
import type { Case } from "../../../cases/format/case.ts";
import type { Logged } from "../../../cases/format/log.ts";
import type { Observation } from "../checks/check.ts";

/** The planned case stands first, with the steps that it came to. Without any, the server never got as far. */
export function casesMadeIn(events: readonly Logged[], planned: Case): Case[] {
  const cases: Case[] = [];
  for (const event of events) {
    if (event.kind === "case") cases.push({ ...planned, id: event.id, title: event.title, steps: [] });
    if (event.kind === "step" && event.step) cases.at(-1)?.steps.push(event.step);
  }
  return cases.length > 0 ? cases : [planned];
}

/** The others ran only because those that were asked for build on them. The first shows that the server was ready. */
export function askedFor<Result extends { id: string }>(results: Result[], examination: Examination): Result[] {
  return results.filter(({ id }, index) => index === 0 || isAskedFor(id, examination));
}

/** Most cases also call other tools, to read the program. What is wrong with one of those is reported once. */
export function withoutRepeats(examination: Examination): (id: string, seen: Observation[]) => Observation[] {
  const reported = new Set<string>();
  return (id, seen) => {
    const keyOf = ({ check, tool, fact, received }: Observation): string => `${[check.id, tool, fact ?? received]}`;
    const isOwn = ({ tool }: Observation): boolean =>
      tool === undefined || `${id.replace(/@.*/, "")}:`.includes(`/${tool}:`);
    const kept = seen.filter((each) => isOwn(each) || !reported.has(keyOf(each)));
    if (isAskedFor(id, examination)) for (const each of kept) reported.add(keyOf(each));
    return kept;
  };
}
