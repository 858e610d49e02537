import type { Case } from "../../cases/format/case.ts";
import { backendsOf } from "../../cases/format/case-parts.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import type { Session } from "../../cases/format/manifest.ts";
import type { Isolation } from "../sandbox/isolation.ts";
import type { RunSettings, SessionOutcome } from "../session/settings.ts";
import { WorkerHandle } from "./worker-handle.ts";

/** More waiting servers than this would slow each other's start past its deadline. */
const MAX_SIDE_BY_SIDE = 6;

interface PoolOptions {
  settings: RunSettings;
  isolation: Isolation;
  jobs: number;
  signal: AbortSignal;
  onFinished(session: Session): Promise<void>;
}

/**
 * Runs sessions on workers, one at a time on each, so that each has its network to itself.
 * Returns the sessions whose logs count. If the first shows that the server does not work at all,
 * that is the only one: the others would each wait out the same deadline.
 */
export async function runSessions(sessions: Session[], options: PoolOptions): Promise<Session[]> {
  const { settings, isolation, jobs, signal, onFinished } = options;
  signal.throwIfAborted();
  const workers: WorkerHandle[] = [];
  const gate = sessions[0];
  let stopped = false;
  let gateClosed = false;
  const stop = async (): Promise<void> => {
    stopped = true;
    await Promise.all(workers.map((worker) => worker.close()));
  };
  const newWorker = (): WorkerHandle => {
    const worker = new WorkerHandle(isolation, settings);
    workers.push(worker);
    return worker;
  };
  const drain = async (queue: Session[], worker: WorkerHandle): Promise<void> => {
    for (let session = queue.shift(); session && !stopped; session = queue.shift()) {
      const outcome = await worker.run(session).catch((error) => {
        if (!stopped) throw error;
      });
      if (!outcome || stopped) return;
      if (session === gate && showsBrokenServer(session, outcome)) {
        gateClosed = true;
        void stop();
      }
      await onFinished(session);
    }
  };

  const queues = groupBy(sessions, (session) => (canWaitSideBySide(session, settings) ? "waiting" : "working"));
  const [waiting, working] = [queues.get("waiting") ?? [], queues.get("working") ?? []];
  const lanes = (queue: Session[], most: number): number => Math.min(most, queue.length);
  // A plugin on a fixed port needs a network of its own.
  const waitingWorker = waiting.length > 0 && !settings.target.listenOn ? newWorker() : undefined;
  const laneWorkers = [
    ...Array.from({ length: lanes(working, jobs) }, () => [working, newWorker()] as const),
    ...Array.from({ length: lanes(waiting, MAX_SIDE_BY_SIDE) }, () => [waiting, waitingWorker ?? newWorker()] as const),
  ];
  signal.addEventListener("abort", stop);
  try {
    await Promise.all(laneWorkers.map(([queue, worker]) => drain(queue, worker)));
  } finally {
    signal.removeEventListener("abort", stop);
    await stop();
  }
  signal.throwIfAborted();
  return gateClosed ? sessions.slice(0, 1) : sessions;
}

export function showsBrokenServer({ cases: [setup] }: Session, { failedAt }: SessionOutcome): boolean {
  const onTcp = backendsOf(setup as Case).every(([, { server }]) => server !== "socket");
  return failedAt === "start" || (failedAt === "connect" && onTcp && !setup?.env);
}

/** Slow sessions share a worker, unless they need an address to themselves. */
function canWaitSideBySide({ cases: [setup] }: Session, { server, target, isolated }: RunSettings): boolean {
  if (target.listenOn && !isolated) return false;
  if (!setup?.slow || "url" in server || Object.values(setup.env ?? {}).includes(null)) return false;
  return backendsOf(setup).every(([, { port, folder }]) => port === undefined && folder !== "run-user");
}
