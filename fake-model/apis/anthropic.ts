import { type Static, Type } from "@sinclair/typebox";
import type { ModelRequest, Part } from "../rules/request.ts";
import { type ModelApi, type ModelReply, parseBody, textOf } from "./model-api.ts";

const Block = Type.Object({
  type: Type.String(),
  text: Type.Optional(Type.String()),
  id: Type.Optional(Type.String()),
  tool_use_id: Type.Optional(Type.String()),
  content: Type.Optional(Type.Unknown()),
});

const Body = Type.Object({
  model: Type.String(),
  max_tokens: Type.Integer(),
  stream: Type.Optional(Type.Boolean()),
  messages: Type.Array(Type.Object({ role: Type.String(), content: Type.Union([Type.String(), Type.Array(Block)]) })),
  tools: Type.Optional(
    Type.Array(
      Type.Object({
        name: Type.String(),
        description: Type.Optional(Type.String()),
        input_schema: Type.Optional(Type.Unknown()),
      }),
    ),
  ),
});

function readBlock(block: Static<typeof Block>): Part {
  if (block.type === "tool_use") return { kind: "call", id: block.id };
  if (block.type === "tool_result") return { kind: "result", id: block.tool_use_id, text: textOf(block.content) };
  return { kind: "text", text: block.text ?? "" };
}

function message(reply: ModelReply, { model }: ModelRequest) {
  return {
    id: `msg_${reply.id}`,
    type: "message",
    role: "assistant",
    model,
    content:
      "text" in reply
        ? [{ type: "text" as const, text: reply.text }]
        : reply.calls.map(({ id, name, args }) => ({ type: "tool_use" as const, id, name, input: args })),
    stop_reason: "text" in reply ? "end_turn" : "tool_use",
    stop_sequence: null,
    usage: { input_tokens: 1, output_tokens: 1 },
  };
}

export const anthropic: ModelApi = {
  name: "anthropic",
  path: /\/v1\/messages$/,

  read(body) {
    const { model, stream = false, messages, tools = [] } = parseBody(Body, body);
    return {
      model,
      stream,
      tools: tools.map(({ name, description, input_schema }) => ({ name, description, schema: input_schema })),
      history: messages
        .filter(({ role }) => role !== "system")
        .map(({ role, content }) => ({
          role: role === "assistant" ? "model" : "user",
          parts: typeof content === "string" ? [{ kind: "text", text: content }] : content.map(readBlock),
        })),
    };
  },

  whole: message,

  stream(reply, request) {
    const { content, stop_reason, ...head } = message(reply, request);
    return [
      { type: "message_start", message: { ...head, content: [], stop_reason: null } },
      ...content.flatMap((block, index) => {
        const [empty, delta] =
          block.type === "text"
            ? [{ text: "" }, { type: "text_delta", text: block.text }]
            : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
        return [
          { type: "content_block_start", index, content_block: { ...block, ...empty } },
          { type: "content_block_delta", index, delta },
          { type: "content_block_stop", index },
        ];
      }),
      { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage: head.usage },
      { type: "message_stop" },
    ].map((data) => ({ event: data.type, data }));
  },

  error: (message) => ({ type: "error", error: { type: "invalid_request_error", message } }),
};
