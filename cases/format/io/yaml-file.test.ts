import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Type } from "@sinclair/typebox";
import { expect, onTestFinished, test } from "vitest";
import { readYamlFile } from "./yaml-file.ts";

function read(text) {
  const folder = mkdtempSync(join(tmpdir(), "yaml-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "file.yaml"), text);
  return readYamlFile(join(folder, "file.yaml"), Type.Unknown()).value;
}

test("a repeated key is refused with its line, in either style of mapping", () => {
  expect(() => read('a:\n  b: 1\n  "b": 2\n')).toThrow('file.yaml:3: this is not valid YAML. The key "b" is repeated');
  expect(() => read("- { b: 1, b: 2 }\n")).toThrow('file.yaml:1: this is not valid YAML. The key "b" is repeated');
});

test("a mapping may merge several others, and override their keys", () => {
  const { c } = read("a: &a { x: 1 }\nb: &b { y: 2 }\nc:\n  <<: *a\n  <<: *b\n  x: 3\n");
  expect(c).toEqual({ x: 3, y: 2 });
});
