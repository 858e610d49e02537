import { cpSync, existsSync, rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { commitAll, git } from "../evidence/repository.testkit.ts";
import { withQuickCli } from "./in-process.testkit.ts";
import { BRIDGE, CLI, mutant, NODE, workspace } from "./workspace.testkit.ts";

const [, MUTANTS] = mutant("");
const FORWARDED = "expect: { forwarded: true }";
const FILES = {
  "CHANGELOG.md": "# 1.0\n",
  "src/server.mjs": `import ${JSON.stringify(pathToFileURL(MUTANTS))};\n`,
  "cases.yaml": `cases:
    - { id: mine/read, steps: [{ call: /get_metadata, ${FORWARDED} }] }
    - { id: mine/write, steps: [{ call: /rename_function, args: { old_name: a, new_name: b, program: c }, ${FORWARDED} }] }`,
  "known.yaml":
    "known: [{ case: mine/write, check: wire.misplaced-parameter, tools: [rename_function], reason: Soon }]",
};
const OPTIONS = ["--cases", "cases.yaml", "--baseline", "known.yaml"];
const SERVER = ["--", NODE, "src/server.mjs", "program-in-body"];
const ONE_CASE = ["--cases", "cases.yaml", "--grep", "mine/read"];

function repository() {
  const project = withQuickCli(workspace(FILES));
  commitAll(project.folder);
  return {
    ...project,
    record: (folder, ...flags) =>
      project.cli("evidence", "record", folder, "--release", "1.0", "--file", "evidence.json", ...flags),
    verify: (...flags) => project.cli("evidence", "verify", "evidence.json", "--release", "1.0", ...flags),
    /** Runs `check` while a file is changed. */
    async whileEdited(name, edit, check) {
      const original = project.read(name);
      expect(edit(original)).not.toBe(original);
      project.write(name, edit(original));
      await check();
      project.write(name, original);
    },
  };
}

async function expectRefusal(command, reason) {
  expect(await command).toMatchObject({ exitCode: 1, all: expect.stringContaining(reason) });
}

async function expectSuccess(command) {
  const { exitCode, all } = await command;
  expect(exitCode, all).toBe(0);
  return all;
}

test("evidence of merged shards holds in a fresh CRLF clone with a new changelog, from a subfolder", async () => {
  const project = repository();
  const runShard = (index, out) =>
    project.cli("run", "--source", ".", "--shard", `${index}/2`, "--out", out, ...OPTIONS, ...SERVER);
  await runShard(1, "s1");
  await runShard(2, "s2");
  await expectRefusal(project.record("s1"), "s1 is only shard 1/2");
  await expect(project.cli("report", "s1")).rejects.toThrow("Shard 2/2 is missing");
  await project.whileEdited(
    "src/server.mjs",
    (text) => `${text}// Another commit.\n`,
    () => runShard(2, "later"),
  );
  await expect(project.cli("report", "s1", "later")).rejects.toThrow("differ in the source");
  await expectSuccess(project.cli("report", "s1", "s2", "--out", "merged"));
  await expectSuccess(project.record("merged"));
  expect(JSON.parse(project.read("evidence.json"))).toMatchObject({
    _type: "https://in-toto.io/Statement/v1",
    subject: [{ digest: { sha256: expect.stringMatching(/^[\da-f]{64}$/) } }],
    predicate: {
      release: "1.0",
      binding: { entryPoint: "src/server.mjs" },
      server: { versions: [{ name: expect.any(String), version: expect.any(String) }] },
      ran: { pass: ["mine/read"], known: ["mine/write"] },
      known: [{ case: "mine/write", reason: "Soon" }],
    },
  });

  project.write("CHANGELOG.md", "# 1.0, released\n");
  commitAll(project.folder);
  git(project.folder, "clone", "-c", "core.autocrlf=true", ".", "../clone");
  expect(project.read("../clone/cases.yaml")).toContain("\r\n");
  const verify = ["evidence", "verify", "../evidence.json", "--release", "1.0", "--require", "mine", "--strict"];
  const inClone = { cwd: project.at("../clone/src"), reject: false, all: true };
  expect(await expectSuccess(execa(NODE, [CLI, ...verify, "--run", project.at("merged")], inClone))).toContain(
    "VERIFIED",
  );
});

test("evidence names the snapshot, and holds only while that is unchanged", async () => {
  const { cli, record, verify, write, whileEdited } = repository();
  write("ghidra-harness.yaml", "snapshot: ghidra-snapshot.yaml\n");
  write("ghidra-snapshot.yaml", "format: 1\ntools: { check_tools: { tools: required string } }\n");
  await expectSuccess(cli("run", "--source", "src", "--grep", "snapshot/lists", "--out", "out", ...SERVER));
  expect(await expectSuccess(record("out"))).toMatch(/snapshot +sha256 [\da-f]{12}/);
  await whileEdited(
    "ghidra-snapshot.yaml",
    (text) => text.replace("check_tools", "other"),
    () => expectRefusal(verify(), "ghidra-snapshot.yaml was changed"),
  );
});

test("each kind of tampering is refused with its reason", async () => {
  const project = repository();
  const { record, verify, whileEdited } = project;
  await project.cli("run", "--source", "src", "--out", "out", ...OPTIONS, ...SERVER);
  await expectSuccess(record("out"));
  const recorded = project.read("evidence.json");
  const refusedByBoth = (reason) => async () => {
    await expectRefusal(record("out"), reason);
    await expectRefusal(verify("--run", "out"), reason);
  };
  const append = (text) => `${text}\n# more\n`;

  await whileEdited("src/server.mjs", append, refusedByBoth("Since the run, src/server.mjs was changed."));
  await whileEdited("known.yaml", append, refusedByBoth("Since the run, known.yaml was changed."));
  await whileEdited(
    "out/results.json",
    (text) => text.replace('"status": "known"', '"status": "pass"'),
    refusedByBoth("mine/write is pass there and known by the logs"),
  );
  const log = `out/${project.results("out").cases[0].log}`;
  await whileEdited(log, (text) => text.replace('"GET"', '"PUT"'), refusedByBoth(`${log} was changed after the run`));
  await whileEdited(
    "out/run.json",
    (text) => text.replace("Soon", "Never"),
    refusedByBoth("out/run.json was changed after the run"),
  );
  await expectRefusal(verify("--release", "1.1"), "It is evidence for release 1.0.");
  await whileEdited(
    "evidence.json",
    (text) => text.replace('"release": "1.0"', '"release": "1.1"'),
    () => expectRefusal(verify("--release", "1.1"), "evidence.json was changed after it was recorded"),
  );
  expect(project.read("evidence.json")).toBe(recorded);

  await project.cli("run", "--source", "src", "--out", "filtered", ...ONE_CASE, ...SERVER);
  await expectRefusal(verify("--run", "filtered"), "filtered is not the run that it describes");
  await expectSuccess(record("filtered"));
  await expectRefusal(verify("--require", "mine"), "the run was narrower, and left out mine/write");

  await expect(record("filtered", "--file", "src/server.mjs")).rejects.toThrow("exists, and is not evidence");
  await expect(verify("--run", "nowhere")).rejects.toThrow("holds no run.json");
  rmSync(project.at("evidence.json"));
  const missing = await project.start(["evidence", "verify", "evidence.json", "--release", "1.0"]);
  expect(missing).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("evidence.json: no such file") });
});

test("a failed run is refused whatever its results.json says, and so is one that excuses itself", async () => {
  const project = repository();
  const run = (...flags) => project.cli("run", "--source", "src", "--cases", "cases.yaml", ...flags, ...SERVER);
  await run("--out", "failed");
  await run("--out", "excused", "--baseline", "new.yaml", "--update-baseline");
  cpSync(project.at("excused/results.json"), project.at("failed/results.json"));
  await expectRefusal(project.record("failed"), "By its logs, the run failed: mine/write.");
  await expectRefusal(project.record("excused"), "The run wrote its own baseline.");
  expect(existsSync(project.at("evidence.json"))).toBe(false);
});

test("a run whose source changes under it, or that is interrupted, gives no evidence", async () => {
  const project = repository();
  project.write("src/start.sh", 'echo >>src/touched; [ -n "$HANG" ] && exec sleep 60; exec "$@"');
  const args = ["run", "--source", "src", "--writable", "src", ...ONE_CASE];
  const server = ["--", "sh", "src/start.sh", ...BRIDGE];
  await project.cli(...args, ...server);
  await expectRefusal(project.record(".ghidra-harness"), "During the run, src/touched was added.");

  rmSync(project.at("src/touched"));
  const running = project.start([...args, "--env", "HANG=1", ...server]);
  await expect.poll(() => existsSync(project.at("src/touched")), { timeout: 60_000 }).toBe(true);
  running.kill("SIGINT");
  await running;
  await expectRefusal(project.record(".ghidra-harness"), "It was interrupted");
});

test("a server that does not come from the source needs --allow-unbound, and the evidence says so", async () => {
  const project = repository();
  await project.cli("run", "--source", ".", ...ONE_CASE, "--out", "stand-in");
  await expectRefusal(project.record("stand-in"), "the harness's reference bridge");
  await expectSuccess(project.record("stand-in", "--allow-unbound"));
  expect(await expectSuccess(project.verify("--require", "mine/read"))).toMatch(/UNBOUND .*reference bridge/);
  await expectRefusal(project.verify("--strict"), "The run is unbound");
  await expectRefusal(project.verify(), "The default suite routing: the run had no such case");
});
