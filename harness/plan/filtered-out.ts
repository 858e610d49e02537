import { suiteOf } from "../../reports/results.ts";
import { selectCases } from "./select.ts";
import type { Selection, Subject, Variant } from "./subject.ts";
import { suiteNames } from "./suites.ts";

/**
 * The cases that a run's suites and case files have by default, and the run does not. Cases are compared whole: one
 * that `--tier` turned into a skip is left out, and so is a built-in one whose id a user's case has taken.
 */
export function filteredOut(selection: Selection, subject: Subject, chosen: readonly Variant[]): string[] {
  const unfiltered = { grep: [], transports: [], profiles: [], agents: [], tiers: undefined, ids: undefined };
  const wide: Selection = { ...selection, ...unfiltered };
  const touched = new Set([...selectCases(wide, subject), ...chosen].map(({ testCase }) => suiteOf(testCase.id)));
  const suites = suiteNames(subject.target).filter((name) => touched.has(name));
  const whole = [
    ...(suites.length > 0 ? selectCases({ ...wide, suites, casePaths: [] }, subject) : []),
    ...(wide.casePaths.length > 0 ? selectCases({ ...wide, suites: [] }, subject) : []),
  ];
  const present = new Set(chosen.map(identity));
  const absent = whole.filter((variant) => !variant.testCase.skip && !present.has(identity(variant)));
  return [...new Set(absent.map(({ testCase }) => testCase.id))];
}

/** The tools that other cases call depend on which cases are loaded, and do not make it another case. */
function identity(variant: Variant): string {
  return JSON.stringify(variant, (key, value) => (key === "calledByName" ? undefined : value));
}
