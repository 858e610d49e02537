import { expect, test } from "vitest";
import { rowOf } from "./log-rows.ts";

const request = { kind: "request", method: "GET", url: "/a", body: {}, violations: [] };

test.each([
  [{ kind: "mcp", from: "client", message: { method: "ping" } }, ["client", "server"], "ping"],
  [{ kind: "frame", from: "server", text: "{" }, ["server", "client"], "{"],
  [{ kind: "junk", text: "hello" }, ["server", "client"], "hello"],
  [{ kind: "http", method: "GET", requestHeaders: {}, status: 200 }, ["client", "server"], "HTTP GET {}: 200"],
  [{ ...request, backend: "v1.2" }, ["server", "plugin v1.2"], "GET /a"],
  [
    { kind: "reply", backend: "a", status: 200, source: "script", text: "ok" },
    ["plugin a", "server"],
    "200 (script) ok",
  ],
  [{ kind: "step", index: 0 }, undefined, "step 1"],
])("a row keeps the parties out of its text: %j", (event, between, text) => {
  expect(rowOf(".", "log.jsonl", { seq: 1, ms: 0, ...event }, 100)).toMatchObject({
    text,
    ...(between && { between }),
  });
});
