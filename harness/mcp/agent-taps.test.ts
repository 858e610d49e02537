import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { ConnectionTap } from "./connection-tap.ts";
import { startPassThrough } from "./pass-through.ts";
import { startRelay } from "./relay.ts";

const PING = '{ "jsonrpc": "2.0", "id": 1, "method": "ping", "params": {"a": "名"} }';
const PONG = '{ "jsonrpc": "2.0", "id": 1, "result": {} }';

async function relayTo(command) {
  const folder = mkdtempSync(join(tmpdir(), "relay "));
  const events = [];
  let servers = 0;
  const relay = await startRelay(join(folder, "socket"), () => {
    const child = spawn(command);
    child.stdin.on("error", () => {});
    const tap = new ConnectionTap({ append: (event) => events.push(event) }, ++servers, "agent");
    return { child, tap, hangUp: () => child.stdin.end() };
  });
  onTestFinished(() => {
    relay.close();
    rmSync(folder, { recursive: true });
  });
  return {
    events,
    launch: (options) => execa(relay.address.command, relay.address.args, { reject: false, ...options }),
  };
}

test("the relay changes no byte, and gives each launch a server of its own", async () => {
  const { events, launch } = await relayTo("cat");
  const input = Buffer.concat([Buffer.from(`${PING}\r\n`), Buffer.alloc(1_000_000, 0xff)]);
  for (const _ of [1, 2]) {
    const { stdout, exitCode } = await launch({ input, encoding: "buffer" });
    expect([exitCode, input.equals(stdout)]).toEqual([0, true]);
  }
  const messages = events.filter(({ kind }) => kind === "mcp").map(({ process, from }) => `${process} ${from}`);
  expect(messages).toEqual(["1 client", "1 server", "2 client", "2 server"]);
});

test("the relay fails when its server ends first", async () => {
  expect((await (await relayTo("true")).launch({ stdin: "pipe" })).exitCode).toBe(1);
});

test("the pass-through changes no body, and names a connection after its session", async () => {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push([request.url, request.headers.host, await text(request)]);
    response
      .writeHead(200, { "content-type": "text/event-stream", "mcp-session-id": `s${received.length}` })
      .end(`data: ${PONG}\n\n`);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = new URL(`http://127.0.0.1:${server.address().port}/mcp`);
  const events = [];
  const front = await startPassThrough(
    url,
    async (name) => new ConnectionTap({ append: (event) => events.push(event) }, 1, name),
  );
  onTestFinished(() => {
    front.close();
    server.close();
  });

  for (const headers of [{ authorization: "Bearer secret" }, {}, { "mcp-session-id": "s1" }]) {
    expect(await (await fetch(front.address.url, { method: "POST", body: PING, headers })).text()).toBe(
      `data: ${PONG}\n\n`,
    );
  }
  expect(received).toEqual(Array(3).fill(["/mcp", url.host, PING]));
  expect(events.filter(({ from }) => from === "server").map(({ connection }) => connection)).toEqual([
    "agent-1",
    "agent-2",
    "agent-1",
  ]);
  expect(JSON.stringify(events)).not.toContain("secret");
});
