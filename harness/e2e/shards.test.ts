import { cpSync, readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { withQuickCli } from "./in-process.testkit.ts";
import { BRIDGE, mutant, workspace } from "./workspace.testkit.ts";

const READ = "steps: [{ call: /get_metadata, expect: { forwarded: true } }]";
const WRITE =
  "{ call: /rename_function, args: { old_name: a, new_name: b, program: other.elf }, expect: { forwarded: true } }";
const CASES = `cases:
  - { id: mine/first, shared: true, ${READ} }
  - { id: mine/known, steps: [${WRITE}] }
  - { id: mine/second, shared: true, ${READ} }
  - { id: mine/skipped, skip: not today, ${READ} }
  - { id: other/alone, ${READ} }`;

const withoutTimes = (results) => ({ ...results, cases: results.cases.map(({ ms: _, ...result }) => result) });

async function runShards(project, total, ...args) {
  const runs = [];
  for (let index = 1; index <= total; index += 1) {
    runs.push(await project.cli("run", "--shard", `${index}/${total}`, "--out", `s${index}`, ...args));
  }
  return runs;
}

test("merged shards equal the whole run, with its baseline, its skip and an empty shard", async () => {
  const project = withQuickCli(workspace({ "cases.yaml": CASES }));
  const options = ["--cases", "cases.yaml", "--baseline", "known.yaml"];
  const server = ["--", ...mutant("program-in-body")];
  await project.cli("run", ...options, "--update-baseline", "--out", "whole", ...server);
  const whole = project.results("whole");
  expect(whole.summary).toMatchObject({ pass: 3, known: 1, skip: 1 });

  const shards = await runShards(project, 4, ...options, ...server);
  expect(shards.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 3]);
  expect(shards[1].all).toContain("Running 1 case, shard 2/4, on");
  const merge = await project.cli("report", "s3", "s1", "s4", "s2");
  expect(merge.exitCode, merge.all).toBe(0);
  expect(withoutTimes(project.results())).toEqual(withoutTimes(whole));
  expect(readdirSync(project.at(".ghidra-harness/logs"))).toEqual(readdirSync(project.at("whole/logs")));

  rmSync(project.at("whole/results.json"));
  await project.cli("report", "whole", "--out", "copy");
  await project.cli("report", "whole");
  expect([project.results("copy"), project.results("whole")]).toEqual([whole, whole]);
});

test("a shard that is missing, repeated, of another run, edited or unfinished is refused by name", async () => {
  const project = withQuickCli(workspace({ "cases.yaml": CASES }));
  const options = ["--cases", "cases.yaml"];
  await runShards(project, 2, ...options);
  await project.cli("run", ...options, "--shard", "2/2", "--grep", "other/", "--out", "filtered");
  const altered = (name, file, change) => {
    cpSync(project.at("s2"), project.at(name), { recursive: true });
    project.write(`${name}/${file}`, change(project.read(`s2/${file}`)));
  };
  const { log } = project.results("s2").cases[0];
  altered("edited", log, (text) => text.replace('"ms":', '"ms":1'));
  altered("unfinished", "run.json", (text) => JSON.stringify({ ...JSON.parse(text), seal: undefined }));

  const refusals = [
    [["s1"], "Shard 2/2 is missing"],
    [["s1", "s2", "s1"], "Shard 1/2 is repeated: s1, s1"],
    [["s1", "filtered"], "filtered and s1 are not of one run: they differ in their cases"],
    [["s1", "edited"], `edited/${log} was changed after the run`],
    [["s1", "unfinished"], "unfinished: no run finished here"],
    [["s1", "s2", "--out", "s2/"], "holds one of the shards"],
  ];
  for (const [args, reason] of refusals) {
    await expect(project.cli("report", ...args)).rejects.toThrow(reason);
  }
  expect(readdirSync(project.folder)).not.toContain(".ghidra-harness");
});

test("shards of two servers are refused, though both were started by one command", async () => {
  const serverIs = (path) => `await import(${JSON.stringify(path)});`;
  const project = withQuickCli(workspace({ "cases.yaml": CASES, "server.mjs": serverIs(BRIDGE[1]) }));
  const run = (index) =>
    project.cli(
      "run",
      "--cases",
      "cases.yaml",
      "--shard",
      `${index}/2`,
      "--out",
      `s${index}`,
      "--",
      BRIDGE[0],
      "server.mjs",
    );
  await run(1);
  await run(2);
  expect((await project.cli("report", "s1", "s2", "--out", "same")).exitCode).toBe(0);
  project.write("server.mjs", `${serverIs(BRIDGE[1])} // Changed.`);
  await run(2);
  await expect(project.cli("report", "s1", "s2")).rejects.toThrow(/not of one run.*server/);
});

test.each([
  ["only some cases", "$BREAK", { fail: 2, pass: 2 }],
  ["any case", "always", { fail: 1, inconclusive: 3 }],
])("shards come out as the whole run does on a server that cannot start for %s", async (_, condition, summary) => {
  const project = withQuickCli(
    workspace({
      "cases.yaml": `cases:
      - { id: mine/a, ${READ} }
      - { id: mine/b, env: { BREAK: yes please }, ${READ} }
      - { id: mine/c, env: { BREAK: yes please }, ${READ} }
      - { id: mine/d, ${READ} }`,
    }),
  );
  const args = ["--cases", "cases.yaml", "--", "sh", "-c", `[ -z "${condition}" ] && exec "$@"`, "sh", ...BRIDGE];
  await project.cli("run", "--out", "whole", ...args);
  await runShards(project, 2, ...args);
  expect((await project.cli("report", "s1", "s2")).exitCode).toBe(1);
  expect(project.results().summary).toMatchObject(summary);
  expect(project.statuses()).toEqual(project.statuses("whole"));
});
