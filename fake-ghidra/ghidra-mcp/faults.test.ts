import { isUtf8 } from "node:buffer";
import { afterEach, expect, test, vi } from "vitest";
import { requestBytes, startFake } from "./plugin.testkit.ts";

const READ = "GET /list_methods";
const WRITE = ["POST /rename_function", { old_name: "a", new_name: "b" }];

afterEach(() => vi.useRealTimers());

async function scripted(route, replies, options) {
  const fake = await startFake(options);
  fake.plugin.script(route, replies);
  return fake;
}

test("a script serves each reply so many times, and then replies are ordinary", async () => {
  const fake = await scripted("/list_methods", [
    { status: 500, text: "oops", times: 2 },
    { json: null, headers: { "content-type": "x/y" }, times: 1 },
  ]);
  expect(await fake.send(READ)).toMatchObject({ status: 500, text: "oops", logged: { source: "scripted" } });
  expect(await fake.send("GET /list_methods?bogus=1")).toMatchObject({ status: 400, logged: { source: "refusal" } });
  expect((await fake.send(READ)).status).toBe(500);
  expect(await fake.send(READ)).toMatchObject({ status: 200, text: "null", headers: { "content-type": "x/y" } });
  expect((await fake.send(READ)).logged.source).toBe("recorded");
});

test.each(["/mcp/schema", "/mcp/instance_info"])("a script for %s lasts until it is cleared", async (route) => {
  const fake = await scripted(route, [{ status: 503 }]);
  for (const _ of [1, 2]) expect((await fake.send(`GET ${route}`)).status).toBe(503);
  fake.plugin.script(route, []);
  expect((await fake.send(`GET ${route}`)).status).toBe(200);
});

test("a header that HTTP cannot carry is refused when it is scripted", async () => {
  await expect(scripted("/list_methods", [{ headers: { a: "b\r\nc" } }])).rejects.toThrow(/illegal header/);
});

test("a held reply blocks nothing else, and its release also lets later ones pass", async () => {
  const fake = await scripted("/list_methods", [{ hold: "slow" }]);
  const held = fake.open(requestBytes(READ));
  await fake.until("request");
  fake.plugin.release("another");
  await fake.send(...WRITE);
  expect(fake.ofKind("reply").map(({ request }) => request)).toEqual([2]);
  fake.plugin.release("slow");
  expect((await held.reply).status).toBe(200);
  expect((await fake.send(READ)).logged).toMatchObject({ request: 3, source: "recorded" });
  expect(fake.ofKind("hangup")).toEqual([]);
});

test("a delay starts at the release, and close cancels it without an event", async () => {
  const fake = await scripted("/list_methods", [
    { hold: "h", delayMs: 5000, times: 1 },
    { hold: "h", delayMs: 9000 },
  ]);
  const replies = [1, 2].map(() => fake.open(requestBytes(READ)).reply);
  await fake.until("request", 2);
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  fake.plugin.release("h");
  vi.advanceTimersByTime(4999);
  expect(fake.ofKind("reply")).toEqual([]);
  vi.advanceTimersByTime(1);
  await Promise.race(replies);
  await fake.plugin.close();
  expect(vi.getTimerCount()).toBe(0);
  expect((await Promise.all(replies)).map(({ status }) => status).sort()).toEqual([200, undefined]);
  expect(fake.events.map(({ kind }) => kind)).toEqual(["request", "request", "reply"]);
});

test.each(["gui", "socket"])("%s: a client that gives up is logged, and gets no reply later", async (profile) => {
  const fake = await scripted("/list_methods", [{ hold: "h" }], { profile });
  const { socket } = fake.open(requestBytes(READ));
  await fake.until("request");
  socket.destroy();
  await fake.until("hangup");
  fake.plugin.release("h");
  expect(fake.events.slice(1)).toEqual([{ kind: "hangup", backend: "fake", request: 1 }]);
});

test.each([
  ["gui", "drop-before-read", {}],
  ["socket", "drop-before-read", {}],
  ["gui", "drop-after-read", WRITE[1]],
])("%s: %s sends nothing, and is no hang-up", async (profile, fault, body) => {
  const fake = await scripted("/rename_function", [{ fault, times: 1 }], { profile });
  const { raw, event, logged } = await fake.send(...WRITE);
  expect([raw.length, event.body, event.violations]).toEqual([0, body, []]);
  expect(event.unread).toBe(fault === "drop-before-read" || undefined);
  expect(logged).toEqual({ kind: "reply", backend: "fake", request: 1, source: "scripted", fault, text: "" });
  expect((await fake.send(...WRITE)).status).toBe(200);
  expect(fake.ofKind("hangup")).toEqual([]);
});

test("drop-before-read does not wait for the body, nor hide a refusal", async () => {
  const fake = await scripted("/rename_function", [{ fault: "drop-before-read" }]);
  expect((await fake.send(WRITE[0], "{", { "Content-Length": 99 })).event.unread).toBe(true);
  expect((await fake.send("POST /rename_function?bogus=1", WRITE[1])).status).toBe(400);
});

test("broken replies are broken on the wire, and logged as sent", async () => {
  const faults = ["short-body", "bad-utf8", "bad-http"];
  const fake = await scripted(
    "/list_methods",
    faults.map((fault) => ({ fault, text: "12345678", times: 1 })),
  );
  const keepAlive = { Connection: "keep-alive" };
  expect(await fake.send(READ, undefined, keepAlive)).toMatchObject({
    text: "1234",
    headers: { "content-length": "8" },
    logged: { text: "1234", fault: "short-body" },
  });
  const badText = await fake.send(READ);
  expect([badText.status, isUtf8(badText.bytes), badText.logged.text]).toEqual([200, false, badText.text]);
  const notHttp = await fake.send(READ, undefined, keepAlive);
  expect([notHttp.status, notHttp.raw.toString()]).toEqual([undefined, notHttp.logged.text]);
});

test("close ends connections that are silent, half-sent or waiting with unescaped bytes", async () => {
  const fake = await scripted("/list_methods", [{ hold: "h" }], { lenient: true });
  const halfSent = requestBytes(WRITE[0], "{", { "Content-Length": 9 });
  const replies = ["", "GET /", halfSent, requestBytes(`${READ}?program=é`)].map((bytes) => fake.open(bytes).reply);
  await fake.until("request");
  await fake.plugin.close();
  expect((await Promise.all(replies)).map(({ raw }) => raw.length)).toEqual([0, 0, 0, 0]);
  expect(fake.events).toHaveLength(1);
});

test("generated rows are all different", async () => {
  const { text } = await (await scripted("/list_methods", [{ rows: 30_000 }])).send(READ);
  expect(new Set(JSON.parse(text).functions.map(({ address }) => address)).size).toBe(30_000);
});

test.each([64, 513, 1025, 26_000_000])(
  "a generated body of %d bytes is JSON that spells its own offsets",
  async (bytes) => {
    const { text, logged } = await (await scripted("/list_methods", [{ bytes }])).send(READ);
    expect([text.length, typeof JSON.parse(text).data, logged.text === text]).toEqual([bytes, "string", true]);
    const marks = [...text.matchAll(/@(\d+)\./g)];
    expect(marks.length).toBeGreaterThanOrEqual(Math.floor(bytes / 512) - 1);
    expect(marks.every((mark) => mark.index === Number(mark[1]))).toBe(true);
  },
);
