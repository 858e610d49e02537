import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Channel, ConnectionTap } from "./connection-tap.ts";

export function stdioChannel({ stdin, stdout }: ChildProcessWithoutNullStreams, tap: ConnectionTap): Channel {
  const lines = tap.lines("server");
  stdout.on("data", (chunk: Buffer) => lines.push(chunk)).on("end", () => lines.end());
  return {
    send(message) {
      tap.message("client", message);
      stdin.write(`${JSON.stringify(message)}\n`);
    },
    close: () => void stdin.end(),
  };
}
