import { availableParallelism } from "node:os";

const MAX_DEFAULT_JOBS = 8;

/** The `--jobs` places in which servers may be at work. A run shares them with the trials that go on beside it. */
export class Places {
  readonly count: number;
  readonly #queue: { urgency: number; admit(): void }[] = [];
  #free: number;

  constructor(count = Math.min(availableParallelism(), MAX_DEFAULT_JOBS)) {
    this.count = count;
    this.#free = count;
  }

  /** The most urgent gets the next place. Resolves to the function that gives it back, which may be called again. */
  async take(urgency: number): Promise<() => void> {
    if (this.#free > 0) this.#free -= 1;
    else {
      const position = this.#queue.findLastIndex((other) => other.urgency >= urgency) + 1;
      await new Promise<void>((admit) => this.#queue.splice(position, 0, { urgency, admit }));
    }
    let isHeld = true;
    return () => {
      if (!isHeld) return;
      isHeld = false;
      const next = this.#queue.shift();
      if (next) next.admit();
      else this.#free += 1;
    };
  }
}
