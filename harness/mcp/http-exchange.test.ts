import { once } from "node:events";
import { Readable } from "node:stream";
import { beforeAll, expect, test } from "vitest";
import { LIMITS } from "../../cases/format/io/limits.ts";
import { ConnectionTap } from "./connection-tap.ts";
import { jsonBody, tapResponse } from "./http-exchange.ts";

beforeAll(() => {
  const { messageBytes } = LIMITS;
  Object.assign(LIMITS, { messageBytes: 100 });
  return () => Object.assign(LIMITS, { messageBytes });
});

/** Its characters are fewer than its bytes. */
const messageOf = (bytes) => `{"jsonrpc":"2.0","id":1,"result":"漢${"x".repeat(bytes - 39)}"}`;

function answering(type, body) {
  const seen = [];
  const tap = new ConnectionTap({ append: ({ kind, text }) => seen.push(text ?? kind) }, 1, "main");
  const headers = { "content-type": type };
  return { seen, tap, response: Object.assign(Readable.from([Buffer.from(body)]), { statusCode: 200, headers }) };
}

const TOO_LARGE = [expect.stringContaining("larger than the limit")];

test.each([
  ["application/json", messageOf(100), ["mcp"]],
  ["application/json", messageOf(101), TOO_LARGE],
  ["text/event-stream", `event: message\ndata: ${messageOf(100)}\n\n`, ["mcp"]],
  ["text/event-stream", `event: message\ndata: ${messageOf(101)}\n\n`, TOO_LARGE],
])("the limit is on the bytes of the message itself: %s, %#", async (type, body, expected) => {
  const { seen, tap, response } = answering(type, body);
  tapResponse(response, tap);
  await once(response, "close");
  expect(seen).toEqual(expected);
});

test("the body of a refusal that is too large is named so in the log", async () => {
  const { seen, tap, response } = answering("application/json", messageOf(101));
  expect([await jsonBody(response, tap), seen]).toEqual([undefined, TOO_LARGE]);
});
