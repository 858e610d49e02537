import { InputError } from "../../cases/format/io/input-error.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import type { Session } from "../../cases/format/manifest.ts";
import type { Sandbox, SandboxedProcess } from "../sandbox/sandbox.ts";
import type { FromWorker, RunSettings, SessionOutcome, Task, ToWorker } from "../session/settings.ts";

interface SessionListener {
  /** From now on the session mostly waits. */
  onIdle: (() => void) | undefined;
  onWait(task?: Task): void;
}

/** The run's side of one worker process. */
export class WorkerHandle {
  readonly #child: SandboxedProcess;
  readonly #ended: Promise<void>;
  readonly #waiting = new Map<string, (message: FromWorker) => void>();
  #failure: string | undefined;

  constructor(sandbox: Sandbox) {
    // The servers need the other cores more than the collector's threads do.
    const worker = [
      process.execPath,
      "--max-semi-space-size=4",
      "--single-threaded-gc",
      packagePath("dist/harness/run/worker.js"),
    ];
    this.#child = sandbox.start(worker, ["ignore", "ignore", "pipe", "ipc"]);
    let stderr = "";
    this.#child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      stderr += text;
    });
    this.#child.on("message", (message: FromWorker) => this.#waiting.get(message.session)?.(message));
    this.#ended = new Promise((resolve) => {
      const end = (how: unknown): void => {
        const error = `a worker ended early (${/^\w*Error: .*/m.exec(stderr)?.[0] ?? (stderr.trim() || how)})`;
        this.#failure = error;
        for (const [session, answer] of this.#waiting) answer({ session, error });
        resolve();
      };
      this.#child.on("exit", (code, signal) => setImmediate(end, signal ?? `status ${code}`)).on("error", end);
    });
  }

  /** Must come before the first session of each run. */
  configure(settings: RunSettings): void {
    this.#send({ settings });
  }

  run(session: Session, { onIdle, onWait }: SessionListener): Promise<SessionOutcome> {
    if (this.#failure) return Promise.reject(new Error(this.#failure));
    return new Promise((resolve, reject) => {
      this.#waiting.set(session.name, (message) => {
        if ("idle" in message) return onIdle?.();
        if ("task" in message) return onWait(message.task ?? undefined);
        this.#waiting.delete(session.name);
        if ("error" in message) reject(new (message.isBadInput ? InputError : Error)(message.error));
        else resolve(message.outcome);
      });
      this.#send({ session });
    });
  }

  /** Resolves when the worker, and with it every server that it started, has ended. */
  close(): Promise<void> {
    if (this.#child.connected) this.#child.disconnect();
    return this.#ended;
  }

  #send(message: ToWorker): void {
    // A failed send means that the worker has ended, which its exit reports.
    this.#child.send(message, () => {});
  }
}
