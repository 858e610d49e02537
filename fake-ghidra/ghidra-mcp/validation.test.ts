import fc from "fast-check";
import { expect, test } from "vitest";
import { servedRoutes } from "../../cases/format/contract.ts";
import { embedded, requestBytes, startFake } from "./plugin.testkit.ts";

const COMMENT = { address: "0x401136", comment: "x" };
const JSON_TYPE = { "Content-Type": "application/json" };
const SAMPLES = {
  string: "marker",
  integer: 7,
  number: 0.5,
  boolean: true,
  array: [{}],
  object: {},
  json: "[]",
  any: "x",
};

test.each([
  ["gui", 238],
  ["socket", 185],
  ["headless", 225],
])("the %s server lists %d routes, and takes each with sample values and with its defaults", async (profile, count) => {
  const fake = await startFake({ profile });
  const schema = JSON.parse((await fake.send("GET /mcp/schema")).text);
  expect(schema.count).toBe(count);
  expect(schema.tools.map(({ path }) => path)).toEqual(servedRoutes(embedded.routes, profile).map(({ path }) => path));
  expect(JSON.stringify(schema)).not.toMatch(/"(aliases|accepts_name|effect|servers)":/);

  for (const { method, path, params } of schema.tools) {
    for (const pick of [(p) => SAMPLES[p.type], (p) => p.default ?? SAMPLES[p.type]]) {
      const values = (source) =>
        Object.fromEntries(params.filter((p) => p.source === source).map((p) => [p.name, pick(p)]));
      const line = `${method} ${path}?${new URLSearchParams(values("query"))}`;
      const { status, event } = await fake.send(line, method === "POST" ? values("body") : undefined, JSON_TYPE);
      expect([status, event.route, event.violations]).toEqual([200, path, []]);
    }
  }
});

test.each([
  ["gui", "GET /list_methods?program=a%252Bb", undefined, []],
  ["gui", "GET /list_methods?program=caf%25C3%25A9%2520100%2525", undefined, []],
  ["gui", "GET /list_methods?program=x%26limit%3D5", undefined, ["misread-value"]],
  ["gui", "GET /list_methods?program=%ff", undefined, ["misread-value"]],
  ["gui", "GET /list_methods?limit=1&limit=1", undefined, []],
  ["gui", "GET /list_methods?limit=-2147483648", undefined, []],
  ["gui", "GET /list_methods", { limit: 1 }, ["misplaced-parameter"]],
  ["gui", "GET /get_xrefs_to", { address: "1" }, ["misplaced-parameter"]],
  ["gui", "GET /get_xrefs_to?address=", undefined, ["missing-parameter"]],
  ["gui", "GET /save_program?dry_run=true", undefined, ["ignored-dry-run"]],
  ["gui", "POST /exit_ghidra?dry_run=true", undefined, ["ignored-dry-run"]],
  ["gui", "POST /exit_ghidra?dry_run=false", undefined, []],
  ["gui", "POST /get_bulk_xrefs?dry_run=true", { addresses: ["1"] }, []],
  ["gui", "POST /merge_program_documentation", { source: "a", target: "b", dry_run: true }, []],
  ["gui", "POST /merge_program_documentation?dry_run=true", { source: "a", target: "b" }, ["misplaced-parameter"]],
  ["gui", "POST /set_comment", { ...COMMENT, comment: "" }, []],
  ["gui", "POST /set_comment", '{"address":"1","comment":"a:b","__proto__":1}', ["undeclared-parameter"]],
  ["gui", "POST /set_comment", `\ufeff${JSON.stringify(COMMENT)}`, []],
  ["gui", "POST /set_comment", Buffer.from('{"address":"1","comment":"é"}', "latin1"), ["malformed-request"]],
  ["gui", "POST /set_comment", `{"address":${"[".repeat(1e5)}${"]".repeat(1e5)}}`, ["malformed-request"]],
  ["gui", "POST /add_function_tag", { assignments: "['python']" }, ["misread-value"]],
  ["gui", "POST /create_memory_block", { name: "a", address: "1", size: 2 ** 32 }, []],
  ["gui", "POST /batch_apply_documentation", { variable_renames: { a: "b" }, goto: true }, []],
  ["gui", "POST /batch_apply_documentation", { variable_renames: '{"a":"b"}' }, ["misread-value"]],
  ["headless", "POST /server/version_control/checkin", { comment: "a b", keepCheckedOut: true }, []],
  ["headless", "POST /server/version_control/checkin", { comment: "a, b" }, ["misread-value"]],
  ["headless", "POST /open_project", { path: "a,b", program: "p" }, ["undeclared-parameter"]],
  ["socket", "GET /list_methods?program=a%2Bb&program", undefined, ["misread-value"]],
  ["socket", "GET /check_connection", undefined, ["wrong-profile"]],
])("case %#, %s: %s", async (profile, line, body, codes) => {
  const fake = await startFake({ profile });
  expect((await fake.send(line, body, JSON_TYPE)).codes).toEqual(codes);
});

test("the event holds what the tool would see", async () => {
  const gui = await startFake();
  expect((await gui.send("GET /list_methods?program=a%252Bb")).event.query).toEqual({ program: "a+b" });
  expect((await gui.send("GET /list_methods?program=x%26limit%3D5")).event.query).toEqual({ program: "x", limit: "5" });
  expect((await gui.send("GET /get_function_labels?address=b&function=a")).event.query).toEqual({ name: "a" });
  const renamed = await gui.send("POST /rename_function", { old_name: null, oldName: "a", new_name: "b" });
  expect([renamed.event.body, renamed.codes]).toEqual([{ old_name: "a", new_name: "b" }, []]);
  expect((await gui.send("POST /set_comment", `{address:'1',comment:'it\\'s "x"'}`)).event.body.comment).toBe(
    `it's "x"`,
  );
  expect((await gui.send("PUT /set_comment", COMMENT)).event.body).toEqual({});
  expect((await gui.send("GET /list_functions_v2")).event).toMatchObject({ route: "/list_functions", effect: "read" });
  expect((await gui.send("GET /nothing")).event).toMatchObject({ route: "/nothing", effect: "write" });

  const headless = await startFake({ profile: "headless" });
  const form = await headless.send("POST /server/version_control/checkin", "comment=a%2C+b");
  expect([form.event.body, form.codes]).toEqual([{ comment: "a, b" }, []]);
});

test("any text arrives whole: encoded once on headless, twice on the GUI", async () => {
  const [gui, headless] = [await startFake(), await startFake({ profile: "headless" })];
  const arrives = async (program) => {
    const once = encodeURIComponent(program);
    for (const [fake, sent] of [
      [headless, once],
      [gui, encodeURIComponent(once)],
    ]) {
      const { event } = await fake.send(`GET /list_methods?program=${sent}`);
      expect([event.query, event.violations]).toEqual([{ program }, []]);
    }
  };
  const text = fc.oneof(fc.string({ minLength: 1 }), fc.string({ minLength: 1, unit: "binary" }));
  await fc.assert(fc.asyncProperty(text, arrives), { seed: 1 });
});

test("the socket server differs from TCP as the real one does", async () => {
  const fake = await startFake({ profile: "socket", lenient: true });
  const foreign = await fake.send("GET /list_methods", undefined, {
    Host: "x",
    Origin: "null",
    Connection: "keep-alive",
  });
  expect(foreign).toMatchObject({ status: 200, codes: [], headers: { connection: "close" } });
  expect(foreign.headers["content-type"]).toBe("application/json; charset=UTF-8");
  expect(JSON.parse((await fake.send("GET /nothing")).text)).toHaveProperty("error");
  expect(await fake.send("GET /list_methods?program=%zz")).toMatchObject({
    status: undefined,
    codes: ["malformed-request"],
  });
  const chunked = await fake.send("POST /set_comment", COMMENT, { "Transfer-Encoding": "chunked" });
  expect([chunked.event.body, chunked.codes]).toEqual([{}, ["malformed-request"]]);
});

test("no event holds a token", async () => {
  const fake = await startFake({ token: "right-secret" });
  const send = (token) => fake.send("GET /list_methods", undefined, { Authorization: `Bearer ${token}` });
  expect((await send("right-secret")).status).toBe(200);
  expect(await send("wrong-secret")).toMatchObject({ status: 401, headers: { "www-authenticate": "Bearer" } });
  expect(JSON.stringify(fake.events)).not.toContain("secret");
});

test.each([
  ["junk", "\x16\x03\x01 hello\r\n\r\n"],
  ["CONNECT", "CONNECT localhost:1 HTTP/1.1\r\n\r\n"],
  ["a space in the target", "GET /list_methods?program=a b HTTP/1.1\r\n\r\n"],
])("%s is logged once and refused", async (_, bytes) => {
  const fake = await startFake();
  expect((await fake.open(bytes).reply).status).toBe(400);
  expect(fake.events).toMatchObject([{ violations: [{ code: "malformed-request" }] }, { kind: "reply", status: 400 }]);
});

test("a target with unescaped bytes keeps its body, its connection and its hang-up", async () => {
  const fake = await startFake({ lenient: true });
  const request = requestBytes(
    "POST /set_comment?program=é",
    { ...COMMENT, comment: "x".repeat(1e6) },
    { Connection: "keep-alive" },
  );
  const { socket } = fake.open(request);
  await fake.until("reply");
  fake.plugin.script("/set_comment", [{ hold: "h" }]);
  socket.write(request);
  await fake.until("request", 2);
  socket.destroy();
  await fake.until("hangup");
  const seen = fake
    .ofKind("request")
    .map(({ connection, query, body }) => [connection, query.program, body.comment.length]);
  expect(seen).toEqual([
    [1, "Ã©", 1e6],
    [1, "Ã©", 1e6],
  ]);
});

test("a Content-Length that counts characters, not bytes, is refused and is no hang-up", async () => {
  const fake = await startFake();
  const body = JSON.stringify({ ...COMMENT, comment: "日本" });
  const headers = { "Content-Length": body.length, Connection: "keep-alive" };
  expect((await fake.open(requestBytes("POST /set_comment", body, headers)).reply).status).toBe(400);
  expect(fake.events[0]).toMatchObject({ route: "/set_comment", violations: [{ code: "malformed-request" }] });
  expect(fake.ofKind("hangup")).toEqual([]);
});

test("a body that is cut short is logged with a hang-up", async () => {
  const fake = await startFake();
  fake.open(requestBytes("POST /set_comment", "{", { "Content-Length": 99 })).socket.end();
  await fake.until("hangup");
  expect(fake.events).toMatchObject([
    { route: "/set_comment", violations: [{ code: "malformed-request" }] },
    { request: 1 },
  ]);
});

test.each([false, true])("damaged requests never get a 5xx or stop the fake (lenient: %s)", async (lenient) => {
  const fake = await startFake({ lenient });
  const whole = requestBytes("POST /rename_function?program=a%20b&dry_run=true", {
    oldName: "a",
    new_name: [{ b: 1 }],
  });
  const edits = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { minLength: 1, maxLength: 4 });
  const survives = async (changes) => {
    const bytes = Buffer.from(whole);
    for (const [at, byte] of changes) bytes[at] = byte;
    const before = fake.ofKind("request").length;
    const { socket, reply } = fake.open(bytes);
    socket.end();
    expect((await reply).status ?? 400).toBeLessThan(500);
    await fake.until("request", before + 1);
  };
  await fc.assert(fc.asyncProperty(edits, survives), { seed: 1, numRuns: 400 });
  expect((await fake.send("GET /list_methods")).status).toBe(200);
  expect(fake.ofKind("reply").length + fake.ofKind("hangup").length).toBe(fake.ofKind("request").length);
});
