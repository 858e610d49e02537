import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { inPrivateNetwork } from "./private-network.testkit.ts";
import { BRIDGE, CLI, NODE, workspace } from "./workspace.testkit.ts";

const ONE_CASE = ["--suite", "arguments", "--grep", "arguments/zero"];
const WITH_DAEMON = ["sh", "-c", '(setsid sleep 600 >/dev/null 2>&1 &); touch started; exec "$@"', "sh"];

/** Runs the harness in namespaces of the test's own, so that a server that it does not isolate is still isolated. */
function runApart(project, script, ...args) {
  const [command, ...prefix] = inPrivateNetwork();
  const env = { HARNESS: CLI, NODE };
  return execa(command, [...prefix, "sh", "-c", script, "sh", ...args], { cwd: project.folder, env, reject: false });
}

test("a real plugin is out of a server's reach, and without namespaces it stops the run", async () => {
  const project = workspace();
  for (const name of ["ghidra-mcp", "seen"]) mkdirSync(project.at(name));
  const visits = [];
  const [socket, port] = [project.at("ghidra-mcp/ghidra-1.sock"), 0].map((address) => {
    const plugin = createServer((connection) => visits.push(connection.destroy()));
    onTestFinished(() => void plugin.close());
    return address ? plugin.listen(address) : plugin.listen(0, "127.0.0.1");
  });
  await once(port, "listening");
  const prowl = `for (const to of [${port.address().port}, ${JSON.stringify(socket.address())}])
    require("net").connect(to).on("error", () => require("fs").appendFileSync("seen/misses", "x"))`;
  const server = ["sh", "-c", '"$1" -e "$0"; exec "$@"', prowl, ...BRIDGE];
  const env = { XDG_RUNTIME_DIR: project.folder };

  expect((await project.start(["run", ...ONE_CASE, "--writable", "seen", "--", ...server], env)).exitCode).toBe(0);
  expect([project.read("seen/misses"), visits]).toEqual(["xx", []]);

  const refused = await project.start(["run", ...ONE_CASE, "--no-namespaces", "--", "true"], env);
  expect(refused.exitCode).toBe(2);
  expect(refused.stderr).toContain("A real Ghidra plugin is listening");
});

test("without namespaces the run says so, skips fixed ports, and still ends a detached process", async () => {
  const project = workspace({
    "cases.yaml": `cases:
      - { id: mine/any-port, steps: [&read { call: /list_functions, expect: { forwarded: true } }] }
      - { id: mine/fixed-port, backends: { main: { port: 8089 } }, steps: [*read] }`,
  });
  const script = '"$NODE" "$HARNESS" run --no-namespaces --cases cases.yaml -- "$@"; grep -l "(sleep) S" /proc/*/stat';
  const { stdout } = await runApart(project, script, ...WITH_DAEMON, ...BRIDGE);
  expect(stdout).toContain("No namespaces");
  expect(stdout).not.toContain("/proc/");
  expect(project.results().run.isolation).toBe("none");
  expect(project.statuses()).toEqual({ "mine/any-port": "pass", "mine/fixed-port": "skip" });
});

test("without namespaces nothing is swept, and nothing runs beside a program on a plugin's port", async () => {
  const project = workspace();
  const swept = await runApart(
    project,
    '"$NODE" "$HARNESS" init --no-namespaces -- "$@"',
    NODE,
    packagePath("harness/e2e/own-bridge.testkit.js"),
  );
  expect(swept.stdout + swept.stderr).toMatch(/namespaces/);
  expect(existsSync(project.at("ghidra-target.yaml"))).toBe(false);

  const listener = 'require("net").createServer(() => console.log("visited")).listen(8090, "127.0.0.1")';
  const script = `"$NODE" -e '${listener}' &
    until grep -q ':1F9A .* 0A ' /proc/net/tcp; do sleep 0.1; done
    "$NODE" "$HARNESS" run --no-namespaces --grep arguments/zero -- "$@"`;
  const refused = await runApart(project, script, ...BRIDGE);
  expect(refused).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringContaining("8090") });
});

test("--url attaches to a running server, and skips what would have to start it", async () => {
  const project = workspace();
  const script = `"$@" --transport streamable-http --mcp-port 8081 &
    until grep -q ':1F91 .* 0A ' /proc/net/tcp; do sleep 0.1; done
    "$NODE" "$HARNESS" run --url http://127.0.0.1:8081/mcp --suite arguments --suite http`;
  const { exitCode, stdout } = await runApart(project, script, ...BRIDGE);
  expect(exitCode, stdout).toBe(0);
  expect(project.statuses()).toMatchObject({
    "arguments/zero@http": "pass",
    "arguments/auth-token@http": "skip",
    "http/loopback/host": "pass",
  });
});

test("a second run keeps out of a folder in use, and Ctrl-C leaves no process, file or verdict", async () => {
  const project = workspace();
  const run = project.cli(
    "run",
    ...ONE_CASE,
    "--writable",
    ".",
    "--start-timeout",
    "600",
    "--",
    ...WITH_DAEMON,
    "sleep",
    "600",
  );
  await vi.waitUntil(() => existsSync(project.at("started")), { timeout: 120_000 });
  expect((await project.cli("run", ...ONE_CASE)).stderr).toContain("another run is writing here");

  run.kill("SIGINT");
  expect((await run).exitCode).toBe(130);
  expect(project.leftovers()).toEqual([]);
  expect(existsSync(project.at(".ghidra-harness/results.json"))).toBe(false);
});
