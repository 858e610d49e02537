// Plants a secret in each input at once, has the server tell them all, and searches every output.

import fc from "fast-check";
import { expect, test } from "vitest";
import { KEYED_BRIDGE, placesOf, textsUnder } from "./leaks.testkit.ts";
import { workspace } from "./workspace.testkit.ts";

const INPUTS = ["flag", "config", "target", "feature", "case", "reference", "passed", "word", "login", "query"];
const drawn = (signs, length) => fc.string({ unit: fc.constantFrom(...signs), minLength: length, maxLength: length });

/** No escaping changes the `mark` of a secret, so that is what is searched for. Half of them read as words. */
function secretsOf(seed) {
  const secret = fc.oneof(
    fc.record({ mark: drawn("bcdfghjkmnpqrstvwxz", 10), rest: fc.constant("-horse-staple") }),
    fc.record({ mark: drawn("BCDFGHJKmnpqrstv23456789", 10), rest: drawn("/@+=\"\\%'!é:aZ7", 6) }),
  );
  const samples = fc.sample(secret, { seed, numRuns: INPUTS.length, unbiased: true });
  return {
    values: Object.fromEntries(INPUTS.map((input, at) => [input, `${samples[at].mark}${samples[at].rest}x`])),
    leaksIn: (texts) =>
      INPUTS.flatMap((input, at) => placesOf(samples[at].mark, texts).map((name) => `${input} in ${name}`)),
  };
}

function planted(seed) {
  const { values, leaksIn } = secretsOf(seed);
  const setup = { env: { X_CASE: values.case }, needs: ["more"] };
  const failing = { call: "list_functions", expect: { result: { contains: ["not there"] } } };
  const inputs = {
    "ghidra-harness.yaml": { env: { X_CONFIG: values.config } },
    "target.yaml": {
      name: "mine",
      extends: "generic",
      env: { X_TARGET: values.target, BLABS: "1" },
      features: { more: { env: { X_FEATURE: values.feature } } },
    },
    "cases.yaml": { cases: [{ id: "mine/a", ...setup, steps: [{ rpc: "tools/list" }, failing] }] },
    "scenario.yaml": { scenarios: [{ id: "one", ...setup, steps: [{ rpc: "tools/list" }] }] },
  };
  const project = workspace(
    Object.fromEntries(Object.entries(inputs).map(([name, value]) => [name, JSON.stringify(value)])),
  );
  const server = [
    ...["--target", "target.yaml", "--env", `X_FLAG=${values.flag}`, "--env", "X_PASSED"],
    ...["--", ...KEYED_BRIDGE, "none", `\${env:LICENCE}`, "--sshKey", values.word],
    `http://me:${values.login}@localhost/?sig=${encodeURIComponent(values.query)}`,
  ];
  const printed = {};
  const run = async (...args) => {
    const ended = await project.asTyped(args, { env: { LICENCE: values.reference, X_PASSED: values.passed } });
    printed[`the output of ${args.slice(0, 2).join(" ")}`] = ended.all;
    return ended;
  };
  const outputs = () => {
    const files = Object.entries(textsUnder(project.folder)).filter(([name]) => !(name in inputs));
    return { ...printed, ...Object.fromEntries(files) };
  };
  return { project, server, run, outputs, leaksIn };
}

test.each([1, 2, 3])("no secret of seed %i is in what run, judge and report print and save", async (seed) => {
  const { project, server, run, outputs, leaksIn } = planted(seed);
  const { exitCode, all } = await run("run", "--cases", "cases.yaml", ...server);
  expect(exitCode, all).toBe(1);
  const [, zipped] = Object.entries(outputs()).find(([name]) => name.endsWith(".gz"));
  expect(zipped).toContain("list_functions. ");
  expect(leaksIn(outputs())).toEqual([]);

  const results = project.results();
  await run("judge", ".ghidra-harness");
  expect(project.results()).toEqual(results);
  await run("report", ".ghidra-harness");
  await run("run", "--baseline", "known.yaml", "--update-baseline", "--cases", "cases.yaml", ...server);
  expect((await run("run", "--cases", "cases.yaml", "--baseline", "known.yaml", ...server)).exitCode).toBe(0);
  expect(leaksIn(outputs())).toEqual([]);
});

test("no secret is in what bench and init print and save, or in an error", async () => {
  const { project, server, run, outputs, leaksIn } = planted(4);
  const bench = await run("bench", "scenario.yaml", "--rounds", "1", ...server);
  expect(bench.exitCode, bench.all).toBe(0);
  expect((await run("init", ...server)).exitCode).toBe(0);
  const command = server.slice(server.indexOf("--") + 1);
  const mistakes = [
    ["run", `--sshKey=${command.at(-2)}`],
    ["run", "--", `server --sshKey ${command.at(-2).replace(/['"]/g, "")}`],
    ["run", "--backend", command.at(-1), "--reference"],
    ["run", "--jobs", command.at(-1)],
    ["run", "--env", command.at(-2).slice(0, 10)],
  ];
  for (const args of mistakes) expect((await run(...args)).exitCode).toBe(2);
  expect(leaksIn(outputs())).toEqual([]);

  const fresh = planted(4);
  fresh.project.write("other/.git/HEAD", "");
  const args = ["init", ...server.map((word) => word.replace("target.yaml", "../target.yaml"))];
  const env = { LICENCE: "unused", X_PASSED: "unused" };
  const { all } = await fresh.project.asTyped(args, { cwd: fresh.project.at("other"), env });
  expect(fresh.project.read("other/ghidra-harness.yaml")).toContain(`X_FLAG: \${env:X_FLAG}`);
  expect(leaksIn({ all, ...fresh.outputs() })).toEqual([]);
  expect(project.leftovers()).toEqual([]);
});
