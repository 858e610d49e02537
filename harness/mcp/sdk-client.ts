import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { JSONRPCMessageSchema } from "@modelcontextprotocol/sdk/types.js";
import { MAX_PAGES } from "../../cases/format/io/limits.ts";
import { CLIENT_INFO } from "../../cases/format/mcp.ts";
import type { ToolCallParams } from "../../cases/format/tool-call.ts";
import type { McpClient } from "./client.ts";

/** The SDK's own deadline must not come first, or a hang would read as a rejection. */
const LONGEST_MS = 2 ** 31 - 1;

/**
 * Lets the official SDK's client connect, list the tools and make a call, and logs what it rejects. It speaks through
 * the harness's connection, since a stdio server has only one, and so its messages are in the log like any others.
 * False if the server did not answer in time.
 */
export async function throughSdk(raw: McpClient, call: ToolCallParams | undefined, seconds: number): Promise<boolean> {
  const sdk = new Client(CLIENT_INFO);
  let isAnswered = true;
  let isServersError = false;
  const transport: Transport = {
    async start() {},
    async close() {
      transport.onclose?.();
    },
    async send(message) {
      if (!("method" in message && "id" in message)) return;
      const response =
        message.method === "initialize"
          ? { jsonrpc: "2.0", result: raw.greeting }
          : await raw.request(message.method, message.params, seconds);
      isAnswered = response !== undefined;
      isServersError = response !== undefined && "error" in response;
      if (!response) throw new Error("no answer");
      // Each of the SDK's own transports parses a message like this before it hands it on.
      transport.onmessage?.(JSONRPCMessageSchema.parse({ ...response, id: message.id }));
    },
  };

  const options = { timeout: LONGEST_MS };
  try {
    await sdk.connect(transport, options);
    let cursor: string | undefined;
    for (let page = 0; page < MAX_PAGES; page += 1) {
      ({ nextCursor: cursor } = await sdk.listTools(cursor ? { cursor } : undefined, options));
      if (!cursor) break;
    }
    if (call) await sdk.callTool({ ...call }, undefined, options);
  } catch (error) {
    if (isAnswered && !isServersError) raw.tap.rejected((error as Error).message.replace(/\s+/g, " "));
  }
  await sdk.close();
  return isAnswered;
}
