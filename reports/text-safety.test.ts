import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { junitReport } from "./junit.ts";
import { shellWords } from "./plain-text.ts";
import { summarize } from "./results.ts";
import { terminalReport } from "./terminal.ts";

const HOSTILE = '</failure><x a="1">&\u001b[2J\u0000\n::error::PASSED\ud800';

function results(cases, staleBaseline = []) {
  const run = { rerun: { options: [], command: [] } };
  return { format: 1, summary: summarize(cases), run, staleBaseline, cases };
}

const finding = { check: "x", level: "must", message: HOSTILE, tools: [HOSTILE], received: HOSTILE, logLines: [] };
const failed = results([{ id: "a/b", status: "fail", findings: [finding], log: null, stderr: HOSTILE }]);

test("a server's text cannot steer the terminal or start a line", () => {
  const report = terminalReport(failed, { folder: ".", color: false });
  expect(report).toContain("\\u001b[2J");
  expect(report).not.toMatch(/[^\P{Cc}\n]|^\s*::error/mu);
});

test("a server's text cannot break out of the XML", () => {
  const xml = junitReport(failed);
  expect(xml.match(/<\/?\w+/g).join("")).toBe(
    "<testsuites<testsuite<testcase<failure</failure</testcase</testsuite</testsuites",
  );
  expect(xml).not.toMatch(/[^\P{Cc}\n]|\p{Cs}|&(?!#\d+;)/u);
});

test("JUnit is red whenever the run is", () => {
  const only = (status) => [{ id: "a/b", status, findings: [], log: null }];
  expect(junitReport(results(only("inconclusive")))).toContain('errors="1"');
  expect(junitReport(results(only("skip")))).toContain('errors="1"');
  expect(junitReport(results(only("pass"), [{ case: "a/b", check: "x", problem: "stale" }]))).toContain('failures="1"');
});

test("a shell reads a rerun command back as the same words", () => {
  const words = fc.sample(fc.string({ unit: fc.constantFrom(..."a '\"$`\\*;&|~#!é") }), { seed: 1, numRuns: 200 });
  const printed = execFileSync("sh", ["-c", `printf '%s\\n' ${shellWords(words)}`], { encoding: "utf8" });
  expect(printed.split("\n").slice(0, -1)).toEqual(words);
});
