import { createHash } from "node:crypto";
import { closeSync, existsSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { constants, gzipSync } from "node:zlib";
import { stringifyExact } from "../../cases/format/io/json.ts";
import { maskJson } from "../../cases/format/io/secrets.ts";
import { type LogEvent, type StoredField, storedFieldsFolder } from "../../cases/format/log.ts";
import { PAYLOAD_FIELDS } from "../../cases/format/log-schema.ts";
import { storedFieldFile } from "../../cases/format/read-log.ts";

const LARGE_FIELD_CHARS = 6 * 1024;
const FLUSH_CHARS = 64 * 1024;

/** The one writer of a call log. The runner also waits on it, which is how steps are ordered by events. */
export class CallLog {
  /** The plugin's token. A line in which it was masked says so, or the judge could not see a leak. */
  token: string | undefined;
  readonly #file: string;
  readonly #stored = new Set<string>();
  readonly #secrets: readonly string[];
  readonly #preview: ((event: LogEvent) => void) | undefined;
  readonly #descriptor: number;
  readonly #began = performance.now();
  readonly #listeners = new Set<(event: LogEvent) => void>();
  readonly #waiters = new Set<() => void>();
  #unwritten = "";
  #lines = 0;
  #held: [event: LogEvent, at: number][] | undefined;
  #closed = false;

  /** `preview` sees each event before it is masked, and may change the secrets. */
  constructor(file: string, session: string, secrets: readonly string[] = [], preview?: (event: LogEvent) => void) {
    this.#preview = preview;
    this.#file = file;
    this.#secrets = secrets;
    this.#descriptor = openSync(file, "w");
    this.append({ kind: "begin", format: 1, session });
  }

  readonly append = (event: LogEvent): void => {
    if (this.#closed) return;
    if (this.#held) this.#held.push([event, performance.now()]);
    else this.#write(event, performance.now());
    for (const listener of this.#listeners) listener(event);
    for (const waiter of this.#waiters) waiter();
  };

  get lines(): number {
    return this.#lines;
  }

  /** Keeps events in memory until `releaseWrites`, so that a benchmark does not time their writing. */
  holdWrites(): void {
    this.#held ??= [];
  }

  releaseWrites(): void {
    for (const [event, at] of this.#held ?? []) this.#write(event, at);
    this.#held = undefined;
  }

  /** Returns a function that ends the subscription. */
  subscribe(listener: (event: LogEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Tests the condition now and after each event. Resolves to false if the time runs out first. */
  until(condition: () => boolean, seconds: number): Promise<boolean> {
    if (condition()) return Promise.resolve(true);
    return new Promise((resolve) => {
      const settle = (met: boolean): void => {
        clearTimeout(timer);
        this.#waiters.delete(waiter);
        resolve(met);
      };
      const waiter = (): void => {
        if (condition()) settle(true);
      };
      // On a starved machine the answer may already be in a pipe, so input gets one more turn.
      const timer = setTimeout(() => setImmediate(() => settle(condition())), seconds * 1000);
      this.#waiters.add(waiter);
    });
  }

  /** The judge trusts only a log that has this last line. */
  close(): void {
    this.releaseWrites();
    this.append({ kind: "end" });
    this.#closed = true;
    this.#flush();
    closeSync(this.#descriptor);
  }

  #write(event: LogEvent, at: number): void {
    this.#preview?.(event);
    this.#unwritten += this.#line(event, at);
    if (this.#unwritten.length >= FLUSH_CHARS) this.#flush();
  }

  #line(event: LogEvent, at: number): string {
    this.#lines += 1;
    const stamp = { seq: this.#lines, ms: Math.round((at - this.#began) * 10) / 10 };
    const field = PAYLOAD_FIELDS[event.kind];
    const head = JSON.stringify({ ...stamp, ...event, ...(field && { [field]: undefined }) });
    const payload = field === undefined ? "" : stringifyExact(Reflect.get(event, field));
    const { token } = this;
    const isFlagged =
      token !== undefined && !("holdsToken" in event) && [head, payload].some((json) => json.includes(token));
    const opening = `${maskJson(head, this.#secrets).slice(0, -1)}${isFlagged ? ',"holdsToken":true' : ""}`;
    if (field === undefined) return `${opening}}\n`;

    const masked = maskJson(payload, this.#secrets);
    if (masked.length < LARGE_FIELD_CHARS) return `${opening},"${field}":${masked}}\n`;
    return `${opening},"stored":${JSON.stringify(this.#store(field, masked))}}\n`;
  }

  #store(field: string, json: string): StoredField {
    const bytes = Buffer.from(json);
    const sha256 = createHash("sha256").update(bytes).digest("hex");
    const stored = { field, sha256, bytes: bytes.length, gzip: true } as const;
    if (this.#stored.has(sha256)) return stored;
    this.#stored.add(sha256);
    const folder = storedFieldsFolder(this.#file);
    // With `recursive`, Node would try for ever in a mounted folder that has been removed.
    if (!existsSync(folder)) mkdirSync(folder);
    writeFileSync(storedFieldFile(this.#file, stored), gzipSync(bytes, { level: constants.Z_BEST_SPEED }));
    return stored;
  }

  #flush(): void {
    writeFileSync(this.#descriptor, this.#unwritten);
    this.#unwritten = "";
  }
}
