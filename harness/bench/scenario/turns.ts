/** Lets the attempts of one round use the machine one at a time, in the order in which they ask. */
export class Turns {
  #last: Promise<void> = Promise.resolve();
  #endCurrent = (): void => {};

  async take(): Promise<void> {
    const previous = this.#last;
    let end = (): void => {};
    this.#last = new Promise((resolve) => {
      end = resolve;
    });
    await previous;
    this.#endCurrent = end;
  }

  end(): void {
    this.#endCurrent();
  }

  /** Gives everyone who is waiting a turn, and resolves when this one's next turn has come. */
  giveWay(): Promise<void> {
    this.end();
    return this.take();
  }
}
