import { once } from "node:events";
import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LineSplitter } from "../../cases/format/io/lines.ts";
import { ConnectionTap } from "./connection-tap.ts";
import { tapResponse } from "./http-exchange.ts";

const RUNS = { seed: 1, numRuns: 150 };

// JSON leaves U+2028, U+0085 and U+FEFF unescaped, and none of them ends a line or starts a stream.
const text = fc.string({ unit: fc.constantFrom(...'a \r\n"\\:é漢😀\u2028\u0085\ufeff') });
const message = fc.record({ jsonrpc: fc.constant("2.0"), id: fc.nat(), result: text }, { noNullPrototype: true });
const messages = fc.array(message, { minLength: 1, maxLength: 4 });
const newline = fc.constantFrom("\n", "\r\n");
const sizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });

function chunked(content, sizes) {
  const bytes = Buffer.from(content);
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1).length) {
    chunks.push(bytes.subarray(at, at + sizes[chunks.length % sizes.length]));
  }
  return chunks;
}

function recordingTap() {
  const seen = [];
  return { seen, tap: new ConnectionTap({ append: (event) => seen.push(event.message ?? event.text) }, 1, "main") };
}

function overStdio(chunks) {
  const { seen, tap } = recordingTap();
  const splitter = tap.lines("server");
  for (const chunk of chunks) splitter.push(chunk);
  splitter.end();
  return seen;
}

async function overHttp(type, chunks) {
  const { seen, tap } = recordingTap();
  const response = Object.assign(Readable.from(chunks), { statusCode: 200, headers: { "content-type": type } });
  tapResponse(response, tap);
  await once(response, "close");
  return seen;
}

test("stdio gives the messages that were sent, in any chunks, with either line end and with or without the last", () => {
  const property = fc.property(messages, newline, fc.boolean(), sizes, (sent, end, hasLast, sizes) => {
    const stream = sent.map((each) => JSON.stringify(each)).join(end) + (hasLast ? end : "");
    expect(overStdio(chunked(stream, sizes))).toEqual(sent);
  });
  fc.assert(property, RUNS);
});

test("any bytes before a message are junk that is the same in any chunks, and the message is still read", () => {
  const property = fc.property(fc.uint8Array(), message, sizes, (noise, sent, sizes) => {
    const stream = Buffer.concat([Buffer.from("x"), noise, Buffer.from(`\n${JSON.stringify(sent)}\n`)]);
    const seen = overStdio(chunked(stream, sizes));
    expect(seen).toEqual(overStdio([stream]));
    expect([seen[0][0], seen.at(-1)]).toEqual(["x", sent]);
  });
  fc.assert(property, RUNS);
});

test("just the lines over the limit are dropped, counted in bytes", () => {
  const lines = fc.array(text.map((line) => line.replaceAll("\n", "")));
  const property = fc.property(lines, fc.integer({ min: 1, max: 16 }), sizes, (lines, limit, sizes) => {
    const seen = [];
    const splitter = new LineSplitter(
      (line) => seen.push(line),
      () => seen.push(null),
      limit,
    );
    for (const chunk of chunked(lines.map((line) => `${line}\n`).join(""), sizes)) splitter.push(chunk);
    expect(seen).toEqual(lines.map((line) => (Buffer.byteLength(line) > limit ? null : line)));
  });
  fc.assert(property, RUNS);
});

test("an event stream gives the same, also with a BOM, comments, and data over several lines", async () => {
  const style = fc.record({ bom: fc.constantFrom("", "\ufeff"), indent: fc.nat(1), end: newline });
  const property = fc.asyncProperty(messages, style, sizes, async (sent, { bom, indent, end }, sizes) => {
    const events = sent.map((each) => `data: ${JSON.stringify(each, null, indent).replaceAll("\n", "\ndata:")}\n\n`);
    const stream = bom + events.join(": ping\n\nevent: message\n").replaceAll("\n", end);
    expect(await overHttp("text/event-stream", chunked(stream, sizes))).toEqual(sent);
  });
  await fc.assert(property, RUNS);
});

test("so does a JSON body", async () => {
  const property = fc.asyncProperty(message, newline, sizes, async (sent, end, sizes) => {
    const body = JSON.stringify(sent, null, 1).replaceAll("\n", end);
    expect(await overHttp("application/json; charset=utf-8", chunked(body, sizes))).toEqual([sent]);
  });
  await fc.assert(property, RUNS);
});
