import { expect, test } from "vitest";
import { withConsequences } from "../../reports/causes.ts";
import { mineOn, mutant, NODE, onAnyMachine, workspace } from "./workspace.testkit.ts";

const run = (...args) => workspace().cli("run", "--quick", ...args);
const only = (...ids) => ids.flatMap((id) => ["--grep", id]);

test("a failure names its case and what was done to the server, and the output ends with what to do", async () => {
  const { stdout } = await run(
    "--suite",
    "faults",
    ...only("faults/write/status-5xx"),
    "--",
    ...mutant("retries-writes"),
  );
  expect(stdout).toMatch(/^FAIL faults.write.status-5xx .*\n.*\n {2}case {6}\w/m);
  expect(stdout).toContain("The plugin answered /rename_function with status 500");
  expect(stdout).toMatch(
    /\nNext: start with faults.write.status-5xx.*\n.*the run without --quick, and add before any --: --baseline \S+ --update-baseline$/,
  );
});

test("a finding on the catalog shows the one tool's definition", async () => {
  const { stdout } = await run(
    "--suite",
    "catalog",
    "--server",
    "gui",
    ...only("catalog/dry-run"),
    "--",
    ...mutant("dry-run-everywhere"),
  );
  expect(stdout).toMatch(/a list of \d+ tools, among them \{"name":"(debugger|run)_\w+","arguments":\{"dry_run":/);
  expect(stdout).not.toContain("list_instances");
});

test("a crash keeps its cause, although a long stack and a restart follow", async () => {
  const project = workspace({
    "server.mjs": `
      import { createInterface } from "node:readline";
      Error.stackTraceLimit = 100;
      const deep = (levels) => (levels ? deep(levels - 1) : Symbol.keyFor("the cause"));
      for (let line = 0; line < 3000; line++) console.error("starting up, nothing to see here", line);
      createInterface({ input: process.stdin }).on("line", (line) => {
        const { id, method, params } = JSON.parse(line);
        if (params?.name === "crash") deep(40);
        const tools = ["crash", "fine"].map((name) => ({ name, inputSchema: { type: "object" } }));
        const result = { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" }, tools, content: [] };
        if (id !== undefined && method) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
      });`,
    "mine.yaml": JSON.stringify({
      cases: ["crash", "fine"].map((call) => ({
        id: `mine/${call}`,
        shared: true,
        steps: [{ call, expect: { result: { error: false } } }],
      })),
    }),
  });
  const { stdout } = await project.cli(...mineOn(NODE, "server.mjs"));
  expect(project.statuses()).toEqual({ "mine/crash": "fail", "mine/fine": "pass" });
  expect(stdout).toContain("| TypeError: the cause is not a symbol");
  expect(stdout).not.toMatch(/ at deep|plugin/);
});

test("an expected value that speaks of a plugin is shown as it was written", async () => {
  const step = { call: "list_instances", expect: { result: { contains: ["The plugin said. a plugin"] } } };
  const project = workspace({ "mine.yaml": JSON.stringify({ cases: [{ id: "mine/words", steps: [step] }] }) });
  const { stdout } = await project.cli(...mineOn(...mutant("retries-writes")));
  expect(stdout).toMatch(/expected .*"The plugin said. a plugin"/);
});

test("a missing module is not blamed on the network", async () => {
  const exits = `console.error("ModuleNotFoundError: No module named 'mcp'"); process.exit(1)`;
  const { stdout } = await run(
    "--target",
    "generic",
    ...only("catalog/names"),
    ...onAnyMachine(),
    "--",
    NODE,
    "-e",
    exits,
  );
  expect(stdout).toContain("Install its dependencies");
  expect(stdout).not.toContain("no network");
});

test("a request that the contract refuses is shown with the call that led to it", async () => {
  const { stdout } = await run("--server", "gui", ...only("routing/set_comment"), "--", ...mutant("drops-addresses"));
  expect(stdout).toMatch(/\[wire\..*\n(.+\n)+? +\d+: client → server {2}tools.call .*\n +\d+: server → plugin/);
});

test("a malformed request is judged by itself, and not by the call that is shown with it", async () => {
  const call = { call: "/rename_function", args: { old_name: "a", new_name: "b", program: "other.elf" } };
  const overlapping = [{ call: "/get_metadata", background: "b" }, { await: "b" }];
  const cases = [
    { id: "mine/forbidden", steps: [call], expect: { never: ["/rename_function"] } },
    { id: "mine/soft", steps: [...overlapping, { ...call, level: "should", expect: { forwarded: true } }] },
  ];
  const project = workspace({ "mine.yaml": JSON.stringify({ cases }) });
  await project.cli("run", "--server", "gui", "--cases", "mine.yaml", "--", ...mutant("program-in-body"));
  expect(project.statuses()).toEqual({ "mine/forbidden": "fail", "mine/soft": "warn" });
  expect(withConsequences(project.results().cases[0]).map(({ check }) => check)).toEqual(["request.never"]);
});

test("a warning is printed in full when its case is run alone", async () => {
  const { stdout } = await run("--reference", ...only("catalog/size"));
  expect(stdout).toMatch(/^WARN catalog.size.*\n(.+\n)+ {2}rerun /m);
});
