import { plain } from "../../reports/plain-text.ts";
import { CHECKS } from "../judge/checks/all.ts";
import { selectCases } from "../plan/select.ts";
import { suiteNames } from "../plan/suites.ts";
import { withConfigFile } from "../run/config-file.ts";
import { type Flags, loadSubject, optionsFromFlags, selectionOf } from "../run/options.ts";

export function list(flags: Flags): void {
  const given = optionsFromFlags(flags);
  const isNarrowed = Boolean(given.suite ?? given.cases ?? given.grep);
  const sections = [
    ...(flags.checks ? [] : [caseLines(given)]),
    ...(isNarrowed && !flags.checks ? [] : [checkLines()]),
  ];
  console.log(sections.map((lines) => lines.map(plain).join("\n")).join("\n\n"));
}

function caseLines(given: ReturnType<typeof optionsFromFlags>): string[] {
  const options = withConfigFile(given);
  // Unlike a run, a listing includes the suites that run only on request.
  const subject = loadSubject(options);
  const suite = given.suite ?? (given.cases ? [] : suiteNames(subject.target));
  return selectCases(selectionOf({ ...options, suite }), subject).map(({ testCase }) => {
    const { id, title = "", covers } = testCase;
    return `${id.padEnd(52)} ${title}${covers ? ` (covers ${covers.join(", ")})` : ""}`.trimEnd();
  });
}

function checkLines(): string[] {
  return [...CHECKS.values()].map(({ id, level, harm }) => `${id.padEnd(27)}${level.padEnd(8)}${harm}`);
}
