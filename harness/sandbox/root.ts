// Builds the sandbox's root folder from nothing. The machine's files enter it only under overlays, which is what closes
// it: a change stays in the overlay, and a socket or a pipe that is seen through one is not the one that a service
// listens on, whenever it was made. A read-only mount would stop neither a socket nor a pipe.
import { existsSync, realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { quote } from "shlex";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { launcherCaches } from "./environment.ts";
import { type Launcher, overlayOptions } from "./launchers.ts";
import { statsOf, surveyFiles, toAdopt, unlessRefused } from "./machine-files.ts";
import { isWithin, type Mount, mountOf, readMounts } from "./mounts.ts";
import { runUserFolder, wellKnownSocketFolders } from "./plugin-sockets.ts";
import { type MountRow, mountAll, stepsFor } from "./setup-script.ts";

/** The sandbox's folder for temporary files. */
export const SCRATCH = "/dev/shm";
/** The root is put together here, since every Linux has this folder and it holds no file. */
export const STAGE = "/dev/pts";

const DEVICES = ["null", "zero", "full", "random", "urandom", "tty"].map((name) => `/dev/${name}`);
/** An administrator's settings for agents would apply in any HOME. */
const AGENT_SETTINGS = ["claude-code", "codex", "gemini-cli", "opencode", "qwen-code", "github-copilot", "kimi"].map(
  (name) => `/etc/${name}`,
);

export interface RootPlan {
  launcher: Launcher;
  /** An empty folder to build in. */
  stage: string;
  cwd: string;
  /** Further files and folders of the server's. It may write in those folders and beside those files. */
  uses: string[];
  /** All that the sandbox shares with the outside: a path there, and its path inside. */
  openings: [outside: string, inside: string][];
}

/** The shell steps that build the root, enter it, and let go of the machine's. */
export function rootSteps({ launcher, stage, cwd, uses, openings }: RootPlan): string[] {
  const root = join(stage, "root");
  const inRoot = (path: string): string => join(root, path);
  const mounts = readMounts();
  const essential = real([cwd, process.execPath, packagePath(), "/usr", "/etc"]);
  const workplaces = real([cwd, ...uses, homedir(), tmpdir(), "/var/tmp", runUserFolder(), "/run/user"])
    .concat(real(launcherCaches()))
    .map((path) => (statsOf(path)?.isDirectory() ? path : dirname(path)));
  const { overlaid, rebuilt, readOnly } = surveyFiles([...essential, ...workplaces], mounts);

  const options = overlayOptions(launcher);
  const layers = overlaid.map((folder, index) => {
    const [upper, work, link] = [`${stage}/${index}u`, `${stage}/${index}w`, `${stage}/${index}l`];
    // A comma or a colon would end the option, which also has a limit to its length.
    const lower = /^[\w./@+-]{1,200}$/.test(folder) ? folder : link;
    const row: MountRow = [
      "overlay",
      inRoot(folder),
      "overlay",
      `${options},lowerdir=${lower},upperdir=${upper},workdir=${work}`,
    ];
    return { folder, lower, upper, work, row, isEssential: essential.some((path) => isWithin(path, folder)) };
  });

  const adopted = toAdopt(launcher.ownsUsers ? workplaces : []);
  /** Each folder that is made, with the machine's folder that it stands for. */
  const made = new Map([
    ...[...rebuilt.keys()].map((folder) => [inRoot(folder), folder] as const),
    ...layers.flatMap(({ folder, upper }) =>
      [folder, ...adopted.folders.filter((path) => isWithin(path, folder))].map(
        (path) => [join(upper, relative(folder, path)), path] as const,
      ),
    ),
  ]);
  const folders = [
    ...made.keys(),
    ...layers.flatMap(({ folder, work }) => [inRoot(folder), work]),
    ...readOnly.filter(({ isFolder }) => isFolder).map(({ path }) => inRoot(path)),
    ...["/proc", "/sys", "/dev/pts", SCRATCH, "/dev/.machine"].map(inRoot),
  ];
  const devices = DEVICES.filter((path) => existsSync(path));
  const placeholders = [...devices, ...readOnly.filter(({ isFolder }) => !isFolder).map(({ path }) => path)];

  // A folder whose overlay fails stays empty.
  const optional = mountAll(`${stage}/optional`, [
    ...layers.filter(({ isEssential }) => !isEssential).map(({ row }) => row),
    ["sysfs", inRoot("/sys"), "sysfs", "ro,nosuid,nodev,noexec"],
  ]);
  // A real plugin's sockets are dead in here, but a bridge would still list them.
  const emptied = real([...wellKnownSocketFolders(), ...AGENT_SETTINGS]);
  const required = mountAll(`${stage}/required`, [
    ...layers.filter(({ isEssential }) => isEssential).map(({ row }) => row),
    ...readOnly.map(({ path }): MountRow => [path, inRoot(path), "none", readOnlyOptions(mountOf(path, mounts))]),
    ...devices.map((path): MountRow => [path, inRoot(path), "none", "bind"]),
    ["devpts", inRoot("/dev/pts"), "devpts", "newinstance,ptmxmode=0666"],
    ["/proc", inRoot("/proc"), "none", "rbind"],
    ...openings.map(([outside, inside]): MountRow => [outside, inRoot(inside), "none", "bind,X-mount.mkdir"]),
    ...emptied.map((path): MountRow => ["emptied", inRoot(path), "tmpfs", "mode=755,nodev,X-mount.mkdir"]),
    // Only a mount can become the root.
    [root, root, "none", "rbind"],
  ]);

  return [
    `mount -n -t tmpfs -o mode=755,nodev sandbox ${stage}`,
    ...stepsFor(folders, (words) => `mkdir -p ${words}`),
    ...modeSteps(made.set(inRoot(SCRATCH), SCRATCH)),
    ...stepsFor(placeholders.map(inRoot), (words) => `for _file in ${words}; do : >"$_file"; done`),
    ...[...rebuilt].flatMap(([folder, copied]) =>
      stepsFor(copied, (words) => `cp -Pp ${words} ${quote(inRoot(folder))} 2>/dev/null || :`),
    ),
    ...layers.flatMap(({ folder, lower, upper }) => [
      ...(lower === folder ? [] : [`ln -s ${quote(folder)} ${lower}`]),
      ...stepsFor(
        adopted.files.filter((path) => isWithin(path, folder)).map((path) => relative(folder, path)),
        (words) => `(cd ${lower} && cp --preserve=timestamps --parents -- ${words} ${upper}) 2>/dev/null || :`,
      ),
    ]),
    `ln -s /proc/self/fd pts/ptmx ${root}/dev`,
    `_fd=0; for _name in in out err; do ln -s fd/$_fd ${root}/dev/std$_name; _fd=$((_fd + 1)); done`,
    ...optional.write,
    ...required.write,
    `${optional.mount} 2>/dev/null || :`,
    required.mount,
    `cd ${root}; pivot_root . dev/.machine; umount -n -c -l /dev/.machine; cd ${quote(realpathSync(cwd))}`,
  ];
}

/** Gives the new folders the modes of the machine's, since programs check those of /tmp and of private folders. */
function modeSteps(made: Map<string, string>): string[] {
  const byMode = new Map<number, string[]>();
  for (const [folder, original] of made) {
    const mode = ((statsOf(original)?.mode ?? 0o755) & 0o1777) | 0o700;
    if (mode !== 0o755) byMode.set(mode, [...(byMode.get(mode) ?? []), folder]);
  }
  return [...byMode].flatMap(([mode, folders]) => stepsFor(folders, (words) => `chmod ${mode.toString(8)} ${words}`));
}

/** In a user namespace, a mount cannot be made read-only without keeping the limits that it has. */
function readOnlyOptions(mount: Mount | undefined): string {
  return `bind,ro,nofail,nosuid,nodev${mount?.options.includes("noexec") ? ",noexec" : ""}`;
}

function real(paths: string[]): string[] {
  return [...new Set(paths.flatMap((path) => unlessRefused(() => realpathSync(path)) ?? []))];
}
