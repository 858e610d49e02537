import { InputError } from "../../cases/format/io/input-error.ts";
import type { Answer, RequestBody, RequestHead } from "../codec.ts";
import { MAX_BODY_BYTES } from "../codec.ts";
import { type Announce, type Caller, type Fault, Plugin, type PluginOptions } from "../plugin.ts";
import { damagedBody } from "./http-caller.ts";
import { decodeBytes } from "./inbox.ts";
import type { FakePlugin } from "./start.ts";

/** A Response with one of these statuses may have no body. */
const BODILESS = [204, 205, 304];

interface InProcessPlugin extends FakePlugin {
  /** Gives `Response.error()` where the socket fake would drop or refuse the connection. */
  answer(request: Request): Promise<Response>;
}

/** The fake plugin with no socket: it takes the Fetch API's requests, as if it were listening on `origin`. */
export function inProcessPlugin(options: PluginOptions, { origin, port }: URL): InProcessPlugin {
  const { carrier = "http" } = options.contract.openApi ?? {};
  if (carrier !== "http") throw new InputError(`The carrier ${carrier} needs a socket. Use startFakeGhidra.`);
  const plugin = new Plugin(options, () => Number(port || 80));
  const waiting = new Set<(response: Response) => void>();
  let connections = 0;
  let closed = false;

  return {
    url: origin,
    answer(request) {
      if (closed) return Promise.resolve(Response.error());
      return new Promise((resolve) => {
        const settle = (response: Response): void => {
          waiting.delete(settle);
          resolve(response);
        };
        waiting.add(settle);
        const caller = callerOf(request, ++connections, settle);
        if (plugin.scripts.dropsBeforeRead && plugin.dropUnread(caller)) return;
        void readBody(request).then((body) => {
          if (!closed) plugin.receive(caller, body);
          if (body === "cut-short" || caller.hasLeft) settle(Response.error());
        });
      });
    },
    script(route, replies) {
      if (replies.some(({ fault }) => fault === "bad-http")) {
        throw new InputError(`The fault bad-http on ${route} needs a socket to carry its bytes. Use startFakeGhidra.`);
      }
      plugin.scripts.set(route, replies);
    },
    holdAgain: (hold) => plugin.scripts.holdAgain(hold),
    release: (hold) => plugin.scripts.release(hold),
    async close() {
      closed = true;
      plugin.close();
      for (const settle of waiting) settle(Response.error());
    },
  };
}

function callerOf(request: Request, connection: number, settle: (response: Response) => void): Caller {
  const { host, pathname, search } = new URL(request.url);
  const headers: RequestHead["headers"] = { host, ...Object.fromEntries(request.headers) };
  return {
    connection,
    head: { method: request.method, url: pathname + search, headers },
    get hasLeft() {
      return request.signal.aborted;
    },
    onLeave(listener) {
      const leave = (): void => {
        listener();
        settle(Response.error());
      };
      request.signal.addEventListener("abort", leave, { once: true });
      return () => request.signal.removeEventListener("abort", leave);
    },
    send: (answer, fault, announce) => settle(responseOf(answer, fault, announce)),
  };
}

async function readBody(request: Request): Promise<RequestBody> {
  const bytes = await request.arrayBuffer().then(Buffer.from, () => undefined);
  if (!bytes) return "cut-short";
  return bytes.length > MAX_BODY_BYTES ? "too-large" : decodeBytes(bytes);
}

function responseOf({ status, contentType, headers, text }: Answer, fault: Fault, announce: Announce): Response {
  if (fault !== undefined && fault !== "short-body" && fault !== "bad-utf8") {
    announce({ text: "" });
    return Response.error();
  }
  const { bytes, declaredLength } = fault
    ? damagedBody(text, fault)
    : { bytes: Buffer.from(text), declaredLength: Buffer.byteLength(text) };
  announce({ status, text: fault ? bytes.toString() : text });
  const all = new Headers({ "Content-Type": contentType, "Content-Length": String(declaredLength) });
  for (const [name, value] of Object.entries(headers ?? {})) all.set(name, value);
  const body = fault === "short-body" ? breakingAfter(bytes) : bytes;
  return new Response(BODILESS.includes(status) ? null : body, { status, headers: all });
}

function breakingAfter(bytes: Uint8Array): ReadableStream<Uint8Array> {
  return new ReadableStream({
    start: (stream) => stream.enqueue(bytes),
    // An error discards what is queued, so it waits until the reader has had its turn.
    pull: (stream) => void setImmediate(() => stream.error(new TypeError("terminated"))),
  });
}
