// Benchmarks with no fake behind the server. `task` compiles its fixture, so these need a C compiler.

import { pathToFileURL } from "node:url";
import { beforeEach, expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { benchMarkdown } from "../../reports/bench-markdown.ts";
import { scenariosView } from "../../reports/html/bench-view.ts";
import { shellWords } from "../../reports/plain-text.ts";
import { NODE, onAnyMachine, workspace } from "./workspace.testkit.ts";

const built = (name) => packagePath("dist/fixtures/in-memory-ghidra", name);
const SERVER = [NODE, built("main.js")];

let project: ReturnType<typeof workspace>;
beforeEach(() => {
  project = workspace();
});

async function bench(args, env = {}) {
  const usual = ["bench", "--out", "out", "--rounds", "1", "--allow-writes", ...onAnyMachine()];
  const { exitCode, stdout, all } = await project.start([...usual, ...args], env);
  const receipt = JSON.parse(project.read("out/receipt.json"));
  return { exitCode, stdout, all, receipt, first: receipt.scenarios[0] };
}

function scenarioFile(scenario) {
  project.write("mine.yaml", JSON.stringify({ scenarios: [{ id: "mine", ...scenario }] }));
  return "mine.yaml";
}

/** The in-memory server with other parts. It also loads the slow fixture, as two functions at places of its own. */
function serverWith(parts) {
  const url = (name) => JSON.stringify(pathToFileURL(built(name)).href);
  project.write(
    "server.mjs",
    `import { spawn } from "node:child_process";
    import { setTimeout as sleep } from "node:timers/promises";
    import { Project } from ${url("project.js")};
    import { runInMemoryGhidra } from ${url("server.js")};
    let backend, calls = 0;
    const launch = () => {
      backend?.kill();
      backend = spawn("sh", ["-c", "read _", "analyzeHeadless"], { stdio: ["pipe", "ignore", "ignore"] });
    };
    const { open } = Project.prototype;
    Project.prototype.open = function (path) {
      launch();
      const session = open.call(this, path.replace("slow-decompile.so", "other.elf"));
      if (!path.endsWith(".so")) return session;
      const [slow, small] = session.program.functions.filter((each) => !each.failsToDecompile);
      [slow.name, small.name] = ["slow_function", "small_function"];
      return session;
    };
    const slowly = async (call, run) => {
      const result = run(call);
      if (/decompile/.test(call.name)) await sleep(/slow_function\\(/.test(JSON.stringify(result)) ? 5000 : 300);
      return result;
    };
    runInMemoryGhidra(process.argv.slice(2), { ${parts} });`,
  );
  return ["--target", "generic", "--", NODE, "server.mjs"];
}

test.each(["default", "prose", "grouped"])("what needs no script runs on a server in the %s style", async (style) => {
  const ids = ["cold-start", "catalog", "latency", "overlap", "large-result", "soak"];
  const server = ["--target", "generic", "--", ...SERVER, `--style=${style}`];
  const { exitCode, all, stdout, receipt } = await bench([...ids, "--repeat", "2", ...server]);
  expect(exitCode, all).toBe(3);
  const outcomes = receipt.scenarios.map(({ notRun, medians }) => notRun ?? medians.candidate);
  const [measured, scripted] = [
    { wallMs: expect.any(Number), backendRequests: null },
    expect.stringMatching(/no fake/),
  ];
  expect(outcomes).toMatchObject([measured, measured, measured, scripted, scripted, measured]);
  expect(stdout.match(/Not run:/g)).toHaveLength(2);
  for (const text of [stdout, project.read("out/report.html")]) {
    expect(text).toContain("own Ghidra");
    expect(text).not.toContain("a fake of");
  }
});

test("a server that was asked for no program has nothing known behind it, and an old receipt claims nothing", async () => {
  const { exitCode, stdout, receipt } = await bench(["catalog", "--target", "generic", "--", ...SERVER]);
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining("behind it: nothing known")]);
  delete receipt.servers.candidate.behind;
  expect(benchMarkdown(receipt)).toContain("behind it: not recorded");
  expect(scenariosView(receipt, 0).facts).toContainEqual(["behind it", "not recorded"]);
});

test("--plugin is started in the place of the fake", async () => {
  const plugin = shellWords([NODE, "-e", "net.createServer().listen(process.argv[1], '127.0.0.1')", `\${port}`]);
  const { exitCode, all, receipt } = await bench(["latency", "--repeat", "2", "--plugin", plugin, "--", ...SERVER]);
  expect([exitCode, receipt.servers.candidate.behind.kind], all).toEqual([0, "plugin"]);
});

test("a role that the server lacks is not run, and meets no budget", async () => {
  project.write("target.yaml", "name: mine\nextends: generic\nanswers: { tools: { set_comment: { role: none } } }");
  const { exitCode, first } = await bench([
    "soak",
    "--budget",
    "p99Ms=999",
    "--target",
    "target.yaml",
    "--",
    ...SERVER,
  ]);
  expect(exitCode).toBe(3);
  expect(first).toMatchObject({
    notRun: expect.stringContaining("no tool has the role set-comment"),
    budgets: [{ status: "undecided" }],
  });
});

test.each([
  ["an error", '{ content: [{ type: "text", text: "Could not decompile it" }] }', "step 1 failed"],
  ["another function", '{ content: [{ type: "text", text: "int other(void) {}" }] }', "step 1 did not show"],
])("a measured call that returns %s is no measurement", async (_, result, reason) => {
  const file = scenarioFile({ repeat: 20, steps: [{ role: "decompile" }] });
  const server = serverWith(`deliver: (result, name) => (/decompile/.test(name) && ++calls > 10 ? ${result} : result)`);
  const { exitCode, first } = await bench([file, ...server]);
  expect([exitCode, first.medians.candidate, first.attempts[0].reason]).toEqual([
    1,
    null,
    expect.stringContaining(reason),
  ]);
});

test("a session id and a path do not make equal servers differ", async () => {
  const file = scenarioFile({ steps: [{ role: "function" }] });
  serverWith(`select(project, id) {
    const session = project.find(id);
    backend.id = session.id;
    return session;
  },
  deliver: (result) => ({ ...result, _meta: { id: backend.id, home: process.env.HOME } })`);
  const text = project.read("server.mjs").replace("if (!path", "session.id = crypto.randomUUID(); if (!path");
  project.write("server.mjs", text);
  const server = [NODE, "server.mjs", "--style=prose"];
  const { first, all } = await bench([file, "--target", "generic", "--baseline", shellWords(server), "--", ...server]);
  expect(first.comparison, all).toMatchObject({ pairs: 1, differences: [] });
});

test.each([
  ["keeps", "", 0],
  ["replaces", "cancel: launch", 2],
])("task counts the restarts of a server that %s its backend at a cancellation", async (_, part, restarts) => {
  const { exitCode, all, first } = await bench(["task", ...serverWith(`perform: slowly, ${part}`)]);
  expect([exitCode, first.medians.candidate?.backendRestarts], all).toEqual([0, restarts]);
});

test("task has no figures if nothing was slow enough to cancel", async () => {
  const { exitCode, first } = await bench(["task", ...serverWith("")]);
  expect([exitCode, first.attempts[0].reason]).toEqual([1, expect.stringContaining("before it could be cancelled")]);
});

test("task is not run without a compiler", async () => {
  project.write("bin/cc", "#!/bin/sh\nexit 127", 0o755);
  const PATH = `${project.at("bin")}:${process.env.PATH}`;
  const { exitCode, first } = await bench(["task", "--target", "generic", "--", ...SERVER], { PATH });
  expect([exitCode, first.notRun, first.attempts]).toEqual([3, expect.stringContaining("cc"), []]);
});
