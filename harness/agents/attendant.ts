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
    // A hook may answer a question before the user does, so the no waits for every hook. One starts just after the
    // question is put, and is known by the time that the agent has answered a request of ours.
    const questions = new Map<unknown, "put" | "due">();
    const hooks = new Set<unknown>();
    for await (const { type: kind, subtype, request_id, hook_id, hook_event, response } of messagesIn(stdout)) {
      if (kind === "result" && stdin.writable) type();
      if (subtype === "hook_started" && hook_event === "PermissionRequest") hooks.add(hook_id);
      if (subtype === "hook_response") hooks.delete(hook_id);
      if (kind === "control_cancel_request") questions.delete(request_id);
      if (kind === "control_request") {
        questions.set(request_id, "put");
        send({ type: "control_request", request_id: `after-${request_id}`, request: { subtype: "mcp_status" } });
      }
      const echoed = String(valueAt(response, "request_id")).replace("after-", "");
      if (kind === "control_response" && questions.has(echoed)) questions.set(echoed, "due");
      for (const [id, state] of hooks.size === 0 ? questions : []) {
        if (state === "due" && questions.delete(id))
          send({
            type: "control_response",
            response: { subtype: "success", request_id: id, response: { behavior: "deny", message: DECLINED } },
          });
      }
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
