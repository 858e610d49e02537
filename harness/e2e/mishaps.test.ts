import { existsSync, readdirSync } from "node:fs";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import { RunFolder } from "../store/run-folder.ts";
import { withQuickCli } from "./in-process.testkit.ts";
import { CLI, NODE, workspace } from "./workspace.testkit.ts";

const ONE_CASE = ["--reference", "--suite", "routing", "--server", "gui", "--grep", "routing/get_version"];
const MOUNT_NAMESPACE = ["--user", "--map-root-user", "--mount"];

/** Runs a script in `small`, a disk of its own, where `fill` takes all the space that is left. */
function onSmallDisk({ folder }, script) {
  const setup = `mkdir small; mount -t tmpfs -o size=2m small small; cd small
    fill() { cat /dev/zero > filler 2> /dev/null; }
    harness() { "$NODE" "$CLI" "$@"; echo "status $?" >&2; }`;
  const options = { cwd: folder, env: { NODE, CLI }, reject: false, all: true };
  return execa("unshare", [...MOUNT_NAMESPACE, "sh", "-c", `set -e; ${setup}; set +e; ${script}`], options);
}

test.concurrent("a full disk leaves a baseline whole, and a run that cannot pass", async (context) => {
  // It fills one page of memory, which the rewrite, with its `format`, outgrows.
  const entry = "known:\n  - { case: routing/list_functions, check: request.once, reason: ";
  const project = workspace({ "known.yaml": `${entry.padEnd(4093, "x")} }\n` }, context);
  const { stderr } = await onSmallDisk(
    project,
    `cp ../known.yaml .; fill
    harness run ${ONE_CASE.join(" ")} --out ../out --baseline known.yaml --update-baseline
    cmp known.yaml ../known.yaml >&2; ls -A >&2
    harness judge ../out`,
  );
  expect(stderr).toMatch(/known.yaml: cannot be written, as the disk is full.*\nstatus 3\nfiller\nknown.yaml\n/);
  expect(stderr).toMatch(/interrupted before it had finished.*\nstatus 3$/);
  expect(existsSync(project.at("out/results.json"))).toBe(false);
});

test.concurrent("a full disk leaves no stump that is in the next attempt's way", async (context) => {
  const { stderr } = await onSmallDisk(
    workspace({}, context),
    `fill; harness run ${ONE_CASE.join(" ")}; harness init; harness fixture pe32; find . -type f >&2
    harness --version > version`,
  );
  expect(stderr.match(/^status.*|^\.\/.*/gm)).toEqual(["status 3", "status 3", "status 3", "./filler", "status 3"]);
  expect(stderr).toContain("standard output: cannot be written, as the disk is full");
});

test("a copy of a run passes only once it is complete", async () => {
  const project = withQuickCli(workspace());
  await project.cli("run", ...ONE_CASE, "--out", "whole");
  expect((await project.cli("report", "whole", "--out", "copy")).exitCode).toBe(0);
  const manifest = JSON.parse(project.read("whole/run.json"));
  project.write("whole/run.json", JSON.stringify({ ...manifest, seal: undefined, unfinished: "1" }));
  await expect(project.cli("report", "whole", "--out", "copy")).rejects.toThrow("interrupted before it had finished");
  expect(readdirSync(project.at("copy")).sort()).toEqual([".gitignore", "logs", "run.json"]);
});

test("a run whose folder was taken over, from where the lock does not reach, judges and saves nothing more", async () => {
  const project = workspace();
  const manifest = { harness: "1", sessions: [] };
  const [first, second] = [new RunFolder(project.folder), new RunFolder(project.folder)];
  first.begin(manifest, []);
  second.begin(manifest, []);
  await expect(first.readSession({ name: "1-a" })).rejects.toThrow("replaced or removed during the run");
  expect(() => first.saveManifest(manifest, [])).toThrow("replaced or removed during the run");
  second.saveManifest(manifest, []);
  expect(JSON.parse(project.read("run.json"))).toEqual(manifest);
});

test.concurrent("Ctrl-C while a fixture is compiled leaves no temporary folder", async (context) => {
  const project = workspace({}, context);
  project.write("bin/cc", `#!/bin/sh\necho $$ > "${project.at("pid")}"\nexec sleep 600\n`, 0o755);
  const fixture = project.start(["fixture", "slow-decompile"], { PATH: `${project.at("bin")}:${process.env.PATH}` });
  const compiler = await vi.waitUntil(() => existsSync(project.at("pid")) && Number(project.read("pid")), 60_000);
  for (const pid of [fixture.pid, compiler]) process.kill(pid, "SIGINT");
  expect([(await fixture).exitCode, project.leftovers()]).toEqual([130, []]);
});

test("of the steps that share an either, one has to meet its expectations", async () => {
  const step = (text) => ({ call: "/list_functions", either: "one", expect: { result: { contains: [text] } } });
  const cases = [
    { id: "mine/one", shared: true, steps: [step("no such text"), step("functions")] },
    { id: "mine/none", shared: true, steps: [step("no such text"), step("nor this")] },
  ];
  const project = workspace({ "mine.yaml": JSON.stringify({ cases }) });
  await project.cli("run", "--cases", "mine.yaml");
  expect(project.statuses()).toEqual({ "mine/one": "pass", "mine/none": "fail" });
});
