import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadScenarios } from "./load-scenarios.ts";

function load(text) {
  const folder = mkdtempSync(join(tmpdir(), "scenario test "));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "mine.yaml"), text);
  return loadScenarios([join(folder, "mine.yaml")]);
}

const file = (lines) => `scenarios:\n  - id: mine\n    steps: [{ call: /get_metadata }]\n${lines}`;

test("a file with a BOM and CRLF reads as a clean one", () => {
  const text = file("    budgets: { wallMs: 1.1x, p99Ms: 20 }\n");
  expect(load(`\ufeff${text.replaceAll("\n", "\r\n")}`)).toMatchObject([{ budgets: { wallMs: "1.1x", p99Ms: 20 } }]);
});

test.each([
  ["    budgets: { wallMS: 1 }", /mine.yaml:4: .*no key "wallMS"/],
  ["    budgets: { wallMs: 10% }", /mine.yaml:4: .*such as 1.1x/],
  ["    repeat: 0", /mine.yaml:4: .*repeat/],
  ["    cold: true\n    warmup: 3", /mine.yaml:5: a cold scenario has no warm-up/],
  ["  - id: mine\n    steps: [{ rpc: tools/list }]", /Two scenarios have the id mine/],
  ["  - id: other\n    steps: [{ rpc: tools/list, overlap: 2 }]", /mine.yaml:5: overlap is only for a call/],
  ["  - id: other\n    steps: [{ role: decompile, call: /x }]", /mine.yaml:5: .*exactly one of: call, role, rpc/],
  ["  - id: other\n    steps: [{ call: /x, of: main }]", /mine.yaml:5: of is only for a role/],
  ["    fixture: slow-decompile", /mine.yaml:4: nothing opens the fixture/],
])("%j is refused", (lines, message) => {
  expect(() => load(file(lines))).toThrow(message);
});
