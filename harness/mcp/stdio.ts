import { isRecord, parseJson, stringifyExact } from "../../cases/format/io/json.ts";
import type { PipedProcess } from "../sandbox/processes.ts";
import type { Channel, ConnectionTap } from "./connection-tap.ts";

export function stdioChannel({ stdin, stdout }: PipedProcess, tap: ConnectionTap): Channel {
  const lines = tap.lines("server");
  stdout.on("data", (chunk: Buffer) => lines.push(chunk)).on("end", () => lines.end());
  return {
    send(message) {
      // The server can then work while the line is logged. No answer is read in between.
      stdin.write(`${stringifyExact(message)}\n`);
      tap.message("client", message);
    },
    sendText(text) {
      for (const line of text.split("\n")) {
        const message = parseJson(line);
        if (isRecord(message) && message.jsonrpc === "2.0") tap.message("client", { ...message, jsonrpc: "2.0" });
        else tap.frame("client", line);
      }
      stdin.write(`${text}\n`);
    },
    close: () => void stdin.end(),
  };
}
