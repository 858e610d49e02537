import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import type { BackendEvent, Violation } from "../../cases/format/backend-events.ts";
import { onLines } from "../../cases/format/io/lines.ts";
import { Scripts } from "../scripts.ts";
import { type Admission, admit, optionsIn } from "./command-line.ts";
import { type Installation, install } from "./installation.ts";
import { LAUNCH_ROUTE, type ReaProfile } from "./profile.ts";
import { type LoggedRequest, type ScriptContext, ScriptRun } from "./script-run.ts";

interface FakeHeadlessOptions {
  /** Names this backend in its events. */
  name: string;
  profile: ReaProfile;
  /** Where to install. */
  folder: string;
  onEvent(event: BackendEvent): void;
}

/** What a run of analyzeHeadless reports. */
interface Launched {
  pid: number;
  args: string[];
  cwd: string;
}

/** A Ghidra installation for an REA server to launch, and the work of every process that it launches. */
export class FakeHeadless {
  readonly installation: Installation;
  readonly scripts = new Scripts();
  /** The project folders and the programs that launches have named. */
  readonly pathsGiven = new Set<string>();
  readonly #options: FakeHeadlessOptions;
  readonly #listener = createServer((relay) => this.#accept(relay));
  readonly #running = new Map<Socket, { pid: number; script: ScriptRun }>();
  #launches = 0;
  #requests = 0;
  #closed = false;

  constructor(options: FakeHeadlessOptions) {
    this.#options = options;
    this.installation = install(options.folder, options.profile);
  }

  /** The launched processes that are still alive. */
  get pids(): number[] {
    return [...this.#running.values()].map(({ pid }) => pid);
  }

  async listen(): Promise<void> {
    await once(this.#listener.listen(this.installation.socket), "listening");
  }

  /** Ends every launched process, with no further event. */
  close(): void {
    this.#closed = true;
    this.#listener.close();
    for (const [relay, { script }] of this.#running) {
      script.killed();
      relay.destroy();
    }
  }

  #accept(relay: Socket): void {
    relay.on("error", () => {});
    relay.on("close", () => {
      this.#running.get(relay)?.script.killed();
      this.#running.delete(relay);
    });
    let isLaunched = false;
    onLines(relay, (line) => {
      if (!isLaunched) void this.#launch(relay, JSON.parse(line));
      isLaunched = true;
    });
  }

  async #launch(relay: Socket, { pid, args, cwd }: Launched): Promise<void> {
    const { profile } = this.#options;
    const connection = ++this.#launches;
    const context: ScriptContext = {
      profile,
      scripts: this.scripts,
      log: (request) => this.#log(connection, request),
      exit: (status) => relay.write(String(status)),
    };
    const options = optionsIn(args, profile);
    const launch = { method: "RUN", url: "analyzeHeadless", route: LAUNCH_ROUTE, body: options };
    const violations = await this.#start(relay, pid, admit(profile, options, cwd), context);
    if (violations.length === 0) {
      context.log({ ...launch, violations }).reply({ source: "synthetic", status: 200, text: "listening" });
      return;
    }
    // A server that has already killed the process is right to have removed its files.
    if (!isAlive(pid)) return;
    context.log({ ...launch, violations }).reply({ source: "refusal", status: 400, text: "exit status 1" });
    context.exit(1);
  }

  async #start(relay: Socket, pid: number, admission: Admission, context: ScriptContext): Promise<Violation[]> {
    if ("violations" in admission) return admission.violations;
    const { files, imported } = admission;
    const script = new ScriptRun(imported, context);
    this.#running.set(relay, { pid, script });
    this.pathsGiven.add(files.project).add(files.program);
    try {
      // As the real script does. The descriptor holds the token.
      for (const file of [files.descriptor, imported.descriptor.endpoint_path]) rmSync(file, { force: true });
      await script.listen();
      return [];
    } catch (error) {
      const message = `REA's script cannot listen: ${(error as Error).message}.`;
      return [{ code: "malformed-request", parameter: "endpoint_path", message }];
    }
  }

  #log(connection: number, sent: Parameters<ScriptContext["log"]>[0]): LoggedRequest {
    const emit = (event: BackendEvent): void => {
      if (!this.#closed) this.#options.onEvent(event);
    };
    const ids = { backend: this.#options.name, request: ++this.#requests };
    // What is refused, such as an import without -readOnly, is not known to be harmless.
    const effect = sent.violations.length === 0 ? "read" : "write";
    emit({ kind: "request", ...ids, connection, effect, query: {}, ...sent });
    return {
      reply: (reply) => emit({ kind: "reply", ...ids, ...reply }),
      hangUp: () => emit({ kind: "hangup", ...ids }),
    };
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
