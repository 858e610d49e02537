import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import type { ReplyEvent, RequestEvent } from "../../cases/format/backend-events.ts";
import { onLines } from "../../cases/format/io/lines.ts";
import type { ScriptedReply } from "../../cases/format/reply.ts";
import type { Scripts } from "../scripts.ts";
import type { Imported, ReaProfile } from "./profile.ts";
import { answerTo, type Request, readRequest } from "./requests.ts";

const NOT_JSON = "This is not JSON.\n";

/** A request that is in the log, and the two ways in which it can end there. */
export interface LoggedRequest {
  reply(reply: Pick<ReplyEvent, "source" | "status" | "text" | "fault">): void;
  hangUp(): void;
}

export interface ScriptContext {
  profile: ReaProfile;
  scripts: Scripts;
  log(request: Pick<RequestEvent, "method" | "url" | "route" | "body" | "violations">): LoggedRequest;
  /** Ends the process that stands for Ghidra. */
  exit(status: number): void;
}

interface Waiting {
  request: Request;
  script: ScriptedReply;
  logged: LoggedRequest;
}

/**
 * REA's script in one run of Ghidra. It serves one connection, one request at a time. Like the real one, it notices that
 * its client has gone only between requests, so a server that leaves during a held reply has to kill it.
 */
export class ScriptRun {
  readonly #imported: Imported;
  readonly #context: ScriptContext;
  readonly #listener = createServer((socket) => this.#accept(socket));
  readonly #waiting: Waiting[] = [];
  #client: Socket | undefined;
  #callOff: (() => void) | undefined;
  #state: "serving" | "deserted" | "ended" = "serving";

  constructor(imported: Imported, context: ScriptContext) {
    this.#imported = imported;
    this.#context = context;
  }

  async listen(): Promise<void> {
    await once(this.#listener.listen(this.#imported.descriptor.endpoint_path), "listening");
  }

  /** The process is gone, at the server's hand or the harness's. */
  killed(): void {
    this.#desert();
    this.#state = "ended";
    this.#callOff?.();
    this.#listener.close();
    this.#client?.destroy();
  }

  #accept(socket: Socket): void {
    socket.on("error", () => {});
    if (this.#client) {
      socket.destroy();
      return;
    }
    this.#client = socket;
    onLines(socket, (line) => this.#receive(line));
    socket.on("close", () => {
      this.#desert();
      if (this.#waiting.length === 0) this.#end(0);
    });
  }

  #desert(): void {
    if (this.#state !== "serving") return;
    this.#state = "deserted";
    for (const { logged } of this.#waiting) logged.hangUp();
  }

  #receive(line: string): void {
    if (this.#state !== "serving") return;
    const { profile, scripts, log } = this.#context;
    const request = readRequest(line, profile, this.#imported);
    const { name, params: body, violations } = request;
    const route = `/${name}`;
    const script = (violations.length === 0 && scripts.take(route)) || {};
    const logged = log({ method: "CALL", url: name, route, body, violations });
    if (this.#waiting.push({ request, script, logged }) === 1) this.#work();
  }

  #work(): void {
    const [next] = this.#waiting;
    if (next) this.#callOff = this.#context.scripts.whenDue(next.script, () => setImmediate(() => this.#answer(next)));
  }

  #answer({ request, script, logged }: Waiting): void {
    if (this.#state !== "serving") {
      this.#end(1);
      return;
    }
    this.#waiting.shift();
    const { line, ...reply } = answerTo(request, this.#imported, script);
    const { fault } = script;
    if (fault) {
      // Each fault is a way for Ghidra to die.
      const text = fault === "short-body" ? line.slice(0, line.length >> 1) : fault === "bad-http" ? NOT_JSON : "";
      logged.reply({ source: "scripted", fault, text });
      this.#client?.write(text);
      this.#end(1);
      return;
    }
    logged.reply(reply);
    this.#client?.write(`${line}\n`);
    if (request.isLast) this.#end(0);
    else this.#work();
  }

  #end(status: number): void {
    if (this.#state === "ended") return;
    this.#state = "ended";
    this.#listener.close();
    this.#client?.end();
    this.#context.exit(status);
  }
}
