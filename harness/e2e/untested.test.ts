import fc from "fast-check";
import { expect, test } from "vitest";
import { commitAll } from "../evidence/repository.testkit.ts";
import { selectCases } from "../plan/select.ts";
import { loadSubject } from "../run/options.ts";
import { withQuickCli } from "./in-process.testkit.ts";
import { workspace } from "./workspace.testkit.ts";

const subject = loadSubject({});
/** The plugin of this contract has one read, so the cases about any other route cannot run. */
const ROUTES = JSON.stringify(subject.routes.filter(({ path }) => path === "/get_version"));
const SUITES = ["routing", "groups", "arguments"];
const casesOf = (suites) =>
  selectCases(
    { suites, casePaths: [], transports: [], profiles: ["gui"] },
    { ...subject, routes: JSON.parse(ROUTES) },
  ).flatMap(({ testCase, lacks }) => (lacks ? [] : testCase));

const scenarios = fc.record({
  suites: fc.subarray(SUITES, { minLength: 1 }),
  grep: fc.constantFrom("", "", "v", "e"),
  lacks: fc.subarray(["tool-groups", "lazy-groups"]),
  /** The baseline accepts every untested case, but for the one at this index. */
  forgotten: fc.option(fc.nat(12), { freq: 2 }),
});

test("no mix of skips, baseline and selection passes or verifies while a case that applies is left out", async () => {
  const everything = withQuickCli(workspace({ "contract/routes.json": ROUTES }));
  await everything.cli("run", "--contract", "contract", ...SUITES.flatMap((name) => ["--suite", name]));
  const untested = everything.results().cases.flatMap(({ id, status }) => (status === "untested" ? id : []));
  const seen = new Set();
  const property = fc.asyncProperty(scenarios, async ({ suites, grep, lacks, forgotten }) => {
    const features = Object.fromEntries(
      Object.entries(subject.target.features).filter(([name]) => !lacks.includes(name)),
    );
    const project = withQuickCli(
      workspace({
        "contract/routes.json": ROUTES,
        "target.yaml": JSON.stringify({ name: "mine", extends: "ghidra-mcp", features }),
      }),
    );
    const applying = casesOf(suites).filter(({ needs = [] }) => !needs.some((name) => lacks.includes(name)));
    const accepted = untested.filter((_, index) => index !== forgotten);
    project.write(
      "known.yaml",
      JSON.stringify({ known: [], untested: accepted.map((id) => ({ case: id, reason: "Later" })) }),
    );
    commitAll(project.folder);

    const options = ["--contract", "contract", "--target", "target.yaml", "--baseline", "known.yaml", "--source", "."];
    const selection = [...suites.flatMap((name) => ["--suite", name]), ...(grep ? ["--grep", grep] : [])];
    const run = await project.cli("run", ...options, ...selection);
    const ran = project.results().cases.flatMap(({ id, log }) => (log ? id : []));
    const leftOut = applying.map(({ id }) => id).filter((id) => !ran.includes(id) && !accepted.includes(id));
    if (run.exitCode === 0) expect(leftOut.filter((id) => id.includes(grep))).toEqual([]);

    const release = ["--release", "1"];
    const record = await project.cli(
      "evidence",
      "record",
      ".ghidra-harness",
      ...release,
      "--file",
      "e.json",
      "--allow-unbound",
    );
    const required = suites.flatMap((name) => ["--require", name]);
    const isVerified =
      record.exitCode === 0 &&
      (await project.cli("evidence", "verify", "e.json", ...release, ...required)).exitCode === 0;
    if (isVerified) expect(leftOut).toEqual([]);
    seen.add(`exit ${run.exitCode}, ${isVerified ? "verified" : "refused"}`);
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
  expect([...seen]).toEqual(expect.arrayContaining(["exit 0, verified", "exit 0, refused", "exit 3, refused"]));
});

test("the groups of a headless server are tested, though it names no project", async () => {
  const project = workspace();
  const { exitCode, all } = await project.cli("run", "--server", "headless", "--suite", "groups");
  expect(exitCode, all).toBe(0);
});
