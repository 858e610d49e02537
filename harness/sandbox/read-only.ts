import { existsSync, realpathSync } from "node:fs";
import { InputError } from "../../cases/format/input-error.ts";
import type { Isolation } from "./isolation.ts";

// The writable folders become mounts of their own first, since a remount changes only the topmost.
const REMOUNT = `set -e
folder="$1"; shift
while [ "$1" != -- ]; do mount --bind "$1" "$1"; shift; done
shift
mount --rbind "$folder" "$folder"
mount -o remount,bind,ro "$folder"
exec "$@"`;

/** The same namespaces, in which a folder is read-only apart from these folders in it. */
export function withReadOnly({ kind, prefix }: Isolation, folder: string, writable: string[]): Isolation {
  const root = realpathSync(folder);
  const needed = writable.filter((each) => existsSync(each)).map((each) => realpathSync(each));
  if (needed.includes(root)) {
    throw new InputError(`${folder} has to be read-only, so it cannot be --out or TMPDIR. Work from another folder.`);
  }
  const inside = needed.filter((each) => each.startsWith(`${root}/`) || root === "/");
  if (kind === "bubblewrap") {
    const binds = ["--ro-bind", root, root, ...inside.flatMap((each) => ["--bind", each, each])];
    return { kind, prefix: prefix.toSpliced(prefix.indexOf("--unshare-net"), 0, ...binds) };
  }
  return { kind, prefix: prefix.toSpliced(prefix.indexOf("sh"), 0, "sh", "-c", REMOUNT, "sh", root, ...inside, "--") };
}
