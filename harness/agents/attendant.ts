// Plays a user who types the prompt and says no to each question, in the two protocols that agents have for that.

import type { Readable, Writable } from "node:stream";
import { isRecord, parseJson } from "../../cases/format/io/json.ts";
import { linesOf } from "../../cases/format/io/lines.ts";
import { valueAt } from "./guards.ts";

export const DECLINED = "The user declined.";

export interface Attendance {
  cwd: string;
  mode?: string | undefined;
  /** What to type next. Some agents end their turn at each no. */
  nextPrompt(): string | undefined;
}

type Attend = (stdin: Writable, stdout: Readable, attendance: Attendance) => Promise<void>;

export const ATTENDANTS: Record<"acp" | "stream-json", Attend> = {
  /** The Agent Client Protocol. */
  async acp(stdin, stdout, { cwd, mode, nextPrompt }) {
    const send = (message: object) => stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const messages = messagesIn(stdout);
    let lastId = 0;
    async function request(method: string, params: object): Promise<unknown> {
      send({ id: ++lastId, method, params });
      for (;;) {
        const { value: message } = await messages.next();
        if (!message) throw new Error(`it ended before it had answered ${method}`);
        if (message.method === undefined) {
          if (message.error) throw new Error(`it refused ${method}: ${valueAt(message.error, "message")}`);
          return message.result;
        }
        if (message.id !== undefined) send({ id: message.id, ...answerTo(message.params) });
      }
    }
    await request("initialize", { protocolVersion: 1, clientCapabilities: {} });
    const sessionId = valueAt(await request("session/new", { cwd, mcpServers: [] }), "sessionId");
    if (mode) await request("session/set_mode", { sessionId, modeId: mode });
    for (let text = nextPrompt(); text; text = nextPrompt()) {
      await request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
    }
    stdin.end();
    for await (const _ of messages);
  },

  /** Claude Code's own. */
  async "stream-json"(stdin, stdout, { nextPrompt }) {
    const send = (message: object) => stdin.write(`${JSON.stringify(message)}\n`);
    const type = (content = nextPrompt()) =>
      content ? send({ type: "user", message: { role: "user", content } }) : stdin.end();
    type();
    for await (const { type: kind, request_id } of messagesIn(stdout)) {
      if (kind === "result" && stdin.writable) type();
      if (kind !== "control_request") continue;
      const response = { behavior: "deny", message: DECLINED };
      send({ type: "control_response", response: { subtype: "success", request_id, response } });
    }
  },
};

function answerTo(params: unknown): object {
  const no = [valueAt(params, "options")].flat().find((option) => valueAt(option, "kind") === "reject_once");
  return no
    ? { result: { outcome: { outcome: "selected", optionId: valueAt(no, "optionId") } } }
    : { error: { code: -32601, message: "Method not found" } };
}

async function* messagesIn(stdout: Readable): AsyncGenerator<Record<string, unknown>, undefined> {
  for await (const line of linesOf(stdout)) {
    const message = parseJson(line);
    if (isRecord(message)) yield message;
  }
}
