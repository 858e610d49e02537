// What a session needs whose server has a real Ghidra behind it: the fixture, and for a bridge the plugin.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BINARY, withVariables } from "../../../cases/format/placeholders.ts";
import { fixedPorts } from "../../../cases/format/target.ts";
import { knownFiles } from "../../answers/program.ts";
import type { Venue } from "../../answers/venue.ts";
import type { PrivateHome } from "../../sandbox/environment.ts";
import { acceptsConnections } from "../../sandbox/plugin-sockets.ts";
import { freePort, httpOrigin } from "../../sandbox/ports.ts";
import { type ProcessFamily, spawnFamily } from "../../sandbox/processes.ts";
import type { Backends, SessionContext } from "./backend.ts";

const LISTEN_POLL_MS = 100;

/** Writes the fixture's two programs into a session's home. */
export function placeFixture({ root }: PrivateHome): Venue["paths"] {
  const [binary = "", otherBinary = ""] = knownFiles()
    .slice(0, 2)
    .map(({ name, bytes }) => {
      writeFileSync(join(root, name), bytes);
      return join(root, name);
    });
  const folder = join(root, "project");
  mkdirSync(folder, { recursive: true });
  return { binary, otherBinary, folder };
}

export function namesBinary(...words: unknown[]): boolean {
  return JSON.stringify(words).includes(`\${${BINARY}}`);
}

/** Fakes nothing. A bridge is given the address of the plugin that the run starts, and a launcher the real Ghidra. */
export async function realGhidra({ settings }: SessionContext): Promise<Backends> {
  const { target, plugin, server } = settings;
  // With no URL at all a bridge would scan the plugin's ports, so it gets one even where nothing listens.
  const port = (plugin && fixedPorts(target)[0]) || (await freePort());
  const { GHIDRA_INSTALL_DIR: ghidra = "", JAVA_HOME: java = "" } = process.env;
  let running: ProcessFamily | undefined;
  return {
    variables: { url: httpOrigin("127.0.0.1", port), ghidra, java },
    async startAll() {},
    async startPlugin({ env, expand, diagnose }) {
      if (!plugin) return undefined;
      const deadline = performance.now() + settings.startSeconds * 1000;
      const isListening = (): Promise<boolean> => acceptsConnections({ host: "127.0.0.1", port });
      running?.kill();
      // The one before it may hold the port for a moment, and would be taken for this one.
      while (running && performance.now() < deadline && (await isListening())) await sleep(LISTEN_POLL_MS);
      const words = plugin.map((word) =>
        expand(withVariables(word, (name) => (name === "port" ? `${port}` : undefined))),
      );
      running = spawnFamily(words, { env, cwd: "cwd" in server ? server.cwd : undefined });
      const { child } = running;
      let ending: string | undefined;
      child.on("exit", (code, signal) => {
        ending = `ended with ${signal ?? `status ${code}`}`;
      });
      child.on("error", (error) => {
        ending = `could not be run (${error.message})`;
      });
      for (const stream of [child.stdout, child.stderr]) stream.on("data", diagnose);
      do {
        await sleep(LISTEN_POLL_MS);
        if (ending) return `its plugin ${ending}`;
        if (performance.now() > deadline)
          return `its plugin did not listen on \${port} within ${settings.startSeconds} s`;
      } while (!(await isListening()));
      return undefined;
    },
    script() {},
    release() {},
    async close() {
      running?.kill();
    },
  };
}
