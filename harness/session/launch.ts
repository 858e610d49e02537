import { randomBytes } from "node:crypto";
import type { Case } from "../../cases/format/case.ts";
import { firstBackend } from "../../cases/format/case-parts.ts";
import { withVariables } from "../../cases/format/placeholders.ts";
import type { Target } from "../../cases/format/target.ts";
import { isWebSocket, TRANSPORTS, type Transport } from "../../cases/format/vocabulary.ts";
import { rulesOf } from "../../fake-ghidra/backends.ts";
import { launcherEnvironment, type PrivateHome, withCachedCommit } from "../sandbox/environment.ts";
import { freePort, httpOrigin } from "../sandbox/ports.ts";
import type { Endpoints, RunSettings } from "./settings.ts";

/** How to start and reach the server of one session. */
export interface Launch {
  transport: Transport;
  /** Absent for a server that is already running. */
  command?: string[];
  cwd?: string | undefined;
  env: Record<string, string>;
  /** The endpoint of the session's own transport, unless that is stdio. */
  url?: URL;
  endpoints: Partial<Record<Transport, URL>>;
  /** The token that the server asks its clients for. */
  bearer: string | undefined;
  /** The token that the fake plugin asks for. */
  token: string | undefined;
  /** Fills in `${url}`, `${port}` and the like. */
  expand(text: string): string;
  /** The same for each text among a call's arguments. */
  expandArguments(args?: Record<string, unknown>): Record<string, unknown>;
}

/** It begins and ends with what a careless trim of "Bearer " or of padding would eat, and has both cases. */
export function madeUpToken(): string {
  return `Bare.made-up-${randomBytes(12).toString("hex")}_Z==`;
}

/** Layers the target, the user's variables, the transport, the case's features and the case, later over earlier. */
export async function planLaunch(
  { server, target, env: userEnv, isolated }: RunSettings,
  { setup, transport, home }: { setup: Case; transport: Transport; home: PrivateHome },
  given: Record<string, string>,
): Promise<Launch> {
  const host = setup.bind ?? "127.0.0.1";
  const reachableHost = { "0.0.0.0": "127.0.0.1", "::": "::1" }[host as string] ?? host;
  const attached = "url" in server ? server : undefined;
  const port = attached ? Number(new URL(attached.url[transport] as string).port || 80) : await freePort(reachableHost);
  const variables = new Map(Object.entries({ ...given, host, port: String(port) }));
  const used = new Set<string>();
  const expand = (text: string): string =>
    withVariables(firstBackend(setup).otherSlash && text.includes(`\${url}`) ? otherEnding(text) : text, (name) => {
      used.add(name);
      return variables.get(name);
    });

  const layers: Pick<Case, "env" | "flags">[] = [
    target,
    { env: userEnv },
    target.transports?.[transport] ?? {},
    ...(setup.needs ?? []).map((feature) => target.features?.[feature] ?? {}),
    setup,
  ];
  const env: Record<string, string> = { ...launcherEnvironment({ offline: isolated }), ...home.env };
  for (const [name, value] of layers.flatMap((layer) => Object.entries(layer.env ?? {}))) {
    if (value === null) delete env[name];
    else env[name] = expand(value);
  }
  const words = "command" in server ? [...server.command, ...layers.flatMap(({ flags = [] }) => flags)] : undefined;
  const command = isolated ? words?.map(expand).map(withCachedCommit) : words?.map(expand);
  const written = attached?.url ?? endpointsAt(httpOrigin(reachableHost, port), target);
  const endpoints = Object.fromEntries(Object.entries(written).map(([name, text]) => [name, new URL(text)]));
  const url = endpoints[transport];
  const bearer = attached ? attached.bearer : target.bearer && used.has("token") ? given.token : undefined;
  const token = used.has("token") ? given.token : env[rulesOf(target).tokenVariable ?? ""]?.trim() || undefined;
  const cwd = "cwd" in server ? server.cwd : undefined;
  const expandArguments: Launch["expandArguments"] = (args = {}) =>
    Object.fromEntries(
      Object.entries(args).map(([name, value]) => [name, typeof value === "string" ? expand(value) : value]),
    );
  return {
    transport,
    cwd,
    env,
    token,
    bearer,
    endpoints,
    expand,
    expandArguments,
    ...(command && { command }),
    ...(url && { url }),
  };
}

function otherEnding(url: string): string {
  return url.replace(/\/?(?=$|\?)/, (slash) => (slash ? "" : "/"));
}

function endpointsAt(origin: string, { transports = {} }: Target): Endpoints {
  const entries = TRANSPORTS.flatMap((name) => {
    const path = name === "stdio" ? undefined : transports[name]?.path;
    return path === undefined ? [] : [[name, (isWebSocket(name) ? origin.replace("http", "ws") : origin) + path]];
  });
  return Object.fromEntries(entries);
}
