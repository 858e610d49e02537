import { cpSync, symlinkSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { forbiddenImports, importCircles } from "../../imports.js";
import { NODE, workspace } from "../e2e/workspace.testkit.ts";

test.each([
  ["harness/judge/checks/deep/a.ts", "../../finding.ts", true],
  ["harness/judge/checks/a.ts", "../plan/b.ts", true],
  ["harness/judge/a.ts", "../plan/b.ts", false],
  ["harness/judge/checks/deep/a.ts", "../../../session/b.ts", false],
  ["harness/judge/checks/a.ts", "../../../cases/format/log.ts", true],
  ["harness/judge/checks/a.ts", "node:fs", false],
  ["harness/new/a.ts", "../sandbox/b.ts", false],
  ["harness/cli/a.ts", "../new/b.ts", false],
  ["reports/html/a.ts", "../../harness/judge/b.ts", false],
])("%s may import %s: %s", (file, name, isAllowed) => {
  for (const code of [`import type { A } from "${name}"`, `export * from "${name}"`, `/* é */ import("${name}")`]) {
    expect(forbiddenImports(file, code)).toEqual(isAllowed ? [] : [name]);
  }
});

test.each(['import type { A } from "../a.ts"', 'export * from "../a.ts"', 'import("../a.ts")'])(
  "the linter refuses a circle that ends with %s",
  async (code) => {
    const { folder } = workspace({
      "reports/a.ts": 'import "./b.ts";',
      "reports/b.ts": 'import "./deep/c.ts";',
      "reports/deep/c.ts": code,
    });
    expect(await execa(NODE, [packagePath("imports.js")], { cwd: folder, reject: false })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("reports/a.ts → reports/b.ts → reports/deep/c.ts → reports/a.ts: "),
    });
  },
);

test("two ways to one file are no circle", () => {
  const sources = { "a.ts": 'import "./b.ts"; import "./c.ts";', "b.ts": 'import "./c.ts";', "c.ts": "" };
  expect(importCircles(new Map(Object.entries(sources)))).toEqual([]);
});

test("the linter keeps spawning in the sandbox, readline out of all source, and a new folder closed", async () => {
  const refused = {
    "harness/run/a.ts": "node:child_process",
    "harness/bench/scenario/a.ts": "execa",
    "harness/new/deep/a.ts": "@modelcontextprotocol/sdk/client/stdio.js",
    "fake-ghidra/a.ts": "node:readline",
    "fixtures/a.ts": "node:readline/promises",
    "harness/sandbox/a.ts": "node:readline",
  };
  const files = Object.entries({ ...refused, "harness/sandbox/b.ts": "node:child_process" });
  const project = workspace(Object.fromEntries(files.map(([file, name]) => [file, `import "${name}";\n`])));
  project.write(".gitignore", "node_modules\n");
  project.write("harness/new/b.ts", 'import "../run/a.ts";\n');
  cpSync(packagePath("biome.json"), project.at("biome.json"));
  symlinkSync(packagePath("node_modules"), project.at("node_modules"));
  const run = (...args) => execa(NODE, args, { cwd: project.folder, reject: false, all: true });

  const { all } = await run(packagePath("node_modules/.bin/biome"), "lint", "--colors=off");
  const named = [...all.matchAll(/^(\S+?):\d+:\d+ lint.style.noRestrictedImports/gm)].map(([, file]) => file);
  expect(named.sort()).toEqual(Object.keys(refused).sort());
  expect(await run(packagePath("imports.js"))).toMatchObject({
    exitCode: 1,
    all: expect.stringMatching(/^harness.new.b/),
  });
});
