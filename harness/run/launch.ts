import { randomBytes } from "node:crypto";
import type { Case } from "../../cases/format/case.ts";
import type { Transport } from "../../cases/format/vocabulary.ts";
import { launcherEnvironment, type PrivateHome } from "../sandbox/environment.ts";
import { freePort, httpOrigin } from "../sandbox/ports.ts";
import type { RunSettings } from "./job.ts";

/** How to start and reach the server of one session. */
export interface Launch {
  transport: Transport;
  /** Absent for a server that is already running. */
  command?: string[];
  env: Record<string, string>;
  /** The MCP endpoint, on an HTTP transport. */
  url?: URL;
  /** The token that the fake plugin asks for. */
  token: string | undefined;
  /** Fills in `${url}`, `${port}` and the like. */
  expand(text: string): string;
}

export function madeUpToken(): string {
  return `made-up-${randomBytes(12).toString("hex")}`;
}

/** Layers the target, the user's variables, the transport, the case's features and the case, later over earlier. */
export async function planLaunch(
  { server, target, env: userEnv, isolated }: RunSettings,
  { setup, transport, home }: { setup: Case; transport: Transport; home: PrivateHome },
  given: Record<string, string>,
): Promise<Launch> {
  const host = setup.bind ?? "127.0.0.1";
  const reachableHost = { "0.0.0.0": "127.0.0.1", "::": "::1" }[host as string] ?? host;
  const attached = "url" in server ? new URL(server.url) : undefined;
  const port = attached ? Number(attached.port || 80) : await freePort(reachableHost);
  const variables = new Map(Object.entries({ ...given, host, port: String(port) }));
  const used = new Set<string>();
  const expand = (text: string): string =>
    text.replace(/\$\{([\w.-]+)\}/g, (written, name: string) => {
      used.add(name);
      return variables.get(name) ?? written;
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
  const command = words?.map(expand);
  const path = transport === "stdio" ? undefined : target.transports?.[transport]?.path;
  const url = attached ?? (path === undefined ? undefined : new URL(path, httpOrigin(reachableHost, port)));
  const token = used.has("token") ? given.token : env.GHIDRA_MCP_AUTH_TOKEN?.trim() || undefined;
  return { transport, env, token, expand, ...(command && { command }), ...(url && { url }) };
}
