import { existsSync } from "node:fs";
import { networkInterfaces } from "node:os";
import which from "which";
import { InputError } from "../../cases/format/io/input-error.ts";
import type { Capabilities } from "../plan/skips.ts";
import { findIsolation, type Isolation, NO_ISOLATION } from "../sandbox/isolation.ts";
import { livePluginSockets, reserveRunUserSocketFolder } from "../sandbox/plugin-sockets.ts";
import { takenPorts } from "../sandbox/ports.ts";
import type { ServerUnderTest } from "../session/settings.ts";

/** Finds the sandbox that this machine allows, and refuses to go on where a sweep could reach a real Ghidra. */
export async function surveyMachine(
  server: ServerUnderTest,
  { namespaces, pluginPorts }: { namespaces: boolean; pluginPorts: number[] },
): Promise<{ isolation: Isolation; around: Capabilities }> {
  const attached = "url" in server;
  const wanted = namespaces && !attached;
  if (wanted) reserveRunUserSocketFolder();
  const isolation = wanted ? findIsolation() : NO_ISOLATION;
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
  return { isolation, around: { isolated, attached, ...reach, ...own } };
}

export function refuseMissingProgram(program: string, path = process.env.PATH ?? ""): void {
  if (which.sync(program, { path, nothrow: true })) return;
  if (program.includes("/") && existsSync(program)) {
    throw new InputError(`${program}: is not executable. Run chmod +x on it, or name its interpreter.`);
  }
  const remedy = /\s/.test(program) ? "Give the program and each argument as a word of its own" : "Check it and PATH";
  throw new InputError(`${program}: command not found. ${remedy}.`);
}
