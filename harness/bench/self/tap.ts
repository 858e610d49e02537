import { join } from "node:path";
import { execa } from "execa";
import { packagePath } from "../../../cases/format/package-path.ts";
import type { Ratio } from "../../../reports/bench-receipt.ts";
import { estimateRatio, median } from "../statistics.ts";
import { atMost, type Row, type Workbench } from "./workbench.ts";

export async function measureTap({ command, folder, isolation }: Workbench): Promise<Row[]> {
  const probe = [process.execPath, "--max-semi-space-size=4", packagePath("dist/harness/bench/self/tap-probe.js")];
  const [program = "", ...args] = [...isolation.prefix, ...probe, join(folder, "tap"), ...command];
  const pairs: [number, number][] = JSON.parse((await execa(program, args, { timeout: 600_000 })).stdout);
  const { ratio, low, high } = estimateRatio(pairs, 0.05) as Ratio;
  const untapped = median(pairs.map(([milliseconds]) => milliseconds));
  const detail = `95% interval ${low.toFixed(3)} to ${high.toFixed(3)}, on a call of ${untapped.toFixed(2)} ms`;
  return [atMost("a call with the in-process tap / without", ratio, 1.05, "×", detail)];
}
