import { execa } from "execa";
import { InputError } from "../../../cases/format/io/input-error.ts";
import type { Caps } from "../../../reports/bench-receipt.ts";

/** Refuses caps that this machine cannot apply, and narrows the CPU list to what the kernel really grants. */
export async function resolveCaps(caps: Caps): Promise<Caps> {
  if (process.platform !== "linux")
    throw new InputError("`bench` reads /proc, so it needs Linux. On Windows, use WSL.");
  if (caps.cpus === undefined) return caps;
  const probe = await execa("taskset", ["--cpu-list", caps.cpus, "cat", "/proc/self/status"], { reject: false });
  const granted = probe.stdout?.match(/^Cpus_allowed_list:\s*(\S+)/m)?.[1];
  if (granted) return { ...caps, cpus: granted };
  const cause = probe.stderr || "`taskset` from util-linux is not on PATH";
  throw new InputError(`Cannot pin to --cpus ${caps.cpus}: ${cause}. Name CPUs of this machine, such as 0 or 0,2-3.`);
}

export function pinned(command: string[], { cpus }: Caps): string[] {
  return cpus === undefined ? command : ["taskset", "--cpu-list", cpus, ...command];
}
