import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MIB } from "../../../cases/format/io/limits.ts";
import type { CgroupLimit, Conditions } from "../../../reports/bench-receipt.ts";

/** Version 1 spells "no limit" as a number just under 2^63. */
const NO_MEMORY_LIMIT = 2 ** 62;

type Reader = (file: string) => string | undefined;

/** Reads the limits that bind this process, under cgroup version 1 or 2. */
export function readCgroupLimits(root = "/sys/fs/cgroup", membership = "/proc/self/cgroup"): Conditions["cgroup"] {
  const groups = (readIfPresent(membership) ?? "").split("\n").map((line) => line.match(/^\d+:([^:]*):(.*)$/) ?? []);
  const tightest = (controller: string, limitOf: (read: Reader) => number | undefined): CgroupLimit<number> => {
    const version1 = groups.find(([, controllers]) => controllers?.split(",").includes(controller));
    const path = (version1 ?? groups.find(([, controllers]) => controllers === ""))?.[2];
    if (path === undefined) return null;
    const mount = version1 ? join(root, controller) : root;
    const folders = path.split("/").map((_, depth, steps) => join(mount, ...steps.slice(0, depth + 1)));
    const limits = folders.flatMap((folder) => limitOf((file) => readIfPresent(join(folder, file))) ?? []);
    if (limits.length === 0) return null;
    return limits.some(Number.isFinite) ? Math.min(...limits) : "unlimited";
  };
  return {
    memoryMiB: tightest("memory", (read) => ratio(read("memory.max") ?? read("memory.limit_in_bytes"), MIB)),
    cores: tightest("cpu", (read) => {
      const [quota, period] = read("cpu.max")?.split(" ") ?? [read("cpu.cfs_quota_us"), read("cpu.cfs_period_us")];
      return ratio(quota, Number(period));
    }),
    tasks: tightest("pids", (read) => ratio(read("pids.max"), 1)),
  };
}

function ratio(limit: string | undefined, unit: number): number | undefined {
  if (limit === undefined) return undefined;
  const unlimited = limit === "max" || limit === "-1" || Number(limit) > NO_MEMORY_LIMIT;
  return unlimited ? Number.POSITIVE_INFINITY : Number(limit) / unit;
}

function readIfPresent(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, "utf8").trim() : undefined;
}
