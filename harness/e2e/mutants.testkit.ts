import { expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { MUTANTS } from "../../fixtures/mutants/catalog.ts";
import { withConsequences } from "../../reports/causes.ts";
import { CHECKS } from "../judge/checks/all.ts";
import { selectCases } from "../plan/select.ts";
import { suiteNames } from "../plan/suites.ts";
import { loadSubject } from "../run/options.ts";
import { ON_OPENAPI, REPORTED, ROWS } from "./mutant-table.ts";
import { twinFiles } from "./openapi-twin.testkit.ts";
import { BRIDGE, mutant, onAnyMachine, workspace } from "./workspace.testkit.ts";

const OUTCOMES = { must: { status: "fail", exitCode: 1 }, should: { status: "warn", exitCode: 0 } };

const suites = suiteNames().filter((name) => [...ROWS, ...REPORTED].some(([, , id]) => id.startsWith(`${name}/`)));
const routesOfRows = ROWS.flatMap(([, , id]) => /^(?:routing|explore\/values|\w+\/each-\w+)(\/.*)/.exec(id)?.[1] ?? []);

function targetWith(files, target, choice) {
  const removals = [];
  const { at } = workspace(files, { onTestFinished: (remove) => removals.push(remove) });
  const subject = loadSubject(target ? { target: at(target) } : {});
  const variants = selectCases({ suites, casePaths: [], transports: [], profiles: [], ...choice }, subject);
  removals[0]();
  return { files, flags: target ? ["--target", target] : [], cases: variants.map(({ testCase }) => testCase) };
}

export const GHIDRA_MCP = () =>
  targetWith({}, undefined, { casePaths: [packagePath("cases/example.yaml")], profiles: ["gui"] });
export const OPENAPI = () => targetWith(twinFiles(routesOfRows), "twin.yaml");

export function onOpenApi(rows) {
  return rows.flatMap(([check, name, id, options]) => {
    const other = ON_OPENAPI[name] ?? {};
    return typeof other === "string" ? [] : [[other.check ?? check, name, other.id ?? id, options]];
  });
}

/** A project that runs just these cases. They are copied to a file, since --grep also matches longer ids. */
export function projectFor(context, target, { ids, watches = false }) {
  const cases = target.cases
    .filter(({ id }) => ids.includes(id))
    .map((testCase) => (watches ? testCase : { ...testCase, watch: undefined }));
  const project = workspace(
    {
      ...target.files,
      "cases.yaml": JSON.stringify({ format: 1, cases }, (key, value) => (key === "definedAt" ? undefined : value)),
    },
    context,
  );
  return async (server, ...flags) => {
    const command = ["run", "--cases", "cases.yaml", ...target.flags, ...onAnyMachine(), ...flags, "--", ...server];
    const { exitCode, all } = await project.cli(...command);
    expect(exitCode, all).not.toBe(2);
    return { exitCode, output: all, cases: project.results().cases, project };
  };
}

/** Declares a test for each row of the mutant table, and one that the sound bridge passes their cases. */
export function testMutants(rows, target) {
  test.concurrent("the unmutated bridge passes every case of the table", async (context) => {
    const ids = [...new Set(rows.map(([, , id]) => id))];
    const { exitCode, output, cases } = await projectFor(context, target, { ids })(BRIDGE);
    const statuses = Object.fromEntries(cases.map(({ id, status }) => [id, status]));
    expect(statuses, output).toEqual(Object.fromEntries(ids.map((id) => [id, "pass"])));
    expect(exitCode).toBe(0);
  });
  testRows(rows, target);
}

export function testRows(rows, target) {
  test.concurrent.for(rows)("%s catches %s in %s", async ([check, name, id, options = {}], context) => {
    const { level = CHECKS.get(check).level, stepSeconds, watches } = options;
    expect([...MUTANTS.keys()]).toContain(name);
    const run = projectFor(context, target, { ids: [id], watches });
    const { exitCode, output, cases } = await run(
      mutant(name),
      ...(stepSeconds ? ["--step-timeout", `${stepSeconds}`] : []),
    );
    const printed = new Set(withConsequences(cases[0]).map((finding) => finding.check));
    expect([...printed], output).toEqual([check]);
    expect({ status: cases[0].status, exitCode }, output).toEqual(OUTCOMES[level]);
  });
}
