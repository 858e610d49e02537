import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { InputError } from "../../cases/format/io/input-error.ts";
import { embedded, scratchFolder, startFake } from "./plugin.testkit.ts";

test("the closest recording answers, and a recorded failure only its own request", async () => {
  const fake = await startFake();
  const failure = await fake.send("GET /decompile_function?address=no_such_function&timeout=60&program=");
  expect(failure.text).toBe('{"error":"No function found for no_such_function"}');
  const other = await fake.send("GET /decompile_function?address=anything");
  expect(JSON.parse(other.text)).toHaveProperty("decompiled");
  expect(other.logged).toMatchObject({ source: "recorded", status: 200, text: other.text });

  const comment = { address: "0x40114a", comment: "Not kept", type: "plate" };
  expect((await fake.send("POST /set_comment?dry_run=TRUE", comment)).text).toContain('"dry_run":true');
  expect((await fake.send("POST /set_comment", comment)).text).not.toContain("dry_run");
});

test("among successes, the one with the most arguments in common wins", async () => {
  const record = (response, args) => ({
    server: "gui",
    path: "/list_methods",
    arguments: args,
    response,
    error: false,
  });
  const recordings = [record("far", { limit: "1" }), record("near", { limit: "2", offset: "3" }), record("plain", {})];
  const fake = await startFake({ contract: { ...embedded, recordings } });
  expect((await fake.send("GET /list_methods?limit=2&offset=3&program=p")).text).toBe("near");
  expect((await fake.send("GET /list_methods?limit=100")).text).toBe("plain");
});

test("each server replays its own recordings, and the socket the GUI's", async () => {
  const version = async (profile, path) => (await (await startFake({ profile })).send(`GET ${path}`)).text;
  expect(await version("headless", "/get_version")).toContain("headless");
  expect(await version("gui", "/get_version")).not.toContain("headless");
  expect(await version("socket", "/get_metadata")).toBe(await version("gui", "/get_metadata"));
});

test("a reply that was not recorded says so, in the log and in its body", async () => {
  const { text, logged } = await (await startFake()).send("GET /server/status");
  expect([logged.source, JSON.parse(text).synthetic]).toEqual(["synthetic", true]);
});

test("a lenient fake does not report success for a call that lacks an argument", async () => {
  const fake = await startFake({ lenient: true });
  expect(JSON.parse((await fake.send("POST /set_comment", { address: "1" })).text).error).toContain("comment");
  const recorded = await fake.send("POST /rename_function", { old_name: "add_numbers" });
  expect(recorded.text).toBe('{"error":"New function name is required"}');
});

test("the schema starts with the extra entries and leaves out routes that are only in the catalog", async () => {
  const [first, second] = embedded.routes;
  const contract = { ...embedded, routes: [first, { ...second, catalog_only: true, params: [] }] };
  const fake = await startFake({ contract, extraSchemaEntries: [null, { path: 7 }] });
  const { tools } = JSON.parse((await fake.send("GET /mcp/schema")).text);
  expect(tools).toMatchObject([null, { path: 7 }, { path: first.path, description: first.description }]);
  expect((await fake.send(`POST ${second.path}`)).status).toBe(200);
});

test("instance_info gives the project, the pid and the real port", async () => {
  const info = async (fake) => JSON.parse((await fake.send("GET /mcp/instance_info")).text);
  const tcp = await startFake({ pid: 7 });
  expect(await info(tcp)).toMatchObject({ project: "sample", pid: 7, tcp_port: tcp.plugin.port });
  const nameless = await info(await startFake({ profile: "socket", project: "" }));
  expect([nameless.tcp_port, "project" in nameless]).toEqual([-1, false]);
});

test("a socket is private, and gone after close", async () => {
  const socket = join(scratchFolder(), "ghidra-mcp", "ghidra-1.sock");
  const { plugin } = await startFake({ listen: { socket } });
  expect(statSync(socket).mode & 0o777).toBe(0o600);
  await expect(startFake({ listen: { socket } })).rejects.toThrow(/in use/);
  await plugin.close();
  expect(existsSync(socket)).toBe(false);
  await expect(startFake({ listen: { socket: `${socket}${"x".repeat(100)}` } })).rejects.toThrow(/107 bytes/);
});

test("a port is refused while taken, and can serve another project after close", async () => {
  const { plugin } = await startFake();
  const listen = { port: plugin.port };
  await expect(startFake({ listen })).rejects.toThrow(InputError);
  await plugin.close();
  const restarted = await startFake({ listen, project: "other" });
  expect((await restarted.send("GET /mcp/instance_info")).text).toContain('"project":"other"');
});
