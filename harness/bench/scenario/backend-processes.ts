import { readProcFile } from "../../sandbox/proc.ts";
import type { Member } from "../caps/family.ts";

/** Counts the backends that a server starts. A pid may be reused, so each is known by its pid and start time. */
export class BackendProcesses {
  readonly #text: string | undefined;
  readonly #seen = new Set<string>();

  constructor(commandText: string | undefined) {
    this.#text = commandText?.toLowerCase();
  }

  /** Null if the server was never seen to start one. */
  get restarts(): number | null {
    return this.#seen.size === 0 ? null : this.#seen.size - 1;
  }

  observe(running: Member[]): void {
    const text = this.#text;
    if (text === undefined) return;
    const belowBackend = new Set<number>();
    for (const { pid, parent, startTicks, generation } of running) {
      // A launcher script and the program that it runs are one backend.
      if (belowBackend.has(parent)) belowBackend.add(pid);
      else if (generation > 0 && readProcFile(pid, "cmdline").toLowerCase().includes(text)) {
        belowBackend.add(pid);
        this.#seen.add(`${pid} ${startTicks}`);
      }
    }
  }
}
