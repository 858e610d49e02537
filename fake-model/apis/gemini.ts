import { type Static, Type } from "@sinclair/typebox";
import type { ModelRequest, Part } from "../rules/request.ts";
import { type ModelApi, type ModelReply, parseBody } from "./model-api.ts";

const PATH = /\/models\/([^/:]+):(streamGenerateContent|generateContent)$/;
const SIGNATURE = Buffer.from("scripted").toString("base64");

const WirePart = Type.Object({
  text: Type.Optional(Type.String()),
  thoughtSignature: Type.Optional(Type.String()),
  functionCall: Type.Optional(Type.Object({ id: Type.Optional(Type.String()) })),
  functionResponse: Type.Optional(
    Type.Object({ id: Type.Optional(Type.String()), response: Type.Record(Type.String(), Type.Unknown()) }),
  ),
});

const Declaration = Type.Object({
  name: Type.String(),
  description: Type.Optional(Type.String()),
  parameters: Type.Optional(Type.Unknown()),
  parametersJsonSchema: Type.Optional(Type.Unknown()),
});

const Body = Type.Object({
  contents: Type.Array(Type.Object({ role: Type.Optional(Type.String()), parts: Type.Array(WirePart) })),
  tools: Type.Optional(Type.Array(Type.Object({ functionDeclarations: Type.Optional(Type.Array(Declaration)) }))),
});

function readPart({ text = "", functionCall, functionResponse, thoughtSignature }: Static<typeof WirePart>): Part {
  if (functionCall) return { kind: "call", id: functionCall.id, signed: thoughtSignature !== undefined };
  if (!functionResponse) return { kind: "text", text };
  const { id, response } = functionResponse;
  return { kind: "result", id, text: typeof response.output === "string" ? response.output : JSON.stringify(response) };
}

function candidates(reply: ModelReply, { model }: ModelRequest) {
  const parts =
    "text" in reply
      ? [{ text: reply.text }]
      : reply.calls.map(({ id, name, args }, index) => ({
          functionCall: { id, name, args },
          thoughtSignature: index === 0 ? SIGNATURE : undefined,
        }));
  return {
    responseId: reply.id,
    modelVersion: model,
    candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
  };
}

export const gemini: ModelApi = {
  name: "gemini",
  path: PATH,

  read(body, path) {
    const { contents, tools = [] } = parseBody(Body, body);
    const [, model = "", method] = PATH.exec(path) ?? [];
    return {
      model,
      stream: method === "streamGenerateContent",
      tools: tools
        .flatMap((tool) => tool.functionDeclarations ?? [])
        .map(({ name, description, parameters, parametersJsonSchema }) => ({
          name,
          description,
          schema: parametersJsonSchema,
          openApiSchema: parameters,
        })),
      history: contents.map(({ role, parts }) => ({
        role: role === "model" ? "model" : "user",
        parts: parts.map(readPart),
      })),
    };
  },

  whole: candidates,
  stream: (reply, request) => [{ data: candidates(reply, request) }],
  error: (message) => ({ error: { code: 400, message, status: "INVALID_ARGUMENT" } }),
};
