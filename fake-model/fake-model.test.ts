import { expect, onTestFinished, test } from "vitest";
import { startFakeModel } from "./fake-model.ts";

async function serve(script, options = {}) {
  const events = [];
  const model = await startFakeModel({ script, onEvent: (event) => events.push(event), ...options });
  onTestFinished(() => model.close());
  const post = (body, path = "/v1/chat/completions") => fetch(model.url + path, { method: "POST", body });
  /** Opens a conversation. Each turn answers the calls of the one before with the same text. */
  const converse = (offered, prompt = "Go") => {
    const messages = [{ role: "user", content: prompt }];
    const tools = offered.map((tool) => ({ function: typeof tool === "string" ? { name: tool } : tool }));
    return async (content = "ok") => {
      for (const { id } of messages.at(-1).tool_calls ?? []) messages.push({ role: "tool", tool_call_id: id, content });
      const { choices, error } = await (await post(JSON.stringify({ model: "m", messages, tools }))).json();
      if (error) return { error: error.message };
      const { message } = choices[0];
      messages.push(message);
      return message.content ?? message.tool_calls.map(({ function: call }) => [call.name, JSON.parse(call.arguments)]);
    };
  };
  return { model, events, post, converse, kinds: () => events.map(({ kind }) => kind) };
}

test("leaves out a tool that was not offered, unless the step forces it", async () => {
  const { converse, events } = await serve([{ call: "hidden" }, { call: "denied", force: true }]);
  expect(await converse(["read"])()).toEqual([["denied", {}]]);
  expect(events.filter(({ kind }) => kind === "not-offered").map(({ tool }) => tool)).toEqual(["hidden", "denied"]);
});

test("makes a deferred call through the dialect's tool, which may take free text", async () => {
  const deferred = ({ name, args }) => ({ name: "exec", args, input: `${name}()` });
  const script = [{ call: "read", deferred: true }];
  const { post } = await serve(script, { dialect: { address: (name) => ({ name: `g_${name}` }), deferred } });
  const body = JSON.stringify({ model: "m", input: "Go", tools: [{ type: "custom", name: "exec" }] });
  const { output } = await (await post(body, "/v1/responses")).json();
  expect(output).toMatchObject([{ type: "custom_tool_call", name: "exec", input: "g_read()" }]);
  expect(await (await serve(script)).converse(["read"])()).toEqual({ error: expect.stringContaining("deferred call") });
});

test("answers a side request with the given text, and stays at its step", async () => {
  const { converse } = await serve([{ call: "read" }], { sideText: "Perhaps." });
  expect(await converse([])()).toBe("Perhaps.");
  expect(await converse(["read"])()).toEqual([["read", {}]]);
});

test("passes on NOT_SHOWN for a piece that the result lacks", async () => {
  const { converse } = await serve([
    { call: "read", keep: { tail: "END-\\d+" } },
    { call: "read", args: { a: ["{{tail}}"] } },
  ]);
  const turn = converse(["read"]);
  await turn();
  expect(await turn("cut short")).toEqual([["read", { a: ["NOT_SHOWN"] }]]);
});

test("finds a renamed tool by its description, also where its expected name went to another", async () => {
  const catalog = () => [
    { name: "a.b", description: "Dotted." },
    { name: "a_b", description: "Plain." },
  ];
  const { converse } = await serve([{ parallel: [{ call: "a.b" }, { call: "a_b" }] }], { server: { tools: catalog } });
  const turn = converse([
    { name: "a_b", description: "Dotted. (ghidra)" },
    { name: "a_b2", description: "Plain." },
  ]);
  expect(await turn()).toEqual([
    ["a_b", {}],
    ["a_b2", {}],
  ]);
});

test("keeps a sub-agent's conversation apart, and uses the dialect's shell and ending", async () => {
  const dialect = {
    address: (name) => ({ name: `g_${name}` }),
    shell: (command) => ({ name: "sh", args: { command } }),
    delegate: (prompt) => [{ name: "task", args: { prompt } }],
    finish: (text) => ({ name: "submit", args: { text } }),
  };
  const { converse } = await serve([{ delegate: [{ call: "read", keep: { x: "\\d+" } }] }, { shell: "echo {{x}}" }], {
    dialect,
  });
  const main = converse(["task", "sh", "submit"]);
  const [[, { prompt }]] = await main();
  const sub = converse(["g_read"], prompt);
  expect([await sub(), await sub("got 7")]).toEqual([[["g_read", {}]], "Done."]);
  expect([await main(), await main()]).toEqual([[["sh", { command: "echo 7" }]], [["submit", { text: "Done." }]]]);
});

test("a side request gets an error, or the answer that was given for it, and does not advance the script", async () => {
  const dialect = { address: (name) => ({ name }), sideTools: ["verdict"] };
  const { converse, post, kinds } = await serve([{ call: "read" }], {
    dialect,
    sideAnswers: { verdict: { block: false } },
  });
  expect(await converse([])()).toHaveProperty("error");
  expect((await post("{}", "/v1/messages/count_tokens")).status).toBe(404);
  expect(await converse(["verdict"])()).toEqual([["verdict", { block: false }]]);
  expect(await converse(["read"])()).toEqual([["read", {}]]);
  expect(kinds()).toEqual(["side-request", "side-request", "side-request", "turn", "offered", "issued"]);
});

test("a repeated request, or one after the end, is an error", async () => {
  const { converse, kinds } = await serve([{ call: "read" }]);
  const turn = converse(["read"]);
  await turn();
  expect(await converse(["read"])()).toEqual({ error: expect.stringContaining("without the result of read") });
  expect(await turn()).toBe("Done.");
  expect(await turn()).toEqual({ error: expect.stringContaining("after its end") });
  expect(kinds().filter((kind) => kind === "unexpected")).toHaveLength(2);
});

test.each(["{", "[]", '{"model":"m","messages":[null]}', "[".repeat(200) + "]".repeat(200)])(
  "refuses the body %.32s",
  async (body) => {
    const { post, kinds } = await serve([]);
    expect((await post(body)).status).toBe(400);
    expect(kinds()).toEqual(["unexpected"]);
  },
);

test("caps turns", async () => {
  const { converse, model } = await serve([{ call: "read" }, { call: "read" }], { maxTurns: 1 });
  const turn = converse(["read"]);
  await turn();
  expect(await turn()).toEqual({ error: "The client went past the cap of 1 turns." });
  await model.exhausted;
});

test("a provider's cap on tools warns, and refuses only when asked to", async () => {
  const tools = Array.from({ length: 129 }, (_, index) => `tool_${index}`);
  const lenient = await serve([]);
  expect(await lenient.converse(tools)()).toBe("Done.");
  expect(lenient.events[0]).toMatchObject({ rule: "openai/tool-cap", refused: false });
  const strict = await serve([], { enforceCaps: true });
  expect(await strict.converse(tools)()).toEqual({ error: expect.stringContaining("at most 128 tools, and got 129") });
  expect(await strict.converse(tools.slice(1))()).toBe("Done.");
});
