// Every reader of lines is here. From Node 24 on, `node:readline` also ends a line at U+2028, which JSON may hold raw.
import type { Readable } from "node:stream";
import { LIMITS } from "./limits.ts";

const NEWLINE = 0x0a;

/** Cuts a byte stream into lines, however it arrives in chunks. A line over the limit is reported and dropped. */
export class LineSplitter {
  readonly #onLine: (line: string) => void;
  readonly #onOverflow: () => void;
  readonly #limit: number;
  #pieces: Buffer[] = [];
  #bytes = 0;

  constructor(onLine: (line: string) => void, onOverflow: () => void, limit: number = LIMITS.messageBytes) {
    this.#onLine = onLine;
    this.#onOverflow = onOverflow;
    this.#limit = limit;
  }

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      this.#add(chunk.subarray(start, end));
      this.#finishLine();
      start = end + 1;
    }
    this.#add(chunk.subarray(start));
  }

  /** The stream has ended: what is left is a last line with no newline. */
  end(): void {
    if (this.#bytes > 0) this.#finishLine();
  }

  #add(piece: Buffer): void {
    if (this.#bytes > this.#limit || piece.length === 0) return;
    this.#bytes += piece.length;
    this.#pieces.push(piece);
    if (this.#bytes <= this.#limit) return;
    this.#pieces = [];
    this.#onOverflow();
  }

  #finishLine(): void {
    const line = this.#bytes > this.#limit ? undefined : Buffer.concat(this.#pieces).toString();
    this.#pieces = [];
    this.#bytes = 0;
    if (line !== undefined) this.#onLine(line);
  }
}

/** Calls back with each line of a stream as it arrives, however long. */
export function onLines(stream: Readable, onLine: (line: string) => void): void {
  const splitter = unlimited(onLine);
  stream.on("data", (chunk: Buffer) => splitter.push(chunk)).on("end", () => splitter.end());
}

/** The same for a reader that sets the pace. */
export async function* linesOf(stream: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const lines: string[] = [];
  const splitter = unlimited((line) => lines.push(line));
  for await (const chunk of stream) {
    splitter.push(chunk);
    yield* lines.splice(0);
  }
  splitter.end();
  yield* lines;
}

function unlimited(onLine: (line: string) => void): LineSplitter {
  return new LineSplitter(onLine, () => {}, Number.POSITIVE_INFINITY);
}
