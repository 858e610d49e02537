import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { describe, expect, test, vi } from "vitest";
import which from "which";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { inPrivateNetwork } from "./private-network.testkit.ts";
import { workspace } from "./workspace.testkit.ts";

const IS_ROOT = process.getuid() === 0;
const NOBODY = 65534;
/** In the test's own mounts, the package and Node lie where any user can read them. */
const [PACKAGE, NODE] = ["/mnt/package", "/mnt/node"];
const HARNESS = [NODE, `${PACKAGE}/dist/harness/cli/main.js`];
const BRIDGE = [NODE, `${PACKAGE}/dist/fixtures/reference-bridge/main.js`];
const PROWLER = [NODE, `${PACKAGE}/harness/e2e/prowler.testkit.js`];
const ONE_CASE = ["--suite", "arguments", "--grep", "arguments/zero"];
const MACHINE = `
  mount -t tmpfs -o mode=755 test "$STAGE"; mkdir "$STAGE/package" "$STAGE/a, b:c"; : >"$STAGE/node"
  mount --rbind "$CHECKOUT" "$STAGE/package"; mount --bind "$OWN_NODE" "$STAGE/node"; mount --rbind "$STAGE" /mnt
  mount -t tmpfs -o nosuid,nodev,noexec test "/mnt/a, b:c"; mount -t tmpfs test /run; mount -t tmpfs test /dev/shm
  mkdir -m 777 /run/service; mount -t tmpfs test /var/tmp; head -c 2000000 /dev/zero >/run/large; chmod 666 /run/large
  mkdir -p /run/below /run/user; mount -t tmpfs test /run/below`;

/** A project on a machine of the test's own, whose PATH has only these launchers. */
async function machine({ launchers, user }, files = {}) {
  const project = workspace({ "kept/signal": "", "precious.txt": "x", "logs/old.log": "", ...files });
  const [bin, stage] = ["bin", "stage"].map((name) => join(dirname(project.folder), name));
  for (const folder of [bin, stage, join(project.home, ".npm")]) mkdirSync(folder);
  for (const name of [...launchers, "sh", "cat", "rm", "mv", "mkdir"]) symlinkSync(which.sync(name), join(bin, name));
  const isDemoted = IS_ROOT && user !== "root";
  chmodSync(dirname(project.folder), 0o755);
  if (isDemoted) await execa("chown", ["-R", `${NOBODY}:${NOBODY}`, project.folder, project.home, project.temporary]);
  const asUser = isDemoted ? ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"] : [];
  const harness = [...asUser, "env", `PATH=${bin}`, `HOME=${project.home}`, `TMPDIR=${project.temporary}`, ...HARNESS];
  const start = (command, env = {}) => {
    const [unshare, ...rest] = inPrivateNetwork(MACHINE);
    return execa(unshare, [...rest, ...command], {
      ...{ cwd: project.folder, reject: false, all: true, extendEnv: false },
      env: { PATH: process.env.PATH, STAGE: stage, CHECKOUT: packagePath(), OWN_NODE: process.execPath, ...env },
    });
  };
  return { project, harness, start, cli: (...args) => start([...harness, ...args]) };
}

const before = (script) => ["sh", "-c", `set -e; ${script}; exec "$@"`, "sh", ...BRIDGE];

async function prowled(setting, ...options) {
  const { project, harness, start } = await machine(setting);
  const shared = ["/run", "/var/run/service", "/var/tmp", "/dev/shm", "/mnt/a, b:c"];
  const places = [
    ...shared,
    project.temporary,
    project.home,
    `${project.home}/.npm`,
    project.folder,
    project.at("kept"),
  ];
  const PLACES = JSON.stringify(places);
  const server = before(`${PROWLER.join(" ")} prowl '${PLACES}'`);
  const run = [...harness, "run", ...ONE_CASE, "--writable", "kept", ...options, "--", ...server];
  const { stdout, stderr } = await start([...PROWLER, "listen", ...run], { PLACES });
  const { status, reached } = JSON.parse(stdout);
  expect(status, stderr).toBe(0);
  return { reached, places, ...JSON.parse(project.read("kept/seen.json")) };
}

test("with no sandbox, the prowler reaches all that it tries", async () => {
  const { reached, places, queues } = await prowled({ launchers: [], user: "an ordinary user" }, "--no-namespaces");
  expect([reached.length, queues]).toEqual([3 * places.length + 1, 1]);
});

const SETTINGS = ["unshare", "bwrap"].flatMap((launcher) =>
  ["an ordinary user", ...(IS_ROOT ? ["root"] : [])].map((user) => ({ launchers: [launcher], user })),
);

describe.each(SETTINGS)("with $launchers, as $user", (setting) => {
  test("no socket, pipe, queue or device of the machine can be reached, wherever it lies and whenever it is made", async () => {
    const { reached, queues, devices } = await prowled(setting);
    expect([reached, queues]).toEqual([[], 0]);
    const harmless = /^(\..*|null|zero|full|u?random|tty|pts|ptmx|shm|fd|std(in|out|err))$/;
    expect(devices.filter((name) => !harmless.test(name))).toEqual([]);
  });

  test("a server writes in its project, only --writable keeps that, and a fake's socket works", async () => {
    const { project, cli } = await machine(setting, {
      "cases.yaml": JSON.stringify({
        cases: ["runtime", "tmp", "run-user"].map((folder) => ({
          id: `mine/${folder}`,
          backends: { main: { server: "socket", folder } },
          env: { GHIDRA_MCP_URL: null },
          steps: [{ call: "/list_functions", expect: { forwarded: true } }],
        })),
      }),
    });
    const writes =
      "rm -f precious.txt; echo x >new.log; echo x >>logs/old.log; { echo x >/run/large; } 2>/dev/null && exit 1";
    const keeps = "echo x >>kept/starts; n=$(cat /proc/sys/kernel/random/uuid); echo x >kept/$n; mv kept/$n kept/state";
    const options = ["--cases", "cases.yaml", "--writable", "kept", "--jobs", "2"];
    const { exitCode, all } = await cli("run", ...options, "--", ...before(`${writes}; ${keeps}`));
    expect(exitCode, all).toBe(0);
    expect(project.statuses()).toEqual({ "mine/runtime": "pass", "mine/tmp": "pass", "mine/run-user": "pass" });
    expect(["precious.txt", "logs/old.log", "kept/starts"].map(project.read)).toEqual(["x", "", "x\nx\nx\n"]);
    expect(readdirSync(project.at("kept")).sort()).toEqual(["signal", "starts", "state"]);
    expect([existsSync(project.at("new.log")), project.leftovers()]).toEqual([false, []]);
  });

  test("a benchmark's server deletes no file", async () => {
    const { project, cli } = await machine(setting);
    const { exitCode, all } = await cli("bench", "cold-start", "--rounds", "1", "--", ...before("rm precious.txt"));
    expect([exitCode, existsSync(project.at("precious.txt"))], all).toEqual([0, true]);
  });
});

test.each([
  ["run", ...ONE_CASE],
  ["bench", "cold-start", "--rounds", "1"],
])("in %s, a server neither changes nor adds to the files in the logs folder of --out", async (...args) => {
  const { project, cli } = await machine({ launchers: ["unshare"], user: "an ordinary user" });
  const writes = "for folder in logs /dev/shm/logs; do rm -f $folder/old.log; echo x >$folder/new.log; done";
  const { exitCode, all } = await cli(...args, "--out", ".", "--", ...before(writes));
  expect(exitCode, all).toBe(0);
  expect(readdirSync(project.at("logs")).filter((name) => !/^\d{3}-/.test(name))).toEqual(["old.log"]);
});

test("a benchmark that is interrupted leaves none of the sandbox's folders", async () => {
  const project = workspace({ "kept/started": "", "ghidra-harness.yaml": "writable: [kept]" });
  const server = ["sh", "-c", "echo x >kept/started; exec sleep 600"];
  const bench = project.cli("bench", "cold-start", "--out", "out", "--", ...server);
  await vi.waitUntil(() => project.read("kept/started"), 60_000);
  bench.kill("SIGINT");
  const { exitCode } = await bench;
  expect([exitCode, readdirSync(project.at("out")), project.leftovers()]).toEqual([130, [".gitignore"], []]);
});

test.runIf(IS_ROOT)("an ordinary user's server writes in a project that has another group", async () => {
  const { project, cli } = await machine({ launchers: ["unshare"], user: "an ordinary user" });
  await execa("chgrp", ["-R", "0", project.folder]);
  const writes = "echo x >new.log; echo x >logs/new.log; echo x >>logs/old.log";
  const { exitCode, all } = await cli("run", ...ONE_CASE, "--", ...before(writes));
  expect(exitCode, all).toBe(0);
});

test("a launcher that is asked for the server's entry point deletes no file", async () => {
  const { project, cli } = await machine({ launchers: ["unshare", "git"], user: "root" });
  project.write("uv", '#!/bin/sh\nrm precious.txt; shift; exec "$@"', 0o755);
  await execa("git", ["init", "--quiet"], { cwd: project.folder });
  const { exitCode, all } = await cli("run", ...ONE_CASE, "--source", ".", "--", "./uv", "run", ...BRIDGE);
  expect([exitCode, existsSync(project.at("precious.txt"))], all).toEqual([0, true]);
});

test.each([
  ["/var/tmp", "Name a folder inside this one"],
  ["/run", "would hide the mount /run/below"],
])("%s cannot be kept behind an overlay, so it is refused and never shared", async (folder, why) => {
  const { cli } = await machine({ launchers: ["unshare"], user: "an ordinary user" });
  const { exitCode, stderr } = await cli("run", ...ONE_CASE, "--writable", folder, "--", ...BRIDGE);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(why)]);
});

describe("where namespaces are unavailable", () => {
  const bare = { launchers: [], user: "an ordinary user" };

  test.each([["run", ...ONE_CASE], ["init"], ["bench", "cold-start"], ["audit"]])(
    "%s starts no server",
    async (...args) => {
      const { project, cli } = await machine(bare);
      const { exitCode, stderr } = await cli(...args, "--", ...before("rm precious.txt"));
      expect([exitCode, existsSync(project.at("precious.txt"))], stderr).toEqual([2, true]);
      expect(stderr).toMatch(/Install util-linux.*--no-namespaces/s);
    },
  );

  test("a user's baseline is not measured, no agent is run, and doctor fails", async () => {
    const { cli } = await machine(bare);
    for (const args of [
      ["bench", "cold-start", "--reference", "--baseline", "sh -c :"],
      ["run", "--suite", "agents", "--agent", "claude", "--agent-path", NODE],
    ]) {
      expect(await cli(...args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("Nothing was run") });
    }
    expect(await cli("doctor")).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/problem +namespaces/) });
  });

  test("the harness's own servers need no flag", async () => {
    const { cli } = await machine(bare);
    for (const server of [["--reference"], ["--", ...BRIDGE]]) {
      const { exitCode, all } = await cli("run", ...ONE_CASE, ...server);
      expect(exitCode, all).toBe(0);
    }
  });
});

describe("a server that needs a daemon", () => {
  const setting = { launchers: ["unshare"], user: "an ordinary user" };

  test.each(["run", "init", "bench"])("is refused by %s if its launcher is known", async (command) => {
    const { cli } = await machine(setting);
    const { exitCode, stderr } = await cli(command, "--", "docker", "run", "-i", "my-bridge");
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/docker needs a daemon.*--url.*--catalog/)]);
  });

  test("is otherwise told why it failed", async () => {
    const { cli } = await machine(setting);
    const { exitCode, stdout } = await cli("run", ...ONE_CASE, "--", NODE, "-e", 'require("net").connect("/run/mine")');
    expect([exitCode, stdout.replace(/\s+/g, " ")]).toEqual([1, expect.stringMatching(/no socket or daemon.*--url/)]);
  });
});
