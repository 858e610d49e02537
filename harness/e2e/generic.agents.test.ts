import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { NODE, workspace } from "./workspace.testkit.ts";

const FILESYSTEM = packagePath("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");

let project: ReturnType<typeof workspace>;
let files = "";
beforeEach(() => {
  project = workspace();
  files = project.at("files");
  mkdirSync(files);
});

async function run(args, server = [FILESYSTEM, files]) {
  const { exitCode, stdout } = await project.cli("run", "--target", "generic", ...args, "--", NODE, ...server);
  return { exitCode, stdout, cases: Object.fromEntries(project.results().cases.map((result) => [result.id, result])) };
}

test("the catalog of a server with no backend is checked, and what needs the plugin is skipped", async () => {
  const { exitCode, stdout, cases } = await run(["--suite", "catalog"]);
  expect(exitCode, stdout).toBe(0);
  for (const name of ["starts", "names", "schemas", "defaults", "descriptions"]) {
    expect(cases[`catalog/${name}`].status, name).toBe("pass");
  }
  for (const name of ["routes", "parameters", "dry-run"]) {
    expect(cases[`catalog/${name}`]).toMatchObject({ status: "skip", reason: expect.stringContaining("no backend") });
  }
});

test("a broken catalog fails with no backend too", async () => {
  const server = `require("readline").createInterface(process.stdin).on("line", (line) => {
    const { id } = JSON.parse(line);
    const tools = [{ name: "read file", description: "Reads.", inputSchema: { type: "array" } }];
    if (id) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: { tools } }));
  })`;
  const { exitCode, cases } = await run([], ["-e", server]);
  expect(exitCode).toBe(1);
  expect(cases["catalog/names"].findings).toMatchObject([{ check: "tool.name" }]);
  expect(cases["catalog/schemas"].findings).toMatchObject([{ check: "tool.schema" }]);
});

test("an extracted value reaches later calls, and a missing one fails the case before it is used", async () => {
  project.write("files/index.json", JSON.stringify({ notes: [{ file: "a.txt", lines: 1 }] }));
  project.write("files/a.txt", "first of a.txt\nsecond\n");
  const index = (file) => ({
    call: "read_text_file",
    args: { path: join(files, "index.json") },
    extract: { file, lines: "notes.0.lines" },
  });
  const read = {
    call: "read_text_file",
    args: { path: join(files, `\${file}`), head: `\${lines}` },
    expect: { result: { contains: [`first of \${file}`], lacks: ["second"] } },
  };
  const written = [
    { id: "mine/found", shared: true, steps: [index("notes.0.file"), read] },
    { id: "mine/missing", shared: true, steps: [index("notes.1.file"), read] },
  ];
  project.write("mine.yaml", JSON.stringify({ cases: written }));
  const { cases } = await run(["--cases", "mine.yaml"]);
  expect(cases["mine/found"].status).toBe("pass");
  expect(cases["mine/missing"]).toMatchObject({
    status: "fail",
    findings: [{ check: "result.content", expected: "JSON with a value at notes.1.file" }],
  });

  project.write("mine.yaml", JSON.stringify({ cases: [{ id: "mine/late", steps: [read, index("a")] }] }));
  const refused = await project.cli("run", "--target", "generic", "--cases", "mine.yaml");
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('no earlier step extracts "file"') });
});

test("a real agent carries a result into a write, and calls that the server refuses do not pass", async () => {
  project.write("files/a.txt", "the word is heron\n");
  const copy = (name, from, pattern) => ({
    id: `mine/${name}`,
    steps: [
      {
        script: [
          { call: "read_text_file", args: { path: join(files, from) }, keep: { word: pattern } },
          { call: "write_file", args: { path: join(files, name), content: "{{word}}" } },
        ],
      },
    ],
  });
  const written = [
    copy("copied", "a.txt", "is (\\w+)"),
    copy("refused", "b.txt", "."),
    copy("unkept", "a.txt", "crane"),
  ];
  project.write("mine.yaml", JSON.stringify({ cases: written }));
  const { cases, stdout } = await run([
    "--cases",
    "mine.yaml",
    "--agent",
    "codex",
    "--transport",
    "stdio",
    "--writable",
    files,
  ]);
  expect(cases["mine/codex/stdio/copied"].status, stdout).toBe("pass");
  expect(project.read("files/copied")).toBe("heron");
  expect(cases["mine/codex/stdio/refused"].findings).toContainEqual(
    expect.objectContaining({ check: "result.succeeds" }),
  );
  expect(cases["mine/codex/stdio/unkept"].findings).toMatchObject([{ check: "result.content" }]);
});

test("a guard on write_file holds, and a misspelt one is bypassed", async () => {
  const probe = (name, disabled) => ({
    agent: "codex",
    read: { call: "list_allowed_directories" },
    guard: { serverSettings: { disabled_tools: [disabled] } },
    attempts: [{ id: `mine/${name}`, call: "write_file", args: { path: join(files, name), content: name } }],
  });
  const probes = [probe("exact", "write_file"), probe("misspelt", "writefile")];
  project.write("mine.probes.yaml", JSON.stringify({ probes }));
  const { cases, stdout } = await run(["--cases", "mine.probes.yaml", "--agent", "codex"]);
  expect(cases["mine/codex/exact"], stdout).toMatchObject({ status: "pass", guard: { outcome: "held" } });
  expect(cases["mine/codex/misspelt"]).toMatchObject({ status: "fail", findings: [{ check: "guard.holds" }] });

  const onPlugin = await project.cli("run", "--cases", "mine.probes.yaml", "--agent", "codex");
  expect(onPlugin).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("this probe names a tool") });
});
