import { chmodSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../e2e/workspace.testkit.ts";
import { changesSince, fingerprint } from "./fingerprint.ts";
import { commitAll, git } from "./repository.testkit.ts";

const EVIDENCE = '{ "predicateType": "urn:ghidra-mcp-harness:evidence:v1" }';
const ODD_NAMES = ["src/a b.py", "src/new\nline", 'src/"quoted"', "src/é日本.py", "src/*", "src/-x", "src/__proto__"];

function repository(files, prepare = (_project) => {}) {
  const project = workspace({ ".gitignore": "dist/\n", "src/main.py": "one\ntwo\n", ...files });
  prepare(project);
  commitAll(project.folder);
  return { ...project, take: (...paths) => fingerprint(project.folder, paths.map(project.at), []) };
}

test("each kind of change to the source is named", async () => {
  const project = repository(
    { "src/gone.py": "x", "src/old.py": "y", "src/run.sh": "z", "src/data.bin": "\0\n", "shared/lib.py": "l" },
    ({ at }) => {
      symlinkSync("main.py", at("src/alias"));
      symlinkSync("../shared", at("src/shared"));
    },
  );
  const source = await project.take("src");
  project.write("src/main.py", "one\nthree\n");
  project.write("src/data.bin", "\0\r\n");
  project.write("src/untracked.py", "");
  project.write("src/changelog.py", "");
  project.write("src/history.md", "");
  project.write("shared/lib.py", "reached only through the link");
  rmSync(project.at("src/gone.py"));
  renameSync(project.at("src/old.py"), project.at("src/new.py"));
  chmodSync(project.at("src/run.sh"), 0o755);
  rmSync(project.at("src/alias"));
  symlinkSync("run.sh", project.at("src/alias"));
  expect(await changesSince(source, project.folder)).toEqual([
    "shared/lib.py was changed",
    "src/alias was changed",
    "src/changelog.py was added",
    "src/data.bin was changed",
    "src/gone.py was removed",
    "src/history.md was added",
    "src/main.py was changed",
    "src/new.py was added",
    "src/old.py was removed",
    "src/run.sh changed its mode, from plain to executable",
    "src/untracked.py was added",
  ]);
});

test("odd file names are fingerprinted, and one that is not UTF-8 is refused instead of missed", async () => {
  const project = repository(Object.fromEntries(ODD_NAMES.map((name) => [name, "before"])));
  const source = await project.take("src");
  expect((await project.take("src/*")).files).toHaveLength(1);
  for (const name of ODD_NAMES) project.write(name, "after");
  expect(await changesSince(source, project.folder)).toEqual(ODD_NAMES.toSorted().map((name) => `${name} was changed`));

  writeFileSync(Buffer.concat([Buffer.from(project.at("src/")), Buffer.from([0xe9])]), "");
  await expect(changesSince(source, project.folder)).rejects.toThrow("name is not UTF-8");
});

test("changelogs, ignored files, runs, evidence and its signature are no change, and their neighbours are", async () => {
  const project = repository({ "CHANGELOG.md": "1.0", "src/NEWS": "1.0" });
  const source = await project.take(".", "CHANGELOG.md");
  const harmless = {
    "CHANGELOG.md": "1.1",
    "src/NEWS": "1.1",
    "dist/main.js": "",
    ".ghidra-harness/bench/receipt.json": "{}",
    "src/run.json": '{ "harness": "0.1.0", "sessions": [] }',
    "src/results.json": "{}",
    "src/report.html": "",
    "src/logs/001-shared.jsonl": "",
    [`src/logs/001-shared.blobs/${"a".repeat(64)}`]: "",
    "release/1.1.json": EVIDENCE,
    "release/1.1.json.sig": "",
  };
  for (const [name, content] of Object.entries(harmless)) project.write(name, content);
  expect(await changesSince(source, project.folder)).toEqual([]);

  const others = ["other/results.json", "other/run.json", "release/key.sig", "src/logs/handler.py"];
  for (const name of others) project.write(name, "{}");
  expect(await changesSince(source, project.folder)).toEqual(others.map((name) => `${name} was added`));
});

test("a clone made as on Windows, with CRLF and no links or mode bits, is the same source", async () => {
  // The CR of the first line end is the last byte of a 64 KiB chunk.
  const long = `${"x".repeat(65535)}\nend\n`;
  const project = repository({ "src/long.txt": long, "src/data.bin": "\0\r\n\n", "src/run.sh": "a\n" }, ({ at }) => {
    chmodSync(at("src/run.sh"), 0o755);
    symlinkSync("main.py", at("src/alias"));
  });
  const clone = join(project.folder, "..", "clone");
  git(project.folder, "clone", "-c", "core.autocrlf=true", "-c", "core.symlinks=false", ".", clone);
  git(clone, "config", "core.fileMode", "false");
  chmodSync(join(clone, "src/run.sh"), 0o644);
  expect(readFileSync(join(clone, "src/main.py"), "utf8")).toBe("one\r\ntwo\r\n");
  expect(await changesSince(await project.take("."), clone)).toEqual([]);
});

test("a submodule's files count, and one that is not checked out is an error", async () => {
  const library = repository({});
  const project = repository({});
  git(project.folder, "submodule", "add", library.folder, "vendor/library");
  commitAll(project.folder);
  const source = await project.take("vendor/library/src");
  project.write("vendor/library/src/main.py", "patched");
  expect(await changesSince(source, project.folder)).toEqual(["vendor/library/src/main.py was changed"]);

  git(project.folder, "clone", ".", "../clone");
  await expect(changesSince(source, project.at("../clone"))).rejects.toThrow("submodule is not checked out");
});

test.each([
  ["missing", "no such file or folder"],
  ["empty", "is empty, or git ignores all of it"],
  ["dist", "is empty, or git ignores all of it"],
  ["..", "lies outside the repository"],
])("--source %s is an error, also beside a good path", async (path, reason) => {
  const project = repository({ "dist/main.js": "" });
  mkdirSync(project.at("empty"));
  await expect(project.take("src", path)).rejects.toThrow(reason);
});

test("a changelog alone is no source", async () => {
  await expect(repository({ "CHANGELOG.md": "" }).take("CHANGELOG.md")).rejects.toThrow("holds no source");
});
