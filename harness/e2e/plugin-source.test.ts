import { rmSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { javaPlugin } from "../source/source.testkit.ts";
import { NODE, workspace } from "./workspace.testkit.ts";

const BRIDGE = ["--", NODE, packagePath("harness/e2e/small-bridge.testkit.js"), `\${url}`];
const FILE = "plugin/src/main/java/Plugin.java";
const SOUND = javaPlugin(
  `server.createContext("/search", x -> say(x, query(x).get("name")));
    server.createContext("/strings", x -> say(x, query(x).get("filter")));
    server.createContext("/rename", x -> { var p = json(x); p.get("address"); p.get("name"); });`,
  "Map json(HttpExchange x) { return gson.fromJson(new InputStreamReader(x.getRequestBody()), Map.class); }",
);
const TWICE = SOUND.replace("getRawQuery", "getQuery");
const CASES = ["--grep", "routing/", "--grep", "arguments/each-text/"];

let files = {};
let said = {};
beforeAll(async () => {
  const removals = [];
  const project = workspace({ [FILE]: SOUND }, { onTestFinished: (remove) => removals.push(remove) });
  said = await project.cli("init", ...BRIDGE);
  expect(said.exitCode, said.all).toBe(0);
  const names = [FILE, "ghidra-harness.yaml", "ghidra-target.yaml", "ghidra-openapi.yaml", "ghidra-snapshot.yaml"];
  files = Object.fromEntries(names.map((name) => [name, project.read(name)]));
  return removals[0];
});

const harmsIn = (project, out) =>
  project.results(out).cases.flatMap(({ findings }) => findings.filter(({ level }) => level === "must"));

test("init finds the source, and a run says that it confirms each route", async () => {
  expect(said.stdout).toContain("Read 1 file of the plugin's source (plugin/src/main)");
  expect(parse(files["ghidra-target.yaml"]).source).toBe("plugin/src/main");
  const project = workspace(files);
  const { exitCode, all } = await project.asTyped(["run", ...CASES]);
  expect(exitCode, all).toBe(0);
  for (const text of [all, project.read(".ghidra-harness/report.html")]) expect(text).toContain("s source: 3 of 3.");
  expect(project.results().source.routes).toContainEqual({
    route: "/search",
    status: "confirmed",
    by: "registration",
    at: `${FILE}:3`,
  });
});

test.for([
  ["wire.unknown-route", "list_strings", '"/strings"', '"/texts"', 3],
  ["wire.undeclared-parameter", "list_strings", '"filter"', '"pattern"', 4],
  ["wire.misplaced-parameter", "list_strings", 'query(x).get("filter")', 'form(x).get("filter")', 4],
  ["wire.malformed-request", "rename_function", "= json(x)", "= form(x)", 5],
  [
    "wire.misread-value",
    "list_strings",
    'query(x).get("filter")',
    'pairs(x.getRequestURI().getQuery()).get("filter")',
    14,
  ],
])(
  "an edit of the plugin fails %s for just %s, also once the source is gone",
  async ([check, tool, before, after, line]) => {
    const project = workspace({ ...files, [FILE]: SOUND.replace(before, after) });
    const { exitCode, all } = await project.cli("run", ...CASES);
    expect(exitCode, all).toBe(1);
    const results = project.results();
    expect([...new Set(harmsIn(project).map((finding) => `${finding.check} ${finding.tools}`))]).toEqual([
      `${check} ${tool}`,
    ]);
    expect(all).toContain(`${FILE}:${line})`);

    rmSync(project.at("plugin"), { recursive: true });
    expect((await project.cli("judge", ".ghidra-harness")).exitCode).toBe(1);
    expect(project.results()).toEqual(results);
  },
);

test("a plugin that decodes twice fails a bridge that encodes once, until either is mended", async () => {
  const project = workspace({ ...files, [FILE]: TWICE });
  const { exitCode, all } = await project.cli("run", ...CASES);
  expect(exitCode, all).toBe(1);
  expect(harmsIn(project)).toContainEqual(
    expect.objectContaining({ check: "wire.misread-value", expected: expect.stringContaining(`${FILE}:14`) }),
  );
  expect((await project.cli("run", ...CASES, "--env", "TWICE=1")).exitCode).toBe(0);

  project.write(FILE, SOUND);
  project.write("ghidra-openapi.yaml", `${files["ghidra-openapi.yaml"]}x-query-decoded-twice: true\n`);
  expect((await project.cli("run", ...CASES)).exitCode).toBe(0);
});

test("a bridge that encodes twice passes on the flag of its contract where the source leaves that open", async () => {
  const project = workspace({
    ...files,
    [FILE]: TWICE.replace('query(x).get("name")', 'pairs(x.getRequestURI().getRawQuery()).get("name")'),
  });
  project.write("ghidra-openapi.yaml", `${files["ghidra-openapi.yaml"]}x-query-decoded-twice: true\n`);
  const { exitCode, all } = await project.cli("run", "--grep", "each-text/list_strings", "--env", "TWICE=1");
  expect(exitCode, all).toBe(0);
});

test("a baseline accepts a finding wherever its line moves", async () => {
  const broken = SOUND.replace('"filter"', '"pattern"').replace('"/search"', '"/find"');
  const project = workspace({ ...files, [FILE]: broken });
  const options = ["--grep", "routing/", "--baseline", "known.yaml"];
  await project.cli("run", ...options, "--update-baseline");
  project.write(FILE, `\n\n${broken}`);
  const { exitCode, all } = await project.cli("run", ...options);
  expect(exitCode, all).toBe(0);
  expect(project.statuses()).toMatchObject({ "routing/list_strings": "known", "routing/search_functions": "known" });
});

test("shards merge only if they read the same source", async () => {
  const project = workspace({ ...files, [FILE]: SOUND.replace('"filter"', '"pattern"') });
  const shard = (index) => project.cli("run", "--grep", "routing/", "--shard", `${index}/2`, "--out", `part${index}`);
  await shard(1);
  await shard(2);
  expect((await project.cli("report", "part1", "part2")).exitCode).toBe(1);
  project.write(FILE, SOUND);
  await shard(2);
  expect(await project.cli("report", "part1", "part2")).toMatchObject({
    exitCode: 2,
    all: expect.stringContaining("they differ in the plugin's source"),
  });
});

test.for([
  ["lost", "is not there"],
  ["ghidra-target.yaml", "holds no plugin"],
  ["Other.java", "has none of the contract's routes"],
])("the source %s is refused", async ([path, reason]) => {
  const project = workspace({ ...files, "Other.java": 'class Other { void a() { s.createContext("/other", h); } }' });
  expect(await project.cli("run", "--plugin-source", path)).toMatchObject({
    exitCode: 2,
    all: expect.stringContaining(reason),
  });
});

test("init is told the source, names what it lacks, and keeps it in the config for a target that is not its own", async () => {
  const project = workspace({
    "mine.yaml": files["ghidra-target.yaml"].replace(/^source:.*\n/m, ""),
    "ghidra-openapi.yaml": files["ghidra-openapi.yaml"],
    "docs/Plugin.java": SOUND.replace('"/strings"', '"/texts"'),
  });
  const { all } = await project.cli("init", "--target", "mine.yaml", "--source", "docs", ...BRIDGE);
  expect(all).toContain("The source lacks these routes: /strings.");
  expect(parse(project.read("ghidra-harness.yaml"))["plugin-source"]).toBe("docs");
  expect((await project.asTyped(["run", "--grep", "routing/"], { cwd: project.at("docs") })).exitCode).toBe(1);
});
