import { expect, test, vi } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { MUTANTS } from "../../fixtures/mutants/catalog.ts";
import { CHECKS } from "../judge/checks.ts";
import { selectCases } from "../plan/select.ts";
import { suiteNames } from "../plan/suites.ts";
import { loadSubject } from "../run/options.ts";
import { ROWS } from "./mutant-table.ts";
import { mutant, workspace } from "./workspace.testkit.ts";

vi.setConfig({ maxConcurrency: 2 });
const OUTCOMES = { must: { status: "fail", exitCode: 1 }, should: { status: "warn", exitCode: 0 } };

const suites = suiteNames().filter((name) => ROWS.some(([, , id]) => id.startsWith(`${name}/`)));
const casePaths = [packagePath("cases/example.yaml")];
const variants = selectCases({ suites, casePaths, transports: [], profiles: ["gui"] }, loadSubject({}));

/** Runs just these cases. They are copied to a file, since --grep also matches longer ids. */
async function run(context, { ids, watches = false }, ...args) {
  const cases = variants
    .map(({ testCase }) => (watches ? testCase : { ...testCase, watch: undefined }))
    .filter(({ id }) => ids.includes(id));
  const project = workspace({ "cases.yaml": JSON.stringify({ format: 1, cases }) }, context);
  const { exitCode, all } = await project.cli("run", "--cases", "cases.yaml", ...args);
  expect(exitCode, all).not.toBe(2);
  return { exitCode, output: all, cases: project.results().cases };
}

/** Declares a test for each row of the mutant table, and one that the sound bridge passes their cases. */
export function testMutants(rows) {
  test.concurrent("the unmutated bridge passes every case of the table", async (context) => {
    const ids = [...new Set(rows.map(([, , id]) => id))];
    const { exitCode, output, cases } = await run(context, { ids });
    const statuses = Object.fromEntries(cases.map(({ id, status }) => [id, status]));
    expect(statuses, output).toEqual(Object.fromEntries(ids.map((id) => [id, "pass"])));
    expect(exitCode).toBe(0);
  });

  test.concurrent.for(rows)("%s catches %s in %s", async ([check, name, id, options = {}], context) => {
    const { level = CHECKS[check].level, stepSeconds, watches } = options;
    expect([...MUTANTS.keys()]).toContain(name);
    const { exitCode, output, cases } = await run(
      context,
      { ids: [id], watches },
      ...(stepSeconds ? ["--step-timeout", String(stepSeconds)] : []),
      ...["--", ...mutant(name)],
    );
    const [{ status, findings }] = cases;
    expect([...new Set(findings.map((finding) => finding.check))], output).toEqual([check]);
    expect({ status, exitCode }, output).toEqual(OUTCOMES[level]);
  });
}
