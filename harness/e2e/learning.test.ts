import { existsSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { shown, showsItsChecks } from "./shown.testkit.ts";
import { NODE, workspace } from "./workspace.testkit.ts";

const BRIDGE = [NODE, packagePath("harness/e2e/own-bridge.testkit.js")];
const TOLD = [...BRIDGE, `\${url}`];
const FILES = ["ghidra-harness.yaml", "ghidra-target.yaml", "ghidra-openapi.yaml", "ghidra-snapshot.yaml"];

describe("a bridge that was never seen", () => {
  let files = {};
  let said = {};
  beforeAll(async () => {
    const removals = [];
    const project = workspace({ "project.txt": "work" }, { onTestFinished: (remove) => removals.push(remove) });
    said = await project.cli("init", "--", ...TOLD);
    expect(said.exitCode, said.all).toBe(0);
    files = Object.fromEntries([...FILES, "project.txt"].map((name) => [name, project.read(name)]));
    return removals[0];
  });

  test("is learned with its habits, and changes no file of the user's", () => {
    const { tools, housekeeping } = parse(files["ghidra-target.yaml"]);
    expect(housekeeping).toEqual(["/version"]);
    expect(tools).toMatchObject({
      list_functions: { route: "/functions", arguments: { limit: "limit", filter: "q", thunks: "thunks" } },
      get_function: { reply: "rendered", or: [{ route: "/functions/named/{name}" }] },
      rename_function: { route: "/rename_function_v2", arguments: { before: "src", after: "dst" } },
      set_comment: { arguments: { comment: "data.comment" }, sends: { op: "set" }, computes: ["id", "data"] },
      step: { arguments: { thread: "body" } },
    });
    expect(parse(files["ghidra-openapi.yaml"]).paths["/step"].post).toMatchObject({
      "x-effect": "write",
      "x-effect-unsure": true,
    });
    expect(said.stdout).toMatch(/effect of these is unsure.*\/step/);
    expect(files["project.txt"]).toBe("work");
  });

  // It mostly waits, so the defects run beside it.
  test.concurrent("passes, and the results say what a learned contract proves", async (context) => {
    const project = workspace(files, context);
    const { exitCode, all } = await project.cli("run");
    expect(exitCode, all).toBe(0);
    expect(all).toContain("does not prove that the plugin accepts it");
    for (const output of [all, project.read(".ghidra-harness/report.html")])
      expect(output).toMatch(/9 with success, .*9 with a failure visible/);
    const faults = project.results().cases.filter(({ id, status }) => id.startsWith("faults/") && status === "pass");
    expect(faults.length).toBeGreaterThanOrEqual(12);
  });

  test.concurrent.for([
    ["swap", "routing/rename_function", "argument.intact"],
    ["route", "routing/rename_function", "wire.unknown-route"],
    ["constant", "routing/set_comment", "argument.intact"],
    ["half", "snapshot/calls/rename_and_note", "snapshot.kept"],
    ["choice", "routing/add_note", "argument.intact"],
    ["first", "routing/delete_labels", "argument.intact"],
    ["page", "snapshot/calls/list_strings", "snapshot.kept"],
    ["lower", "arguments/each-text/rename_and_note", "argument.intact"],
    ["twice", "routing/set_comment", "request.once"],
    ["same-answer", "routing/get_function", "result.intact"],
    ["fallback", "faults/each-write/set_comment", "request.once"],
    ["raw-path", "arguments/each-text/get_function", "wire.unknown-route"],
    ["null-error", "faults/each-write/rename_function", "result.shows-failure"],
    ["health", "faults/each-write/rename_function", "result.shows-failure"],
    ["quiet", "faults/each-read/list_strings", "result.shows-failure"],
    ["quiet-by-name", "faults/each-read/get_function", "result.shows-failure"],
    ["conflict", "faults/each-refusal/add_note", "result.shows-failure"],
    ["cut", "faults/each-result/list_strings", "result.intact"],
    ["proxy", "faults/destination/proxy", "server.survives"],
  ])("fails with the defect %s", async ([bug, id, check], context) => {
    const project = workspace(files, context);
    expect((await project.cli("run", "--grep", id, "--env", `BUG=${bug}`)).exitCode).toBe(1);
    expect(project.results().cases.flatMap(({ findings }) => findings.map((each) => each.check))).toContain(check);
  });

  test("has to be told whether a request that it repeats only reads", async () => {
    const project = workspace(files);
    const run = () => project.cli("run", "--grep", "faults/each-write/step", "--env", "BUG=again");
    expect(await run()).toMatchObject({ exitCode: 3, all: expect.stringContaining("correct its x-effect") });
    project.write("ghidra-openapi.yaml", files["ghidra-openapi.yaml"].replaceAll(/\n *x-effect-unsure: true/g, ""));
    expect((await run()).exitCode).toBe(1);
  });

  test("fails for a new defect behind one that the baseline accepts", async () => {
    const project = workspace(files);
    const run = (...more) =>
      project.cli("run", "--suite", "routing", "--baseline", "known.yaml", "--env", "HABIT=extra", ...more);
    expect((await run("--update-baseline")).stdout).toMatch(
      /^added +routing\/rename_function \[wire.undeclared-parameter\]/m,
    );
    expect((await run()).exitCode).toBe(0);
    expect(await run("--env", "BUG=swap")).toMatchObject({
      exitCode: 1,
      all: expect.stringContaining("[argument.intact]"),
    });
  });

  test("does not pass while no tool works, even with each failure accepted", async () => {
    const project = workspace(files);
    const run = (...more) => project.cli("run", "--quick", "--env", "BUG=useless", ...more);
    expect((await run()).exitCode).toBe(1);
    const { cases, tools } = project.results();
    const known = cases.flatMap(({ id, findings }) =>
      findings.map(({ check, tools }) => ({ case: id, check, tools, reason: "Known." })),
    );
    const accepting = (untested) => {
      project.write("known.yaml", JSON.stringify({ known, untested }));
      return run("--baseline", "known.yaml");
    };
    const gap = (names) => [{ case: "routing/every-tool", tools: names, reason: "Known." }];
    const names = tools.byTool.map(({ name }) => name);
    expect((await accepting([])).all).toContain("no call showed 9 listed tools to work");
    expect((await accepting(gap(names.slice(1)))).all).toContain(`The baseline does not accept ${names[0]}`);
    expect(project.statuses()["routing/every-tool"]).toBe("untested");
    await accepting(gap(names));
    expect(project.statuses()["routing/every-tool"]).toBe("skip");
  });

  test("gets no baseline while it lists no tool", async () => {
    const project = workspace(files);
    const flags = ["--suite", "catalog", "--baseline", "known.yaml", "--update-baseline", "--env", "BUG=no-tools"];
    expect(await project.cli("run", ...flags)).toMatchObject({
      exitCode: 2,
      all: expect.stringContaining("lists no tool"),
    });
    expect(existsSync(project.at("known.yaml"))).toBe(false);
  });

  test("names the line of a case of the user's own that fails, or that cannot follow another", async () => {
    const mine = (more) => `cases:
  - id: mine/list
    shared: true
    steps: [{ call: list_functions, expect: { forwarded: true } }]
  - id: mine/rename
    ${more}
    steps:
      - call: list_strings
      - { call: rename_function, args: { before: a, after: b }, expect: { forwarded: true } }
`;
    const run = (more) =>
      workspace({ ...files, "mine.yaml": mine(more) }).cli("run", "--cases", "mine.yaml", "--env", "BUG=swap");
    expect(await run("shared: true")).toMatchObject({ exitCode: 1, all: expect.stringContaining("mine.yaml:9") });
    expect(await run("after: [mine/list]")).toMatchObject({
      exitCode: 2,
      all: expect.stringContaining('"shared: true"'),
    });
    expect(await run("after: [mine/lits]")).toMatchObject({
      exitCode: 2,
      all: expect.stringContaining("mine.yaml:6: no earlier case"),
    });
  });

  test("is warned of an error that hides a possible change, and of an argument that the plugin ignores", async () => {
    const project = workspace(files);
    const contract = parse(files["ghidra-openapi.yaml"]);
    contract.paths["/functions"].get.parameters.find(({ name }) => name === "q")["x-ignored"] = true;
    project.write("ghidra-openapi.yaml", JSON.stringify(contract));
    const chosen = ["--quick", "--grep", "routing/list_functions", "--grep", "unknown-outcome"];
    expect((await project.cli("run", ...chosen, "--env", "BUG=sure")).exitCode).toBe(0);
    const findings = shown(project.results().cases.flatMap((each) => each.findings));
    expect(findings.map(({ check }) => check).sort()).toEqual(["argument.read", "result.admits-doubt"]);
  });

  test("is learned again with the user's corrections kept, and with each difference shown", async () => {
    const project = workspace(files);
    const corrected = files["ghidra-openapi.yaml"].replace(
      /x-effect: write\n *x-effect-unsure: true/,
      "x-effect: execute # Mine",
    );
    project.write("ghidra-openapi.yaml", corrected);
    const mine = "examples: [{ before: mine, after: also_mine }, ";
    project.write("ghidra-target.yaml", files["ghidra-target.yaml"].replace(/examples: \[ (?=\{ before)/, mine));
    const changed = ["--env", "EXTRA=1", "--env", "BUG=swap"];
    const { stdout } = await project.cli("init", ...changed);
    expect(stdout).toMatch(/added +delete_function/);
    expect(stdout).toMatch(/kept +rename_function: mapped to .*after as dst.*it now sends .*after as src/);
    expect(project.read("ghidra-openapi.yaml")).toContain("x-effect: execute # Mine");
    await project.cli("run", "--suite", "routing", ...changed);
    expect(project.statuses()).toMatchObject({ "routing/rename_function": "fail", "routing/delete_function": "pass" });

    await project.cli("init", "--update", ...changed);
    expect((await project.cli("run", "--suite", "routing", ...changed)).exitCode).toBe(0);
    expect(project.read("ghidra-openapi.yaml")).toContain("x-effect: execute # Mine");
    expect(project.read("ghidra-target.yaml")).toContain("also_mine");
  });
});

test("a change that a bridge makes as it starts is no excuse for one during a call", async () => {
  const project = workspace();
  await project.cli("init", "--env", "HABIT=save", "--", ...TOLD);
  expect(parse(project.read("ghidra-target.yaml")).tools.save_program.route).toBe("/save");
  const allowed = parse(project.read("ghidra-target.yaml"));
  project.write("ghidra-target.yaml", JSON.stringify({ ...allowed, housekeeping: [...allowed.housekeeping, "/save"] }));
  expect((await project.cli("run", "--suite", "routing")).exitCode).toBe(0);
  const saving = await project.cli("run", "--suite", "routing", "--env", "BUG=save");
  expect(saving).toMatchObject({
    exitCode: 1,
    all: expect.stringContaining("routing/rename_function  [request.stray]"),
  });
});

test("a bridge that takes no address is found on the port that its errors name", async () => {
  const project = workspace();
  await project.cli("init", "--", ...BRIDGE);
  expect(parse(project.read("ghidra-target.yaml")).listenOn).toEqual([7319]);
  const { exitCode, all } = await project.cli("run", "--quick", "--suite", "routing", "--suite", "faults");
  expect(exitCode, all).toBe(0);
});

test("writes that send nothing are not learned, and a change that is sent twice is no habit", async () => {
  const project = workspace();
  const { stdout } = await project.cli("init", "--env", "BUG=dry", "--", ...TOLD);
  expect(stdout).toContain("Not learned: set_a");
  expect((await project.cli("run", "--suite", "routing")).exitCode).toBe(3);

  const doubled = workspace();
  await doubled.cli("init", "--env", "BUG=twice", "--", ...TOLD);
  expect((await doubled.cli("run", "--grep", "routing/set_comment")).exitCode).toBe(1);
});

test("a bridge that wants its tools from the plugin is learned once the user gives that reply", async () => {
  const project = workspace();
  const first = await project.cli("init", "--env", "FROM_PLUGIN=v7", "--", ...TOLD);
  expect(first).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining("until its plugin answers GET /version"),
  });
  project.write("ghidra-openapi.yaml", project.read("ghidra-openapi.yaml").replace("status: ok", "status: v7"));
  expect((await project.cli("init")).stdout).toContain("Learned what 9 of 9 tools send");
  expect((await project.cli("run", "--suite", "routing")).exitCode).toBe(0);
  const { all } = await project.cli("run", "--grep", "faults/plugin-starts-later");
  expect(project.statuses(), all).toEqual({ "faults/plugin-starts-later": "pass" });
});

test("a server that sends no request is tested without a backend, and no write of it is called", async () => {
  const project = workspace({ "kept/a.txt": "" });
  const server = packagePath("node_modules/.bin/mcp-server-filesystem");
  await project.cli("init", "--", NODE, server, "kept");
  expect(parse(project.read("ghidra-harness.yaml")).target).toBe("generic");
  expect(existsSync(project.at("ghidra-target.yaml"))).toBe(false);
  const { exitCode, all } = await project.cli("run");
  expect(exitCode, all).toBe(3);
  expect(all).toContain("no call showed 14 listed tools to work");
  expect(project.results().tools.called).toBe(0);
  expect((await project.cli("run", "--suite", "catalog")).exitCode).toBe(0);
});

showsItsChecks(import.meta.url);

test("a known bridge that gains a tool keeps what its built-in contract knows of the plugin", async () => {
  const server = `
    const routes = { list_methods: "methods", list_data_items: "mistake", search_functions_by_name: "searchFunctions?query=a",
      set_decompiler_comment: "set_decompiler_comment", list_bookmarks: "bookmarks" };
    const tools = Object.keys(routes).map((name) => ({ name, description: "A tool.", inputSchema: { type: "object" } }));
    require("readline").createInterface(process.stdin).on("line", async (line) => {
      const { id, method, params } = JSON.parse(line);
      const text = method === "tools/call" && (await (await fetch(process.argv[2] + "/" + routes[params.name])).text());
      if (id) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: text === false ? { tools } : { content: [{ type: "text", text }] } }));
    });`;
  const command = [NODE, "server.cjs", `\${url}`];
  const config = JSON.stringify({ command, target: "lauriewired" });
  const project = workspace({ "server.cjs": server, "ghidra-harness.yaml": config });
  const { stdout } = await project.cli("init");
  expect(stdout).toMatch(/added +GET .bookmarks.*"target: ghidra-target.yaml"/s);
  expect(parse(project.read("ghidra-target.yaml"))).toMatchObject({
    extends: "lauriewired",
    tools: { list_bookmarks: { route: "/bookmarks" }, list_classes: { route: "/classes" } },
  });
  expect(parse(project.read("ghidra-openapi.yaml"))["x-query-decoded-twice"]).toBe(true);
  expect(project.read("ghidra-openapi.yaml")).not.toContain("/mistake");
  const { all } = await project.cli(
    "run",
    "--target",
    "ghidra-target.yaml",
    "--grep",
    "routing/list_bookmarks",
    "--",
    ...command,
  );
  expect(project.statuses(), all).toEqual({ "routing/list_bookmarks": "pass" });
});
