import { join } from "node:path";
import { packagePath } from "../../../cases/format/io/package-path.ts";
import type { Ratio } from "../../../reports/bench-receipt.ts";
import { estimateRatio, median } from "../../bench/statistics.ts";
import type { TapRound } from "./tap-probe.ts";
import { atMost, limitFor, type Row, type Workbench } from "./workbench.ts";

export async function measureTap({ command, folder, sandbox }: Workbench): Promise<Row[]> {
  const probe = [process.execPath, "--max-semi-space-size=4", packagePath("dist/harness/dev/bench/tap-probe.js")];
  const { failed, stdout, stderr } = await sandbox.run([...probe, join(folder, "tap"), ...command], { seconds: 900 });
  if (failed) throw new Error(stderr);
  const rounds: TapRound[] = JSON.parse(stdout);
  const directMs = median(rounds.map(({ direct }) => direct));
  const row = (name: string, way: keyof TapRound, allowed: Parameters<typeof limitFor>[1]): Row => {
    const pairs = rounds.map((round): [number, number] => [round.direct, round[way]]);
    const { ratio, low, high } = estimateRatio(pairs, 0.05) as Ratio;
    const detail = `95% interval ${low.toFixed(3)} to ${high.toFixed(3)}, on a direct call of ${directMs.toFixed(2)} ms`;
    return atMost(name, ratio, limitFor(directMs, allowed), "×", detail);
  };
  return [
    row("in-process tap / direct call", "tapped", { share: 0.05, fixedMs: 0.15 }),
    row("agents' relay / direct call", "relayed", { share: 0.15, fixedMs: 0.45 }),
  ];
}
