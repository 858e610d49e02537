import { Type } from "@sinclair/typebox";
import { InputError } from "../../cases/format/io/input-error.ts";
import type { ScriptedReply } from "../../cases/format/reply.ts";
import { closed, oneOf } from "../../cases/format/schema-parts.ts";
import { PROFILES } from "../../cases/format/vocabulary.ts";
import { startFakePlugin } from "../../fake-ghidra/http/server.ts";
import { argumentCheck, Port } from "./argument-check.ts";
import type { CallLog } from "./call-log.ts";
import { PLUGIN_OPTIONS, preparePlugin } from "./plugin-setup.ts";

export interface FakeGhidraOptions {
  /** Which of the plugin's servers to imitate. Default: `gui`, or `socket` with a socket. */
  server?: "gui" | "socket" | "headless" | undefined;
  /** On 127.0.0.1. Default: any free one. */
  port?: number | undefined;
  /** The path of a Unix socket, in the place of a port. */
  socket?: string | undefined;
  /** A ghidra-mcp checkout, or a folder from `contract record`. Default: the embedded contract. */
  contract?: string | undefined;
  /** Log violations, but answer as the real plugin does. */
  lenient?: boolean | undefined;
  /** Require this bearer token. */
  token?: string | undefined;
}

export interface FakeGhidra extends AsyncDisposable {
  /** `http://127.0.0.1:PORT`, or the socket's path. */
  readonly url: string;
  /** Each request, reply and hang-up so far. It grows as they happen. */
  readonly log: CallLog;
  /** Replaces a route's replies. Once they are spent, replies are ordinary again. A bad request is still refused. */
  script(route: string, replies: ScriptedReply[]): void;
  /** Sends the replies that are held under this name, and lets later ones pass. */
  release(hold: string): void;
  /** Drops every connection and refuses new ones. The log stays readable. */
  close(): Promise<void>;
}

const checkOptions = argumentCheck(
  "options",
  Type.Partial(
    closed({ ...PLUGIN_OPTIONS, server: oneOf(PROFILES), port: Port, socket: Type.String({ minLength: 1 }) }),
  ),
);

/** Starts the strict fake of the Ghidra plugin, as `ghidra-harness serve ghidra` does. */
export async function startFakeGhidra(options: FakeGhidraOptions = {}): Promise<FakeGhidra> {
  checkOptions("startFakeGhidra", options);
  const { port, socket, server = socket ? "socket" : "gui" } = options;
  if (socket && port !== undefined) throw new InputError("startFakeGhidra: give a port or a socket, not both.");
  const { settings, present } = preparePlugin(options, server);
  return present(await startFakePlugin({ ...settings, listen: socket ? { socket } : { port } }));
}
