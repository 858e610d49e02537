import { once } from "node:events";
import { chmodSync, mkdirSync } from "node:fs";
import type { AddressInfo, Server } from "node:net";
import { dirname } from "node:path";
import { InputError } from "../../cases/format/io/input-error.ts";

/** `name` is what the log calls a socket. */
export type ListenOn = { host?: string; port?: number } | { socket: string; name?: string };

/** The system cuts a longer path short, and the socket then appears under another name. */
const MAX_SOCKET_PATH_BYTES = 107;

export async function listen(server: Server, on: ListenOn): Promise<{ url: string; port?: number }> {
  if ("socket" in on) {
    if (Buffer.byteLength(on.socket) > MAX_SOCKET_PATH_BYTES) {
      throw new InputError(
        `${on.socket}: a socket's path is limited to ${MAX_SOCKET_PATH_BYTES} bytes. Choose a shorter one.`,
      );
    }
    await explaining(on.socket, "Choose another path, or remove the file if nothing serves it.", async () => {
      mkdirSync(dirname(on.socket), { recursive: true, mode: 0o700 });
      await once(server.listen({ path: on.socket }), "listening");
      chmodSync(on.socket, 0o600);
    });
    return { url: on.socket };
  }
  const { host = "127.0.0.1", port: wanted = 0 } = on;
  const origin = `http://${host.includes(":") ? `[${host}]` : host}`;
  await explaining(`${origin}:${wanted}`, "Choose another port, or 0 for any free one.", () =>
    once(server.listen({ host, port: wanted }), "listening"),
  );
  const { port } = server.address() as AddressInfo;
  return { url: `${origin}:${port}`, port };
}

async function explaining(address: string, remedy: string, attempt: () => Promise<unknown>): Promise<void> {
  try {
    await attempt();
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    const reason = code === "EADDRINUSE" ? "it is in use" : code;
    throw new InputError(`The fake plugin cannot listen on ${address}: ${reason}. ${remedy}`, { cause });
  }
}
