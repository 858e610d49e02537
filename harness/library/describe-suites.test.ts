// How each verdict shows in a user's project is tested from the packed package, in library.packaged.test.ts.

import { afterAll, expect, test } from "vitest";
import { workspace } from "../e2e/workspace.testkit.ts";
import { describeSuites } from "./vitest.ts";

const project = workspace({}, { onTestFinished: afterAll });
const out = project.at("out");

describeSuites("the reference bridge", {
  reference: true,
  suite: ["catalog"],
  grep: "names",
  env: { NOTE: "-a=b c" },
  jobs: 1,
  out,
});

test("the tests above were one run of the command line, with each option", () => {
  const { run, cases } = project.results("out");
  expect(cases.map(({ id }) => id)).toContain("catalog/names");
  expect(run.rerun.options.join("|")).toMatch(/--suite\|catalog.*--env\|NOTE=-a=b c/);
});

test.each([
  [{ grep: "no such case" }, "select no case"],
  [{ suite: [] }, "the list suite is empty"],
  [{ suite: ["catalogue"] }, "no such suite"],
  [{ suites: ["catalog"] }, 'has no key "suites"'],
  [{ command: "my-bridge --stdio" }, "options.command must be a list"],
  [{ url: "http://127.0.0.1:1/mcp" }, "cannot take the option url"],
])("%j is an error", (options, message) => {
  expect(() => describeSuites("refused", options)).toThrow(message);
});

test("consent that the config file gives is not silently kept against the options", ({ onTestFinished }) => {
  const before = process.cwd();
  onTestFinished(() => process.chdir(before));
  process.chdir(workspace({ "ghidra-harness.yaml": "allow-writes: true" }).folder);
  expect(() => describeSuites("refused", { "allow-writes": false })).toThrow("cannot take back allow-writes");
});
