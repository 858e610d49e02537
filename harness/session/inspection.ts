import { setTimeout as sleep } from "node:timers/promises";
import type { Inspected } from "../../cases/format/vocabulary.ts";
import type { McpClient } from "../mcp/client.ts";
import { othersListeners } from "../sandbox/ports.ts";
import type { ProcessStat } from "../sandbox/proc.ts";
import { timeoutsOf } from "../sandbox/waits.ts";
import { type Environment, temporaryFiles } from "./environment.ts";
import type { Server } from "./server.ts";

const POLL_MS = 50;

/** Looks at what a server has left around it, and puts that in the log, which is all that the judge can see. */
export async function inspect(
  subject: Inspected,
  environment: Environment,
  server: Server,
  seconds: number,
): Promise<void> {
  const look = (): string[] => [
    ...(environment.backends.inspect?.(subject) ?? []),
    ...leftBehind(subject, environment, server),
  ];
  // Tidying up may take a moment, while a changed file is a harm at once.
  const deadline = performance.now() + (subject === "binary" ? 0 : seconds * 1000);
  let found = look();
  while (found.length > 0 && performance.now() < deadline) {
    await sleep(POLL_MS);
    found = look();
  }
  environment.log.append({ kind: "inspection", subject, found });
}

/** Waits until the server listens, ends or answers on stdio, notes where it listens, and ends it. */
export async function noteListeners({ log, settings }: Environment, server: Server, client: McpClient): Promise<void> {
  const ping = client.send("ping");
  const deadline = performance.now() + settings.startSeconds * 1000;
  while (othersListeners().length === 0 && !server.exit && !ping.settled && performance.now() < deadline)
    await sleep(POLL_MS);
  log.append({ kind: "inspection", subject: "listeners", found: othersListeners() });
  await server.crash();
}

/** Makes a call whose reply is held back, and notes the longest timeout with which a thread has begun to wait for it. */
export async function noteTimeout(
  { log }: Environment,
  processes: ProcessStat[],
  isHeldAfterCall: () => Promise<boolean>,
): Promise<void> {
  const idle = await timeoutsOf(processes);
  if (!(await isHeldAfterCall())) return;
  const begun = [...(await timeoutsOf(processes))].flatMap(([thread, timeout]) => (idle.has(thread) ? [] : timeout));
  log.append({ kind: "inspection", subject: "timeout", found: begun.length > 0 ? [String(Math.max(...begun))] : [] });
}

function leftBehind(subject: Inspected, environment: Environment, { exit, family }: Server): string[] {
  if (subject === "temporary-files")
    return temporaryFiles(environment).filter((path) => !environment.filesOfStart.includes(path));
  // While the server runs, its launcher and helpers are not leftovers.
  if (subject !== "processes" || !exit) return [];
  return family?.members().map(({ name, pid }) => `${name} (pid ${pid})`) ?? [];
}
