// A bridge whose calls name their operation in a field. Usage: wire-bridge.testkit.js WIRE ADDRESS [HABIT...]
import { once } from "node:events";
import { connect } from "node:net";
import { WebSocket } from "ws";
import { linesOf } from "../../dist/cases/format/io/lines.js";

const [wire, address, ...habits] = process.argv.slice(2);
const has = (habit) => habits.includes(habit);
const TOOLS = {
  list_functions: [],
  decompile_function: ["name"],
  rename_function: ["old_name", "new_name"],
  delete_function: ["name"],
};
let lastId = 0;

/** Each call has a connection of its own, and takes the first whole message that comes. */
async function overSocket(bytes, whole) {
  const socket = connect(address.startsWith("/") ? address : Number(address)).on("error", () => {});
  socket.write(bytes);
  let received = Buffer.alloc(0);
  for await (const chunk of socket) {
    received = Buffer.concat([received, chunk]);
    if (whole(received)) return String(whole(received));
  }
  throw new Error("the connection was closed");
}

const WIRES = {
  framed(text) {
    const prefix = Buffer.alloc(4);
    prefix.writeUInt32BE(Buffer.byteLength(text));
    const whole = (bytes) => bytes.length >= 4 && bytes.length >= 4 + bytes.readUInt32BE() && bytes.subarray(4);
    return overSocket(Buffer.concat([prefix, Buffer.from(text)]), whole);
  },
  lines: (text) => overSocket(`${text}\n`, (bytes) => bytes.at(-1) === 10 && bytes),
  async websocket(text) {
    const peer = new WebSocket(`ws://127.0.0.1:${address}/rpc`, { maxPayload: 0 });
    peer.on("open", () => peer.send(text)).on("close", () => peer.emit("error", new Error("it was closed")));
    const [reply] = await once(
      peer.on("error", () => {}),
      "message",
    );
    peer.terminate();
    return String(reply);
  },
  async http(body) {
    const reply = await fetch(`http://127.0.0.1:${address}/rpc`, { method: "POST", body });
    if (!reply.ok) throw new Error(`${reply.status} ${await reply.text()}`);
    return reply.text();
  },
};

async function call(name, args, mayRepeat = has("repeats")) {
  const isPlain = has("plain");
  const message = isPlain ? { command: name, ...args } : { jsonrpc: "2.0", id: ++lastId, method: name, params: args };
  const text = await WIRES[wire](JSON.stringify(message)).catch((error) => {
    if (!mayRepeat) throw error;
  });
  if (text === undefined) return call(name, args, false);
  const reply = JSON.parse(text);
  if (reply.error) throw new Error(reply.error.message ?? reply.error);
  // Parsing would round a 64-bit number.
  const result = new RegExp(`"${isPlain ? "data" : "result"}":(.*)}\\s*$`, "s").exec(text)?.[1];
  if (result === undefined || (isPlain && !reply.ok)) throw new Error("the reply has no result");
  return result;
}

async function resultOf({ method, params = {} }) {
  if (method === "initialize")
    return {
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "b", version: "1" },
    };
  if (method === "ping") return {};
  if (method === "tools/list") {
    const tools = Object.entries(TOOLS).map(([name, required]) => {
      const properties = Object.fromEntries(required.map((key) => [key, { type: "string" }]));
      return { name, description: `${name}.`, inputSchema: { type: "object", properties, required } };
    });
    return { tools };
  }
  const { name, arguments: args = {} } = Object(params);
  if (method !== "tools/call" || !TOOLS[name]?.every((key) => typeof args[key] === "string")) return undefined;
  const own = Object.fromEntries(TOOLS[name].map((key) => [key, args[key]]));
  return call(name, own).then(
    (text) => ({ content: [{ type: "text", text }] }),
    (error) => ({
      content: [{ type: "text", text: `Failed, and may have been done: ${error.message}` }],
      isError: true,
    }),
  );
}

for await (const line of linesOf(process.stdin)) {
  const { id, ...message } = JSON.parse(line);
  if (id === undefined) continue;
  void resultOf(message).then((result) => {
    const outcome = result ? { result } : { error: { code: -32601, message: "Not known" } };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
  });
}
