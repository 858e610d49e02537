// The one door. What starts through it has its files, network and processes protected together, or none of them.
import { type ChildProcess, type StdioOptions, spawn, spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import which from "which";
import { keepFolders } from "./kept-folders.ts";
import { installedLaunchers, type Launcher } from "./launchers.ts";
import { type LogInbox, openLogInbox } from "./log-inbox.ts";
import { SANDBOX_VARIABLE } from "./processes.ts";
import { remedyFor } from "./remedy.ts";
import { type RootPlan, rootSteps, SCRATCH, STAGE } from "./root.ts";
import { afterSteps, SYSTEM_PATH } from "./setup-script.ts";

/** An address that is kept for documentation. In the sandbox it stands for another machine. */
export const REMOTE_ADDRESS = "192.0.2.1";
/** Only a hang should reach this. */
const TRIAL_MS = 60_000;

export type Isolation =
  | { kind: Launcher["kind"]; launcher: Launcher; hasRemoteAddress: boolean; unavailable?: undefined }
  /** `unavailable` says why and what to do about it, unless the user chose to go without. */
  | { kind: "none"; hasRemoteAddress?: undefined; unavailable?: string };

export const NO_ISOLATION: Isolation = { kind: "none" };

/** What a sandbox needs of the machine, by name. */
export interface Access {
  /** A run's folder. The logs that are expected arrive here from the sandbox's `outFolder`. */
  outFolder?: string;
  /** Real paths of folders in which changes to files are kept. */
  writable?: string[];
  /** The one socket of the machine that can be reached. */
  socket?: string | undefined;
  /** Words that may be paths of the server's files or folders. */
  uses?: string[];
}

interface StartOptions {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
}

export interface Sandbox {
  /** The run's folder as it is named inside. */
  outFolder: string;
  expectLogs: LogInbox["expect"];
  /** Each command gets namespaces and files of its own, which end with it. Ctrl-C does not reach it. */
  start(command: string[], stdio: StdioOptions, options?: StartOptions): SandboxedProcess;
  /** Runs a command to its end. */
  run(command: string[], options: StartOptions & { seconds: number }): Promise<Finished>;
  /** For when all its commands have ended. */
  close(): Promise<void>;
}

export type SandboxedProcess = ChildProcess;
export type Finished = Record<"stdout" | "stderr", string> & { failed: boolean };

export async function openSandbox(isolation: Isolation, access: Access = {}): Promise<Sandbox> {
  const { outFolder, writable = [], socket, uses = [] } = access;
  const launcher = isolation.kind === "none" ? undefined : isolation.launcher;
  const kept = launcher && (await keepFolders(launcher, writable));
  const inbox = launcher && outFolder !== undefined ? openLogInbox(outFolder) : undefined;

  const start: Sandbox["start"] = (command, stdio, { env = process.env, cwd = process.cwd() } = {}) => {
    const variables = { ...env, [SANDBOX_VARIABLE]: isolation.kind };
    let words = command;
    if (launcher && kept) {
      const openings = [...kept.openings];
      if (inbox) openings.push([inbox.path, join(SCRATCH, "logs")]);
      if (socket !== undefined) openings.push([realpathSync(socket), realpathSync(socket)]);
      words = [...kept.enter, ...enclosed({ launcher, stage: kept.stage, cwd, uses, openings }), ...command];
    }
    const [program = "", ...args] = words;
    return spawn(program, args, {
      cwd,
      stdio,
      detached: true,
      env: { ...variables, ...(launcher && { TMPDIR: SCRATCH }) },
    });
  };
  return {
    outFolder: launcher ? SCRATCH : (outFolder ?? ""),
    expectLogs: (session) => inbox?.expect(session) ?? (() => {}),
    start,
    run: (command, { seconds, ...options }) => finish(start(command, ["ignore", "pipe", "pipe"], options), seconds),
    async close() {
      await kept?.release();
      inbox?.close();
    },
  };
}

const found = new Map<string, Isolation>();

/** The first way to make the whole sandbox that works on this machine, or the reason why there is none. */
export function findIsolation(): Isolation {
  const key = JSON.stringify([process.env.PATH, process.cwd()]);
  const isolation = found.get(key) ?? tryLaunchers();
  found.set(key, isolation);
  return isolation;
}

function tryLaunchers(): Isolation {
  const complaints: string[] = [];
  for (const launcher of process.platform === "linux" ? installedLaunchers() : []) {
    const plan = { launcher, stage: STAGE, cwd: process.cwd(), uses: [], openings: [] };
    const [program = "", ...args] = [...enclosed(plan), "/bin/sh", "-c", ":"];
    const { status, stderr, error } = spawnSync(program, args, {
      encoding: "utf8",
      timeout: TRIAL_MS,
      killSignal: "SIGKILL",
    });
    if (status === 0) return { kind: launcher.kind, launcher, hasRemoteAddress: hasIp() };
    complaints.push(error?.message ?? (stderr.trim().split("\n")[0] || `${launcher.kind} failed`));
  }
  return { kind: "none", unavailable: remedyFor(complaints) };
}

function enclosed(plan: RootPlan): string[] {
  const { kind, forAll } = plan.launcher;
  // Bubblewrap brings loopback up by itself, so it can do without `ip`.
  const network = `printf '%s\\n' 'link set lo up' 'address add ${REMOTE_ADDRESS}/32 dev lo' | ip -batch -`;
  return [...forAll, ...afterSteps([...(kind === "unshare" || hasIp() ? [network] : []), ...rootSteps(plan)])];
}

function hasIp(): boolean {
  return which.sync("ip", { path: `${SYSTEM_PATH}:${process.env.PATH}`, nothrow: true }) !== null;
}

async function finish(child: ChildProcess, seconds: number): Promise<Finished> {
  const deadline = setTimeout(() => child.kill("SIGKILL"), seconds * 1000);
  const ended = new Promise((resolve) => child.on("exit", resolve).on("error", resolve));
  const [stdout = "", stderr = ""] = await Promise.all(
    [child.stdout, child.stderr].map((pipe) => (pipe ? text(pipe) : "")),
  );
  const status = await ended;
  clearTimeout(deadline);
  return { stdout, stderr, failed: status !== 0 };
}
