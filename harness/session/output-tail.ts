import { maskText } from "../../cases/format/io/secrets.ts";

/** More than the longest key whose form is known. */
const MARGIN_BYTES = 16 * 1024;

/** The end of what a program prints. It is masked before it is cut, since half a secret would not be recognised. */
export class OutputTail {
  readonly #mostBytes: number;
  readonly #secrets: readonly string[];
  #kept = Buffer.alloc(0);
  #isWhole = true;

  constructor(mostBytes: number, secrets: readonly string[]) {
    this.#mostBytes = mostBytes;
    this.#secrets = secrets;
  }

  add(chunk: Buffer): void {
    const joined = Buffer.concat([this.#kept, chunk]);
    this.#kept = joined.subarray(-(this.#mostBytes + MARGIN_BYTES));
    this.#isWhole &&= this.#kept.length === joined.length;
  }

  /** The last bytes as they were printed, with any secrets. */
  unmasked(bytes: number): Buffer {
    return this.#kept.subarray(-bytes);
  }

  text(): string {
    const masked = Buffer.from(maskText(this.#kept.toString(), this.#secrets));
    return masked
      .subarray(this.#isWhole ? 0 : MARGIN_BYTES)
      .subarray(-this.#mostBytes)
      .toString();
  }
}
