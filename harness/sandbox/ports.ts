import { randomInt } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { createServer } from "node:net";
import { unlessRefused } from "./machine-files.ts";

/** Below the ports that the system gives to outgoing connections, one of which could take it before its owner does. */
const OWN_PORTS = { from: 20_000, to: 32_000 };
const SOCKET_TABLES = ["/proc/net/tcp", "/proc/net/tcp6"];
const LISTENER = /^ *\d+: [\dA-F]+:([\dA-F]{4}) \S+ 0A /gm;

let nextPort = randomInt(OWN_PORTS.from, OWN_PORTS.to);

/** A free port that this process has not handed out lately, so that a stopped backend's port stays closed. */
export async function freePort(host = "127.0.0.1"): Promise<number> {
  for (let tried = 0; tried < OWN_PORTS.to - OWN_PORTS.from; tried += 1) {
    const port = nextPort;
    nextPort = port + 1 < OWN_PORTS.to ? port + 1 : OWN_PORTS.from;
    if (await isFree(port, host)) return port;
  }
  throw new Error(`No port from ${OWN_PORTS.from} to ${OWN_PORTS.to} is free on ${host}.`);
}

/** Those of the ports on which something listens. Nothing is sent to them. */
export async function takenPorts(ports: number[]): Promise<number[]> {
  const tables = SOCKET_TABLES.filter((file) => existsSync(file));
  if (tables.length === 0) {
    const free = await Promise.all(ports.map((port) => isFree(port, "127.0.0.1")));
    return ports.filter((_, index) => !free[index]);
  }
  const rows = tables.flatMap((file) => [...readFileSync(file, "utf8").matchAll(LISTENER)]);
  return ports.filter((port) => rows.some(([, hex = ""]) => Number.parseInt(hex, 16) === port));
}

/** Where other processes than this one listen in its network, as `HOST:PORT`. */
export function othersListeners(): string[] {
  const own = readdirSync("/proc/self/fd").map((fd) => unlessRefused(() => readlinkSync(`/proc/self/fd/${fd}`)));
  const rows = SOCKET_TABLES.filter((file) => existsSync(file)).flatMap((file) =>
    readFileSync(file, "utf8").split("\n"),
  );
  return rows.flatMap((row) => {
    const { 1: local = "", 3: state, 9: inode } = row.trim().split(/\s+/);
    if (state !== "0A" || own.includes(`socket:[${inode}]`)) return [];
    const [hex = "", port = ""] = local.split(":");
    const bytes = Buffer.from(hex, "hex").swap32();
    const host =
      bytes.length === 4
        ? bytes.join(".")
        : new URL(`http://[${bytes.toString("hex").replace(/(.{4})\B/g, "$1:")}]`).hostname;
    return `${host}:${Number.parseInt(port, 16)}`;
  });
}

async function isFree(port: number, host: string): Promise<boolean> {
  const server = createServer().listen(port, host);
  try {
    await once(server, "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return false;
    throw error;
  }
  await once(server.close(), "close");
  return true;
}

export function httpOrigin(host: string, port: number): string {
  return `http://${host.includes(":") ? `[${host}]` : host}:${port}`;
}

export function addressOf({ hostname, port }: URL): { host: string; port: number } {
  return { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || 80) };
}
