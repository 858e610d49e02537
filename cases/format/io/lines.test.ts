import fc from "fast-check";
import { expect, test } from "vitest";
import { LineSplitter } from "./lines.ts";

function split(chunks, limit) {
  const seen = [];
  const splitter = new LineSplitter(
    (line) => seen.push(line),
    () => seen.push("(overflow)"),
    limit,
  );
  for (const chunk of chunks) splitter.push(Buffer.from(chunk));
  splitter.end();
  return seen;
}

test("lines are the same wherever the bytes are cut, also inside a character", () => {
  const line = fc.string({ unit: "grapheme" }).filter((text) => !text.includes("\n"));
  const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (lines, size) => {
    const bytes = Buffer.from(lines.map((text) => `${text}\n`).join(""));
    const chunks = Array.from({ length: bytes.length }, (_, index) => bytes.subarray(index * size, (index + 1) * size));
    expect(split(chunks)).toEqual(lines);
  });
  fc.assert(property, { seed: 1 });
});

test("a line over the limit is reported once, and the next is read", () => {
  expect(split(["1234\n123", "456", "789\nlast"], 4)).toEqual(["1234", "(overflow)", "last"]);
});
