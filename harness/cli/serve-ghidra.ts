import { closeSync, openSync, writeFileSync } from "node:fs";
import { Command } from "commander";
import type { BackendEvent } from "../../cases/format/backend-events.ts";
import { keysAmong } from "../../cases/format/io/find-secrets.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { beginningOf, claimFile } from "../../cases/format/io/outputs.ts";
import { isPlain } from "../../cases/format/io/plain-values.ts";
import { maskJson } from "../../cases/format/io/secrets.ts";
import { PROFILES, type Profile } from "../../cases/format/vocabulary.ts";

interface ServeOptions {
  server?: Profile;
  port?: number;
  socket?: string;
  contract?: string;
  lenient?: boolean;
  log?: string;
}

export function serveGhidraCommand(): Command {
  return new Command("ghidra")
    .description("serve the strict fake of the Ghidra plugin, and print its address when ready")
    .option("--server <profile>", `${PROFILES.join(", ")} (default: gui, or socket with --socket)`, parseProfile)
    .option("--port <n>", "the loopback port (default: any free one)", parsePort)
    .option("--socket <path>", "listen on a Unix socket instead")
    .option("--contract <path>", "an OpenAPI file or a ghidra-mcp checkout (default: the embedded contract)")
    .option("--lenient", "log violations, but answer as the real plugin does")
    .option("--log <file>", "append each request and reply to this file, as JSON Lines")
    .addHelpText("after", "\nWith GHIDRA_MCP_AUTH_TOKEN set, requests need that bearer token.")
    .action(serve);
}

function parseProfile(text: string): Profile {
  const profile = PROFILES.find((name) => name === text);
  if (!profile) throw new InputError(`--server is ${JSON.stringify(text)}. Give one of ${PROFILES.join(", ")}.`);
  return profile;
}

export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InputError(`--port is ${JSON.stringify(text)}. Give a number from 0 to 65535.`);
}

async function serve({ server, port, socket, contract: folder, lenient, log: logFile }: ServeOptions): Promise<void> {
  if (socket !== undefined && port !== undefined) throw new InputError("Give --port or --socket, not both.");
  if (socket === "") throw new InputError("--socket is empty. Give the path of the socket to create.");
  const [{ loadHttpContract }, { startFakePlugin }] = await Promise.all([
    import("../../fake-ghidra/backends.ts"),
    import("../../fake-ghidra/carriers/start.ts"),
  ]);
  const contract = loadHttpContract(folder);
  const token = process.env.GHIDRA_MCP_AUTH_TOKEN?.trim() || undefined;

  let stop = () => {};
  const stopped = new Promise<void>((resolve) => {
    stop = resolve;
  });
  const log = logFile === undefined ? undefined : new EventFile(logFile, token, stop);
  process.once("SIGINT", stop).once("SIGTERM", stop);
  try {
    const plugin = await startFakePlugin({
      name: "ghidra",
      profile: server ?? (socket === undefined ? "gui" : "socket"),
      contract,
      listen: socket === undefined ? { port } : { socket },
      token,
      lenient,
      onEvent: (event) => log?.add(event),
    });
    console.log(plugin.url);
    await stopped;
    await plugin.close();
  } finally {
    process.off("SIGINT", stop).off("SIGTERM", stop);
    log?.close();
  }
}

const FLUSH_MS = 20;

/** The first event may hold a large body, so only its start is read. */
function isEventFile(file: string): boolean {
  return /^\{"kind":"(request|reply|hangup)","backend":"ghidra",/.test(beginningOf(file, 64));
}

function keysIn(event: BackendEvent): string[] {
  if (event.kind !== "request") return [];
  return [...keysAmong(event.query), ...keysAmong(event.body)].flatMap(([, key]) => (isPlain(key) ? [] : key));
}

/** Appends events as JSON Lines, in batches. */
class EventFile {
  readonly #path: string;
  readonly #descriptor: number;
  readonly #secrets: string[];
  readonly #onFailure: () => void;
  readonly #pending: BackendEvent[] = [];
  #failure: InputError | undefined;

  constructor(path: string, token: string | undefined, onFailure: () => void) {
    this.#path = path;
    this.#secrets = token === undefined ? [] : [token];
    this.#onFailure = onFailure;
    // Standard output may well be a file that holds other things.
    if (!/^\/dev\/(std(out|err)|fd\/\d+)$/.test(path)) claimFile("--log", path, "a log of this command", isEventFile);
    try {
      this.#descriptor = openSync(path, "a");
    } catch (error) {
      throw this.#explain(error);
    }
  }

  add(event: BackendEvent): void {
    if (this.#pending.push(event) === 1) setTimeout(() => this.#flush(), FLUSH_MS);
  }

  /** Throws if any event could not be written. */
  close(): void {
    this.#flush();
    closeSync(this.#descriptor);
    if (this.#failure) throw this.#failure;
  }

  /** Events omit the Authorization header, but a client may put the token anywhere else. */
  #linesOf(events: BackendEvent[]): string {
    let [masked, plain] = ["", ""];
    for (const event of events) {
      const line = `${JSON.stringify(event)}\n`;
      const keys = keysIn(event);
      // Lines with the same secrets are searched in one go.
      if (keys.length === 0) plain += line;
      else [masked, plain] = [masked + this.#masked(plain) + this.#masked(line, keys), ""];
    }
    return masked + this.#masked(plain);
  }

  #masked(lines: string, keys: string[] = []): string {
    return maskJson(lines, [...this.#secrets, ...keys], "<token>");
  }

  #flush(): void {
    const events = this.#pending.splice(0);
    try {
      if (events.length > 0) writeFileSync(this.#descriptor, this.#linesOf(events));
    } catch (error) {
      this.#failure ??= this.#explain(error);
      this.#onFailure();
    }
  }

  #explain(error: unknown): InputError {
    const { code } = error as NodeJS.ErrnoException;
    return new InputError(
      `${this.#path}: the log cannot be written (${code}). Give --log a writable file in a folder that exists.`,
    );
  }
}
