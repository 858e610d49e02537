import { findSecrets } from "../../cases/format/io/find-secrets.ts";
import { maskedCopy } from "../../cases/format/io/secrets.ts";
import { figure } from "../../reports/bench-figures.ts";
import type { Caps } from "../../reports/bench-receipt.ts";
import { plain } from "../../reports/plain-text.ts";
import { execUnderCaps } from "../bench/exec.ts";
import { openBenchOutput } from "../bench/output.ts";
import { abortOnInterrupt, type Interrupted } from "../sandbox/interrupt.ts";

export interface ExecOptions {
  out: string;
  namespaces: boolean;
  linger?: number;
}

/** Returns the command's own status, or 1 at a cap. Standard output is the command's alone. */
export async function benchExec(command: string[], caps: Caps, options: ExecOptions): Promise<number> {
  const { out, namespaces, linger: lingerSeconds = 5 } = options;
  const output = openBenchOutput(out, "exec");
  const signal = abortOnInterrupt();
  const ended = await execUnderCaps(command, { caps, namespaces, lingerSeconds, signal });
  const receipt = maskedCopy(ended, findSecrets(process.env as Record<string, string>, command));
  const path = await output.save(receipt);

  const { usage, breach, cleanup, outcome, exitCode } = receipt;
  const amount = (value: number | null, unit: string) => (value === null ? figure(null) : `${figure(value)} ${unit}`);
  const lines = [
    breach?.message,
    outcome === "interrupted" && "interrupted",
    outcome === "completed" &&
      cleanup.killed.length > 0 &&
      `killed what outlived it: ${JSON.stringify(cleanup.killed)}`,
    !cleanup.verified && `could not end the processes ${cleanup.survivors.join(", ")}`,
    namespaces &&
      receipt.tracking === "ancestry" &&
      "no pid namespace is available, so children were traced by ancestry",
    `wall ${amount(usage.wallSeconds, "s")}, CPU ${amount(usage.cpuSeconds, "s")}, ` +
      `peak memory ${amount(usage.peakRssMiB, "MiB")}. Receipt: ${path}`,
  ];
  for (const line of lines) if (line) console.error(plain(`bench: ${line}`));
  if (breach || !cleanup.verified) return 1;
  return signal.aborted ? (signal.reason as Interrupted).exitStatus : (exitCode ?? 1);
}
