import { expect, test } from "vitest";
import { workspace } from "../e2e/workspace.testkit.ts";
import { loadSubject } from "../run/options.ts";
import { filteredOut, selectCases } from "./select.ts";
import { defaultSuites } from "./suites.ts";

const subject = loadSubject({});

function leftOut(choice) {
  const selection = { suites: [], casePaths: [], transports: [], profiles: [], ...choice };
  return filteredOut(selection, subject, selectCases(selection, subject));
}

test.each([
  [{ suites: ["routing"], grep: ["rename"] }, "routing/get_metadata"],
  [{ suites: ["routing"], profiles: ["gui"] }, "routing/health@headless"],
  [{ suites: ["routing"], transports: ["http"] }, "routing/get_metadata"],
  [{ suites: ["http"], transports: ["stdio"] }, "http/loopback/host"],
  [{ suites: ["agents"], agents: ["codex"] }, "agents/claude/stdio/round-trip"],
])("%j leaves out %s", (choice, id) => {
  expect(leftOut(choice)).toContain(id);
});

test("the default choice, or more than it, leaves out nothing", () => {
  expect(leftOut({ suites: ["groups"] })).toEqual([]);
  expect(leftOut({ suites: ["groups"], transports: ["stdio", "http", "sse"], profiles: ["socket", "gui"] })).toEqual(
    [],
  );
});

test("a user's case cannot stand in for the built-in one whose id it takes", () => {
  const { at } = workspace({
    "cases.yaml": "cases: [{ id: groups/load, steps: [{ call: /get_metadata, expect: { forwarded: true } }] }]",
  });
  expect(leftOut({ casePaths: [at("cases.yaml")] })).toContain("groups/load");
});

test("a tier that runs by default is left out by --tier, and one that does not is only skipped", () => {
  const { at } = workspace({
    "corpus.yaml": `tool_cases:
      - { name: reads, tool: get_metadata, tier: read }
      - { name: writes, tool: save_program, tier: write }
      - { name: deletes, tool: delete_function, tier: destructive }`,
  });
  const casePaths = [at("corpus.yaml")];
  expect(leftOut({ casePaths, tiers: ["read"] })).toEqual([expect.stringContaining("writes")]);
  expect(leftOut({ casePaths, tiers: ["read", "write", "destructive"] })).toEqual([]);
});

test("--grep selects just what it would find among all the cases", () => {
  const everything = { suites: [...defaultSuites({}), "agents"], casePaths: [], transports: [], profiles: [] };
  const all = selectCases(everything, subject);
  const texts = [
    ...["catalog/dry-run@headless", "faults/timeout@socket", "values/set_comment", "explore/sequence/0", "ess"],
    ...["explore/instances/04", "claude/http/", "routing/every-tool", "@socket"],
  ];
  for (const text of texts) {
    const expected = all.filter(({ testCase }) => testCase.id.includes(text));
    const found = selectCases({ ...everything, grep: [text] }, subject);
    expect(expected.length, text).toBeGreaterThan(0);
    expect(JSON.stringify(found.filter(({ testCase }) => testCase.id.includes(text))), text).toBe(
      JSON.stringify(expected),
    );
  }
});
