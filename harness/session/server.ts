import { setTimeout as sleep } from "node:timers/promises";
import type { ExitEvent } from "../../cases/format/log.ts";
import { isWebSocket } from "../../cases/format/vocabulary.ts";
import type { CallLog } from "../mcp/call-log.ts";
import { McpClient } from "../mcp/client.ts";
import { ConnectionTap } from "../mcp/connection-tap.ts";
import { acceptsConnections } from "../sandbox/plugin-sockets.ts";
import { addressOf } from "../sandbox/ports.ts";
import { type ProcessFamily, spawnFamily } from "../sandbox/processes.ts";
import { openChannel } from "./channels.ts";
import type { Launch } from "./launch.ts";
import { OutputTail } from "./output-tail.ts";

const EXIT_GRACE_SECONDS = 2;
const PIPE_DRAIN_MS = 200;
const LISTEN_POLL_MS = 25;
const LAST_OUTPUT_BYTES = 16 * 1024;

/** One run of the server under test, from its start to the end of everything that it started. */
export class Server {
  exit: ExitEvent | undefined;
  readonly launch: Launch;
  readonly family: ProcessFamily | undefined;
  readonly #log: CallLog;
  readonly #process: number;
  readonly #clients: McpClient[] = [];
  readonly #printed: OutputTail;
  #askedToEnd = false;

  /** `process` numbers it in the log. What it prints outside the protocol goes to `onDiagnostics`. */
  constructor(
    launch: Launch,
    log: CallLog,
    process: number,
    secrets: readonly string[],
    onDiagnostics: (chunk: Buffer) => void,
  ) {
    this.launch = launch;
    this.#log = log;
    this.#process = process;
    this.#printed = new OutputTail(LAST_OUTPUT_BYTES, secrets);
    if (!launch.command) return;

    this.family = spawnFamily(launch.command, { env: launch.env, cwd: launch.cwd });
    const { child } = this.family;
    log.append({ kind: "spawn", process, pid: child.pid ?? null });
    // A write to a server that has ended fails; the exit event already tells that story.
    child.stdin?.on("error", () => {});
    for (const stream of [child.stderr, ...(launch.transport === "stdio" ? [] : [child.stdout])]) {
      stream?.on("data", onDiagnostics).on("data", (chunk) => this.#printed.add(chunk));
    }
    child.on("error", (error) => this.#ended({ code: null, signal: null, error: error.message }));
    child.on("close", (code, signal) => this.#ended({ code, signal }));
    // A grandchild can hold the pipes open, and then "close" never comes.
    child.on("exit", (code, signal) => setTimeout(() => this.#ended({ code, signal }), PIPE_DRAIN_MS).unref());
  }

  /** Waits until an HTTP server accepts connections. False if it ends, or the time runs out, first. */
  async listening(seconds: number): Promise<boolean> {
    const { url, transport } = this.launch;
    // A probe would take the one place that a WebSocket server has for a client.
    if (!url || isWebSocket(transport)) return true;
    const address = addressOf(url);
    const deadline = performance.now() + seconds * 1000;
    while (!(await acceptsConnections(address))) {
      if (!this.family || this.exit || performance.now() > deadline) return false;
      await sleep(LISTEN_POLL_MS);
    }
    return true;
  }

  tap(connection: string): ConnectionTap {
    return new ConnectionTap(this.#log, this.#process, connection);
  }

  /** Opens an MCP connection, which is not yet initialized. */
  connect(connection: string, transport = this.launch.transport): McpClient {
    const tap = this.tap(connection);
    const client = new McpClient(openChannel(this, transport, tap), tap, transport);
    this.#clients.push(client);
    return client;
  }

  closeStdin(): void {
    if (this.#askedToEnd) return;
    this.#askedToEnd = true;
    this.#log.append({ kind: "stdin-closed", process: this.#process });
    this.family?.child.stdin?.end();
  }

  /** A call is about to ask it to end. */
  expectEnd(): void {
    this.#askedToEnd = true;
  }

  /** Kills the server with no warning. */
  async crash(): Promise<void> {
    this.#askedToEnd = true;
    this.family?.kill();
    await this.#log.until(() => this.exit !== undefined, EXIT_GRACE_SECONDS);
  }

  /** Asks the server to end and gives it a moment, so that whatever it still sends is logged. Then kills it. */
  async stop(graceSeconds = EXIT_GRACE_SECONDS): Promise<void> {
    if (this.launch.transport === "stdio") this.closeStdin();
    this.#askedToEnd = true;
    await Promise.all(this.#clients.map((client) => client.close()));
    if (!this.family) return;
    if (this.launch.transport !== "stdio") this.family.signal("SIGTERM");
    await this.#log.until(() => this.exit !== undefined, graceSeconds);
    this.family.kill();
    await this.#log.until(() => this.exit !== undefined, EXIT_GRACE_SECONDS);
  }

  #ended(how: Pick<ExitEvent, "code" | "signal" | "error">): void {
    if (this.exit) return;
    const expected = this.#askedToEnd;
    const stderr = !expected && this.#printed.text();
    this.exit = { kind: "exit", process: this.#process, ...how, expected, ...(stderr && { stderr }) };
    this.#log.append(this.exit);
  }
}
