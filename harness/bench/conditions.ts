import { availableParallelism, cpus, loadavg, release, totalmem } from "node:os";
import { MIB } from "../../cases/format/io/limits.ts";
import type { Caps, Conditions } from "../../reports/bench-receipt.ts";
import { harnessVersion } from "../store/version.ts";
import { readCgroupLimits } from "./caps/cgroup.ts";

/** What a reader needs in order to judge a figure, as it stands before the measurement starts. */
export function readConditions(caps: Caps): Conditions {
  return {
    startedAt: new Date().toISOString(),
    versions: { harness: harnessVersion(), node: process.versions.node, kernel: release() },
    hardware: {
      cpu: cpus()[0]?.model ?? null,
      arch: process.arch,
      cores: availableParallelism(),
      memoryMiB: Math.round(totalmem() / MIB),
      loadAverage: loadavg()[0] ?? null,
    },
    caps: (Object.keys(caps) as (keyof Caps)[]).flatMap((cap) => {
      const limit = caps[cap];
      return limit === undefined ? [] : [{ cap, limit, enforcement: cap === "cpus" ? "kernel" : "sampled" }];
    }),
    cgroup: readCgroupLimits(),
  };
}
