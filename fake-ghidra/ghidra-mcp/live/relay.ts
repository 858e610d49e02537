import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../../../cases/format/io/limits.ts";
import { listen } from "../../carriers/listen.ts";
import type { Answer } from "../../codec.ts";
import type { Forward } from "../../plugin.ts";
import { describeFailure, type LiveAddress, send } from "./client.ts";
import { type GateOptions, gateOf } from "./gate.ts";

/** Marks the relay's own answers, which no plugin gave. */
const WITHHELD = "application/x-withheld";
/** How long a change that is under way when the last server has ended may still take. */
const GRACE_MS = 2000;

export interface LiveRelay {
  /** The changes that were sent and have got no answer. Ghidra may still be working on them. */
  unanswered(): string[];
  /** Gives those a moment more. */
  settle(): Promise<void>;
  close(): void;
}

/**
 * The one way from the sandbox to a live plugin: a socket file, which a network namespace does not hide.
 * It decides what may pass and holds the token, so that nothing inside the sandbox has to be trusted with either.
 */
export async function startLiveRelay(
  options: GateOptions & { socket: string; plugin: LiveAddress; onReply?(text: string, request: string): void },
): Promise<LiveRelay> {
  const { socket, plugin } = options;
  const decide = gateOf(options);
  const unanswered = new Map<Promise<unknown>, string>();
  const underWay = new Set<AbortController>();

  const server = createServer({ requestTimeout: 0, maxHeaderSize: LIMITS.caseFileBytes }, async (request, response) => {
    const withhold = (status: number, reason: string) =>
      response.writeHead(status, { "content-type": WITHHELD }).end(reason);
    const { method = "", url = "", headers } = request;
    const contentType = headers["content-type"];
    const [hangUp, ending] = [new AbortController(), new AbortController()];
    response.on("close", () => hangUp.abort());
    underWay.add(ending);
    try {
      const body = await readText(request);
      const decision = await decide({ method, url, headers: { "content-type": contentType } }, body);
      if ("stopped" in decision) return withhold(403, decision.stopped);
      for (const { signal } of [hangUp, ending]) signal.throwIfAborted();
      const { change } = decision;
      // A hang-up does not stop Ghidra, and only the reply shows that a change is over.
      const { signal } = change ? ending : hangUp;
      const sent = send(plugin, { method, target: url, body, contentType, signal, mostBytes: LIMITS.messageBytes });
      if (change) {
        unanswered.set(sent, change);
        sent.then(
          () => unanswered.delete(sent),
          ({ syscall }) => syscall === "connect" && unanswered.delete(sent),
        );
      }
      const { status, contentType: type, text } = await sent;
      if (status < 300) options.onReply?.(text, `${url} ${body}`);
      const shown = plugin.token ? text.replaceAll(plugin.token, "[redacted]") : text;
      return response.writeHead(status, { "content-type": type }).end(shown);
    } catch (error) {
      return withhold(502, `the live plugin gave no reply (${describeFailure(error)})`);
    } finally {
      underWay.delete(ending);
    }
  });
  await listen(server, { socket });
  // A run that ends with an error must not wait for it.
  server.unref();
  return {
    unanswered: () => [...new Set(unanswered.values())],
    async settle() {
      await Promise.race([Promise.allSettled(unanswered.keys()), sleep(GRACE_MS, undefined, { ref: false })]);
    },
    close() {
      for (const ending of underWay) ending.abort();
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Makes a fake plugin a pass-through: it still checks and logs each request, and takes its answers from the relay. */
export function forwardTo(socket: string): Forward {
  const withheld = (status: number, error: string): Answer => ({
    status,
    contentType: "application/json",
    source: "withheld",
    text: JSON.stringify({ error }),
  });
  return (request) =>
    send({ url: `unix:${socket}` }, { ...request, mostBytes: LIMITS.messageBytes }).then(
      (reply): Answer =>
        reply.contentType === WITHHELD ? withheld(reply.status, reply.text) : { ...reply, source: "live" },
      (error) => withheld(502, `the live plugin gave no reply (${describeFailure(error)})`),
    );
}
