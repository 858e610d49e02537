import { validateHeaderName, validateHeaderValue } from "node:http";
import { InputError } from "../cases/format/io/input-error.ts";
import type { ScriptedReply } from "../cases/format/reply.ts";
import type { Answer } from "./codec.ts";
import { lengthened } from "./long-reply.ts";

/** The replies that a case has scripted, and the holds that keep some of them back. */
export class Scripts {
  readonly #queues = new Map<string, { reply: ScriptedReply; left: number }[]>();
  readonly #released = new Set<string>();
  readonly #held = new Map<() => void, string>();
  readonly #timers = new Set<NodeJS.Timeout>();

  set(route: string, replies: ScriptedReply[]): void {
    for (const [name, value] of replies.flatMap(({ headers }) => Object.entries(headers ?? {}))) {
      try {
        validateHeaderName(name);
        validateHeaderValue(name, value);
      } catch {
        throw new InputError(
          `The reply scripted for ${route} has an illegal header, ${JSON.stringify(name)}. For broken HTTP, use the fault bad-http.`,
        );
      }
    }
    this.#queues.set(
      route,
      replies.map((reply) => ({ reply, left: reply.times ?? Number.POSITIVE_INFINITY })),
    );
  }

  peek(route: string): ScriptedReply | undefined {
    return this.#queues.get(route)?.[0]?.reply;
  }

  take(route: string): ScriptedReply | undefined {
    const queue = this.#queues.get(route);
    const next = queue?.[0];
    if (next && --next.left <= 0) queue.shift();
    return next?.reply;
  }

  get dropsBeforeRead(): boolean {
    for (const [next] of this.#queues.values()) if (next?.reply.fault === "drop-before-read") return true;
    return false;
  }

  /** Calls `send` once the reply's hold is released and its delay has then passed. Returns a way to call that off. */
  whenDue({ hold, delayMs }: ScriptedReply, send: () => void): () => void {
    let timer: NodeJS.Timeout | undefined;
    const resume = () => {
      if (!delayMs) return send();
      const due = setTimeout(() => {
        this.#timers.delete(due);
        send();
      }, delayMs);
      this.#timers.add(due);
      timer = due;
    };
    if (hold === undefined || this.#released.has(hold)) resume();
    else this.#held.set(resume, hold);
    return () => {
      this.#held.delete(resume);
      if (timer) this.#timers.delete(timer);
      clearTimeout(timer);
    };
  }

  /** Later replies under this name are held again. */
  holdAgain(hold: string): void {
    this.#released.delete(hold);
  }

  cancelAll(): void {
    this.#held.clear();
    for (const timer of this.#timers) clearTimeout(timer);
  }

  release(hold: string): void {
    this.#released.add(hold);
    for (const [resume, name] of this.#held) {
      if (name !== hold) continue;
      this.#held.delete(resume);
      resume();
    }
  }
}

/** The ordinary answer with a script's changes. One that is only late is still the recorded one. */
export function applyScript(reply: ScriptedReply, ordinary: Answer): Answer {
  const { status, headers, fault } = reply;
  const text = reply.longer ? lengthened(ordinary.text, reply.longer) : scriptedText(reply);
  if (text === undefined && status === undefined && fault === undefined) return { ...ordinary, headers };
  // A scripted body needs a status that can carry one.
  const usual = ordinary.status === 204 ? 200 : ordinary.status;
  return { ...ordinary, status: status ?? usual, headers, text: text ?? ordinary.text, source: "scripted" };
}

function scriptedText({ text, json, rows, bytes }: ScriptedReply): string | undefined {
  if (text !== undefined) return text;
  if (json !== undefined) return JSON.stringify(json);
  if (rows !== undefined) return listing(rows);
  return bytes === undefined ? undefined : filler(bytes);
}

/** A benchmark asks for one listing many times, and should not time its making. */
let lastListing = { rows: 0, text: "" };

function listing(rows: number): string {
  if (rows === lastListing.rows) return lastListing.text;
  const functions = Array.from({ length: rows }, (_, row) => ({
    name: `function_${row}`,
    address: (0x401000 + row * 16).toString(16).padStart(8, "0"),
  }));
  lastListing = { rows, text: JSON.stringify({ functions, count: rows }) };
  return lastListing.text;
}

/** JSON of an exact size. Each block spells its own offset, so that a lost or moved piece shows. */
function filler(bytes: number): string {
  const block = 512;
  const buffer = Buffer.alloc(bytes, ".");
  for (let at = 0; at < bytes; at += block) buffer.write(`@${at}`, at, "latin1");
  buffer.write('{"data":"');
  buffer.write('"}', bytes - 2);
  return buffer.toString("latin1");
}
