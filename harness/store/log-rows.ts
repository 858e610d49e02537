import { relative } from "node:path";
import { constants, gunzipSync } from "node:zlib";
import { isRecord } from "../../cases/format/io/json.ts";
import { beginningOf, firstBytes } from "../../cases/format/io/outputs.ts";
import type { Logged, StoredField } from "../../cases/format/log.ts";
import { type LogLine, storedFieldFile } from "../../cases/format/read-log.ts";
import type { Row, Sender, StoredPart } from "../../reports/html/page-data.ts";
import { counted, shortened } from "../../reports/plain-text.ts";
import { contentOf, partiesOf } from "../judge/findings/show.ts";

const MAX_VIOLATIONS = 5;
/** What comes before the first packed byte. */
const GZIP_TABLE_BYTES = 400;

/** One line of a call log for a timeline, in the words that findings use for it. */
export function rowOf(
  folder: string,
  logFile: string,
  { stored, ...line }: LogLine,
  mostChars: number,
  sender?: Sender,
): Row {
  const event = (stored ? { ...line, [stored.field]: "" } : line) as Logged;
  const beginning = stored ? ` ${beginningOfField(logFile, stored, mostChars)}` : "";
  const text = ((markOf(event) ?? contentOf(withMetaLast(event))) + beginning).trimStart();
  const between = partiesOf(event);
  if (between && sender) between[between.indexOf("server")] = sender;
  const size = !stored && text.length > mostChars && counted(text.length, "character");
  const violations = event.kind === "request" ? event.violations.slice(0, MAX_VIOLATIONS) : [];
  return {
    line: event.seq,
    ms: event.ms,
    ...(between && { between }),
    text: shortened(text, mostChars),
    ...(size && { size }),
    ...(stored && { stored: storedPart(folder, logFile, stored) }),
    ...((violations.length > 0 || isFailure(event)) && { failed: true }),
    ...(violations.length > 0 && { violations: violations.map(({ message }) => shortened(message, mostChars)) }),
  };
}

/** The line itself holds only a digest, so the page links to the file that has the text. */
export function storedPart(folder: string, logFile: string, stored: StoredField): StoredPart {
  return { file: relative(folder, storedFieldFile(logFile, stored)), bytes: stored.bytes };
}

function markOf(event: Logged): string | undefined {
  if (event.kind === "case") return "the case begins";
  if (event.kind === "case-end") return "the case ends";
  if (event.kind === "turn") return `the model's turn ${event.index + 1}`;
  return event.kind === "step" ? `step ${event.index + 1}` : undefined;
}

/** An agent's `_meta` can be long enough to push the tool's name out of the row. */
function withMetaLast(event: Logged): Logged {
  if (event.kind !== "mcp" || !isRecord(event.message.params)) return event;
  const { _meta, ...params } = event.message.params;
  return { ...event, message: { ...event.message, params: { ...params, _meta } } };
}

function isFailure(event: Logged): boolean {
  if (event.kind === "reply" || event.kind === "http") return (event.status ?? 500) >= 400;
  if (event.kind !== "mcp") return event.kind === "junk";
  const { error, result } = event.message;
  return error !== undefined || (isRecord(result) && result.isError === true);
}

/** A stored field can be 256 MiB, so it is never read whole. */
function beginningOfField(logFile: string, stored: StoredField, bytes: number): string {
  const file = storedFieldFile(logFile, stored);
  if (!stored.gzip) return beginningOf(file, bytes);
  const packed = firstBytes(file, bytes + GZIP_TABLE_BYTES);
  return gunzipSync(packed, { finishFlush: constants.Z_SYNC_FLUSH }).toString("utf8", 0, bytes);
}
