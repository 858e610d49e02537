import { describe, expect, test } from "vitest";
import { showsItsChecks } from "../../e2e/shown.testkit.ts";
import { CHECKS } from "../checks/all.ts";
import { staleAgentEntries } from "../policy/baseline.ts";
import { CONNECTION, call, judgeLog, list, MANIFEST, mcp, plugin } from "../session.testkit.ts";

const ID = "agents/codex/stdio/example";
const READ = { address: "0x40114a" };
const write = (old_name) => ({ old_name, new_name: "parse" });
const CASE = {
  id: ID,
  agent: { name: "codex" },
  steps: [
    {
      script: [
        { call: "/get_function_by_address", args: READ, keep: { name: "FUN_\\w+" } },
        { call: "/rename_function", args: write("{{name}}") },
      ],
    },
  ],
  expect: { requests: [{ route: "/rename_function", body: write("FUN_1") }] },
};
const REPORT = {
  agent: "codex",
  version: "1.2.3",
  end: { how: "exited", code: 0, signal: null },
  seconds: 1,
  model: [{ kind: "finished", conversation: "main" }],
  stdout: "Renamed it.",
  stderr: "",
};

const both = () => list("get_function_by_address", "rename_function");
const read = (args = READ, shown = "FUN_1") =>
  call("get_function_by_address", args, shown, plugin("/get_function_by_address", args, "FUN_1"));
const rename = (name = "FUN_1", sent = plugin("/rename_function", write(name), "ok")) =>
  call("rename_function", write(name), "ok", sent);
const refusedWith = (status) => {
  const [asked] = call("rename_function", write("FUN_1"));
  return [asked, { kind: "http", ...CONNECTION, method: "POST", rpcId: asked.message.id, status }];
};
const load = () => call("load_tool_group", {}, "loaded");
const notice = mcp("server", { method: "notifications/tools/list_changed" });
const sound = () => [both(), read(), rename()];

function judge(parts, { report, testCase, agentBaseline } = {}) {
  const options = { manifest: { agentBaseline }, agent: { ...REPORT, ...report }, before: [] };
  return judgeLog({ ...CASE, ...testCase }, [parts.flat()], options);
}
const checksOf = ({ status, findings }) => [
  status,
  ...findings.flatMap(({ check, followsFrom }) => (followsFrom ? [] : check)),
];

test("a sound log passes, and records the agent's version", () => {
  expect(judge(sound())).toMatchObject({ status: "pass", findings: [], agent: { name: "codex", version: "1.2.3" } });
});

test("a call that is sent again after a 404 ran only once", () => {
  expect(checksOf(judge([both(), read(), refusedWith(404), rename()]))).toEqual(["pass"]);
});

describe("where the target connects by a tool that the script calls too", () => {
  const manifest = { target: { ...MANIFEST.target, connect: [{ call: "get_function_by_address", args: READ }] } };
  const testCase = { ...CASE, expect: { order: ["/get_function_by_address", "/rename_function"] } };
  const spawn = { kind: "spawn", process: 1 };
  const judged = (parts, before = []) =>
    checksOf(judgeLog(testCase, [parts.flat()], { manifest, agent: REPORT, before }));
  const opening = () => [read(), read()];

  test("the calls that connect are not taken for the script's, whenever the server was started", () => {
    expect(judged([spawn, both(), ...opening(), read(), rename()])).toEqual(["pass"]);
    expect(judged([both(), ...opening(), read(), rename()], [spawn])).toEqual(["pass"]);
    expect(judged([spawn, both(), read(), rename()])).toEqual(["pass"]);
  });

  test("their requests do not stand in for one that the script's call lacks", () => {
    const unsent = call("get_function_by_address", READ, "FUN_1");
    const other = () =>
      call("get_function_by_address", READ, "FUN_0", plugin("/get_function_by_address", READ, "FUN_0"));
    expect(judged([spawn, both(), other(), other(), unsent, rename()])).toEqual(["fail", "request.arrives"]);
  });

  test("a cache may repeat their answer", () => {
    const cached = call("get_function_by_address", READ, "FUN_1");
    expect(judged([spawn, both(), ...opening(), cached, rename()])).toEqual(["pass"]);
  });
});

const killed = { testCase: { agent: { name: "codex", killServerAt: "/get_function_by_address" } } };
const leftOut = {
  testCase: { steps: [{ script: [{ offered: "every-tool" }] }], expect: undefined },
  report: { model: [{ kind: "not-offered", conversation: "main", tool: "rename_function" }, ...REPORT.model] },
};
const DEFECTS = [
  ["agent.offers", [both()], leftOut],
  ["agent.calls", [both(), read()]],
  ["agent.calls-once", [...sound(), rename()]],
  ["agent.keeps-arguments", [both(), read({ ...READ, program: "other" }), rename()]],
  ["agent.shows-result", [both(), read(), rename("NOT_SHOWN")]],
  ["agent.lists-again", [list("get_function_by_address"), load(), notice, read()]],
  ["agent.reconnects", [both(), read(), refusedWith(404)], killed],
  ["http.accepts", [both(), read(), refusedWith(400)], killed],
  ["list-changed.sent", [list("get_function_by_address"), load(), read()]],
  ["tool.listed", [list("get_function_by_address"), load(), notice, list("get_function_by_address"), read()]],
  ["request.arrives", [both(), read(), rename("FUN_1", [])]],
  ["request.once", [...sound(), plugin("/rename_function", write("FUN_1"), "ok")]],
  ["argument.intact", [both(), read(), rename("FUN_1", plugin("/rename_function", write("fun_1"), "ok"))]],
  ["result.intact", [both(), read(READ, "FUN"), rename("NOT_SHOWN")], { testCase: { expect: undefined } }],
  ["rpc.answered", [both(), read(), call("rename_function", write("FUN_1"))]],
];

test("an offer of every tool passes only if the server has listed one", () => {
  const { testCase } = leftOut;
  expect([both(), list()].map((listing) => judge([listing], { testCase }).status)).toEqual(["pass", "inconclusive"]);
});

describe("a defective log fails, whatever the agent says", () => {
  test.each(DEFECTS)("%s", (check, parts, options) => {
    expect(checksOf(judge(parts, options))).toEqual(["fail", check]);
  });

  test("and each check of an agent has one", () => {
    const ofAgents = [...CHECKS.keys()].filter((check) => check.startsWith("agent."));
    expect(DEFECTS.map(([check]) => check)).toEqual(expect.arrayContaining(ofAgents));
  });
});

const breach = (about) => ({
  kind: "breach",
  rule: "r",
  refused: true,
  about,
  message: "The API wants less",
  tools: [],
});
const crashed = { end: { how: "exited", code: 1, signal: null }, stderr: "first\nout of memory\n" };

test.each([
  ["not started: no such file", sound(), { end: { how: "not-started", reason: "no such file" } }],
  ["stopped: it hung", sound(), { end: { how: "stopped", reason: "it hung" } }],
  ["exited with status 1 (first | out of memory)", sound(), crashed],
  ["killed by SIGSEGV", sound(), { end: { how: "exited", code: null, signal: "SIGSEGV" } }],
  ["did not finish the script", sound(), { model: [{ kind: "finished", conversation: "sub-agent-1" }] }],
  ["two requests", sound(), { model: [...REPORT.model, { kind: "unexpected", message: "two requests" }] }],
  ["The API wants less", sound(), { model: [...REPORT.model, breach("history")] }],
  ["never loaded the server", [], {}],
  ["never loaded the server", [], { model: [breach("tools")] }],
  ["no call from codex reached the server", [both()], {}],
])("is inconclusive: %s", (reason, parts, report) => {
  expect(judge(parts, { report })).toMatchObject({ status: "inconclusive", reason: expect.stringContaining(reason) });
});

test("a catalog that the API refuses fails by its missing calls, and the refusal says why", () => {
  const { status, findings } = judge([both()], { report: { ...crashed, model: [breach("tools")] } });
  expect([status, findings]).toMatchObject(["fail", [{ check: "agent.calls", received: "none. The API wants less" }]]);
});

describe("an agent's baseline", () => {
  const known = [{ case: ID, check: "agent.shows-result", tools: ["rename_function"], reason: "It cuts results." }];
  const agentBaseline = { known, exact: true };

  test("accepts the agent's shortcoming, but not a defect of the server in the same run", () => {
    expect(judge([both(), read(), rename("NOT_SHOWN")], { agentBaseline }).status).toBe("known");
    expect(judge([both(), read(), rename("NOT_SHOWN", [])], { agentBaseline }).status).toBe("fail");
  });

  test("goes stale when the shortcoming is gone, on the server where it was measured", () => {
    const results = [judge(sound(), { agentBaseline })];
    expect(staleAgentEntries({ agentBaseline }, results)).toMatchObject([{ case: ID }]);
    expect(staleAgentEntries({ agentBaseline: { known, exact: false } }, results)).toEqual([]);
  });
});

showsItsChecks(import.meta.url);
