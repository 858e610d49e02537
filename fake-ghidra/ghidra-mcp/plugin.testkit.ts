import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { startFakePlugin } from "../carriers/start.ts";
import { loadContract } from "./load.ts";

export const embedded = loadContract();

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "fake plugin "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A fake that lasts for one test, with a client that sends bytes exactly as given. */
export async function startFake(options = {}) {
  const events = [];
  const profile = options.profile ?? "gui";
  const plugin = await startFakePlugin({
    name: "fake",
    contract: embedded,
    listen: profile === "socket" ? { socket: join(scratchFolder(), "ghidra-1.sock") } : {},
    onEvent: (event) => events.push(event),
    ...options,
    profile,
  });
  onTestFinished(() => plugin.close());

  const open = (bytes) => {
    const socket = plugin.port ? connect(plugin.port, "127.0.0.1") : connect(plugin.url);
    const chunks = [];
    socket.on("data", (chunk) => chunks.push(chunk)).on("error", () => {});
    socket.write(bytes);
    const reply = new Promise((resolve) => socket.on("close", () => resolve(parseReply(Buffer.concat(chunks)))));
    return { socket, reply };
  };
  const ofKind = (kind) => events.filter((event) => event.kind === kind);
  const send = async (line, body, headers) => {
    const reply = await open(requestBytes(line, body, headers)).reply;
    const event = ofKind("request").at(-1);
    return { ...reply, event, codes: event.violations.map(({ code }) => code), logged: ofKind("reply").at(-1) };
  };
  const until = (kind, count = 1) => vi.waitUntil(() => ofKind(kind).length >= count, { timeout: 60_000, interval: 2 });
  return { plugin, events, ofKind, open, send, until };
}

export function recordedExchanges(file) {
  const lines = readFileSync(file, "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}

export function targetOf({ path, query }) {
  return `${path}?${new URLSearchParams(query)}`.replace(/\?$/, "");
}

export function requestBytes(line, body, headers = {}) {
  const text = body === undefined || body === null ? "" : body;
  let content = Buffer.from(typeof text === "string" || Buffer.isBuffer(text) ? text : JSON.stringify(text));
  const all = { Host: "127.0.0.1", Connection: "close", ...headers };
  if (all["Transfer-Encoding"]) content = Buffer.from(`${content.length.toString(16)}\r\n${content}\r\n0\r\n\r\n`);
  else if (content.length > 0) all["Content-Length"] ??= content.length;
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.concat([Buffer.from(`${line} HTTP/1.1\r\n${lines.join("")}\r\n`), content]);
}

function parseReply(raw) {
  const cut = raw.indexOf("\r\n\r\n");
  const [first, ...lines] = raw.subarray(0, Math.max(cut, 0)).toString().split("\r\n");
  const headers = Object.fromEntries(lines.map((line) => line.split(": ")).map(([k, v]) => [k.toLowerCase(), v]));
  const bytes = raw.subarray(cut + 4);
  const status = first.startsWith("HTTP/1.1 ") ? Number(first.split(" ")[1]) : undefined;
  return { raw, status, headers, bytes, text: bytes.toString() };
}
