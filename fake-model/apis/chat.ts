import { type Static, Type } from "@sinclair/typebox";
import type { Turn } from "../rules/request.ts";
import { type ModelApi, type ModelReply, parseBody, textOf } from "./model-api.ts";

const Message = Type.Object({
  role: Type.String(),
  content: Type.Optional(Type.Unknown()),
  tool_calls: Type.Optional(Type.Union([Type.Array(Type.Object({ id: Type.String() })), Type.Null()])),
  tool_call_id: Type.Optional(Type.String()),
});

const Definition = Type.Object({
  name: Type.String(),
  description: Type.Optional(Type.String()),
  parameters: Type.Optional(Type.Unknown()),
  strict: Type.Optional(Type.Unknown()),
});

const Body = Type.Object({
  model: Type.String(),
  stream: Type.Optional(Type.Boolean()),
  messages: Type.Array(Message),
  tools: Type.Optional(
    Type.Array(Type.Union([Type.Object({ function: Definition }), Type.Object({ custom: Definition })])),
  ),
});

const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };

function readMessage({ role, content, tool_calls, tool_call_id }: Static<typeof Message>): Turn {
  const text = textOf(content);
  if (role === "tool") return { role: "user", parts: [{ kind: "result", id: tool_call_id, text }] };
  if (role === "assistant") return { role: "model", parts: (tool_calls ?? []).map(({ id }) => ({ kind: "call", id })) };
  return { role: "user", parts: [{ kind: "text", text }] };
}

function answer(reply: ModelReply) {
  if ("text" in reply) return { message: { role: "assistant", content: reply.text }, finish_reason: "stop" };
  const tool_calls = reply.calls.map(({ id, name, args }, index) => ({
    index,
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  }));
  return { message: { role: "assistant", content: null, tool_calls }, finish_reason: "tool_calls" };
}

export const chat: ModelApi = {
  name: "chat",
  path: /\/chat\/completions$/,

  read(body) {
    const { model, stream = false, messages, tools = [] } = parseBody(Body, body);
    return {
      model,
      stream,
      tools: tools
        .map((tool) => ("function" in tool ? tool.function : tool.custom))
        .map(({ name, description, parameters, strict }) => ({
          name,
          description,
          schema: parameters,
          strict: strict === true,
        })),
      history: messages.map(readMessage),
    };
  },

  whole: (reply, { model }) => ({
    id: `chatcmpl-${reply.id}`,
    object: "chat.completion",
    created: 1,
    model,
    choices: [{ index: 0, ...answer(reply) }],
    usage,
  }),

  stream(reply, { model }) {
    const head = { id: `chatcmpl-${reply.id}`, object: "chat.completion.chunk", created: 1, model };
    const { message, finish_reason } = answer(reply);
    return [
      { data: { ...head, choices: [{ index: 0, delta: message, finish_reason: null }] } },
      { data: { ...head, choices: [{ index: 0, delta: {}, finish_reason }], usage } },
      { data: "[DONE]" },
    ];
  },

  error: (message) => ({ error: { message, type: "invalid_request_error", param: null, code: null } }),
};
