import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { benchMarkdown } from "./bench-markdown.ts";
import { githubAnnotations } from "./github-annotations.ts";
import { githubSummary } from "./github-summary.ts";
import { junitReport } from "./junit.ts";
import { plain, shellWords } from "./plain-text.ts";
import { caseOf, HOSTILE, INVISIBLE, resultsHolding, resultsOf, workflowCommands } from "./results.testkit.ts";
import { terminalReport } from "./terminal.ts";

const tagsOf = (markup) => markup.match(/<\/?\w+/g).join("");

function receiptHolding(text) {
  const attempts = [{ side: "candidate", round: 1, complete: false, reason: text }];
  const comparison = { differences: [text], ratios: {} };
  const scenario = {
    id: "a",
    title: text,
    notRun: text,
    attempts,
    medians: {},
    comparison,
    ignored: [text],
    budgets: [],
  };
  return {
    hardware: {},
    versions: {},
    caps: [],
    servers: { candidate: { command: [text], behind: { kind: "plugin", command: [text] } } },
    scenarios: [scenario],
  };
}

// The page is tested in a browser, in harness/e2e/report-page.browser.test.ts.
describe.each(HOSTILE)("%j stays text", (text) => {
  const [hostile, harmless] = [resultsHolding(text), resultsHolding("harmless")];

  test("in the terminal", () => {
    const report = terminalReport(hostile, { folder: ".", color: false });
    expect(report).toContain(`\n  ${plain(text)}\n`);
    expect(report).not.toMatch(INVISIBLE);
    expect(workflowCommands(report)).toEqual([]);
  });

  test("in XML", () => {
    const xml = junitReport(hostile);
    expect(tagsOf(xml)).toBe(tagsOf(junitReport(harmless)));
    expect(xml).not.toMatch(INVISIBLE);
    expect(xml).not.toMatch(/&(?!#\d+;)|]]>/);
  });

  test("in annotations", () => {
    const output = githubAnnotations(hostile, ".");
    const commands = workflowCommands(output);
    expect(output).not.toMatch(INVISIBLE);
    expect(commands.map(({ name }) => name)).toEqual(["error", "error", "error", "warning"]);
    const [{ message, ...rest }] = commands;
    expect(rest).toEqual({ name: "error", title: plain(`mine/${text} [request.once]`) });
    expect(message.split("\n")[0]).toBe(plain(text));
    // The runner prints the decoded message into the log.
    expect(workflowCommands(message)).toEqual([]);
  });

  test.each([
    ["a step summary", (text) => githubSummary(resultsHolding(text), ".").join("\n\n")],
    ["a benchmark's Markdown", (text) => benchMarkdown(receiptHolding(text))],
  ])("in %s", (_, render) => {
    expect(tagsOf(marked.parse(render(text)))).toBe(tagsOf(marked.parse(render("harmless"))));
    expect(render(text)).not.toMatch(INVISIBLE);
    expect(workflowCommands(render(text))).toEqual([]);
  });
});

test("what is defused stays readable, and ordinary text is untouched", () => {
  expect(plain("::error::\u001b[2J ##[x]")).toBe("\\u003a:error::\\u001b[2J \\u0023#[x]");
  expect(plain("std::string at [::1] ## 名前 😀")).toBe("std::string at [::1] ## 名前 😀");
});

test("JUnit is red whenever the run is", () => {
  const report = (status, run) => junitReport(resultsOf([caseOf("a/b", status)], run));
  expect(report("inconclusive")).toContain('errors="1"');
  expect(report("skip")).toContain('errors="1"');
  expect(report("pass", { staleBaseline: [{ case: "a/b", check: "x", problem: "stale" }] })).toContain('failures="1"');
});

test("a shell reads a rerun command back as the same words", () => {
  const words = fc.sample(fc.string({ unit: fc.constantFrom(..."a '\"$`\\*;&|~#!é") }), { seed: 1, numRuns: 200 });
  const printed = execFileSync("sh", ["-c", `printf '%s\\n' ${shellWords(words)}`], { encoding: "utf8" });
  expect(printed.split("\n").slice(0, -1)).toEqual(words);
});
