// The floor for the routing suite: the SDK's client makes the same calls, against a backend that checks nothing.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

export interface BareSession {
  /** By route, for the requests with which a server starts. */
  replies: Record<string, string>;
  calls: { name: string; arguments: Record<string, unknown> }[];
}

const [planFile = "", command = "", ...args] = process.argv.slice(2);
let requests = 0;
for (const { replies, calls } of JSON.parse(readFileSync(planFile, "utf8")) as BareSession[]) {
  const backend = createServer((request, response) => {
    requests++;
    request.resume().on("end", () => response.end(replies[request.url ?? ""] ?? '{"status":"success"}'));
  }).listen(0, "127.0.0.1");
  await once(backend, "listening");
  const env = { ...process.env, GHIDRA_MCP_URL: `http://127.0.0.1:${(backend.address() as AddressInfo).port}` };
  const client = new Client({ name: "bare", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env, stderr: "ignore" }));
  await client.listTools();
  for (const call of calls) await client.callTool(call);
  await client.close();
  backend.close().closeAllConnections();
}
console.log(requests);
