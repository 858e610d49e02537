import { existsSync, readFileSync } from "node:fs";

/** What is asked of a system. Tests describe others than their own. */
export interface System {
  platform: string;
  /** Undefined if there is no such file. */
  read(path: string): string | undefined;
}

const THIS_SYSTEM: System = {
  platform: process.platform,
  read: (path) => (existsSync(path) ? readFileSync(path, "utf8").trim() : undefined),
};

/** Each setting, the value that forbids user namespaces, and one that allows them. */
const SWITCHES = [
  ["kernel.apparmor_restrict_unprivileged_userns", "1", "0"],
  ["kernel.unprivileged_userns_clone", "0", "1"],
  ["user.max_user_namespaces", "0", "15000"],
] as const;

export const WITHOUT_NAMESPACES =
  "--no-namespaces runs with no sandbox. The tools that the cases call can then change or delete your files, and reach " +
  "the network, this machine's services and a running Ghidra. Cases that need a private network are skipped.";

/** Why the sandbox cannot be made, and how to change that. `complaints` has a line for each launcher that failed. */
export function remedyFor(complaints: string[], { platform, read }: System = THIS_SYSTEM): string {
  if (platform !== "linux") {
    const where = platform === "win32" ? "WSL 2" : "a Linux virtual machine";
    return `The sandbox needs Linux namespaces, which ${platform} does not have. Run the harness in ${where}.`;
  }
  const cause = complaints[0] ?? "neither unshare nor bwrap is on PATH";
  return `The sandbox's namespaces are unavailable (${cause}). ${remedyOnLinux(complaints, read)}`;
}

function remedyOnLinux(complaints: string[], read: System["read"]): string {
  if (complaints.length === 0 || complaints.some((text) => /: not found|command not found/.test(text))) {
    return "Install util-linux, mount and iproute2, and put unshare on PATH.";
  }
  const closed = SWITCHES.find(([name, forbids]) => read(`/proc/sys/${name.replace(".", "/")}`) === forbids);
  if (closed) return `Allow them with: sudo sysctl -w ${closed[0]}=${closed[2]}`;
  if (["/.dockerenv", "/run/.containerenv"].some((path) => read(path) !== undefined)) {
    return "This is a container. Start it with --privileged, or run the harness outside it.";
  }
  return "Allow unprivileged user namespaces, on Linux 5.11 or newer, in a folder whose file system takes an overlay.";
}
