import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readLog } from "./read-log.ts";

test("a log's lines end at a line feed, and at nothing else", async () => {
  const folder = mkdtempSync(join(tmpdir(), "log-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const texts = ["a\u2028b\u2029c\u0085d", "é".repeat(100_000), "no line feed follows"];
  // A carriage return is white space to JSON.
  const lines = texts.map((text, index) => `{"seq":${index + 1},\r"kind":"stderr","text":"${text}"}`);
  writeFileSync(join(folder, "log.jsonl"), lines.join("\n"));
  const read = [];
  for await (const { text } of readLog(join(folder, "log.jsonl"))) read.push(text);
  expect(read).toEqual(texts);
});
