import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../../../cases/format/io/package-path.ts";
import type { BenchReceipt } from "../../../reports/bench-receipt.ts";
import { Family, newFamilyMark } from "../../bench/caps/family.ts";
import { mebibytes } from "../../bench/caps/memory.ts";
import { SAMPLE_INTERVAL_MS } from "../../bench/caps/watch.ts";
import { readProcFile } from "../../sandbox/proc.ts";
import { atMost, CLI, harnessAt, type Row, type Workbench } from "./workbench.ts";

const LIMIT_MIB = 200;
const SOAK_CALLS = 100_000;

/** The peak memory of the harness's own processes together, without the servers that they start. */
export async function harnessMemory(name: string, ...args: string[]): Promise<Row> {
  const { pid, done } = harnessAt(CLI, ...args);
  const family = new Family(pid, newFamilyMark());
  const peak = { together: 0, summed: 0, largest: 0 };
  const sampler = setInterval(() => {
    const own = family
      .refresh()
      .filter((member) => !member.forked && readProcFile(member.pid, "cmdline").includes(packagePath("dist/harness/")))
      .map((member) => readProcFile(member.pid, "status"));
    const all = (key: string) => own.map((status) => mebibytes(status, key));
    const sum = (key: string) => all(key).reduce((total, value) => total + value, 0);
    // Their file pages are those of one Node binary, which is in memory once.
    peak.together = Math.max(peak.together, sum("RssAnon") + Math.max(0, ...all("RssFile")));
    peak.summed = Math.max(peak.summed, sum("VmRSS"));
    peak.largest = Math.max(peak.largest, ...all("VmHWM"));
  }, SAMPLE_INTERVAL_MS);
  await done.finally(() => clearInterval(sampler));
  if (peak.together === 0) throw new Error("No process of the harness was sampled.");
  const detail = `largest process ${peak.largest.toFixed(0)} MiB; plain sum of RSS ${peak.summed.toFixed(0)} MiB`;
  return atMost(name, peak.together, LIMIT_MIB, " MiB", detail);
}

/** On the reference bridge, which is the quickest. The server's own memory does not count. */
export async function measureSoak({ folder }: Workbench): Promise<Row[]> {
  const out = join(folder, "soak");
  const options = ["--rounds", "1", "--repeat", String(SOAK_CALLS), "--out", out];
  const row = await harnessMemory("memory, 100,000-call soak", "bench", "latency", ...options, "--reference");
  const { scenarios } = JSON.parse(readFileSync(join(out, "receipt.json"), "utf8")) as BenchReceipt;
  const requests = scenarios[0]?.medians.candidate?.backendRequests ?? 0;
  if (requests < SOAK_CALLS) throw new Error(`The soak made ${requests} of ${SOAK_CALLS} calls.`);
  return [row];
}
