import { createHash } from "node:crypto";
import { createReadStream, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { InputError } from "./input-error.ts";
import { type Logged, type StoredField, storedFieldsFolder } from "./log.ts";

/** The events of a call log, with large fields put back. A lost, moved or unreadable line is an error. */
export async function* readLog(file: string): AsyncGenerator<Logged> {
  let lineNumber = 0;
  for await (const line of createInterface({ input: createReadStream(file), crlfDelay: Number.POSITIVE_INFINITY })) {
    lineNumber += 1;
    let event: Logged;
    try {
      event = parseLine(file, line, lineNumber);
    } catch (error) {
      throw new InputError(`${file}:${lineNumber}: the log is damaged: ${(error as Error).message}. Run it again.`);
    }
    if (event.kind === "begin" && event.format !== 1) {
      throw new InputError(`${file}:1: log format ${event.format} is newer than this harness reads. Upgrade it.`);
    }
    yield event;
  }
}

function parseLine(file: string, line: string, lineNumber: number): Logged {
  const event = JSON.parse(line) as Logged & { stored?: StoredField };
  if (event.seq !== lineNumber) throw new Error(`this line says it is line ${event.seq}`);
  if (!event.stored) return event;
  const { field, sha256 } = event.stored;
  const bytes = readFileSync(join(storedFieldsFolder(file), basename(sha256)));
  if (createHash("sha256").update(bytes).digest("hex") !== sha256) throw new Error(`its stored ${field} has changed`);
  return { ...event, [field]: JSON.parse(bytes.toString()) };
}
