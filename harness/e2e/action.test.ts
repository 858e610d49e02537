import { existsSync, readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { startFake } from "../../fake-ghidra/ghidra-mcp/plugin.testkit.ts";
import { shellWords } from "../../reports/plain-text.ts";
import { workflowCommands } from "../../reports/results.testkit.ts";
import { ACTION, EXAMPLE, runner } from "./action.testkit.ts";
import { BRIDGE, CLI, mutant, NODE, workspace } from "./workspace.testkit.ts";

const action = (inputs) => [{ uses: "./", with: inputs }];
const PRINTS_ITS_WORDS = { "ghidra-harness": `printf '<%s>' "$@"` };

test("a failing gate annotates the job, writes its summary and still uploads the report", async () => {
  const artifacts = new Map();
  const job = runner({ artifacts });
  const inputs = { server: shellWords(mutant("logs-to-stdout")), options: "--grep catalog/stdout --server gui" };
  expect(await job.steps(action(inputs))).toBe(1);
  expect(workflowCommands(job.output)).toMatchObject([{ name: "error", title: "catalog/stdout [stdout.json-rpc]" }]);
  expect(job.summary()).toMatch(/## ghidra-harness: FAILED.*WARNING: a call failed/s);
  expect(existsSync(job.project.at(`${artifacts.get("ghidra-harness").path}/report.html`))).toBe(true);

  // Outside GitHub, which is also where these tests put themselves, it does neither.
  expect([process.env.GITHUB_ACTIONS, process.env.GITHUB_STEP_SUMMARY]).toEqual([undefined, undefined]);
  const { all, exitCode } = await job.project.start(["judge", ".ghidra-harness"], {
    GITHUB_STEP_SUMMARY: "no/such/file",
  });
  expect([exitCode, workflowCommands(all)]).toEqual([1, []]);
  expect(all).toContain("The step summary was not written");
});

test("a run that may have seen the user's program is uploaded only on request", async () => {
  const { plugin } = await startFake();
  const server = shellWords([NODE, packagePath("harness/e2e/valid-server.testkit.js"), "tuple"]);
  const options = "--target generic --grep catalog/stdout";
  const uploads = async (inputs) => {
    const artifacts = new Map();
    const job = runner({ artifacts });
    expect(await job.steps(action(inputs)), job.output).not.toBe(2);
    expect(existsSync(job.project.at(".ghidra-harness/report.html")), job.output).toBe(true);
    expect(job.output.includes("upload-program-data")).toBe(artifacts.size === 0);
    return artifacts.size > 0;
  };
  const live = { server: shellWords(BRIDGE), options: `--backend ${plugin.url} --grep routing/get_metadata` };
  expect(await uploads(live)).toBe(false);
  expect(await uploads({ options, server: `${server} firmware.bin` })).toBe(false);
  expect(await uploads({ options, server: `${server} firmware.bin`, "upload-program-data": true })).toBe(true);
  expect(await uploads({ options, server: `${server} \${binary}` })).toBe(true);
});

test("an earlier run below the folder keeps it from being uploaded too", async () => {
  const artifacts = new Map();
  const job = runner({ artifacts, programs: PRINTS_ITS_WORDS });
  job.project.write(".ghidra-harness/run.json", '{"madeUp": true}');
  job.project.write(".ghidra-harness/rerun/run.json", "{}");
  expect([await job.steps(action({ server: "a" })), artifacts.size]).toEqual([0, 0]);
});

test("inputs are split into words, and nothing in them is expanded or run", async () => {
  expect(ACTION.runs.steps.filter(({ run }) => run?.includes("${{"))).toEqual([]);
  const job = runner({ programs: PRINTS_ITS_WORDS });
  const server = `'my server' $(touch a) \`touch b\`; "" * ~ $HOME >c`;
  expect(await job.steps(action({ server, options: '--env "A=b c"\n--jobs 1\n', out: "$(touch d) e" }))).toBe(0);
  expect(job.output.trim()).toBe(
    "<run><--out><$(touch d) e><--env><A=b c><--jobs><1><--><my server><$(touch><a)><`touch><b`;><><*><~><$HOME><>c>",
  );
  expect(readdirSync(job.project.folder)).toEqual([]);
});

test.each([
  [{}, "Give the input server"],
  [{ server: " \n" }, "Give the input server"],
  [{ server: "a 'b" }, "quote that is not closed"],
  [{ server: "a", shard: "1/2\nstarted=true" }, "as in 2/4"],
  [{ merge: "shards" }, "holds no shard"],
  [{ merge: "shards", server: "a" }, "A merge runs nothing"],
])("the inputs %j are refused", async (inputs, why) => {
  const job = runner({ programs: PRINTS_ITS_WORDS });
  expect(await job.steps(action(inputs))).toBe(2);
  expect(workflowCommands(job.output)).toMatchObject([{ name: "error", message: expect.stringContaining(why) }]);
});

test.each([
  ["github-hosted", 1, "sudo -n sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"],
  ["self-hosted", 1, ""],
  ["github-hosted", 0, ""],
])("a %s runner whose AppArmor restriction is %i", async (RUNNER_ENVIRONMENT, setting, output) => {
  const job = runner({ env: { RUNNER_ENVIRONMENT }, programs: { sysctl: `echo ${setting}`, sudo: 'echo sudo "$@"' } });
  expect(await job.steps(action({ "install-only": true }))).toBe(0);
  expect(job.output.trim()).toEqual(output);
});

test.each([
  [{ server: "a" }, 2],
  [{ "install-only": true }, 2],
  [{ server: "a", options: "--quick --no-namespaces" }, 0],
])("on a runner that has no namespaces, the inputs %j end in %i", async (inputs, status) => {
  const withNoLauncher = `[ "$1" != doctor ] || PATH=/none exec ${shellWords([NODE, CLI])} doctor`;
  const job = runner({ programs: { "ghidra-harness": withNoLauncher } });
  expect(await job.steps(action(inputs))).toBe(status);
  const error = { name: "error", message: expect.stringContaining("Install util-linux") };
  expect(workflowCommands(job.output)).toMatchObject(status ? [error] : []);
});

test("the example workflow goes from shards to verified evidence, each job in a checkout of its own", async () => {
  const { folder: checkout } = workspace({
    "server/main.js": `import(${JSON.stringify(pathToFileURL(BRIDGE[1]))});\n`,
    "ghidra-harness.yaml": "suite: [catalog]\n",
  });
  await execa("sh", ["-c", "git init -q && git add ."], { cwd: checkout });
  const artifacts = new Map();
  const passed = async (name, context) => {
    const job = runner({ checkout, artifacts, env: { GITHUB_REF_NAME: "v1.0.0" } });
    expect(await job.steps(EXAMPLE.jobs[name].steps, context), job.output).toBe(0);
    return job;
  };
  const whole = (await passed("gate")).project.statuses();
  artifacts.clear();
  for (const shard of EXAMPLE.jobs.shard.strategy.matrix.shard) await passed("shard", { "matrix.shard": shard });
  const merge = await passed("merge");
  expect(merge.project.statuses()).toEqual(whole);
  expect(merge.summary()).toContain("## ghidra-harness: PASSED");
  await passed("release");
});
