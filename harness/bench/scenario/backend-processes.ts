import { readProcFile } from "../../sandbox/proc.ts";
import type { Member } from "../caps/family.ts";

/** Counts the backends that a server starts. A pid may be reused, so each is known by its pid and start time. */
export class BackendProcesses {
  /** While a program is opened, a new backend is that program's first. */
  isOpening = false;
  #restarts = 0;
  readonly #text: string | undefined;
  readonly #seen = new Set<string>();

  constructor(commandText: string | undefined) {
    this.#text = commandText?.toLowerCase();
  }

  /** Null if the server was never seen to start one. */
  get restarts(): number | null {
    return this.#seen.size === 0 ? null : this.#restarts;
  }

  note(id: string): void {
    if (this.#seen.size > 0 && !this.#seen.has(id) && !this.isOpening) this.#restarts++;
    this.#seen.add(id);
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
        this.note(`${pid} ${startTicks}`);
      }
    }
  }
}
