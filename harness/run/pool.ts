import pLimit from "p-limit";
import type { Case } from "../../cases/format/case.ts";
import { backendsOf, isOnSocket, scriptedReplies } from "../../cases/format/case-parts.ts";
import type { Session } from "../../cases/format/manifest.ts";
import { suiteOf } from "../../reports/results.ts";
import type { Isolation } from "../sandbox/sandbox.ts";
import type { RunSettings, SessionOutcome, Task } from "../session/settings.ts";
import { Crew } from "./crew.ts";
import { refuseUnprotected } from "./machine.ts";
import type { Places } from "./places.ts";
import { WorkerHandle } from "./worker-handle.ts";

/** Each waiting server holds its memory. */
const MAX_SIDE_BY_SIDE = 16;
const LONG_WAIT_SECONDS = 40;
/** For a slow case that does not say how long it takes. */
const USUAL_WAIT_SECONDS = 3;
const USUAL_STEPS_IN_A_WAIT = 16;
/** What may follow a session of generated cases. */
const SHRINKING_SECONDS = 15;

export interface PoolOptions {
  settings: RunSettings;
  isolation: Isolation;
  places: Places;
  /** These sessions get a place before those of another pool. */
  goesFirst?: boolean | undefined;
  signal: AbortSignal;
  /** The caller closes it. Without one, the pool has workers of its own. */
  crew?: Crew | undefined;
  /** Called every second while a task of a session lasts, and with none when it is over. */
  onWait?: ((session: string, task?: Task) => void) | undefined;
  onFinished(session: Session): Promise<void>;
}

/**
 * Runs sessions on workers, one in each place, and each with a network to itself. One that mostly waits starts early, on
 * a worker that such sessions share, and gives its place to the next as soon as it is idle.
 * Returns the sessions whose logs count. If the first shows that the server does not work at all,
 * that is the only one: the others would each wait out the same deadline.
 */
export async function runSessions(sessions: Session[], options: PoolOptions): Promise<Session[]> {
  const { settings, isolation, places, goesFirst, signal, onWait, onFinished } = options;
  signal.throwIfAborted();
  if (sessions.some(({ cases }) => cases[0]?.agent)) refuseUnprotected(isolation);
  const crew = options.crew ?? new Crew();
  const { sandbox, idle } = await crew.quartersFor(isolation, settings);
  const workers = new Set<WorkerHandle>();
  const gate = sessions[0];
  let stopped = false;
  let gateClosed = false;
  const stop = async (): Promise<void> => {
    stopped = true;
    await Promise.all([...workers].map((worker) => worker.close()));
  };
  const newWorker = (): WorkerHandle => {
    const worker = idle.shift() ?? new WorkerHandle(sandbox);
    worker.configure({ ...settings, outFolder: sandbox.outFolder });
    workers.add(worker);
    return worker;
  };
  const spare: WorkerHandle[] = [];
  let shared: WorkerHandle | undefined;
  const workerFor = (waits: boolean): WorkerHandle => {
    // A plugin on a fixed port needs a network of its own.
    if (!waits || settings.target.listenOn) return spare.pop() ?? newWorker();
    shared ??= newWorker();
    return shared;
  };

  const alive = pLimit(places.count + MAX_SIDE_BY_SIDE);
  const play = async (session: Session): Promise<void> => {
    const leavePlace = await places.take(goesFirst ? 1 : 0);
    try {
      if (stopped) return;
      const waits = canWaitSideBySide(session, settings);
      const worker = workerFor(waits);
      const collectLogs = sandbox.expectLogs(session);
      const hasView = session.probe?.view !== undefined;
      const listener = {
        // Codex idles for two seconds before it exits. In a view, it shares nothing with the next session.
        onIdle: waits || (hasView && !("url" in settings.server)) ? leavePlace : undefined,
        onWait: (task?: Task) => onWait?.(session.name, task),
      };
      const outcome = await worker.run(session, listener).catch((error) => {
        if (!stopped) throw error;
      });
      if (!outcome || stopped) return;
      collectLogs();
      // What an agent has changed in a view ends with its sandbox.
      if (hasView) {
        workers.delete(worker);
        await worker.close();
      } else if (worker !== shared) spare.push(worker);
      if (session === gate && showsBrokenServer(session, outcome)) {
        gateClosed = true;
        void stop();
      }
    } finally {
      leavePlace();
      onWait?.(session.name);
    }
    await onFinished(session);
  };

  // Outside the sandbox's own world, the plan's order matters.
  const isFree = settings.isolated && settings.relay === undefined;
  // The longest wait sets the time of the whole run. Next comes the gate, which can call the rest off.
  const urgency = (session: Session): number => {
    const seconds = canWaitSideBySide(session, settings) ? secondsWaited(session) : 0;
    const shrinking = isFree && session.cases.some(({ id }) => suiteOf(id) === "explore") ? SHRINKING_SECONDS : 0;
    return Math.max(seconds + shrinking, session === gate ? LONG_WAIT_SECONDS : 0);
  };
  // A long session that starts last would run alone.
  const work = ({ cases }: Session): number => (isFree ? cases.reduce((sum, { steps }) => sum + steps.length, 0) : 0);
  const queue = sessions.toSorted((a, b) => urgency(b) - urgency(a) || work(b) - work(a));
  let isReusable = false;
  signal.addEventListener("abort", stop);
  try {
    signal.throwIfAborted();
    await Promise.all(queue.map((session) => alive(play, session)));
    isReusable = !stopped && crew === options.crew;
  } finally {
    signal.removeEventListener("abort", stop);
    if (isReusable) idle.unshift(...workers);
    else await stop().then(() => crew.close());
  }
  signal.throwIfAborted();
  return gateClosed ? sessions.slice(0, 1) : sessions;
}

export function showsBrokenServer({ cases: [setup] }: Session, { failedAt }: SessionOutcome): boolean {
  const onTcp = backendsOf(setup as Case).every(([, backend]) => !isOnSocket(backend));
  return failedAt === "start" || (failedAt === "connect" && onTcp && !setup?.env);
}

function secondsWaited({ cases }: Session): number {
  const ownWait = (testCase: Case): number =>
    Math.max(
      USUAL_WAIT_SECONDS * Math.ceil(testCase.steps.length / USUAL_STEPS_IN_A_WAIT),
      ...scriptedReplies(testCase).map(({ delayMs = 0 }) => delayMs / 1000),
    );
  let [now, end] = [0, 0];
  for (const testCase of cases) {
    now += testCase.slow ? ownWait(testCase) : 0;
    end = Math.max(end, now + (testCase.watch ?? 0));
  }
  return end;
}

/** Sessions that wait share a worker, unless they need an address to themselves. */
function canWaitSideBySide(session: Session, { server, target, isolated, relay }: RunSettings): boolean {
  const setup = session.cases[0] as Case;
  if ((target.listenOn && !isolated) || "url" in server || relay !== undefined) return false;
  if (secondsWaited(session) === 0 || Object.values(setup.env ?? {}).includes(null)) return false;
  return backendsOf(setup).every(([, { port, folder }]) => port === undefined && folder !== "run-user");
}
