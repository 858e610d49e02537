import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readCgroupLimits } from "./cgroup.ts";

function limitsOf(files) {
  const root = mkdtempSync(join(tmpdir(), "cgroup-test-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), `${text}\n`);
  }
  return readCgroupLimits(root, join(root, "membership"));
}

test("version 2: the tightest limit may be an ancestor's", () => {
  const limits = limitsOf({
    membership: "0::/ci/job",
    "ci/memory.max": 512 * 1024 * 1024,
    "ci/job/memory.max": "max",
    "ci/job/cpu.max": "150000 100000",
    "ci/job/pids.max": "max",
  });
  expect(limits).toEqual({ memoryMiB: 512, cores: 1.5, tasks: "unlimited" });
});

test("version 1: a limit that cannot be read is null", () => {
  const limits = limitsOf({
    membership: "4:memory:/job\n2:cpu,cpuacct:/\n1:pids:/\n0::/",
    "memory/job/memory.limit_in_bytes": "9223372036854771712",
    "cpu/cpu.cfs_quota_us": 50000,
    "cpu/cpu.cfs_period_us": 100000,
  });
  expect(limits).toEqual({ memoryMiB: "unlimited", cores: 0.5, tasks: null });
});
