import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { cleanUpOnExit } from "./cleanup.ts";
import { unlessRefused } from "./machine-files.ts";

/** What a launcher needs to find its program. None of these holds a key or an address. */
const INHERITED = [
  ...["PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "JAVA_HOME", "GHIDRA_INSTALL_DIR"],
  ...["PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_VERSION", "UV_PROJECT_ENVIRONMENT"],
];

/** Where launchers keep installed programs, under the real home. With a throwaway HOME they would download again. */
const INSTALL_FOLDERS: Record<string, string> = {
  PYTHONUSERBASE: ".local",
  PYENV_ROOT: ".pyenv",
  UV_CACHE_DIR: ".cache/uv",
  UV_PYTHON_INSTALL_DIR: ".local/share/uv/python",
  UV_TOOL_DIR: ".local/share/uv/tools",
  npm_config_cache: ".npm",
  VOLTA_HOME: ".volta",
  ASDF_DATA_DIR: ".asdf",
  MISE_DATA_DIR: ".local/share/mise",
};

/** Launchers then use what they have, or fail at once, instead of retrying a network that is not there. */
const OFFLINE = { UV_OFFLINE: "1", npm_config_offline: "true" };

const UV_GIT_SOURCE = /git\+(\w+:\/\/[^/]+\/[^@#\s]+)(?:@([^#\s]+))?/;

export interface PrivateHome {
  root: string;
  /** The allow-listed variables, with a HOME, USER and temporary and XDG folders of its own. */
  env: Record<string, string> & Record<"HOME" | "USER" | "TMPDIR" | "TEMP" | "XDG_RUNTIME_DIR", string>;
  /** Leaves it as it was made. */
  empty(): void;
  remove(): void;
}

export function createPrivateHome(): PrivateHome {
  // Short names, because a socket's whole path has to fit in 107 bytes.
  const root = mkdtempSync(join(tmpdir(), "gh-"));
  const remove = cleanUpOnExit(() => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  const folders: string[] = [];
  const folder = (name: string): string => {
    folders.push(name);
    mkdirSync(join(root, name), { recursive: true, mode: 0o700 });
    return join(root, name);
  };
  const user = basename(root).replace("-", "");
  const env = {
    ...pick(INHERITED),
    HOME: folder("home"),
    USER: user,
    LOGNAME: user,
    TMPDIR: folder("tmp"),
    TEMP: folder("temp"),
    XDG_RUNTIME_DIR: folder("run"),
    XDG_CONFIG_HOME: folder("home/.config"),
    XDG_CACHE_HOME: folder("home/.cache"),
    XDG_DATA_HOME: folder("home/.local/share"),
    XDG_STATE_HOME: folder("home/.local/state"),
  };
  const empty = (): void => {
    for (const name of readdirSync(root)) rmSync(join(root, name), { recursive: true, force: true, maxRetries: 3 });
    for (const name of folders.splice(0)) folder(name);
  };
  return { root, env, empty, remove };
}

/** Lets `uv run`, `npx` and version managers start a server that the user has already installed. */
export function launcherEnvironment({ offline }: { offline: boolean }): Record<string, string> {
  const folders = Object.entries(INSTALL_FOLDERS)
    .map(([name, underHome]) => [name, process.env[name] ?? join(homedir(), underHome)] as const)
    .filter(([, folder]) => existsSync(folder));
  return { ...Object.fromEntries(folders), npm_config_update_notifier: "false", ...(offline && OFFLINE) };
}

/** The folders that a launcher writes to on each start. */
export function launcherCaches(): string[] {
  const { UV_CACHE_DIR, npm_config_cache } = launcherEnvironment({ offline: true });
  return [UV_CACHE_DIR, npm_config_cache].filter((folder) => folder !== undefined);
}

/** Offline, uv refuses a git source unless it names a commit. This names the one that uv last fetched. */
export function withCachedCommit(word: string): string {
  return word.replace(UV_GIT_SOURCE, (whole, url: string, ref = "HEAD") => {
    const { UV_CACHE_DIR: cache } = launcherEnvironment({ offline: true });
    const within = (folder = ""): string[] =>
      unlessRefused(() => readdirSync(folder))?.map((name) => join(folder, name)) ?? [];
    // Git notes the URL without its user and its `.git`.
    const noted = `${url.replace(/\/\/[^/]*@/, "//").replace(/(\.git)?\/?$/, "")}\n`;
    const clone = within(cache)
      .flatMap((folder) => (basename(folder).startsWith("git-v") ? within(join(folder, "db")) : []))
      .find((folder) => unlessRefused(() => readFileSync(join(folder, ".git/FETCH_HEAD"), "utf8"))?.includes(noted));
    const commit = [`origin/${ref}`, `origin/tags/${ref}`]
      .map(
        (name) =>
          clone &&
          spawnSync("git", ["-C", clone, "rev-parse", "-q", "--verify", `${name}^{commit}`])
            .stdout?.toString()
            .trim(),
      )
      .find(Boolean);
    return commit ? `git+${url}@${commit}` : whole;
  });
}

function pick(names: string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
}
