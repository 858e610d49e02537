import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { Type } from "@sinclair/typebox";

export const Sha256 = Type.String({ pattern: "^[\\da-f]{64}$" });

export function sha256(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}

/** The digest of a JSON value, whatever its layout and the order of its keys. */
export function digestOfJson(value: unknown): string {
  const sorted = (_key: string, part: unknown): unknown =>
    typeof part === "object" && part !== null && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part;
  return sha256(JSON.stringify(value, sorted));
}

/** The digest of a file with CRLF read as LF. A file with a NUL byte is binary, and is taken as it is. */
export async function digestOfFile(file: string): Promise<string> {
  const [raw, text] = [createHash("sha256"), createHash("sha256")];
  let isBinary = false;
  let heldBack = "";
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    raw.update(chunk);
    isBinary ||= chunk.includes(0);
    if (isBinary) continue;
    const piece = (heldBack + chunk.toString("latin1")).replaceAll("\r\n", "\n");
    // The LF that belongs to a last CR may open the next chunk.
    heldBack = piece.endsWith("\r") ? "\r" : "";
    text.update(piece.slice(0, piece.length - heldBack.length), "latin1");
  }
  return (isBinary ? raw : text.update(heldBack)).digest("hex");
}
