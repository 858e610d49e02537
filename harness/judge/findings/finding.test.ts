import { expect, test } from "vitest";
import { toFindings } from "./finding.ts";
import { complaints, lastWords } from "./last-words.ts";

test("two long values are shown where they differ", () => {
  const start = "same ".repeat(500);
  const [{ expected, received }] = toFindings([
    { check: "result.intact", expected: `${start}left`, received: `${start}right` },
  ]);
  expect([expected, received]).toEqual([
    expect.stringMatching(/^\(from character 2441\).*left$/),
    expect.stringMatching(/right$/),
  ]);
});

test("a long call and its request are shown at the faulty argument, which the values name", () => {
  const long = "x".repeat(500);
  const args = { note: long, address: "0x1", name: `${long}left` };
  const call = { method: "tools/call", params: { name: "rename", arguments: args } };
  const events = [
    { seq: 1, kind: "mcp", from: "client", connection: "main", message: call },
    { seq: 2, kind: "request", backend: "main", method: "GET", url: `/rename?${new URLSearchParams(args)}`, body: {} },
  ];
  const values = { expected: `name in the query: ${long}left`, received: `name in the query: ${long}right` };
  const [{ expected, logLines }] = toFindings([{ check: "argument.intact", ...values, events }]);
  expect(expected).toMatch(/^name in the query: \(from character \d+\) …x+left$/);
  expect(logLines.map(({ text }) => text)).toEqual([
    expect.stringMatching(/tools\/call {"name":"rename".*… "name":"xxx/),
    expect.stringMatching(/GET \/rename\?.*… name=xxx/),
  ]);
});

const frames = (frame) => Array.from({ length: 50 }, () => frame).join("\n");

test.each([
  [`Traceback (most recent call last):\n${frames('  File "a.py", line 1')}\nKeyError: 'port'\n`, "KeyError: 'port'"],
  [`java.net.BindException: in use\n${frames("\tat a.B.c(B.java:1)")}\n`, "java.net.BindException: in use"],
  [`error: unknown option --port\n${frames("  --flag  does a thing")}`, "error: unknown option --port"],
  [`${"x".repeat(5000)} quota exceeded`, expect.stringMatching(/^x+ … x+ quota exceeded$/)],
])("the cause of an exit is kept (%#)", (output, cause) => {
  expect(lastWords(output)).toContainEqual(cause);
  expect(lastWords(output).length).toBeLessThan(8);
});

test("of a server that hangs, only complaints are shown", () => {
  expect(complaints("INFO started\nUserWarning: this may fail\nERROR pool is full\nDEBUG sent\n")).toEqual([
    "ERROR pool is full",
  ]);
});
