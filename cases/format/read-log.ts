import { createHash } from "node:crypto";
import { createReadStream, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { InputError } from "./io/input-error.ts";
import { parseExact } from "./io/json.ts";
import { MIB } from "./io/limits.ts";
import { linesOf } from "./io/lines.ts";
import { type Logged, type StoredField, storedFieldsFolder } from "./log.ts";

/** An event as its line has it. */
export type LogLine = Logged & { stored?: StoredField };

/** The events of a call log, with large fields put back if wanted. A lost, moved or unreadable line is an error. */
export async function* readLog(file: string, { withStored = true } = {}): AsyncGenerator<LogLine> {
  let lineNumber = 0;
  for await (const line of linesOf(createReadStream(file))) {
    lineNumber += 1;
    let event: LogLine;
    try {
      event = parseLine(line, lineNumber);
      if (withStored && event.stored) event = { ...event, [event.stored.field]: readStored(file, event.stored) };
    } catch (error) {
      throw new InputError(`${file}:${lineNumber}: the log is damaged: ${(error as Error).message}. Run it again.`);
    }
    if (event.kind === "begin" && event.format !== 1) {
      throw new InputError(`${file}:1: log format ${event.format} is newer than this harness reads. Upgrade it.`);
    }
    yield event;
  }
}

export function storedFieldFile(logFile: string, { sha256, gzip }: StoredField): string {
  return join(storedFieldsFolder(logFile), `${basename(sha256)}${gzip ? ".gz" : ""}`);
}

function parseLine(line: string, lineNumber: number): LogLine {
  const event = parseExact(line) as LogLine;
  if (event.seq !== lineNumber) throw new Error(`this line says it is line ${event.seq}`);
  return event;
}

export function readStored(logFile: string, stored: StoredField): unknown {
  const saved = readFileSync(storedFieldFile(logFile, stored));
  const bytes = stored.gzip ? gunzipSync(saved, { maxOutputLength: stored.bytes, chunkSize: MIB }) : saved;
  const isIntact = createHash("sha256").update(bytes).digest("hex") === stored.sha256;
  if (!isIntact) throw new Error(`its stored ${stored.field} has changed`);
  return parseExact(bytes.toString());
}
