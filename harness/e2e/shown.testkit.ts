import { beforeAll, expect } from "vitest";
import { SHOWN_ELSEWHERE } from "./mutant-table.ts";

const seen = new Set();

/** Notes the checks that have failed in this test file, and hands the findings on. */
export function shown(findings) {
  const all = [...findings];
  for (const { check } of all) seen.add(check);
  return all;
}

/** Fails a test file that has run whole without making each check fail for which the mutant table names it. */
export function showsItsChecks(url) {
  const claimed = Object.keys(SHOWN_ELSEWHERE).filter((check) => url.endsWith(SHOWN_ELSEWHERE[check]));
  const isWhole = ({ mode, tasks = [] }) => mode === "run" && tasks.every(isWhole);
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads the fixtures of a hook from this pattern.
  beforeAll(({}, file) => {
    // Unit tests share their modules, and another file's findings must not count.
    seen.clear();
    return () => {
      if (isWhole(file)) expect(claimed.filter((check) => !seen.has(check))).toEqual([]);
    };
  });
}
