import {
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { replaceFiles } from "./replace-files.ts";

function folderWithFile() {
  const folder = mkdtempSync(join(tmpdir(), "replace-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "file");
  writeFileSync(file, "old", { mode: 0o600 });
  return { folder, file };
}

test("a link stays a link, and its file keeps its mode", () => {
  const { folder, file } = folderWithFile();
  const link = join(folder, "link");
  symlinkSync(file, link);
  replaceFiles({ [link]: "new" });
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect([readFileSync(file, "utf8"), statSync(file).mode & 0o777]).toEqual(["new", 0o600]);
});

test("if one file cannot be written, the error names it and none is changed", () => {
  const { folder, file } = folderWithFile();
  const impossible = join(file, "below");
  expect(() => replaceFiles({ [file]: "new", [impossible]: "new" })).toThrow(
    expect.objectContaining({ path: impossible }),
  );
  expect([readFileSync(file, "utf8"), readdirSync(folder)]).toEqual(["old", ["file"]]);
});
