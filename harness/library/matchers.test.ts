import { expect, test } from "vitest";
import { workspace } from "../e2e/workspace.testkit.ts";
import { readCallLog, startFakeGhidra } from "./index.ts";
import "./vitest.ts";

const rename = (more = {}, query = "") => [`/rename_function${query}`, { old_name: "a", new_name: "b", ...more }];
const READ = ["/list_strings?limit=5"];
const MISPLACED = rename({ program: "other.elf" });

async function logOf(calls, options) {
  await using ghidra = await startFakeGhidra(options);
  for (const [target, body] of calls) {
    await fetch(ghidra.url + target, body && { method: "POST", body: JSON.stringify(body) });
  }
  return ghidra.log;
}

/** Whether the assertion passes as it is, and with `.not`. */
function verdicts(log, matcher, ...args) {
  return [expect(log), expect(log).not].map((assertion) => {
    try {
      assertion[matcher](...args);
      return true;
    } catch {
      return false;
    }
  });
}

const [PRESENT, ABSENT, NEITHER] = [
  [true, false],
  [false, true],
  [false, false],
];

test.each([
  ["one request", [rename()], {}, PRESENT],
  ["its values", [rename({}, "?program=x")], { query: { program: "x" }, body: { new_name: "b" } }, PRESENT],
  ["one of two", [rename(), rename({ new_name: "c" })], { body: { new_name: "c" } }, PRESENT],
  ["another spelling", [rename({}, "?dry_run=True")], { query: { dry_run: true } }, PRESENT],
  ["an asymmetric matcher", [rename()], { body: { new_name: expect.stringMatching(/^b/) } }, PRESENT],
  ["an unmet asymmetric matcher", [rename()], { body: { new_name: expect.stringMatching(/^c/) } }, ABSENT],
  ["another value", [rename()], { body: { new_name: "c" } }, ABSENT],
  ["a lost value", [rename()], { query: { program: "x" } }, ABSENT],
  ["another call", [READ], {}, ABSENT],
  ["a repeat", [rename(), rename()], {}, NEITHER],
  ["an empty log", [], {}, NEITHER],
  ["discovery alone", [["/mcp/schema"], ["/check_connection"]], {}, NEITHER],
  ["another call that was refused", [["/list_strings?limit=2.0"]], {}, NEITHER],
  ["a refused request", [READ, MISPLACED], { query: { program: "other.elf" } }, NEITHER],
  ["a refused repeat", [rename(), MISPLACED], {}, NEITHER],
  ["a misspelt parameter", [rename()], { body: { newname: "b" } }, NEITHER],
  ["a parameter in the wrong place", [READ], { body: { program: "x" } }, NEITHER],
  ["a misspelt key", [rename()], { bdoy: { new_name: "c" } }, NEITHER],
  ["times", [rename(), rename()], { times: 2 }, PRESENT],
  ["too few times", [rename()], { times: 2 }, NEITHER],
  ["zero times with a control", [READ], { times: 0 }, PRESENT],
  ["zero times with none", [["/mcp/schema"]], { times: 0 }, NEITHER],
])("toHaveRequest on %s", async (_, calls, expected, outcome) => {
  expect(verdicts(await logOf(calls), "toHaveRequest", "/rename_function", expected)).toEqual(outcome);
});

test.each([
  ["valid requests", [READ, rename()], {}, PRESENT],
  ["a probe for another server's route", [["/mcp/instance_info"], READ], { server: "headless" }, PRESENT],
  ["a refused request", [READ, MISPLACED], {}, ABSENT],
  ["a violation that was let through", [MISPLACED], { lenient: true }, ABSENT],
  ["discovery without the token", [["/mcp/schema"]], { token: "made-up" }, ABSENT],
  ["an empty log", [], {}, NEITHER],
])("toFollowContract on %s", async (_, calls, options, outcome) => {
  expect(verdicts(await logOf(calls, options), "toFollowContract")).toEqual(outcome);
});

test("a failure shows the requests and what is wrong with each, as inert text", async () => {
  const log = await logOf([rename({ new_name: "b\u202e" }), ["/list_strings?limit=2.0"]]);
  expect(() => expect(log).toHaveRequest("/rename_function", { body: { new_name: "c" } })).toThrow(
    [
      "Expected 1 request to /rename_function with these values, but none arrived.",
      '  1: server → plugin ghidra  POST /rename_function {"old_name":"a","new_name":"b\\u202e"}',
      '       expected new_name in the body: "c"; received new_name in the body: "b\\u202e"',
    ].join("\n"),
  );
  expect(() => expect(log).toFollowContract()).toThrow(
    /1 of 2 did not.\n {2}3: .*\n +\[misread-value\] limit is "2.0"/,
  );
  expect(() => expect(log).not.toHaveRequest("/save_programm")).toThrow("the contract has no route /save_programm");
});

test("a part of a log is a log, and nothing else is", async () => {
  const log = await logOf([rename(), READ]);
  expect(log.slice(2)).not.toHaveRequest("/rename_function");
  for (const other of [undefined, { log }, [{ kind: "request" }]]) {
    expect(() => expect(other).not.toHaveRequest("/rename_function")).toThrow("give expect() a fake's .log");
  }
});

test("a run's log is read with its contract, and not if it is cut short", async () => {
  const project = workspace();
  await project.cli("run", "--suite", "routing", "--server", "gui", "--grep", "routing/save_program");
  const [{ log: file }] = project.results().cases;
  const path = `.ghidra-harness/${file}`;
  const log = await readCallLog(project.at(path));
  expect(log).toHaveRequest("/save_program", { times: 2 });
  expect(log).not.toHaveRequest("/rename_function");

  project.write(path, project.read(path).replace(/.*\n$/, ""));
  await expect(readCallLog(project.at(path))).rejects.toThrow("is cut short");
});
