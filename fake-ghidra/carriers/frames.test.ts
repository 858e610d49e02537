import * as fc from "fast-check";
import { expect, test } from "vitest";
import { carrierOf, framed, unframer } from "./frames.ts";

const FRAMINGS = ["lines", "length-be", "length-le"];
const messages = fc.array(fc.dictionary(fc.string(), fc.string({ unit: "grapheme" }), { minKeys: 1 }), {
  minLength: 1,
});

test.for(FRAMINGS)("%s is told from its first bytes, and gives back each message however it is cut", (framing) => {
  const property = fc.property(messages, fc.integer({ min: 1, max: 40 }), (sent, size) => {
    const texts = sent.map((message) => JSON.stringify(message));
    const bytes = Buffer.concat(texts.map((text) => framed(Buffer.from(text), framing)));
    const received = [];
    const take = unframer(framing, (message) => received.push(String(message)));
    for (let at = 0; at < bytes.length; at += size) take(bytes.subarray(at, at + size));
    expect([carrierOf(bytes), received]).toEqual([framing, texts]);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test("HTTP is no frame, and four bytes decide nothing", () => {
  expect(["GET / HTTP/1.1", "POST {", "GET "].map((text) => carrierOf(Buffer.from(text)))).toEqual([
    "http",
    "http",
    undefined,
  ]);
});

test("a length past the limit is refused at once", () => {
  const received = [];
  const take = unframer("length-be", (message) => received.push(message));
  take(Buffer.of(0xff, 0, 0, 0));
  take(framed(Buffer.from("{}"), "length-be"));
  expect(received).toEqual(["too-large"]);
});
