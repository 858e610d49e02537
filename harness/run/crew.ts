// A sandbox and its idle workers. A worker takes about as long to start as a run to plan or a trial to play, so a crew
// can be called up ahead, and can serve one pool after another.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { sameJson } from "../../cases/format/io/json.ts";
import { unlessRefused } from "../sandbox/machine-files.ts";
import { type Access, findIsolation, type Isolation, openSandbox, type Sandbox } from "../sandbox/sandbox.ts";
import type { RunSettings } from "../session/settings.ts";
import { RunFolder } from "../store/run-folder.ts";
import type { Options } from "./config-file.ts";
import { accessFor } from "./machine.ts";
import { withVariablesFilled } from "./variables.ts";
import { WorkerHandle } from "./worker-handle.ts";

/** A small run may need no more. */
const MOST_AHEAD = 2;

interface Quarters {
  sandbox: Sandbox;
  idle: WorkerHandle[];
}

export class Crew {
  #open: (Quarters & { needs: unknown }) | undefined;

  /** It makes no folder, because the run may yet be refused. So the first run in a folder has no head start. */
  async startAhead(written: Options, folder: string, jobs: number): Promise<void> {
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
    const { sandbox, idle } = await this.#quarters(isolation, access);
    idle.push(...Array.from({ length: Math.min(jobs, MOST_AHEAD) }, () => new WorkerHandle(sandbox)));
  }

  /** For one pool at a time, which puts the workers that it leaves into `idle`. */
  quartersFor(isolation: Isolation, settings: RunSettings): Promise<Quarters> {
    return this.#quarters(isolation, accessFor(settings), settings.agents);
  }

  async close(): Promise<void> {
    const { sandbox, idle = [] } = this.#open ?? {};
    this.#open = undefined;
    await Promise.all(idle.map((worker) => worker.close()));
    await sandbox?.close();
  }

  /** A sandbox would lack an agent that was installed after it began. */
  async #quarters(isolation: Isolation, access: Access, agents?: RunSettings["agents"]): Promise<Quarters> {
    const needs = { kind: isolation.kind, access, agents };
    if (!sameJson(needs, this.#open?.needs)) await this.close();
    this.#open ??= { needs, sandbox: await openSandbox(isolation, access), idle: [] };
    return this.#open;
  }
}
