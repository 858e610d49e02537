import { groupBy } from "../../cases/format/io/lists.ts";
import { someOf } from "../plain-text.ts";
import { notRun } from "../results.ts";
import type { Claims } from "./statement.ts";

type Skip = Claims["skipped"][number];

interface Requirements {
  /** Suites, or longer starts of an id such as `agents/codex`. */
  named: string[];
  /** What counts when nothing is named. */
  defaultSuites: string[];
  strict: boolean;
}

/** Why evidence does not show that all that is required ran. */
export function shortfalls(claims: Claims, { named, defaultSuites, strict }: Requirements): string[] {
  const untested = claims.skipped.filter(({ cause, accepted }) => notRun(cause, "").status === "untested" && !accepted);
  return [
    ...(untested[0] ? [`Cases went untested: ${someOf(untested.map(({ id }) => id))} (${untested[0].reason}).`] : []),
    ...(named.length > 0 ? named : defaultSuites).flatMap((required) =>
      shortfallsOf(claims, required, { strict, isNamed: named.length > 0 }).map((problem) =>
        named.length > 0
          ? `--require ${required}: ${problem}.`
          : `The default suite ${required}: ${problem}. Run it, or name the suites that count with --require.`,
      ),
    ),
  ];
}

function shortfallsOf(claims: Claims, required: string, { strict, isNamed }: { strict: boolean; isNamed: boolean }) {
  const isRequired = (id: string): boolean =>
    id === required || id.startsWith(`${required}/`) || id.startsWith(`${required}@`);
  const filteredOut = claims.filteredOut.filter(isRequired);
  const skips = claims.skipped.filter(({ id }) => isRequired(id));
  const ran = Object.values(claims.ran).flat().filter(isRequired);

  const objection = ({ cause }: Skip): string => {
    if (cause === "environment") return "the environment caused skips";
    // Any suite can be hollowed out by a target that declares less, so a reviewer has to be able to see it.
    if (cause === "target" && !claims.target.isBound) return "a target outside the source caused skips";
    return strict ? `the ${cause} caused skips, which --strict refuses` : "";
  };
  const refusedSkips = [...groupBy(skips.filter(objection), objection)].map(
    ([why, group]) => `${why}: ${someOf(group.map(({ id }) => id))} (${group[0].reason})`,
  );
  const problems = [
    ...(filteredOut.length > 0 ? [`the run was narrower, and left out ${someOf(filteredOut)}`] : []),
    ...refusedSkips,
  ];
  if (problems.length > 0 || ran.length > 0) return problems;
  if (!skips[0]) return ["the run had no such case"];
  // A default suite may be about something that this server does not offer.
  return isNamed ? [`every case was skipped (${skips[0].reason})`] : [];
}
