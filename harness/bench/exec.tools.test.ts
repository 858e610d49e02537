import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test } from "vitest";
import { listPids, readProcFile } from "../sandbox/proc.ts";
import { execUnderCaps } from "./exec.ts";

/** Every test program has this among its arguments, so a leftover is found without the code under test. */
const TAG = `exec-test-${randomUUID()}`;
const node = (source) => [process.execPath, "-e", source, TAG];
const shell = (source) => ["sh", "-c", source, TAG];
const spawning = (command, options = {}) =>
  `require("child_process").spawn(${JSON.stringify(command[0])}, ${JSON.stringify(command.slice(1))}, ` +
  `${JSON.stringify({ stdio: "ignore", ...options })})`;
const detaching = (command) => node(`${spawning(command, { detached: true })}.unref()`);

const IDLE = "setTimeout(() => {}, 100_000)";
const hold = (mebibytes) => `globalThis.held = Buffer.alloc(${mebibytes} << 20, 1); ${IDLE}`;
const spin = (seconds) => `while (process.cpuUsage().user + process.cpuUsage().system < ${seconds}e6);`;

afterEach(() => {
  expect(listPids().filter((pid) => readProcFile(pid, "cmdline").includes(TAG))).toEqual([]);
});

describe.each([true, false])("namespaces: %s", (namespaces) => {
  const exec = (command, caps = {}, more = {}) =>
    execUnderCaps(command, { caps: { wallSeconds: 90, ...caps }, namespaces, lingerSeconds: 90, ...more });

  test.each([
    ["children that hog memory together", { rssMiB: 250 }, node(`${spawning(node(hold(110)))};`.repeat(2))],
    ["a spinner", { cpuSeconds: 0.3 }, node(spin(90))],
    [
      "short-lived spinners",
      { cpuSeconds: 0.3 },
      shell("while :; do (i=0; while [ $i -lt 999 ]; do i=$((i+1)); done); done"),
    ],
    ["a forker", { tasks: 20 }, shell("for i in $(seq 40); do (sleep 100; :) & done; wait")],
    ["a detached spinner", { cpuSeconds: 0.5 }, detaching(node(spin(90)))],
    ["a detached sleeper that ignores SIGTERM", { wallSeconds: 0.7 }, detaching(shell("trap '' TERM; sleep 100; :"))],
  ])("%s: stopped by %o", async (_, caps, command) => {
    const receipt = await exec(command, caps);
    expect(receipt).toMatchObject({ outcome: "capped", cleanup: { verified: true, survivors: [] } });
    expect({ [receipt.breach.cap]: receipt.breach.limit }).toEqual(caps);
  });

  test("the exit status passes through, and what outlives the command is killed and named", async () => {
    const receipt = await exec(shell("(sleep 100; :) & sleep 0.1; exit 7"), {}, { lingerSeconds: 0.1 });
    expect(receipt).toMatchObject({ outcome: "completed", exitCode: 7, breach: null });
    expect(receipt.cleanup.killed).toContain("sh");
  });

  test("an interrupt leaves nothing", async () => {
    const receipt = await exec(node(IDLE), {}, { signal: AbortSignal.timeout(400) });
    expect(receipt).toMatchObject({ outcome: "interrupted", exitCode: null, cleanup: { verified: true } });
  });
});

const exec = (command, caps = {}) => execUnderCaps(command, { caps, namespaces: true, lingerSeconds: 0 });

test("CPU and memory agree with GNU time within 10%", async ({ skip }) => {
  skip(!existsSync("/usr/bin/time"), "needs GNU time");
  const file = join(tmpdir(), TAG);
  onTestFinished(() => rmSync(file));
  const load = node(`globalThis.held = Buffer.alloc(200 << 20, 1); ${spin(1)}`);
  const { usage } = await exec(["/usr/bin/time", "-o", file, "-f", "%U %S %M", ...load]);
  const [user, system, kibibytes] = readFileSync(file, "utf8").split(" ").map(Number);
  expect(Math.abs(usage.cpuSeconds / (user + system) - 1)).toBeLessThan(0.1);
  expect(Math.abs(usage.peakRssMiB / (kibibytes / 1024) - 1)).toBeLessThan(0.1);
});

test("pages that forks share count once", async () => {
  const forks = "(sleep 0.5; :) & ".repeat(8);
  const { usage } = await exec(shell(`big=$(head -c 20000000 /dev/zero | tr '\\0' x); ${forks} wait`));
  expect(usage.peakRssMiB).toBeGreaterThan(19);
  expect(usage.peakRssMiB).toBeLessThan(8 * 19);
});

test("the kernel enforces the CPU list, and the receipt says so", async () => {
  const cpus = readFileSync("/proc/self/status", "utf8").match(/Cpus_allowed_list:\s*(\d+)/)[1];
  const receipt = await exec(shell('test "$(nproc)" = 1'), { cpus, tasks: 50 });
  expect(receipt.exitCode).toBe(0);
  expect(receipt.caps).toEqual([
    { cap: "cpus", limit: cpus, enforcement: "kernel" },
    { cap: "tasks", limit: 50, enforcement: "sampled" },
  ]);
});

test("a missing program and a CPU that does not exist are refused", async () => {
  await expect(exec(["no-such-program"])).rejects.toThrow("command not found");
  await expect(exec(["true"], { cpus: "9999" })).rejects.toThrow("Cannot pin to --cpus 9999");
});
