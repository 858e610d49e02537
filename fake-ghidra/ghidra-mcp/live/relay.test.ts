import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { servedRoutes } from "../../../cases/format/contract.ts";
import { READS_ONLY } from "../../../cases/format/permissions.ts";
import { embedded, requestBytes, scratchFolder, startFake } from "../plugin.testkit.ts";
import { send } from "./client.ts";
import { Reader } from "./reader.ts";
import { forwardTo, startLiveRelay } from "./relay.ts";

const routes = servedRoutes(embedded.routes, "gui");

const grant = ({ path, effect }, more) => ({ route: path, effect, isTrial: false, onlyFixture: false, ...more });
const EVERYTHING = { writes: true, destructive: true };
const COMMENT = { path: "/set_comment", effect: "write" };

/** A lenient fake stands for the real plugin, which runs whatever it is sent. */
async function startLive(permissions, token, served = routes, more = { grants: routes.map((route) => grant(route)) }) {
  const real = await startFake({ lenient: true, token });
  const socket = join(scratchFolder(), "relay.sock");
  const relay = await startLiveRelay({
    socket,
    plugin: { url: real.plugin.url, token },
    profile: "gui",
    routes: served,
    permissions,
    ...more,
  });
  onTestFinished(relay.close);
  const direct = (method, target) => send({ url: `unix:${socket}` }, { method, target, mostBytes: 2 ** 24 });
  return { real, relay, direct, passThrough: await startFake({ forward: forwardTo(socket) }) };
}

test.each([
  [READS_ONLY, ["read"]],
  [{ writes: true, destructive: false }, ["read", "session", "write"]],
  [{ writes: false, destructive: true }, ["destructive", "execute", "read"]],
])("with %j, exactly the granted routes of %j arrive", async (permissions, effects) => {
  const { real, direct } = await startLive(permissions);
  for (const { method, path } of routes) await direct(method, path);
  const allowed = routes.filter(({ effect }) => effects.includes(effect));
  expect(real.ofKind("request").map(({ route }) => route)).toEqual(allowed.map(({ path }) => path));
});

test("the flags alone let nothing but plain reads through", async () => {
  const { real, direct } = await startLive(EVERYTHING, undefined, routes, {});
  for (const { method, path } of routes) await direct(method, `${path}?dry_run=TRUE`);
  for (const { method, path, effect } of routes) if (effect !== "read") await direct(method, path);
  const plain = routes.filter(({ effect, method }) => effect === "read" && method === "GET");
  expect(real.ofKind("request").map(({ route }) => route)).toEqual(plain.map(({ path }) => path));
});

test.each([
  [
    { isTrial: true },
    "dry_run=true",
    ["", "dry_run=1", "dry_run=true&dry_run=false", "dry_run=true&a=b%26dry_run%3Dno"],
  ],
  [{}, "", ["dry_run=true"]],
  [{ programs: ["", "a"] }, "program=a", ["program=b", "program=a&program=b", "program=a%26program%3Db"]],
  [{ programs: ["b"] }, "program=b", ["", "program=a"]],
])("a grant of %j is held to what the plugin will read", async (terms, good, bad) => {
  const { real, direct } = await startLive(EVERYTHING, undefined, routes, { grants: [grant(COMMENT, terms)] });
  for (const query of [...bad, good]) await direct("POST", `/set_comment?${query}`);
  expect(real.ofKind("request").map(({ url }) => url)).toEqual([`/set_comment?${good}`]);
});

test("a write is unanswered until its reply comes, also if its sender has left", async () => {
  const { real, relay, passThrough } = await startLive(EVERYTHING);
  real.plugin.script("/save_program", [{ hold: "busy" }]);
  const { socket } = passThrough.open(requestBytes("GET /save_program"));
  await real.until("request");
  socket.destroy();
  await passThrough.until("hangup");
  expect(relay.unanswered()).toEqual(["/save_program"]);
  real.plugin.release("busy");
  await relay.settle();
  expect(relay.unanswered()).toEqual([]);

  real.plugin.script("/save_program", [{ fault: "drop-after-read" }]);
  await passThrough.send("GET /save_program");
  await real.plugin.close();
  await passThrough.send("GET /save_all_programs");
  expect(relay.unanswered()).toEqual(["/save_program"]);
});

test("the harness's own reader sends no write and no dry run", async () => {
  const real = await startFake({ lenient: true });
  const reader = new Reader({ url: real.plugin.url }, routes, 60);
  for (const [path, query] of [["/save_program_x"], ["/get_bulk_xrefs", { dry_run: "true" }], ["/list_functions"]])
    await reader.send({ method: "GET", path, query: query ?? {}, body: null });
  expect(real.ofKind("request").map(({ route }) => route)).toEqual(["/list_functions"]);
});

test("only the exact method and path of a read pass", async () => {
  const { real, direct } = await startLive(READS_ONLY);
  const targets = [
    "/list_functions_purge",
    "/list_functions/../save_program",
    "/%73ave_program",
    "/save_program?/list_functions",
  ];
  for (const target of targets) expect((await direct("GET", target)).status).toBe(403);
  expect((await direct("POST", "/list_functions")).status).toBe(403);
  expect((await direct("POST", "/rename_function?dry_run=true")).status).toBe(403);
  expect(real.events).toEqual([]);
});

test("a read that the plugin lacks is stopped, since the plugin would run the route that it starts with", async () => {
  const older = routes.filter(({ path }) => path !== "/debugger/launch_offers");
  const { real, direct } = await startLive(READS_ONLY, undefined, older);
  expect((await direct("GET", "/debugger/launch_offers")).status).toBe(403);
  expect(real.events).toEqual([]);
});

test("the pass-through logs a request and hands on its query, body and reply unchanged", async () => {
  const { real, passThrough } = await startLive({ writes: true, destructive: false }, "made-up-token");
  real.plugin.script("/rename_function", [{ status: 500, text: "naïve" }]);
  const reply = await passThrough.send("POST /rename_function?program=a%20b", { old_name: "é", new_name: "b" });
  expect(reply).toMatchObject({ status: 500, text: "naïve", logged: { source: "live" } });
  expect(real.ofKind("request")).toMatchObject([{ url: reply.event.url, body: reply.event.body, violations: [] }]);

  expect((await passThrough.send("POST /delete_function", { address: "1" })).logged.source).toBe("withheld");
  // The real plugin would write to its current program.
  const misplaced = await passThrough.send("POST /rename_function", { old_name: "a", new_name: "b", program: "c" });
  expect(misplaced.codes).toEqual(["misplaced-parameter"]);
  expect(real.ofKind("request")).toHaveLength(1);
});

test("a hang-up is passed on, and a plugin that is gone gives no reply", async () => {
  const { real, passThrough } = await startLive(READS_ONLY);
  real.plugin.script("/list_functions", [{ hold: "never" }]);
  const { socket } = passThrough.open(requestBytes("GET /list_functions"));
  await real.until("request");
  socket.destroy();
  await Promise.all([real.until("hangup"), passThrough.until("hangup")]);

  await real.plugin.close();
  expect(await passThrough.send("GET /list_functions")).toMatchObject({ status: 502, logged: { source: "withheld" } });
});
