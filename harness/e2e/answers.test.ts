import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { MUTANTS, VARIATIONS } from "../../fixtures/in-memory-ghidra/catalog.ts";
import { OPERATIONS } from "../../fixtures/in-memory-ghidra/operations.ts";
import { STYLES } from "../../fixtures/in-memory-ghidra/styles.ts";
import { answersOf, CAUGHT_BY, expectCaught, inMemory, narrowedTo, QUICK } from "./answers.testkit.ts";
import { NODE, workspace } from "./workspace.testkit.ts";

const SMALL = [NODE, packagePath("harness/e2e/small-server.testkit.js")];
const BINARY = `\${binary}`;
const failuresOf = (project) =>
  project
    .results()
    .cases.flatMap(({ findings }) => findings.flatMap(({ level, check }) => (level === "must" ? check : [])));

// The styles take turns, since a run costs some seconds. The quick tests have a mutant for each check in the first.
const RUNS = [];
for (const [index, mutant] of Object.keys(CAUGHT_BY).entries()) {
  const { notIn, parts } = MUTANTS[mutant];
  const turn = Object.keys(STYLES)[index % 3];
  const style = notIn?.includes(turn) ? "default" : turn;
  if (style === "default" && QUICK.includes(mutant)) continue;
  // A false answer of one read does not disturb the case of another.
  const canShare =
    /^answer\.(true|filter|refuses)/.test(CAUGHT_BY[mutant][0]) &&
    parts.touches?.every((name) => OPERATIONS[name].isRead);
  const touches = canShare ? parts.touches : Object.keys(OPERATIONS);
  const run = RUNS.find((each) => each.style === style && !touches.some((name) => each.touches.includes(name)));
  if (run) Object.assign(run, { mutants: [...run.mutants, mutant], touches: [...run.touches, ...touches] });
  else RUNS.push({ mutants: [mutant], style, touches });
}
test.concurrent.for(RUNS.map(({ mutants, style }) => [mutants.join(" and "), style, mutants]))(
  "%s fails in the %s style",
  ([, style, mutants], context) => expectCaught(mutants, style, context),
);

test("a server that is never ready passes nothing, and no baseline changes that", async () => {
  const accepting = ["--start-timeout", "3", "--baseline", "b.yaml", "--update-baseline"];
  const { exitCode, cases } = await answersOf(inMemory("never-ready"), accepting);
  expect(exitCode).toBe(3);
  expect(cases).toMatchObject([
    { id: "answers/witness", status: "inconclusive", reason: expect.stringContaining("not analysed yet") },
  ]);
});

test.concurrent.for(Object.keys(VARIATIONS))("a correct server passes as %s", async (name, context) => {
  const groups = VARIATIONS[name].parts.touches?.map((each) => OPERATIONS[each].route.replace(/\..*/, ""));
  const { exitCode, all } = await answersOf(
    groups ? narrowedTo(inMemory(name), ...groups) : inMemory(name),
    [],
    context,
  );
  expect(exitCode, all).toBe(0);
});

test("a rename that hits another function is shown by what the listing has lost and gained", async () => {
  const { all } = await answersOf(narrowedTo(inMemory("rename-rounds-up")), ["--grep", "tools/rename_function"]);
  expect(all).toMatch(/it lost name: spare_helper, and gained name: ComputeMarked\d+/);
  expect(all).toMatch(/Listed tools called: \d+ of \d+ \(\d+ with success\)/);
});

test("a call is made again for as long as the server says that a task is at work", async () => {
  const id = "answers/tools/add_function_tag";
  const { project, cases } = await answersOf(narrowedTo(inMemory("task-at-work")), ["--grep", id]);
  const { status, log } = cases.find((each) => each.id === id);
  expect(status).toBe("pass");
  const refusals = project.read(`.ghidra-harness/${log}`).match(/^.*Task 7 is still running.*$/gm);
  const [first, , third] = refusals.map((line) => JSON.parse(line).ms);
  expect(third - first).toBeGreaterThan(400);
});

test.for([
  ["writes-unseen", "sequence", "untested", "no read shows"],
  ["writes-unseen", "two-programs", "untested", "no write to the first program"],
  ["serves-only-current", "two-programs", "untested", "is not the current program"],
  ["edits-only-current", "two-programs", "untested", "no write to the first program"],
  ["names-only-in-some", "two-programs", "untested", "names the first program"],
  ["names-no-program", "two-programs", "skip", "no call names a program"],
])("on %s, answers/%s has shown nothing and does not pass", async ([server, name, status, reason], context) => {
  const { cases, failures } = await answersOf(
    server === "writes-unseen" ? inMemory(server) : narrowedTo(inMemory(server)),
    ["--grep", `answers/${name}`],
    context,
  );
  expect(cases.find(({ id }) => id === `answers/${name}`)).toMatchObject({
    status,
    reason: expect.stringContaining(reason),
  });
  expect(failures).toEqual([]);
});

describe("init and then run", () => {
  test.each([
    ["is started with the fixture", [...inMemory(), BINARY]],
    ["opens files through a tool", inMemory(undefined, "prose")],
  ])("gates a server that %s", async (_, server) => {
    const project = workspace();
    const init = await project.cli("init", "--", ...server);
    expect(init.exitCode, init.all).toBe(0);
    const roles = Object.values(parse(project.read("ghidra-target.yaml")).answers.tools).map(({ role }) => role);
    expect(roles).toEqual(
      expect.arrayContaining(["open", "functions", "decompile", "rename-function", "save", "close"]),
    );
    const run = await project.cli("run");
    expect(run.exitCode, run.all).toBe(0);
    expect(project.results().tools).toMatchObject({ listed: 40, shown: { success: 40 } });
  });

  test.each([
    ["none", []],
    ["needs-progress-token", ["answer.works"]],
    ["no-transaction", ["answer.works"]],
    ["null-decompile", ["answer.works"]],
    ["write-lost", ["write.read-back"]],
    ["big-id", ["result.precision"]],
    ["lying-hint", ["state.unchanged"]],
    ["params-crash", ["server.survives"]],
    ["pool-deadlock", ["rpc.answered"]],
  ])("on a program of the server's own, the defect %s gives %j", async (bug, checks) => {
    // A hang costs a whole deadline each time.
    const hurry = bug === "pool-deadlock" ? ["--step-timeout", "3"] : [];
    const project = workspace();
    const init = await project.cli("init", "--env", `BUG=${hurry[0] ? "none" : bug}`, "--", ...SMALL);
    expect(init.exitCode, init.all).toBe(0);
    const run = await project.cli("run", "--env", `BUG=${bug}`, ...hurry);
    expect([...new Set(failuresOf(project))], run.all).toEqual(checks);
    expect(run.exitCode).toBe(checks.length);
    expect(run.all).toContain("not the fixture");
  });

  test("a correction stays, and a written call that fails is the server's failure", async () => {
    const project = workspace();
    await project.cli("init", "--", ...narrowedTo(inMemory(), "overview"));
    const corrected = project
      .read("ghidra-target.yaml")
      .replace(/ {4}list_imports:.*/, "    list_imports: { skip: Not now. } # mine")
      .concat("    add_function_tag: { args: { function: nowhere, tag: a } }\n");
    project.write("ghidra-target.yaml", corrected.replace(/ {4}get_callers:.*\n/, ""));
    expect((await project.cli("init")).exitCode).toBe(0);
    expect(project.read("ghidra-target.yaml")).toMatch(/skip: Not now. } # mine[\s\S]*get_callers: \{ role: callers/);
    await project.cli("run", "--suite", "answers");
    expect(project.statuses()).toMatchObject({
      "answers/tools/list_imports": "skip",
      "answers/tools/add_function_tag": "fail",
    });
  });

  test.each([
    ["nosuch: { role: functions }", "nosuch"],
    [`list_functions: { role: functions, args: { filter: "\${fliter}" } }`, "fliter"],
  ])("the binding %s is a mistake, and nothing passes", async (binding, named) => {
    const project = workspace({ "t.yaml": `name: t\nextends: generic\nanswers:\n  tools:\n    ${binding}\n` });
    const { exitCode, all } = await project.cli("run", "--target", "t.yaml", "--suite", "answers", "--", ...inMemory());
    expect(exitCode, all).toBe(3);
    expect(project.results().cases).toMatchObject([{ status: "inconclusive", reason: expect.stringContaining(named) }]);
  });

  test("GHIDRA_INSTALL_DIR reaches the server", async () => {
    const project = workspace();
    const server = ["sh", "-c", '[ "$GHIDRA_INSTALL_DIR" = /opt/ghidra ] && exec "$@"', "sh", ...inMemory()];
    const args = ["run", "--target", "generic", "--grep", "catalog/starts", "--", ...server];
    expect((await project.start(args, { GHIDRA_INSTALL_DIR: "/opt/ghidra" })).exitCode).toBe(0);
  });
});

test("a failing sequence is cut down to a case that fails by itself, and passes on a sound server", async () => {
  const { project } = await answersOf(narrowedTo(inMemory("delete-tagged-throws")), ["--grep", "delete_function"]);
  project.write("cut.yaml", project.read(".ghidra-harness/shrunk/answers-tools-delete_function.yaml"));
  const [{ steps }] = parse(project.read("cut.yaml")).cases;
  expect(steps.map(({ call }) => call)).toEqual(["add_function_tag", "add_function_tag", "delete_function"]);
  const again = (mutant) => project.cli("run", "--target", "generic", "--cases", "cut.yaml", "--", ...inMemory(mutant));
  expect((await again("delete-tagged-throws")).exitCode).toBe(1);
  expect((await again()).exitCode).toBe(0);
});

test("one case runs again by its id, and a saved run is judged alike", async () => {
  const { project, cases } = await answersOf(narrowedTo(inMemory("read-writes"), "overview"), [
    "--grep",
    "answers/tools/count_functions",
  ]);
  expect(cases.map(({ id, status }) => `${id} ${status}`)).toEqual([
    "answers/witness pass",
    "answers/tools/count_functions fail",
  ]);
  expect((await project.cli("judge", ".ghidra-harness")).exitCode).toBe(1);
});

test.for(["answers/tools/misspelt", "misspelt", "round-trip/name", "answers/cancel@http"])(
  "--grep %s matches nothing, and nothing passes beside it",
  async (text, context) => {
    const greps = ["--grep", "answers/cancel", "--grep", text];
    const run = ["run", "--target", "generic", "--suite", "answers", ...greps, "--", ...inMemory()];
    expect(await workspace({}, context).cli(...run)).toMatchObject({
      exitCode: 3,
      all: expect.stringContaining(`--grep ${text}: no`),
    });
  },
);

test("a server that does one thing at a time gets its cancellation after it has answered", async () => {
  const project = workspace();
  await project.cli(
    "run",
    "--target",
    "generic",
    "--suite",
    "answers",
    "--grep",
    "answers/cancel",
    "--",
    ...inMemory(),
  );
  const lines = project.read(`.ghidra-harness/${project.results().cases[0].log}`).trim().split("\n");
  const events = lines.map((line) => JSON.parse(line));
  const cancel = events.find(({ message }) => message?.method === "notifications/cancelled");
  const call = events.find(({ message }) => message?.id === cancel.message.params.requestId);
  expect(events.slice(call.seq, cancel.seq).map(({ from }) => from)).toContain("server");
});

test("a baseline accepts one defect and no other, and goes stale with a tool that is gone", async () => {
  const project = workspace();
  const run = (mutant, style, ...args) =>
    project.cli(
      "run",
      "--target",
      "generic",
      "--suite",
      "answers",
      "--baseline",
      "b.yaml",
      ...args,
      "--",
      ...narrowedTo(inMemory(mutant, style), "comments"),
    );
  await run("comment-lost", "default", "--update-baseline");
  expect((await run("comment-lost")).exitCode).toBe(0);
  expect((await run("comment-lost", "default", "--grep", "set_comment")).exitCode).toBe(0);
  expect((await run("writes-need-transaction", "default", "--grep", "set_comment")).exitCode).toBe(1);
  expect((await run(undefined, "prose")).all).toMatch(/answers\/tools\/set_comment.*no case has this id/);
});

describe("outside a sandbox", () => {
  const calledIn = (project) => [...new Set(project.read("kept/calls.txt").trim().split("\n"))].sort();
  const READS = ["decompile_function", "get_comment", "list_functions", "list_variables"];
  const ALLOWED = ["--allow-writes", "--allow-destructive"];

  test.each([[["--no-namespaces"]], [["--no-namespaces", ...ALLOWED]], [["--writable", "kept"]]])(
    "with %j, a program that is not the fixture gets only sure reads",
    async (flags) => {
      const project = workspace();
      mkdirSync(project.at("kept"));
      const env = ["--env", "BUG=lying-hint", "--env", `CALLS=${project.at("kept/calls.txt")}`];
      await project.cli("run", "--target", "generic", "--suite", "answers", ...flags, ...env, "--", ...SMALL);
      expect(calledIn(project)).toEqual(READS);
    },
  );

  test("so does a server that already runs, in init too", async () => {
    const project = workspace();
    mkdirSync(project.at("kept"));
    const server = execa(SMALL[0], [SMALL[1], "--http"], {
      env: { CALLS: project.at("kept/calls.txt") },
      reject: false,
    });
    onTestFinished(() => server.kill());
    const url = String(await once(server.stdout, "data")).trim();
    expect((await project.cli("init", "--url", url)).exitCode).toBe(0);
    expect(existsSync(project.at("ghidra-target.yaml"))).toBe(true);
    await project.cli("run", "--suite", "answers", ...ALLOWED);
    expect(project.statuses()).toMatchObject({
      "answers/tools/get_comment@http": "pass",
      "answers/tools/set_comment@http": "skip",
    });
    expect(calledIn(project)).toEqual(READS);
  });

  test("with --allow-writes the fixture gets the writes that can be undone, and nothing else", async () => {
    // Through a shell it is not known for one of the harness's own servers.
    const server = ["sh", "-c", 'exec "$@"', "sh", ...inMemory(), BINARY];
    const { project, exitCode, all } = await answersOf(server, ["--no-namespaces", "--allow-writes"]);
    expect(exitCode, all).toBe(0);
    expect(project.statuses()).toMatchObject({
      "answers/tools/rename_function": "pass",
      "answers/tools/delete_function": "skip",
      "answers/tools/save_program": "skip",
      "answers/sequence": "skip",
    });
  });
});

describe("with --plugin", () => {
  const PLUGIN = `
    import { readFileSync } from "node:fs";
    import { createServer } from "node:http";
    const [file, port] = process.argv.slice(2);
    const names = readFileSync(file, "latin1").match(/_start|(ledger|spare)_(row_\\d+|slot_\\d+|begin|tally|weigh|tangle|helper|caller)/g);
    createServer((_, response) => response.end([...new Set(names)].slice(0, -Number(process.env.LOSES) || undefined).join("\\n")))
      .listen(Number(port), "127.0.0.1");`;
  const run = async (plugin, ...args) => {
    const project = workspace({ "plugin.mjs": PLUGIN });
    const flags = ["--suite", "answers", "--grep", "answers/tools/list_functions", "--plugin", plugin];
    return { project, ...(await project.cli("run", "--target", "t.yaml", ...flags, ...args, ...BRIDGE_IN(project))) };
  };
  const BRIDGE_IN = (project) => {
    project.write(
      "t.yaml",
      "name: t\nextends: http\ncontract: c.yaml\ntools: { list_functions: { route: /functions } }\n",
    );
    const functions = { get: { responses: { 200: { description: "" } } } };
    project.write(
      "c.yaml",
      JSON.stringify({ openapi: "3.1.0", info: { title: "a", version: "1" }, paths: { "/functions": functions } }),
    );
    project.write(
      "bridge.mjs",
      `for await (const chunk of process.stdin) for (const line of String(chunk).trim().split("\\n")) {
        const { id, method } = JSON.parse(line);
        const result =
          method === "tools/call" ? { content: [{ type: "text", text: await (await fetch(process.argv[2] + "/functions")).text() }] }
          : method === "tools/list" ? { tools: [{ name: "list_functions", inputSchema: { type: "object" } }] }
          : { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } };
        if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
      }`,
    );
    return ["--", NODE, "bridge.mjs", `\${url}`];
  };
  const STARTS = `'${NODE}' plugin.mjs ${BINARY} \${port}`;

  test("a bridge is held to what its real plugin answers", async () => {
    expect((await run(STARTS)).exitCode).toBe(0);
    const { project, exitCode } = await run(STARTS, "--env", "LOSES=1");
    expect([exitCode, failuresOf(project)]).toEqual([1, ["answer.true"]]);
  });

  test("a plugin that does not start is named, with its last words and without its secret", async () => {
    const { project, exitCode, all } = await run(`'${NODE}' missing.mjs --token Zk29fQpw81Lmx7Tq`);
    expect(exitCode).toBe(1);
    expect(all).toMatch(/its plugin ended with status 1[\s\S]*missing\.mjs/);
    expect(all + project.read(".ghidra-harness/run.json") + project.read(".ghidra-harness/results.json")).not.toContain(
      "Zk29fQpw81Lmx7Tq",
    );
  });
});
