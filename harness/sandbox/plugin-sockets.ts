import { existsSync, readdirSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export function runUserFolder(): string {
  return `/run/user/${process.getuid?.() ?? 0}`;
}

/** Where a real plugin of this user would put its socket, and where bridges look for it. */
export function wellKnownSocketFolders(): string[] {
  const { XDG_RUNTIME_DIR, USER = "unknown" } = process.env;
  const runtimeFolders = [runUserFolder(), XDG_RUNTIME_DIR ?? runUserFolder()];
  return [
    ...new Set([
      ...runtimeFolders.map((folder) => join(folder, "ghidra-mcp")),
      ...[tmpdir(), "/tmp"].map((folder) => join(folder, `ghidra-mcp-${USER}`)),
    ]),
  ];
}

/** The sockets of real plugins that accept a connection now. */
export async function livePluginSockets(): Promise<string[]> {
  const sockets = wellKnownSocketFolders()
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
    .filter((path) => path.endsWith(".sock"));
  const alive = await Promise.all(sockets.map((path) => acceptsConnections({ path })));
  return sockets.filter((_, index) => alive[index]);
}

export function acceptsConnections(address: { path: string } | { host: string; port: number }): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(address, () => {
      socket.destroy();
      resolve(true);
    }).on("error", () => resolve(false));
  });
}
