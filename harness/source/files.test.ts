import { symlinkSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { expect, test } from "vitest";
import { namedBy, pluginFiles } from "./files.ts";
import { findPlugin } from "./find.ts";
import { readSource } from "./read.ts";
import { folderOf } from "./source.testkit.ts";

const SERVER = `class Plugin { void start() { server.createContext("/f", h); } }`;

function chosen(files, command = []) {
  const root = folderOf(files);
  symlinkSync(root, join(root, "loop"));
  return pluginFiles([root], namedBy(command, root)).map(({ path }) => relative(root, resolve(path)));
}

test("tests, docs, build output and the bridge are no part of a Java plugin, and its packages may have any name", () => {
  const own = ["src/main/java/Plugin.java", "src/main/java/target/test/SelfTest.java"];
  const others = [
    "src/test/java/A.java",
    "src/integrationTest/A.java",
    "docs/A.java",
    "build/A.java",
    "PluginTest.java",
    ".cache/A.java",
    "bridge.py",
  ];
  const files = Object.fromEntries([...own, ...others].map((name) => [name, SERVER]));
  const bridge = {
    "Bridge.java": "import io.modelcontextprotocol.Server; class Bridge { Calls calls; }",
    "Calls.java": "class Calls {}",
  };
  expect(chosen({ ...files, ...bridge })).toEqual(own);
});

test("a Python plugin is told from its bridge, from what that imports or loads, and from other clients", () => {
  const files = {
    "plugin.py": "from http.server import HTTPServer\nimport shared",
    "shared.py": "",
    "api/rename.py": "from ghidra.program.model import listing",
    "api/status.py": "",
    "bridge/main.py": "from mcp.server import Server\nfrom . import table\nimport shared",
    "bridge/table.py": "",
    "bridge/tools/rename.py": "from ..main import server",
    "cli/server.py": "import requests",
    "test_plugin.py": "",
    "env/pyvenv.cfg": "",
    "env/lib/module.py": "",
  };
  expect(chosen(files)).toEqual(["api/rename.py", "api/status.py", "plugin.py", "shared.py"]);
});

test.each([[["python", "pack/main.py"]], [["python", "-m", "pack"]]])(
  "what %j runs is no plugin, although it serves",
  (command) => {
    const files = { "pack/main.py": "from http.server import HTTPServer" };
    expect([chosen(files), chosen(files, command)]).toEqual([["pack/main.py"], []]);
  },
);

test("a source that is missing or holds no plugin is an error", async () => {
  const root = folderOf({ "Notes.java": "// server.createContext(path)\nclass Notes {}" });
  await expect(readSource([root])).rejects.toThrow("holds no plugin");
  await expect(readSource([root, join(root, "lost")])).rejects.toThrow("lost: the plugin's source is not there");
});

test.each([
  [
    "the modules of a Java plugin",
    { "a/src/main/P.java": SERVER, "b/src/main/H.java": "", "scripts/S.java": "" },
    ["a/src/main", "b/src/main"],
  ],
  ["a Python plugin", { "p.py": "from http.server import HTTPServer\nimport ghidra" }, [""]],
  ["no Python server that lacks Ghidra", { "p.py": "from http.server import HTTPServer" }, undefined],
  ["no server that Ghidra cannot run", { "p.js": "createServer(currentProgram)" }, undefined],
])("the search of a bridge's repository finds %s", (_, files, expected) => {
  const root = folderOf({ ...files, ".git": "", "bridge/main.py": "" });
  expect(findPlugin([join(root, "bridge/main.py")])?.map((path) => relative(root, resolve(path)))).toEqual(expected);
});
