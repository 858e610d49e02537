import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { LIMITS, MIB, nestsTooDeep } from "../cases/format/io/limits.ts";
import type { ModelScript } from "../cases/format/model-script.ts";
import type { ModelEvent } from "../cases/format/model-transcript.ts";
import { anthropic } from "./apis/anthropic.ts";
import { chat } from "./apis/chat.ts";
import { gemini } from "./apis/gemini.ts";
import { type ModelApi, type ModelReply, RequestError } from "./apis/model-api.ts";
import { responses } from "./apis/responses.ts";
import { type Dialect, PLAIN_DIALECT } from "./dialect.ts";
import { findBreaches } from "./rules/breaches.ts";
import type { ModelRequest } from "./rules/request.ts";
import { ScriptPlayer, type ServerView, UNSEEN_SERVER } from "./script-player.ts";

const APIS = [anthropic, responses, chat, gemini];

interface FakeModelOptions {
  script: ModelScript;
  dialect?: Dialect;
  server?: Partial<ServerView>;
  /** Refuse more tools than the format's maker takes, instead of warning. */
  enforceCaps?: boolean;
  /** Arguments by tool name, for a side request that offers only that tool. */
  sideAnswers?: Record<string, Record<string, unknown>>;
  /** The answer to any other side request, which otherwise gets an error. */
  sideText?: string;
  /** Requests of every kind, after which the model answers no more. */
  maxTurns?: number;
  /** Answer a request after the script's end, as an agent sends when work in the background ends. */
  isPatient?: boolean;
  port?: number;
  onEvent?(event: ModelEvent): void;
}

interface FakeModel {
  url: string;
  /** Resolves when the client goes past `maxTurns`, so that its owner can stop one that loops. */
  exhausted: Promise<void>;
  close(): Promise<void>;
}

/** Serves all four model APIs on one loopback port, from one script. */
export async function startFakeModel(options: FakeModelOptions): Promise<FakeModel> {
  const { script, dialect = PLAIN_DIALECT, onEvent = () => {}, maxTurns = 200, sideText } = options;
  const closing = new AbortController();
  const overrun = new EventTarget();
  const server = { ...UNSEEN_SERVER, ...options.server };
  const player = new ScriptPlayer({
    script,
    dialect,
    server,
    onEvent,
    signal: closing.signal,
    isPatient: options.isPatient,
  });
  const reported = new Set<string>();
  let turns = 0;

  function answerSideRequest({ tools }: ModelRequest, path: string): ModelReply | string {
    const name = tools[0]?.name ?? "";
    const args = options.sideAnswers?.[name];
    onEvent({ kind: "side-request", path, answered: (args ?? sideText) !== undefined });
    if (!args && sideText !== undefined) return { id: `side${turns}`, text: sideText };
    if (!args) return "The script has no answer for a request outside the conversation.";
    return { id: `side${turns}`, calls: [{ id: `call_side${turns}`, name, args }] };
  }

  /** A string is the reason for a refusal. */
  async function answer(api: ModelApi, request: ModelRequest, incoming: IncomingMessage): Promise<ModelReply | string> {
    // Titles, summaries and model routing offer no tools; a reviewer of approvals offers its own, or says what it is.
    const aside =
      request.tools.every(({ name }) => dialect.sideTools?.includes(name)) ||
      incoming.headers["x-openai-subagent"] === "guardian";
    if (aside) return answerSideRequest(request, incoming.url ?? "");

    const breaches = findBreaches(api.name, request, options);
    for (const breach of breaches) {
      const key = JSON.stringify(breach);
      if (!reported.has(key)) onEvent({ kind: "breach", ...breach });
      reported.add(key);
    }
    const refusal = breaches.find(({ refused }) => refused);
    return refusal ? [refusal.message, ...refusal.tools].join(": ") : player.answer(request, api.name);
  }

  async function serve(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const [path = ""] = (incoming.url ?? "").split("?");
    const api = APIS.find((candidate) => incoming.method === "POST" && candidate.path.test(path));
    try {
      if (++turns > maxTurns) throw new RequestError(`The client went past the cap of ${maxTurns} turns.`);
      if (!api) {
        onEvent({ kind: "side-request", path, answered: false });
        // 426 makes a client that tries a WebSocket fall back at once.
        return sendJson(outgoing, incoming.headers.upgrade ? 426 : 404, chat.error(`No model API is at ${path}.`));
      }
      const request = api.read(await readJson(incoming), path);
      const reply = await answer(api, request, incoming);
      if (typeof reply === "string") return sendJson(outgoing, 400, api.error(reply));
      if (!request.stream) return sendJson(outgoing, 200, api.whole(reply, request));
      outgoing.writeHead(200, { "content-type": "text/event-stream" });
      for (const { event, data } of api.stream(reply, request)) {
        outgoing.write(
          `${event ? `event: ${event}\n` : ""}data: ${data === "[DONE]" ? data : JSON.stringify(data)}\n\n`,
        );
      }
      outgoing.end();
    } catch (error) {
      if (closing.signal.aborted) return;
      const { message } = error as Error;
      onEvent({ kind: "unexpected", message });
      sendJson(outgoing, 400, (api ?? chat).error(message));
      if (turns > maxTurns) overrun.dispatchEvent(new Event("overrun"));
    }
  }

  const listener = createServer(serve).listen(options.port ?? 0, "127.0.0.1");
  // Closing an idle connection just as the agent reuses it would look like a failed request.
  listener.keepAliveTimeout = 0;
  await once(listener, "listening");
  return {
    url: `http://127.0.0.1:${(listener.address() as AddressInfo).port}`,
    exhausted: once(overrun, "overrun").then(() => {}),
    async close() {
      closing.abort();
      listener.close().closeAllConnections();
      await once(listener, "close");
    },
  };
}

async function readJson(incoming: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > LIMITS.messageBytes) throw new RequestError(`The request is over ${LIMITS.messageBytes / MIB} MiB.`);
    chunks.push(chunk);
  }
  const body: unknown = JSON.parse(Buffer.concat(chunks).toString());
  if (nestsTooDeep(body)) throw new RequestError(`The request nests deeper than ${LIMITS.nesting} levels.`);
  return body;
}

function sendJson(outgoing: ServerResponse, status: number, body: object): void {
  outgoing.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}
