// Starts the first workers while the run is still being planned, since each takes about as long to load.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { sameJson } from "../../cases/format/io/json.ts";
import { unlessRefused } from "../sandbox/machine-files.ts";
import { type Access, findIsolation, openSandbox, type Sandbox } from "../sandbox/sandbox.ts";
import type { RunSettings } from "../session/settings.ts";
import { RunFolder } from "../store/run-folder.ts";
import type { Options } from "./config-file.ts";
import { accessFor } from "./machine.ts";
import { withVariablesFilled } from "./variables.ts";
import { WorkerHandle } from "./worker-handle.ts";

/** A small run may need no more. */
const MOST_WORKERS = 2;

interface Crew {
  sandbox: Sandbox;
  workers: WorkerHandle[];
}

export class HeadStart {
  #ready: (Crew & { access: Access }) | undefined;

  /** It makes no folder, because the run may yet be refused. So the first run in a folder has no head start. */
  async begin(written: Options, folder: string, jobs: number): Promise<void> {
    const {
      command,
      env = {},
      cwd,
      namespaces,
      writable,
      backend,
    } = unlessRefused(() => withVariablesFilled(written)) ?? {};
    if (!command || namespaces === false || writable || backend || !existsSync(join(folder, "logs"))) return;
    new RunFolder(folder).claim();
    const isolation = findIsolation();
    if (isolation.kind === "none") return;
    const server = { command, ...(cwd && { cwd: resolve(cwd) }) };
    const access = accessFor({ server, env, outFolder: resolve(folder), writable: [] });
    const sandbox = await openSandbox(isolation, access);
    const workers = Array.from({ length: Math.min(jobs, MOST_WORKERS) }, () => new WorkerHandle(sandbox));
    this.#ready = { access, sandbox, workers };
  }

  /** Hands them over once, if the run has turned out to need just that sandbox. It may lack an agent installed since. */
  take(settings: RunSettings): Crew | undefined {
    const ready = this.#ready;
    if (!ready || settings.agents || !sameJson(ready.access, accessFor(settings))) return undefined;
    this.#ready = undefined;
    return ready;
  }

  async close(): Promise<void> {
    await Promise.all(this.#ready?.workers.map((worker) => worker.close()) ?? []);
    await this.#ready?.sandbox.close();
  }
}
