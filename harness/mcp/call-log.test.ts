import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CallLog } from "./call-log.ts";

test("a log whose folder has been removed fails at its next large field", () => {
  const folder = mkdtempSync(join(tmpdir(), "gh-log-"));
  const log = new CallLog(join(folder, "001-a.jsonl"), "001-a");
  rmSync(folder, { recursive: true });
  const reply = { kind: "reply", backend: "main", request: 1, source: "scripted", text: "x".repeat(10_000) } as const;
  expect(() => log.append(reply)).toThrow("ENOENT");
  log.close();
});
