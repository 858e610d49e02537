import { appendFileSync, statSync } from "node:fs";
import { MIB } from "../../cases/format/io/limits.ts";
import { githubAnnotations } from "../../reports/github-annotations.ts";
import { githubSummary, joinWithin } from "../../reports/github-summary.ts";
import { plain } from "../../reports/plain-text.ts";
import type { Results } from "../../reports/results.ts";

/** GitHub drops the whole of a larger summary, with what other commands of the step have written. */
const STEP_SUMMARY_BYTES = MIB;

/** Does nothing outside GitHub Actions. */
export function reportToGitHub(results: Results, folder: string): void {
  if (process.env.GITHUB_ACTIONS === "true") process.stdout.write(githubAnnotations(results, folder));
  if (process.env.GITHUB_STEP_SUMMARY) addToStepSummary(githubSummary(results, folder));
}

export function addToStepSummary(blocks: string[]): void {
  const file = process.env.GITHUB_STEP_SUMMARY;
  if (!file) return;
  try {
    const used = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    const text = joinWithin(blocks, STEP_SUMMARY_BYTES - used - 1);
    if (text) appendFileSync(file, `\n${text}`);
  } catch (error) {
    // A container may get the variable without the file. The verdict stands all the same.
    console.error(plain(`The step summary was not written: ${(error as Error).message}`));
  }
}
