import { readFileSync } from "node:fs";
import which from "which";

/** A program that makes namespaces, and leaves the power to mount and to set up a network in them. */
export interface Launcher {
  kind: "unshare" | "bubblewrap";
  /** It also makes a user namespace, in which no other user or group exists. */
  ownsUsers: boolean;
  /** Put before a command, for a mount namespace alone. */
  forMounts: string[];
  /** Put before a command, for private mounts, network, processes, IPC and host name. */
  forAll: string[];
}

/** Those on PATH, best first. */
export function installedLaunchers(): Launcher[] {
  const [unshare, bwrap] = ["unshare", "bwrap"].map((name) => which.sync(name, { nothrow: true }));
  // In a user namespace root could no longer read other users' files, so root first tries without one.
  const choices = process.getuid?.() === 0 ? [false, true] : [true];
  return [
    ...(unshare ? choices.map((ownsUsers) => viaUnshare(unshare, ownsUsers)) : []),
    ...(bwrap ? choices.map((ownsUsers) => viaBubblewrap(bwrap, ownsUsers)) : []),
  ];
}

function viaUnshare(program: string, ownsUsers: boolean): Launcher {
  const forMounts = [program, ...(ownsUsers ? ["--user", "--map-current-user", "--keep-caps"] : []), "--mount"];
  const forAll = [...forMounts, "--net", "--ipc", "--uts", "--pid", "--fork", "--mount-proc", "--kill-child"];
  return { kind: "unshare", ownsUsers, forMounts, forAll };
}

function viaBubblewrap(program: string, ownsUsers: boolean): Launcher {
  const forMounts = [program, ...(ownsUsers ? ["--unshare-user"] : []), "--dev-bind", "/", "/", "--cap-add", "ALL"];
  const others = ["net", "ipc", "uts", "pid"].map((name) => `--unshare-${name}`);
  const forAll = [...forMounts, ...others, "--proc", "/proc", "--chdir", "/", "--die-with-parent"];
  return { kind: "bubblewrap", ownsUsers, forMounts, forAll };
}

/** The options of every overlay. Only the machine's own root may keep an overlay's attributes in their usual place. */
export function overlayOptions({ ownsUsers }: Launcher): string {
  const isMachinesRoot = !ownsUsers && /^\s*0\s+0\s+4294967295/.test(readFileSync("/proc/self/uid_map", "utf8"));
  return `nodev,nosuid,index=off${isMachinesRoot ? "" : ",userxattr"}`;
}
