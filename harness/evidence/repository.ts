import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { execa } from "execa";
import { InputError } from "../../cases/format/io/input-error.ts";
import type { SourceFile } from "../../cases/format/provenance.ts";

const SUBMODULE = "160000";
const MODES: Record<string, SourceFile["mode"]> = { "100755": "executable", "120000": "link" };

/** A file that git tracks, or would add. It may be gone from the working tree. */
export interface Listed {
  path: string;
  /** The mode in git's index. */
  recorded: SourceFile["mode"];
  /** False where git trusts no executable bit, as on Windows. */
  hasModeBits: boolean;
  /** False where git writes a link as a file that holds its text. */
  hasLinks: boolean;
}

/** The top folder of the repository that the working folder is in. */
export async function repositoryRoot(): Promise<string> {
  return realpathSync(await git(process.cwd(), "rev-parse", "--show-toplevel"));
}

/** A path as git names it, with `.` for the top. Undefined outside the repository. A link keeps its own name. */
export function pathInRepository(root: string, path: string): string | undefined {
  const full = resolve(path);
  if (existsSync(full) && realpathSync(full) === root) return ".";
  const folder = existsSync(dirname(full)) ? realpathSync(dirname(full)) : dirname(full);
  const parts = relative(root, join(folder, basename(full))).split(sep);
  return parts[0] === ".." || isAbsolute(parts.join(sep)) ? undefined : parts.join("/");
}

export function isUnder(path: string, folder: string): boolean {
  return folder === "." || path === folder || path.startsWith(`${folder}/`);
}

/** The tracked files and the new unignored ones under these paths, also inside submodules. */
export async function listFiles(root: string, paths: readonly string[], prefix = ""): Promise<Listed[]> {
  const folder = join(root, prefix);
  const records = async (...flags: string[]): Promise<string[]> =>
    (await git(folder, "ls-files", "-z", ...flags)).split("\0").filter(Boolean);
  const setting = async (name: string): Promise<boolean> =>
    (await git(folder, "config", "--type=bool", "--default=true", name)) === "true";
  const [tracked, added, hasModeBits, hasLinks] = await Promise.all([
    records("--stage"),
    records("--others", "--exclude-standard"),
    setting("core.fileMode"),
    setting("core.symlinks"),
  ]);
  const modes = new Map([
    ...tracked.map((record) => [record.slice(record.indexOf("\t") + 1), record.slice(0, 6)] as const),
    // Git lists a repository that is not yet a submodule as a folder.
    ...added.map((name) => [name.replace(/\/$/, ""), name.endsWith("/") ? SUBMODULE : ""] as const),
  ]);

  const listed: Listed[][] = [];
  for (const [name, mode] of modes) {
    const path = prefix + name;
    const isWanted = paths.some((wanted) => isUnder(path, wanted));
    if (mode !== SUBMODULE) {
      if (isWanted) listed.push([{ path, recorded: MODES[mode], hasModeBits, hasLinks }]);
    } else if (isWanted || paths.some((wanted) => isUnder(wanted, path))) {
      if (!existsSync(join(root, path, ".git"))) {
        throw new InputError(
          `${path}: this submodule is not checked out. Run git submodule update --init --recursive.`,
        );
      }
      listed.push(await listFiles(root, paths, `${path}/`));
    }
  }
  return listed.flat();
}

async function git(cwd: string, ...args: string[]): Promise<string> {
  // A git hook sets these, and they would hold in a submodule too.
  const env = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const { failed, stdout, stderr, code } = await execa("git", args, { cwd, env, reject: false });
  // Git only warns of a folder that it cannot read, and lists the rest.
  if (!failed && !/could not open directory/.test(stderr)) return stdout;
  const problem = code === "ENOENT" ? "git is not installed" : stderr.trim();
  throw new InputError(`${cwd}: a fingerprint needs the working tree of a git repository (${problem}).`);
}
