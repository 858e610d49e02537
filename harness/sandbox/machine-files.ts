// Decides how each of the machine's files gets into a sandbox.
import { accessSync, constants, lstatSync, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { MIB } from "../../cases/format/io/limits.ts";
import { isWithin, type Mount, mountOf, withParents } from "./mounts.ts";

/** The sandbox has its own. */
const KERNEL_FOLDERS = ["/proc", "/sys", "/dev"];
/** These take no overlay, and can hold no socket, pipe or device. */
const PLAIN_FILE_SYSTEMS = ["vfat", "msdos", "exfat"];
const LARGEST_COPY = MIB;
const MOST_ADOPTED = 2000;
const NOT_WRITTEN_BY_SERVERS = ["node_modules", ".git", ".venv"];

export interface MachineFiles {
  /** Folders with no mount below them. Each goes under an overlay. */
  overlaid: string[];
  /** An overlay cannot span a mount, so the folders above one are made anew, with these links and files copied in. */
  rebuilt: Map<string, string[]>;
  /** What is too large to copy, or takes no overlay. */
  readOnly: { path: string; isFolder: boolean }[];
}

/** Sockets, pipes and devices are in none of the lists. `needed` are real paths that must be there. */
export function surveyFiles(needed: string[], mounts: Mount[]): MachineFiles {
  const files: MachineFiles = { overlaid: [], rebuilt: new Map(), readOnly: [] };
  const aboveMounts = new Set(["/", ...mounts.flatMap(({ path }) => withParents(path).slice(1))]);
  const leadToNeeded = new Set(needed.flatMap(withParents));
  const childrenIn = (folder: string): string[] =>
    [...leadToNeeded].filter((path) => path !== folder && join(path, "..") === folder);

  const addFolder = (folder: string): void => {
    if (!aboveMounts.has(folder)) {
      const { type = "" } = mountOf(folder, mounts) ?? {};
      if (PLAIN_FILE_SYSTEMS.includes(type)) files.readOnly.push({ path: folder, isFolder: true });
      // An overlay would wake an automatic mount, whose server may be far away.
      else if (type !== "autofs") files.overlaid.push(folder);
      return;
    }
    const copied: string[] = [];
    files.rebuilt.set(folder, copied);
    // A folder may let the user pass, but not list it.
    for (const path of new Set([...entriesOf(folder), ...childrenIn(folder)])) {
      const stats = KERNEL_FOLDERS.includes(path) ? undefined : statsOf(path);
      if (stats?.isDirectory()) addFolder(path);
      else if (stats?.isFile() && stats.size > LARGEST_COPY) files.readOnly.push({ path, isFolder: false });
      else if (stats?.isFile() || stats?.isSymbolicLink()) copied.push(path);
    }
  };
  for (const folder of ["/", ...childrenIn("/dev/shm")]) if (statsOf(folder)?.isDirectory()) addFolder(folder);
  return files;
}

/**
 * Before an overlay changes anything, it copies that and each folder above it, with their owners. A user namespace
 * knows no other owner than the user, so that fails. These are therefore put in place beforehand, as the user's own.
 */
export function toAdopt(workplaces: string[]): { folders: string[]; files: string[] } {
  const folders = new Set(workplaces.flatMap(withParents));
  const files: string[] = [];
  // A project may also have another owner or group itself. A sticky folder, such as /tmp, is no project.
  const queue = workplaces.filter((path) => isSharedWithUser(path) && !((statsOf(path)?.mode ?? 0) & 0o1000));
  for (const folder of queue) {
    for (const path of entriesOf(folder).filter(isSharedWithUser)) {
      if (queue.length + files.length > MOST_ADOPTED) break;
      const stats = statsOf(path);
      if (stats?.isFile() && stats.size <= LARGEST_COPY) files.push(path);
      if (stats?.isDirectory() && !NOT_WRITTEN_BY_SERVERS.some((name) => isWithin(path, join(folder, name)))) {
        queue.push(path);
        folders.add(path);
      }
    }
  }
  return { folders: [...folders], files };
}

function isSharedWithUser(path: string): boolean {
  const stats = statsOf(path);
  if (!stats || (stats.uid === process.getuid?.() && stats.gid === process.getgid?.())) return false;
  return isWritable(path);
}

export function isWritable(path: string): boolean {
  return unlessRefused(() => accessSync(path, constants.W_OK) ?? true) ?? false;
}

export function statsOf(path: string): Stats | undefined {
  return unlessRefused(() => lstatSync(path));
}

function entriesOf(folder: string): string[] {
  return (unlessRefused(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));
}

/** What the user cannot reach, or what has just gone, is simply not in the sandbox. */
export function unlessRefused<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
