import { once } from "node:events";
import { linkSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Backend, Case } from "../../../cases/format/case.ts";
import { backendRoutes, backendsOf, isForeign, isOnSocket } from "../../../cases/format/case-parts.ts";
import { withVariables } from "../../../cases/format/placeholders.ts";
import type { ScriptedReply } from "../../../cases/format/reply.ts";
import { fixedPorts } from "../../../cases/format/target.ts";
import { PROFILES } from "../../../cases/format/vocabulary.ts";
import type { ListenOn } from "../../../fake-ghidra/carriers/listen.ts";
import { type FakePlugin, startFakePlugin } from "../../../fake-ghidra/carriers/start.ts";
import { forwardTo } from "../../../fake-ghidra/ghidra-mcp/live/relay.ts";
import { cleanUpOnExit } from "../../sandbox/cleanup.ts";
import { runUserFolder } from "../../sandbox/plugin-sockets.ts";
import { freePort, httpOrigin } from "../../sandbox/ports.ts";
import { type PipedProcess, spawnIdle } from "../../sandbox/processes.ts";
import { REMOTE_ADDRESS } from "../../sandbox/sandbox.ts";
import { type Backends, refuseLongSocket, type SessionContext } from "./backend.ts";

interface Socket {
  path: string;
  state: string | undefined;
}

/** The fake plugins of one session. */
export class Plugins implements Backends {
  /** `url` is the first TCP plugin's, and `NAME.url`, `NAME.host` and `NAME.port` each one's. `socket` is the target's first. */
  readonly variables: Record<string, string> = {};
  readonly #context: SessionContext;
  readonly #declared: Map<string, Backend>;
  readonly #addresses = new Map<string, { host: string; port: number }>();
  readonly #running = new Map<string, { fake: FakePlugin; owner?: PipedProcess; socket?: Socket }>();
  readonly #cleanUps: (() => void)[] = [];
  #token: string | undefined;

  private constructor(setup: Case, context: SessionContext) {
    this.#context = context;
    this.#declared = new Map(backendsOf(setup));
  }

  /** Gives each TCP backend its address, which the server has to know even while the backend is stopped. */
  static async reserve(setup: Case, context: SessionContext): Promise<Plugins> {
    const backends = new Plugins(setup, context);
    const { server, target } = context.settings;
    for (const [name, backend] of backends.#declared) {
      if (isOnSocket(backend)) continue;
      const { host: written, port, replaces = "" } = backend;
      const host = written === "remote" ? REMOTE_ADDRESS : (written ?? "127.0.0.1");
      const address = backends.#addresses.get(replaces) ?? {
        host,
        port:
          "url" in server
            ? server.pluginPort
            : (port ?? (backends.#addresses.size === 0 ? fixedPorts(target)[0] : undefined) ?? (await freePort(host))),
      };
      backends.#addresses.set(name, address);
      backends.variables[`${name}.url`] = httpOrigin(address.host, address.port);
      backends.variables[`${name}.host`] = address.host;
      backends.variables[`${name}.port`] = String(address.port);
      if (!isForeign(backends.#declared.get(name))) backends.variables.url ??= httpOrigin(address.host, address.port);
    }
    // With no URL at all a bridge would scan the plugin's ports, so it gets one where nothing listens.
    backends.variables.url ??= httpOrigin("127.0.0.1", await freePort());
    const [socket] = backends.#otherPlaces().flatMap((place) => ("socket" in place ? place.socket : []));
    if (socket) backends.variables.socket = socket;
    return backends;
  }

  get #first(): string | undefined {
    return [...this.#addresses.keys()][0];
  }

  /** Where the target has the first plugin listen, beside the ports that it and the other plugins have. */
  #otherPlaces(): ListenOn[] {
    const { settings, home } = this.#context;
    const known: Record<string, string> = { ...home.env, pid: String(process.pid) };
    return (settings.target.listenOn ?? [])
      .filter((place) => ![...this.#addresses.values()].some(({ port }) => port === place))
      .map((place) =>
        typeof place === "number"
          ? { port: place }
          : { socket: withVariables(place, (name) => known[name]), name: place },
      );
  }

  async startAll(token: string | undefined): Promise<void> {
    this.#token = token;
    for (const [name, { stopped }] of this.#declared) if (!stopped) await this.start(name);
  }

  async start(name: string): Promise<void> {
    const backend = this.#declared.get(name);
    if (!backend || this.#running.has(name)) return;
    const { settings, log } = this.#context;
    const address = this.#addresses.get(name);
    // A socket is named after a live pid, which bridges test. This process stands in for Ghidra, and ends with ours.
    const owner = address ? undefined : spawnIdle();
    const pid = owner?.pid ?? process.pid;
    const listen = address ?? { socket: this.#socketPath(backend, pid) };
    const fake = await startFakePlugin({
      name,
      profile: backend.server ?? PROFILES[0],
      contract: { ...settings.contract, routes: backendRoutes(settings.contract.routes, backend) },
      listen,
      also: name === this.#first ? this.#otherPlaces() : [],
      pid,
      ...(isForeign(backend) ? { foreignToken: this.#token } : { token: this.#token }),
      project: backend.project,
      extraSchemaEntries: backend.rawEntries,
      onEvent: log.append,
      // A refusal would hide every other defect of the call. Nothing invalid may go on to a live plugin.
      lenient: settings.relay === undefined,
      forward: settings.relay === undefined ? undefined : forwardTo(settings.relay),
    });
    for (const [route, replies] of Object.entries(this.#usualReplies(name))) fake.script(route, replies);
    const socket = "socket" in listen ? { path: listen.socket, state: stateOf(listen.socket) } : undefined;
    this.#running.set(name, { fake, owner, socket });
    log.append({ kind: "backend", backend: name, state: "up" });
    if (backend.stale && "socket" in listen) await this.#leaveStale(name, listen.socket);
  }

  async stop(name: string): Promise<void> {
    const running = this.#running.get(name);
    if (!running) return;
    this.#checkSocket(name, running.socket);
    this.#running.delete(name);
    await running.fake.close();
    if (running.owner?.kill()) await once(running.owner, "exit");
    this.#context.log.append({ kind: "backend", backend: name, state: "down" });
  }

  script(route: string, replies: ScriptedReply[] | undefined): void {
    const filled = replies?.map((reply) => this.#withAddresses(reply));
    for (const [name, { fake }] of this.#running) {
      // A decoy answers as if all were well, so that a server which follows a redirect stops there.
      if (!this.#declared.get(name)?.decoy) fake.script(route, filled ?? this.#usualReplies(name)[route] ?? []);
    }
  }

  release(hold: string): void {
    for (const { fake } of this.#running.values()) fake.release(hold);
  }

  afterCase(holds: string[]): void {
    for (const [name, { fake, socket }] of this.#running) {
      this.#checkSocket(name, socket);
      for (const hold of holds) fake.holdAgain(hold);
    }
  }

  async restore(): Promise<void> {
    const declared = [...this.#declared].filter(([, { stale }]) => !stale);
    for (const [name, { stopped }] of declared) if (stopped) await this.stop(name);
    for (const [name, { stopped }] of declared) if (!stopped) await this.start(name);
  }

  async close(): Promise<void> {
    for (const name of [...this.#running.keys()]) await this.stop(name);
    for (const cleanUp of this.#cleanUps) cleanUp();
  }

  #checkSocket(backend: string, socket: Socket | undefined): void {
    const state = socket && stateOf(socket.path);
    if (!socket || state === socket.state) return;
    const change = state === undefined ? "its socket was removed" : "its socket was replaced, or has another mode";
    socket.state = state;
    this.#context.log.append({ kind: "tampered", backend, change });
  }

  #withAddresses({ headers, ...reply }: ScriptedReply): ScriptedReply {
    if (!headers) return reply;
    const fill = (text: string): string => withVariables(text, (name) => this.variables[name]);
    return { ...reply, headers: Object.fromEntries(Object.entries(headers).map(([key, text]) => [key, fill(text)])) };
  }

  #usualReplies(name: string): Record<string, ScriptedReply[]> {
    const greetings = Object.entries(this.#context.settings.target.handshake ?? {}).map(([route, reply]) => [
      route,
      [reply],
    ]);
    return { ...Object.fromEntries(greetings), ...this.#declared.get(name)?.replies };
  }

  /** Closing a socket removes its file. A second link to it stays behind, as after a crash. */
  async #leaveStale(name: string, socket: string): Promise<void> {
    const spare = `${socket}.link`;
    linkSync(socket, spare);
    await this.stop(name);
    linkSync(spare, socket);
    rmSync(spare);
  }

  #socketPath({ folder = "runtime" }: Backend, pid: number): string {
    const { XDG_RUNTIME_DIR, TMPDIR, TEMP, USER } = this.#context.home.env;
    const path = {
      runtime: join(XDG_RUNTIME_DIR, "ghidra-mcp"),
      tmpdir: join(TMPDIR, `ghidra-mcp-${USER}`),
      temp: join(TEMP, `ghidra-mcp-${USER}`),
      tmp: `/tmp/ghidra-mcp-${USER}`,
      "run-user": join(runUserFolder(), "ghidra-mcp"),
    }[folder];
    const socket = join(path, `ghidra-${pid}.sock`);
    refuseLongSocket(socket);
    const created = mkdirSync(path, { recursive: true, mode: 0o700 });
    if (created) this.#cleanUps.push(cleanUpOnExit(() => rmSync(created, { recursive: true, force: true })));
    return socket;
  }
}

function stateOf(file: string): string | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.mode}`;
}
