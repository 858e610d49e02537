import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { describe, expect, onTestFinished, test } from "vitest";
import { startFakeModel } from "./fake-model.ts";

const schema = { type: "object", properties: { value: {} } };

// Each client takes turns as an agent would. A turn gives the model's calls, or its final text.
const clients = {
  anthropic(baseURL, stream, names) {
    const client = new Anthropic({ baseURL, apiKey: "made-up", maxRetries: 0 });
    const messages = [{ role: "user", content: "Go" }];
    const tools = names.map((name) => ({ name, input_schema: schema }));
    return async (results) => {
      const answers = results.map(({ id, text }) => ({ type: "tool_result", tool_use_id: id, content: text }));
      if (answers.length > 0) messages.push({ role: "user", content: answers });
      const body = { model: "m", max_tokens: 100, messages, tools };
      const reply = await (stream ? client.messages.stream(body).finalMessage() : client.messages.create(body));
      messages.push({ role: "assistant", content: reply.content });
      if (reply.stop_reason === "end_turn") return reply.content[0].text;
      return reply.content.map(({ id, name, input }) => ({ id, name, args: input }));
    };
  },

  chat(url, stream, names) {
    const { completions } = new OpenAI({ baseURL: `${url}/v1`, apiKey: "made-up", maxRetries: 0 }).chat;
    const messages = [{ role: "user", content: "Go" }];
    const tools = names.map((name) => ({ type: "function", function: { name, parameters: schema } }));
    return async (results) => {
      messages.push(...results.map(({ id, text }) => ({ role: "tool", tool_call_id: id, content: text })));
      const body = { model: "m", messages, tools };
      const reply = await (stream ? completions.stream(body).finalChatCompletion() : completions.create(body));
      const [{ message, finish_reason }] = reply.choices;
      messages.push(message);
      if (finish_reason === "stop") return message.content;
      return message.tool_calls.map(({ id, function: call }) => ({
        id,
        name: call.name,
        args: JSON.parse(call.arguments),
      }));
    };
  },

  responses(url, stream, names, namespace) {
    const { responses } = new OpenAI({ baseURL: `${url}/v1`, apiKey: "made-up", maxRetries: 0 });
    const input = [{ role: "user", content: "Go" }];
    const functions = names.map((name) => ({ type: "function", name, parameters: schema }));
    const tools = namespace ? [{ type: "namespace", name: namespace, description: "", tools: functions }] : functions;
    return async (results) => {
      input.push(...results.map(({ id, text }) => ({ type: "function_call_output", call_id: id, output: text })));
      const body = { model: "m", input, tools };
      const { output } = await (stream ? responses.stream(body).finalResponse() : responses.create(body));
      input.push(...output);
      if (output[0].type === "message") return output[0].content[0].text;
      return output.map((call) => ({ ...call, id: call.call_id, args: JSON.parse(call.arguments) }));
    };
  },

  gemini(baseUrl, stream, names) {
    const client = new GoogleGenAI({ apiKey: "made-up", vertexai: false, httpOptions: { baseUrl } });
    const functionDeclarations = names.map((name) => ({ name, parametersJsonSchema: schema }));
    const chat = client.chats.create({ model: "gemini-3-pro", config: { tools: [{ functionDeclarations }] } });
    return async (results) => {
      // No ids, which this API allows.
      const parts = results.map(({ name, text }) => ({ functionResponse: { name, response: { output: text } } }));
      const request = { message: parts.length > 0 ? parts : "Go" };
      const chunks = [];
      if (stream) for await (const chunk of await chat.sendMessageStream(request)) chunks.push(chunk);
      else chunks.push(await chat.sendMessage(request));
      const calls = chunks.flatMap((chunk) => chunk.functionCalls ?? []);
      return calls.length > 0 ? calls : chunks.map(({ text }) => text).join("");
    };
  },
};

const awkward = { empty: "", zero: 0, no: false, text: 'é "名" 🐉\n', nested: [{ a: null }] };
const script = [
  { call: "read", keep: { name: "name=(\\w+)" } },
  {
    parallel: [
      { call: "write", args: { value: "{{name}}" } },
      { call: "read", args: { value: awkward }, keep: { size: "size=(\\d+)" } },
    ],
  },
  { finish: "Size {{size}}." },
];

async function serve(options) {
  const model = await startFakeModel({ script, ...options });
  onTestFinished(() => model.close());
  return model.url;
}

describe.each(Object.keys(clients))("%s", (api) => {
  test.each([false, true])("plays a script to its maker's client, streaming: %s", async (stream) => {
    const turn = clients[api](await serve(), stream, ["read", "write"]);
    const first = await turn([]);
    expect(first).toMatchObject([{ name: "read", args: {} }]);
    const second = await turn([{ ...first[0], text: "name=main" }]);
    expect(second.map(({ name, args }) => [name, args])).toEqual([
      ["write", { value: "main" }],
      ["read", { value: awkward }],
    ]);
    expect(
      await turn([
        { ...second[0], text: "size=1" },
        { ...second[1], text: "size=42" },
      ]),
    ).toBe("Size 42.");
  });

  test("refuses a bad tool name with an error that the client can read", async () => {
    const turn = clients[api](await serve(), false, ["read", "two words"]);
    await expect(turn([])).rejects.toMatchObject({ status: 400, message: expect.stringContaining("two words") });
  });

  test("refuses a history in which one of two calls has no result", async () => {
    const events = [];
    const turn = clients[api](await serve({ onEvent: (event) => events.push(event) }), false, ["read", "write"]);
    const [read] = await turn([]);
    const [write] = await turn([{ ...read, text: "name=main" }]);
    await expect(turn([{ ...write, text: "ok" }])).rejects.toMatchObject({ status: 400 });
    expect(events.at(-1)).toMatchObject({ kind: "breach", about: "history", refused: true });
  });
});

test.each([false, true])("a Responses call carries its namespace, streaming: %s", async (stream) => {
  const url = await serve({ dialect: { address: (name) => ({ namespace: "mcp__ghidra", name }) } });
  const calls = await clients.responses(url, stream, ["read"], "mcp__ghidra")([]);
  expect(calls).toMatchObject([{ namespace: "mcp__ghidra", name: "read" }]);
});
