import { once } from "node:events";
import { PassThrough, type Readable, type Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentEnd, AgentReport } from "../../cases/format/agent-report.ts";
import { spawnFamily } from "../sandbox/processes.ts";
import { OutputTail } from "../session/output-tail.ts";

const KEPT_BYTES = 64 * 1024;
const PIPE_DRAIN_MS = 200;

type ProcessReport = Pick<AgentReport, "end" | "seconds" | "stdout" | "stderr">;

interface Options {
  env: Record<string, string>;
  cwd: string;
  seconds: number;
  secrets: readonly string[];
  /** Resolves to a reason for ending the agent early. */
  giveUp?: Promise<string>;
  /** Talks with it, and closes its stdin at the end. */
  attend?: ((stdin: Writable, stdout: Readable) => Promise<void>) | undefined;
}

/** Runs an agent to its end, and then ends whatever it has left running. */
export async function runAgentProcess(
  command: string[],
  { env, cwd, seconds, secrets, giveUp, attend }: Options,
): Promise<ProcessReport> {
  const began = performance.now();
  const { child, kill } = spawnFamily(command, { env, cwd });
  child.stdin.on("error", () => {});
  // Some agents wait for as long as stdin is open.
  if (!attend) child.stdin.end();
  const [stdout, stderr] = [tailOf(child.stdout, secrets), tailOf(child.stderr, secrets)];
  const closed = once(child, "close").catch(() => {});
  let deadline: NodeJS.Timeout | undefined;
  const end = await new Promise<AgentEnd>((resolve) => {
    child.on("exit", (code, signal) => resolve({ how: "exited", code, signal }));
    child.on("error", ({ message }) => resolve({ how: "not-started", reason: message }));
    deadline = setTimeout(resolve, seconds * 1000, { how: "stopped", reason: `it did not end within ${seconds} s` });
    attend?.(child.stdin, child.stdout.pipe(new PassThrough())).catch(({ message }: Error) =>
      resolve({ how: "stopped", reason: message }),
    );
    giveUp?.then((reason) => resolve({ how: "stopped", reason }));
  });
  const elapsed = Math.round(performance.now() - began) / 1000;
  clearTimeout(deadline);
  kill();
  await Promise.race([closed, sleep(PIPE_DRAIN_MS)]);
  return { end, seconds: elapsed, stdout: stdout.text(), stderr: stderr.text() };
}

function tailOf(stream: Readable, secrets: readonly string[]): OutputTail {
  const tail = new OutputTail(KEPT_BYTES, secrets);
  stream.on("data", (chunk: Buffer) => tail.add(chunk));
  return tail;
}
