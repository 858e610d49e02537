import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import type { Manifest } from "../../cases/format/manifest.ts";
import { runUserFolder, wellKnownSocketFolders } from "./plugin-sockets.ts";

export interface Isolation {
  kind: Manifest["isolation"];
  /** Put before a command to run it in private network, mount and pid namespaces. */
  prefix: string[];
  /** Its network holds `REMOTE_ADDRESS`. */
  hasRemoteAddress?: boolean;
}

/** An address that is kept for documentation. In the sandbox it stands for another machine. */
export const REMOTE_ADDRESS = "192.0.2.1";
const ADD_ADDRESS = `PATH="$PATH:/usr/sbin:/sbin" ip address add ${REMOTE_ADDRESS}/32 dev lo`;

export const NO_ISOLATION: Isolation = { kind: "none", prefix: [] };

/** An administrator's settings for agents would apply in any HOME. */
const AGENT_SETTINGS = ["claude-code", "codex", "gemini-cli", "opencode", "qwen-code", "github-copilot"].map(
  (name) => `/etc/${name}`,
);

// The shell stays as pid 1, where it reaps orphans. Its exit ends every process in the namespace.
const UNSHARE_SETUP = `set -e
PATH="$PATH:/usr/sbin:/sbin" ip link set lo up
${ADD_ADDRESS}
while [ "$1" != -- ]; do mount -n -t tmpfs -o mode=755 hidden "$1"; shift; done
shift
setpriv --ambient-caps=-all --inh-caps=-all "$@"`;

/** The first way of entering namespaces that works on this machine, or none. */
export function findIsolation(): Isolation {
  return candidates().find(works) ?? NO_ISOLATION;
}

function candidates(): Isolation[] {
  const hidden = foldersToHide();
  const unshare = (...userFlags: string[]): Isolation => ({
    kind: "unshare",
    hasRemoteAddress: true,
    prefix: [
      ...["unshare", ...userFlags, "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"],
      ...["sh", "-c", UNSHARE_SETUP, "sh", ...hidden, "--"],
    ],
  });
  const bubblewrap: Isolation = {
    kind: "bubblewrap",
    prefix: [
      ...["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--unshare-pid", "--proc", "/proc"],
      ...hidden.flatMap((folder) => ["--tmpfs", folder]),
      "--",
    ],
  };
  const setup = `${ADD_ADDRESS} && exec setpriv --ambient-caps=-all --inh-caps=-all "$@"`;
  const withAddress: Isolation = {
    ...bubblewrap,
    hasRemoteAddress: true,
    prefix: [...bubblewrap.prefix.slice(0, -1), "--cap-add", "CAP_NET_ADMIN", "--", "sh", "-c", setup, "sh"],
  };
  // In a user namespace root could no longer read other users' files, so root first tries without one.
  const asRoot = process.getuid?.() === 0 ? [unshare()] : [];
  return [...asRoot, unshare("--user", "--map-current-user", "--keep-caps"), withAddress, bubblewrap];
}

/** A network namespace does not hide socket files, so their folders are covered with empty ones. */
function foldersToHide(): string[] {
  // Where the user has no runtime folder, covering its parent gives the cases a private one.
  const parent = existsSync(runUserFolder()) ? [] : ["/run/user"];
  return [...wellKnownSocketFolders(), ...parent, ...AGENT_SETTINGS].filter((folder) => existsSync(folder));
}

export function works({ prefix: [command = "", ...args] }: Isolation): boolean {
  return spawnSync(command, [...args, "true"], { stdio: "ignore", timeout: 10_000 }).status === 0;
}
