// A folder that was simply shared would share its sockets too. So a folder whose changes are kept is the upper layer
// of an overlay: writes reach it at once, and sockets do not pass. Two overlays on one folder would miss each other's
// changes, so one process holds them, and each worker's namespaces are made from within that one's.
import { spawn } from "node:child_process";
import { chmodSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { quote } from "shlex";
import which from "which";
import { InputError } from "../../cases/format/io/input-error.ts";
import { linesOf } from "../../cases/format/io/lines.ts";
import { cleanUpOnExit } from "./cleanup.ts";
import { type Launcher, overlayOptions } from "./launchers.ts";
import { isWritable } from "./machine-files.ts";
import { isWithin, mountOf, readMounts, withParents } from "./mounts.ts";
import { type RootPlan, STAGE } from "./root.ts";
import { afterSteps, SYSTEM_PATH } from "./setup-script.ts";

export interface KeptFolders extends Pick<RootPlan, "stage" | "openings"> {
  /** Put before a launcher. */
  enter: string[];
  release(): Promise<void>;
}

const REMEDY = "Name a folder on a local disk that is no mount point and has none below it";

export async function keepFolders(launcher: Launcher, named: string[]): Promise<KeptFolders> {
  const folders = [...new Set(named)].filter((path) => !named.some((other) => other !== path && isWithin(path, other)));
  if (folders.length === 0) return { enter: [], stage: STAGE, openings: [], async release() {} };

  const workFolders = folders.map(makeWorkFolder);
  const stage = join(STAGE, "stage");
  const steps = workFolders.flatMap(({ folder, work }, index) => {
    const at = join(STAGE, String(index));
    const layers = `lowerdir=${at}/empty,upperdir=${at}/upper,workdir=${at}/work`;
    return [
      `mkdir -p ${at}/empty ${at}/kept; ln -s ${quote(folder)} ${at}/upper; ln -s ${quote(work)} ${at}/work`,
      `mount -n -t overlay -o ${overlayOptions(launcher)},${layers} overlay ${at}/kept`,
    ];
  });
  const [program = "", ...args] = [
    ...launcher.forMounts,
    ...afterSteps([`mount -n -t tmpfs kept ${STAGE}; mkdir ${stage}`, ...steps]),
    ...["/bin/sh", "-c", "echo $$; read _ || :"],
  ];
  // It ends when its input does, so also with this process. Detached, so that Ctrl-C leaves the order to the run.
  const holder = spawn(program, args, { detached: true });
  const ended = new Promise((resolve) => holder.on("exit", resolve).on("error", resolve));
  const release = async (): Promise<void> => {
    holder.stdin.destroy();
    await ended;
    for (const { remove } of workFolders) remove();
  };
  const complaint = text(holder.stderr);
  const { value: pid } = await linesOf(holder.stdout).next();
  if (!pid) {
    await release();
    const [cause] = (await complaint).split("\n");
    throw new InputError(
      `--writable ${folders.join(", ")}: the sandbox cannot put an overlay there (${cause}). ${REMEDY}.`,
    );
  }
  const nsenter = which.sync("nsenter", { path: `${SYSTEM_PATH}:${process.env.PATH}` });
  return {
    enter: [nsenter, "--target", pid, "--mount", ...(launcher.ownsUsers ? ["--user", "--preserve-credentials"] : [])],
    stage,
    openings: folders.map((folder, index) => [join(STAGE, String(index), "kept"), folder]),
    release,
  };
}

/** An overlay needs a folder to work in, on the same mount as its upper layer and outside it. */
function makeWorkFolder(folder: string): { folder: string; work: string; remove(): void } {
  const mounts = readMounts();
  const below = mounts.find(({ path }) => path !== folder && isWithin(path, folder));
  if (below) throw new InputError(`--writable ${folder}: an overlay would hide the mount ${below.path}. ${REMEDY}.`);
  const place = [tmpdir(), "/var/tmp", ...withParents(folder), homedir()]
    .filter(isWritable)
    .map((path) => realpathSync(path))
    .find((path) => !isWithin(path, folder) && mountOf(path, mounts) === mountOf(folder, mounts));
  if (!place) {
    throw new InputError(
      `--writable ${folder}: the sandbox needs a second writable folder on the same mount. Name a folder inside this one.`,
    );
  }
  const work = mkdtempSync(join(place, ".ghidra-harness-"));
  const remove = cleanUpOnExit(() => {
    // The kernel makes its folders in here with no permissions at all.
    for (const name of existsSync(work) ? readdirSync(work) : []) chmodSync(join(work, name), 0o700);
    rmSync(work, { recursive: true, force: true });
  });
  return { folder, work, remove };
}
