// The library as a user gets it: from the tarball, in a project outside the checkout. `.ci/packaging` runs this.

import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { shellWords } from "../../reports/plain-text.ts";
import { blocksOf } from "./docs/blocks.testkit.ts";
import { BRIDGE, mutant } from "./workspace.testkit.ts";

const project = process.env.PACKAGED_PROJECT ?? expect.fail("Run .ci/packaging, which installs the tarball first.");
const inProject = execa({ cwd: project, preferLocal: true, reject: false, all: true });
const locked = (name) =>
  `${name}@${JSON.parse(readFileSync(packagePath("node_modules", name, "package.json"))).version}`;

function write(files, mode) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(project, name)), { recursive: true });
    writeFileSync(join(project, name), typeof content === "string" ? content : JSON.stringify(content), { mode });
  }
}

/** Runs vitest, and gives each file's error and tests. The JSON reporter would leave out the reasons for skips. */
async function vitest(...args) {
  const { exitCode, all } = await inProject("vitest", ["run", "--reporter=./reporter.js", ...args]);
  const files = JSON.parse(readFileSync(join(project, "report.json"), "utf8"));
  rmSync(join(project, "report.json"));
  return { exitCode, all, files: Object.fromEntries(files.map(({ file, ...rest }) => [basename(file), rest])) };
}

const WHOLE = "the run as a whole";

const REPORTER = `import { writeFileSync } from "node:fs";
const describe = (test) => {
  const { state, note, errors = [] } = test.result();
  return [state, note, errors[0]?.message, errors[0]?.actual, test.annotations()[0]?.message].filter(Boolean).join(" ");
};
export default class {
  onTestRunEnd(modules) {
    writeFileSync("report.json", JSON.stringify(modules.map((module) => ({
      file: module.moduleId,
      error: module.errors()[0]?.message,
      tests: Object.fromEntries([...module.children.allTests()].map((test) => [test.name, describe(test)])),
    }))));
  }
}`;

const EXAMPLES = Object.fromEntries(
  blocksOf("docs/cases.md")
    .filter(({ language }) => language === "ts")
    .map(({ text }) => [/^\/\/ (\S+\.test\.ts)\n/.exec(text)[1], text]),
);

/** What the examples take a user to have. The broken one sends `program` in the body, and tries twice. */
const bridge = (broken) => `
export async function renameFunction(url: string, old_name: string, new_name: string, program?: string) {
  const body = JSON.stringify({ old_name, new_name, ${broken ? "program" : ""} });
  const query = program && ${!broken} ? "?program=" + program : "";
  const send = () => fetch(url + "/rename_function" + query, { method: "POST", body });
  return (await send()${broken ? ".catch(send)" : ""}).text();
}`;

function writeExamples(folder, { broken }) {
  const inFolder = Object.entries({ ...EXAMPLES, "bridge.ts": bridge(broken) });
  write(Object.fromEntries(inFolder.map(([name, text]) => [`${folder}/${name}`, text])));
  const server = shellWords(broken ? mutant("skips-nested-routes") : BRIDGE);
  write({ "node_modules/.bin/bridge-mcp-ghidra": `#!/bin/sh\nexec ${server} "$@"\n` }, 0o755);
}

test("the tarball holds each entry and no test, source or tool of the checkout", () => {
  const files = readdirSync(join(project, "node_modules/ghidra-mcp-harness"), { recursive: true }).filter(
    (name) => !name.startsWith("node_modules"),
  );
  const { bin, exports } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
  const entries = [bin, ...Object.values(exports).filter((each) => typeof each === "object")].flatMap(Object.values);
  expect(files).toEqual(expect.arrayContaining(entries.map((path) => path.replace("./", ""))));
  const stray = /\.(test|testkit)\.|(?<!\.d)\.ts$|\/e2e\b|bench\/self|(^|\/)\.|\.(tgz|map|tsbuildinfo)$/;
  expect(files.filter((name) => stray.test(name))).toEqual([]);
});

test("with neither peer installed, the root entry and the schemas load, and the insides do not", async () => {
  const script = `
    const loads = (name, type) => import(name, type && { with: { type } }).then(Object.keys, ({ code }) => code);
    console.log(JSON.stringify({
      root: await loads("ghidra-mcp-harness"),
      schema: await loads("ghidra-mcp-harness/schemas/case.json", "json"),
      vitest: await loads("ghidra-mcp-harness/vitest"),
      msw: await loads("ghidra-mcp-harness/msw"),
      insides: await loads("ghidra-mcp-harness/dist/harness/library/matchers.js"),
    }));`;
  const { stdout } = await execa("node", ["--input-type=module", "--eval", script], { cwd: project });
  expect(JSON.parse(stdout)).toEqual({
    root: ["readCallLog", "startFakeGhidra", "startScriptedModel"],
    schema: ["default"],
    vitest: "ERR_MODULE_NOT_FOUND",
    msw: "ERR_MODULE_NOT_FOUND",
    insides: "ERR_PACKAGE_PATH_NOT_EXPORTED",
  });
});

describe("with vitest and msw", () => {
  beforeAll(async () => {
    // To try the ends of the peer ranges: PACKAGED_PEERS="vitest@3.2.0 msw@2.11.0 @types/node@20" .ci/packaging
    const peers = process.env.PACKAGED_PEERS?.split(" ") ?? ["vitest", "msw", "@types/node"].map(locked);
    const tools = [...peers, locked("typescript")];
    await execa("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", ...tools], { cwd: project });
    write({ "reporter.js": REPORTER });
  });

  test("the docs' examples pass", async () => {
    writeExamples("examples", { broken: false });
    const { exitCode, all, files } = await vitest("examples");
    const outcomes = Object.values(files).flatMap(({ error, tests }) => error ?? Object.values(tests));
    // The reference bridge lists more tools than some model APIs take and gives no hints, which are warnings.
    expect([...new Set(outcomes)]).toEqual([
      "passed",
      expect.stringMatching(/^passed \[catalog\.size\]/),
      expect.stringMatching(/^passed \[tool\.read-hint\]/),
    ]);
    expect(exitCode, all).toBe(0);
    expect(Object.keys(files).sort()).toEqual(Object.keys(EXAMPLES).sort());
    expect(files["conformance.test.ts"].tests).toMatchObject({ "catalog/routes": "passed" });
  });

  test("they compile under strict with every library checked, and wrong uses do not", async () => {
    const wrongUses = [
      'describeSuites("a", { suite: "catalog" });',
      'describeSuites("a", { url: "http://127.0.0.1:1" });',
      'startFakeGhidra({ server: "tcp" });',
      '(await startFakeGhidra()).script("/a", [{ fault: "explode" }]);',
      "(await readCallLog('a'))[0]?.route;",
      "startScriptedModel({ script: [{ call: 1 }] });",
      "mockGhidra({});",
      'expect([]).not.toHaveRequest("/a", { times: "1" });',
    ];
    const strictest = { strict: true, exactOptionalPropertyTypes: true, skipLibCheck: false, noEmit: true };
    write({
      "tsconfig.json": {
        compilerOptions: { ...strictest, module: "nodenext", types: ["node"] },
        include: ["examples"],
      },
      "examples/wrong.ts": `
        import { readCallLog, startFakeGhidra, startScriptedModel } from "ghidra-mcp-harness";
        import { mockGhidra } from "ghidra-mcp-harness/msw";
        import { describeSuites } from "ghidra-mcp-harness/vitest";
        import { expect } from "vitest";
        ${wrongUses.map((line) => `// @ts-expect-error\n${line}`).join("\n")}`,
    });
    const { exitCode, all } = await inProject("tsc");
    expect(exitCode, all).toBe(0);
  });

  test("they fail on a broken bridge, and say why", async () => {
    writeExamples("broken", { broken: true });
    write({ "broken/model.test.ts": EXAMPLES["model.test.ts"].replace('name: "list_strings"', 'name: "other"') });
    const { exitCode, files } = await vitest("broken");
    const outcomes = (file) => Object.values(files[file].tests).join("\n");
    expect(exitCode).toBe(1);
    expect(files["conformance.test.ts"].tests["catalog/routes"]).toMatch(/^failed \[tool\.listed\].*\n {2}rerun /s);
    expect(files["conformance.test.ts"].tests[WHOLE]).toMatch(/^failed .*ended with status 1/s);
    expect(outcomes("socket.test.ts")).toMatch(/^failed Expected 1 request to \/rename_function .* but 2 arrived/);
    expect(outcomes("in-process.test.ts")).toMatch(/^failed .*\[misplaced-parameter\] program is in the body/s);
    expect(outcomes("model.test.ts")).toMatch(/^failed .*not-offered/s);
  });

  const call = { call: "/get_metadata" };
  const forwarded = { ...call, expect: { forwarded: true } };
  const failing = { ...call, expect: { result: { contains: ["never said"] } } };
  const CASES = [
    { id: "mine/passes", shared: true, steps: [forwarded] },
    { id: "mine/stale", shared: true, steps: [forwarded] },
    { id: "mine/warns", shared: true, level: "should", steps: [failing] },
    { id: "mine/known", shared: true, steps: [failing] },
    { id: "mine/skipped", skip: "not built yet", steps: [forwarded] },
    { id: "mine/unproven", steps: [{ rpc: "ping" }], expect: { never: ["/save_program"] } },
  ];
  const entry = (id) => ({ case: id, check: "result.content", tools: ["get_metadata"], reason: "to be mended" });
  const suiteFile = (options) =>
    `import { describeSuites } from "ghidra-mcp-harness/vitest";
    describeSuites("mine", ${JSON.stringify({ cases: ["cases.yaml"], ...(!options.command && { reference: true }), ...options })});`;

  test("only a pass or a warning is green", async () => {
    write({
      "cases.yaml": { cases: CASES },
      "known.yaml": { known: ["mine/known", "mine/stale", "mine/gone"].map(entry) },
      "verdicts/each.test.ts": suiteFile({ baseline: "known.yaml" }),
      "verdicts/all-skipped.test.ts": suiteFile({ grep: "skipped" }),
      "verdicts/none.test.ts": suiteFile({ grep: "no such case" }),
    });
    const { exitCode, files } = await vitest("verdicts");
    expect(exitCode).toBe(1);
    expect(files["each.test.ts"].tests).toEqual({
      "mine/passes": "passed",
      "mine/warns": expect.stringMatching(/^passed \[result\.content\]/),
      "mine/stale": expect.stringMatching(/^failed Stale baseline entry mine\/stale/),
      "mine/known": "skipped known failure: to be mended",
      "mine/skipped": "skipped not built yet",
      "mine/unproven": expect.stringMatching(/^failed Inconclusive: no call of this case reached the plugin/),
      [WHOLE]: expect.stringMatching(/^failed .*Stale baseline entry mine\/gone/s),
    });
    expect(files["all-skipped.test.ts"].tests[WHOLE]).toMatch(/^failed .*No case ran/s);
    expect(files["none.test.ts"].error).toContain("select no case");
  });

  test("a case that is picked runs alone, and a run that is refused does not pass on earlier results", async () => {
    write({ "cases.yaml": { cases: CASES }, "picked.test.ts": suiteFile({ out: "out" }) });
    expect((await vitest("picked", "-t", "mine/passes")).exitCode).toBe(0);
    expect(JSON.parse(readFileSync(join(project, "out/results.json"), "utf8")).summary.total).toBe(1);

    write({ "picked.test.ts": suiteFile({ out: "out", command: ["no-such-bridge"] }) });
    const { files } = await vitest("picked", "-t", "mine/passes");
    expect(files["picked.test.ts"].tests["mine/passes"]).toMatch(/^failed .*no-such-bridge: command not found/);
  });
});
