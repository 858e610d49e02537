import { existsSync, realpathSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { basename, dirname, resolve, sep } from "node:path";
import which from "which";
import { InputError } from "../../cases/format/io/input-error.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import type { Capabilities } from "../plan/skips.ts";
import { daemonLauncherIn } from "../sandbox/daemon-launchers.ts";
import { livePluginSockets } from "../sandbox/plugin-sockets.ts";
import { takenPorts } from "../sandbox/ports.ts";
import { WITHOUT_NAMESPACES } from "../sandbox/remedy.ts";
import { type Access, findIsolation, type Isolation, NO_ISOLATION } from "../sandbox/sandbox.ts";
import type { RunSettings, ServerUnderTest } from "../session/settings.ts";

/** Finds the sandbox that this machine allows, and refuses to go on where a sweep could do harm. */
export async function surveyMachine(
  server: ServerUnderTest,
  { namespaces, pluginPorts }: { namespaces: boolean; pluginPorts: number[] },
): Promise<{ isolation: Isolation; around: Capabilities }> {
  const attached = "url" in server;
  const wanted = namespaces && !attached;
  const isolation = wanted ? findIsolation() : NO_ISOLATION;
  if (wanted && !isOwnServer(server)) refuseUnprotected(isolation);
  const isolated = isolation.kind !== "none";

  const [live] = isolated ? [] : await livePluginSockets();
  if (live) {
    throw new InputError(
      `A real Ghidra plugin is listening on ${live}. Without namespaces the server could find it, ` +
        "and the cases call every write tool. Close Ghidra, or let the harness start the server in namespaces.",
    );
  }
  const ownPorts = attached ? Object.values(server.url).map((url) => Number(new URL(url).port)) : [];
  const taken = isolated ? [] : await takenPorts(pluginPorts.filter((port) => !ownPorts.includes(port)));
  if (taken.length > 0) {
    throw new InputError(
      `Something is listening on port ${taken.join(", ")}, where a real Ghidra plugin would be. Without namespaces ` +
        "the server could find it, and the cases call every write tool. Close it, or let the harness start the server in namespaces.",
    );
  }
  const ipv6 = isolated
    ? existsSync("/proc/net/if_inet6")
    : Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ address }) => address === "::1"));
  const reach = attached && { reachable: Object.keys(server.url), lacksToken: server.bearer === undefined };
  const own = { ipv6, runUserFolder: existsSync("/run/user"), hasRemoteAddress: isolation.hasRemoteAddress };
  return { isolation, around: { isolated, attached, isBuiltIn: !attached && isOwnServer(server), ...reach, ...own } };
}

/** Going without a sandbox is the user's choice, and never a fallback. */
export function refuseUnprotected({ unavailable }: Isolation): void {
  if (unavailable) throw new InputError(`${unavailable}\nNothing was run. ${WITHOUT_NAMESPACES}`);
}

/** The reference servers and their mutants touch no file of the user's. */
function isOwnServer({
  command: [program = "", script = ""],
  cwd = ".",
}: {
  command: string[];
  cwd?: string;
}): boolean {
  const isNode = program === process.execPath || basename(program) === "node";
  const file = resolve(cwd, script);
  return isNode && existsSync(file) && realpathSync(file).startsWith(realpathSync(packagePath("dist/fixtures")) + sep);
}

type Needs = Pick<RunSettings, "server" | "env" | "outFolder" | "writable" | "relay" | "views">;

/** What the sandbox of these runs has to let through. They differ only in their servers. */
export function accessFor(...runs: [Needs, ...Needs[]]): Access & { outFolder: string } {
  const [{ outFolder, writable, relay, views = {} }] = runs;
  const uses = runs.flatMap(({ server, env }) => {
    if ("url" in server) return [];
    const words = [".", ...server.command, ...Object.values(env)];
    // A word may name a file that the server is yet to make, also after an option's `=`.
    return words
      .map((word) => resolve(server.cwd ?? ".", word.replace(/^-[\w-]+=/, "")))
      .flatMap((path) => [path, dirname(path)]);
  });
  const viewed = Object.values(views).flatMap(({ places, moved }) => Object.values({ ...places, ...moved }));
  return { outFolder, writable, socket: relay, uses: [...uses, ...viewed] };
}

export function refuseDaemonLauncher(command: string[]): void {
  const launcher = daemonLauncherIn(command);
  if (launcher) {
    throw new InputError(
      `${launcher} needs a daemon or other service of this machine, which the sandbox cannot reach. ` +
        "Give the server's own command, or start it yourself and give --url. For an audit, give its tools with --catalog FILE.",
    );
  }
}

export function refuseMissingProgram(program: string, path = process.env.PATH ?? ""): void {
  if (which.sync(program, { path, nothrow: true })) return;
  if (program.includes("/") && existsSync(program)) {
    throw new InputError(`${program}: is not executable. Run chmod +x on it, or name its interpreter.`);
  }
  const remedy = /\s/.test(program) ? "Give the program and each argument as a word of its own" : "Check it and PATH";
  throw new InputError(`${program}: command not found. ${remedy}.`);
}
