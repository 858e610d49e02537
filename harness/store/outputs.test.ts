import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createTwoFilesPatch } from "diff";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { claimRecording } from "../../fake-ghidra/ghidra-mcp/live/save.ts";
import { RunFolder } from "./run-folder.ts";
import { clearSuggestions, writeSuggestion } from "./suggestion-folder.ts";

const FOREIGN = "the harness did not write this";

function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "outputs-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

test("the commands have no other way to write than the one that asks whose a file is", () => {
  const writes = /\b(replaceFiles|(write|append|copy)File(Sync)?|createWriteStream|cp(Sync)?|renameSync)\(/;
  const folders = ["cli", "store", "evidence", "library", "run", "audit"].map((name) => `harness/${name}`);
  const writers = [...folders, "reports", "fake-ghidra/ghidra-mcp"]
    .flatMap((folder) => readdirSync(packagePath(folder), { recursive: true }).map((name) => `${folder}/${name}`))
    .filter((file) => /(?<!test|testkit)\.ts$/.test(file) && writes.test(readFileSync(packagePath(file), "utf8")));
  expect(writers.sort()).toEqual([
    // With --apply the user asks for their own settings to be changed.
    "harness/audit/suggest.ts",
    // It only appends, to the file that GitHub names for that.
    "harness/cli/github.ts",
    // Its files are the user's to keep, and it merges into them.
    "harness/cli/init.ts",
    // It appends to a log that it has claimed.
    "harness/cli/serve-ghidra.ts",
    // It copies sessions to names that it has claimed, and fails on any that exists.
    "harness/store/run-folder.ts",
  ]);
});

test("what the first release wrote is known as output", () => {
  const folder = folderWith();
  cpSync(packagePath("harness/e2e/samples/format-1"), folder, { recursive: true });
  claimRecording(join(folder, "contract"));
  new RunFolder(join(folder, "run")).begin({ harness: "1", sessions: [] }, []);
  expect(readdirSync(join(folder, "run"), { recursive: true }).sort()).toEqual(["logs", "run.json"]);
});

test("a session that is added during a run takes no file of the user's", () => {
  const folder = new RunFolder(folderWith({ "logs/002-late.stderr.txt": "mine" }));
  folder.begin({ harness: "1", sessions: [] }, []);
  expect(() => folder.saveUnfinished({ sessions: [{ name: "002-late", cases: [] }] }, [])).toThrow(FOREIGN);
});

test("a shrunk case replaces an earlier one, and nothing else", () => {
  const folder = new RunFolder(folderWith({ "shrunk/mine.yaml": "cases: []\n" }));
  folder.saveShrunk("explore/a", ", cut down.", "old");
  expect(readFileSync(folder.saveShrunk("explore/a", ", cut down.", "new"), "utf8")).toMatch(/new$/);
  expect(() => folder.saveShrunk("explore/mine", ".", "")).toThrow(FOREIGN);
});

test("a suggestion's copies are known by its diff, and go with it", () => {
  const [copy, backup] = ["settings/.claude/settings.json", "settings/backup.json"];
  const file = "/home/me/.claude/settings.json";
  const folder = folderWith({ [backup]: "a\nfix\n" });
  const patch = createTwoFilesPatch(file, file, "a\n", "a\nfix\n");
  const suggest = () => writeSuggestion(folder, { [copy]: "a\nfix\n", "settings/claude.diff": patch });
  suggest();
  suggest();
  clearSuggestions(folder, [{ agent: "claude", copies: [] }]);
  expect([copy, backup].map((name) => existsSync(join(folder, name)))).toEqual([false, true]);
  suggest();
  writeFileSync(join(folder, copy), "mine\n");
  expect(() => clearSuggestions(folder, [{ agent: "claude", copies: [copy] }])).toThrow(FOREIGN);
});

test("the first release's suggestion, which has no diff, is known by its run", () => {
  const copy = "settings/.claude/settings.json";
  const clear = (options) => {
    const folder = folderWith({ [copy]: "{}", "run.json": JSON.stringify({ rerun: { options } }) });
    clearSuggestions(folder, [{ agent: "claude", copies: [copy] }]);
  };
  clear(["--suggest"]);
  expect(() => clear([])).toThrow(FOREIGN);
});
