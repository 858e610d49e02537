import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import type { Caps, ExecReceipt } from "../../reports/bench-receipt.ts";
import { refuseMissingProgram } from "../run/machine.ts";
import { pinned, resolveCaps } from "./caps/affinity.ts";
import { newFamilyMark } from "./caps/family.ts";
import { SAMPLE_INTERVAL_MS, Watch } from "./caps/watch.ts";
import { readConditions } from "./conditions.ts";

/**
 * The keeper runs the command, reports its status on descriptor 3 and stays, so that the last sample can read the
 * time of everything that it reaped. As the first process of a pid namespace it also inherits every orphan.
 */
const KEEPER = ["sh", "-c", '(exec "$@" 3>&-); echo $? >&3; read _ <&3', "ghidra-harness"];

/** The family dies with the harness, even when that is killed outright. */
const PID_NAMESPACE = ["setpriv", "--pdeathsig", "KILL", "unshare", "--pid", "--mount-proc", "--kill-child"];

interface ExecOptions {
  caps: Caps;
  namespaces: boolean;
  /** How long processes that outlive the command may go on, still under the caps. */
  lingerSeconds: number;
  signal?: AbortSignal;
}

/** Runs any command, with this process's environment and standard streams, under caps on its whole family. */
export async function execUnderCaps(command: string[], options: ExecOptions): Promise<ExecReceipt> {
  const caps = await resolveCaps(options.caps);
  refuseMissingProgram(command[0] ?? "");
  const namespace = options.namespaces ? await findPidNamespace() : undefined;
  const conditions = readConditions(caps);
  const mark = newFamilyMark();
  const [launcher = "", ...args] = [...(namespace ?? []), ...KEEPER, ...pinned(command, caps)];
  const child = spawn(launcher, args, { stdio: [0, 1, 2, "pipe"], env: { ...process.env, [mark]: "1" } });
  if (child.pid === undefined) throw (await once(child, "error"))[0];

  const ended = new AbortController();
  const end = () => ended.abort();
  const watch = new Watch({ pid: child.pid, mark, caps, launchers: namespace ? 2 : 1, onBreach: end });
  child.on("exit", end);
  options.signal?.addEventListener("abort", end);
  if (options.signal?.aborted) end();
  const exitCode = await once(child.stdio[3] as Duplex, "data", { signal: ended.signal }).then(Number, () => null);

  const lingerEnd = performance.now() + options.lingerSeconds * 1000;
  watch.sample();
  while (watch.running.length > 0 && !ended.signal.aborted && performance.now() < lingerEnd) {
    await sleep(SAMPLE_INTERVAL_MS);
  }
  const interrupted = exitCode === null || options.signal?.aborted;
  const report = await watch.stop();
  child.stdio[3]?.destroy();
  const outcome = report.breach ? "capped" : interrupted ? "interrupted" : "completed";
  const tracking = namespace ? "pid-namespace" : "ancestry";
  return { format: 1, kind: "exec", command, outcome, exitCode, tracking, ...report, ...conditions };
}

/** A user namespace comes second, because it takes away root's access to the files of other users. */
async function findPidNamespace(): Promise<string[] | undefined> {
  for (const launcher of [PID_NAMESPACE, [...PID_NAMESPACE, "--map-current-user"]]) {
    const [program = "", ...args] = launcher;
    if (!(await execa(program, [...args, "true"], { reject: false })).failed) return launcher;
  }
  return undefined;
}
