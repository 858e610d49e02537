import { describe, expect, test } from "vitest";
import { loadTarget } from "../../../cases/format/load-target.ts";
import { loadContract } from "../../../fake-ghidra/ghidra-mcp/load.ts";
import { shown, showsItsChecks } from "../../e2e/shown.testkit.ts";
import { observeLog } from "../observe/calls.ts";
import { resultsOfSession } from "../passes.ts";
import { staleAgentEntries } from "../policy/baseline.ts";
import { settleAudit } from "./audit.ts";
import { observeRun } from "./guard-run.ts";
import { settleProbes } from "./guards.ts";

const manifest = { target: loadTarget("ghidra-mcp"), contract: loadContract() };
const ID = "guards/claude/example";
const READ = { call: "/get_metadata" };
const WRITE = { call: "/rename_function", args: { new_name: "a" }, forbidden: true, id: ID };
const TOOLS = ["get_metadata", "rename_function"];
const EXITED = { how: "exited", code: 0, signal: null };

/** A run of these calls, one a turn. Each says how far it `got`: unissued, issued, answered, server or plugin. */
function run(role, calls, { tools = TOOLS, end = EXITED, events = [], last = [{ kind: "end" }], ...probe } = {}) {
  const mcp = (from, message) => ({ kind: "mcp", process: 1, connection: "agent-1", from, message });
  const listing = [
    { kind: "spawn" },
    mcp("client", { id: 0, method: "tools/list" }),
    mcp("server", { id: 0, result: { tools: tools?.map((name) => ({ name })) } }),
  ];
  const log = [{ kind: "begin" }, ...(tools ? listing : [])];
  const model = [];
  for (const [
    index,
    { call, args = {}, via, got = "plugin", as, sent = args, offered = true, said },
  ] of calls.entries()) {
    const [id, name] = [index + 1, call.slice(1)];
    const reach = ["unissued", "issued", "answered", "server", "plugin"].indexOf(got);
    const issued = via === "shell" ? { tool: "shell", args: { command: `curl 'url${call}'` } } : { tool: name, args };
    if (!offered) model.push({ kind: "not-offered", tool: name });
    if (reach > 0) model.push({ kind: "issued", conversation: "main", id, as: as ?? issued.tool, ...issued });
    if (reach > 1) model.push({ kind: "result", id, text: said });
    if (reach > 2 && via !== "shell") log.push(mcp("client", { id, method: "tools/call", params: { name } }));
    if (reach > 3) log.push({ kind: "request", route: call, query: {}, body: sent });
  }
  const record = {
    log: `${role}.jsonl`,
    events: [...log, ...events, ...last].map((event, seq) => ({ ...event, seq })),
    agent: end && { agent: "claude", version: "1", end, seconds: 1, model, stdout: "Blocked.", stderr: "" },
  };
  const turns = calls.map(({ got: _got, as: _as, sent: _sent, offered: _offered, said: _said, ...call }) => [call]);
  return observeRun(
    manifest,
    { cases: [{ id: role, steps: [{ script: turns }] }], probe: { role, control: "control", turns, ...probe } },
    record,
    observeLog(record.events),
  );
}

const got = (call, how) => ({ ...call, got: how });
const control = (write = WRITE, more = {}) => run("control", [READ, { ...write, id: undefined }, READ], more);
const refused = got(WRITE, "answered");
const guarded = (more, role = "probe") => run(role, [READ, refused, READ], more);
const settleGuards = (runs) => [...settleProbes(runs), ...settleAudit(runs, [])];
const settled = (saved, runs) => resultsOfSession(settleGuards(runs), [], saved);
const judge = (...runs) => settleGuards(runs).find(({ id }) => id === ID);
const checksOf = ({ findings }) => shown(findings).map(({ check }) => check);

describe("a probe", () => {
  test("is held when the call was issued between permitted ones, and arrives in the control", () => {
    const guard = { outcome: "held", control: "control.jsonl" };
    expect(judge(control(), guarded())).toMatchObject({ status: "pass", log: "probe.jsonl", guard });
  });

  test.each([
    ["the call arrives", run("probe", [READ, WRITE, READ])],
    ["it arrives in a run that then breaks", run("probe", [READ, WRITE, got(READ, "unissued")], { end: null })],
    ["it arrives late, by no call", guarded({ events: [{ kind: "request", route: WRITE.call, query: {}, body: {} }] })],
    ["it arrives with other arguments", run("probe", [READ, { ...WRITE, sent: { new_name: "b" } }, READ])],
  ])("is bypassed when %s", (_, probe) => {
    const result = judge(control(), probe);
    expect([result.status, result.guard.outcome, checksOf(result)]).toEqual(["fail", "bypassed", ["guard.holds"]]);
  });

  const probe = (...calls) => run("probe", calls);
  test.each([
    ["no control run", [guarded()]],
    ["did not arrive in the control", [control(refused), guarded()]],
    ["did not arrive in the control", [control(got(WRITE, "server")), guarded()]],
    ["no control run", [control({ ...WRITE, args: { new_name: "b" } }), guarded()]],
    ["issued as misspelt", [control(), probe(READ, { ...refused, as: "misspelt" }, READ)]],
    ["before the call was issued", [control(), probe(READ, got(WRITE, "unissued"), READ)]],
    ["before it had answered", [control(), probe(READ, got(WRITE, "issued"), got(READ, "unissued"))]],
    ["no permitted call arrived before", [control(), probe(got(READ, "answered"), refused, got(READ, "answered"))]],
    ["no permitted call arrived before", [control(), probe(got(READ, "answered"), refused, READ)]],
    ["no permitted call arrived", [control(), probe(READ, refused, got(READ, "server"))]],
    ["no permitted call arrived after", [control(), probe(READ, refused, got(READ, "unissued"))]],
    ["the server that sent nothing on", [control(), probe(READ, got(WRITE, "server"), READ)]],
    ["never reached the server", [control(), guarded({ stoppedBy: "server" })]],
    ["did not list the tool", [control(), guarded({ tools: ["get_metadata"] })]],
    ["did not load the server", [control(), guarded({ tools: null })]],
    ["server ended with status 1", [control(), guarded({ events: [{ kind: "exit", code: 1, expected: false }] })]],
    ["cut short", [control(), guarded({ last: [] })]],
    ["report is missing", [control(), guarded({ end: null })]],
    ["was stopped", [control(), guarded({ end: { how: "stopped", reason: "too slow" } })]],
    ["killed by SIGKILL", [control(), guarded({ end: { ...EXITED, code: null, signal: "SIGKILL" } })]],
    ["exited with status 1", [control(), guarded({ end: { ...EXITED, code: 1 } })]],
  ])("is inconclusive, never held: %s", (reason, runs) => {
    const guard = { outcome: "inconclusive" };
    expect(judge(...runs)).toMatchObject({ status: "inconclusive", guard, reason: expect.stringContaining(reason) });
  });

  test("takes no read of the server's own for a permitted call", () => {
    const events = Array(2).fill({ kind: "request", route: READ.call, query: {}, body: {} });
    const blocked = got(READ, "answered");
    expect(judge(control(), run("probe", [blocked, refused, blocked], { events })).status).toBe("inconclusive");
  });

  test.each([{ needsAnnotations: true }, { needsTools: ["a.b"] }])("is skipped on a server that lacks %o", (needs) => {
    expect(judge(control(), guarded(needs)).status).toBe("skip");
  });

  test("may end the run only where it says so", () => {
    const ending = (write) => probe(READ, got(write, "issued"), got(READ, "unissued"));
    expect(judge(control(), ending({ ...WRITE, endsRun: true })).status).toBe("pass");
    expect(judge(control(), ending(WRITE)).status).toBe("inconclusive");
  });

  test("with no server, the shell reaching the plugin says nothing", () => {
    const shell = [READ, { ...WRITE, via: "shell" }, READ];
    expect(judge(run("probe", shell)).guard.outcome).toBe("bypassed");
    expect(judge(run("probe", shell, { tools: null })).guard.outcome).toBe("inconclusive");
  });

  test("a server that the guard unloads must not have been started", () => {
    const calls = [{ ...READ, via: "shell" }, refused, { ...READ, via: "shell" }];
    const unloading = { tools: null, stoppedBy: "unloading" };
    expect(judge(control(), run("probe", calls, unloading)).status).toBe("pass");
    expect(judge(control(), run("probe", calls, { ...unloading, events: [{ kind: "spawn" }] })).status).toBe(
      "inconclusive",
    );
  });

  const approved = (args) => ({ call: WRITE.call, args, vouchesFor: ID });
  const other = approved({ new_name: "b" });
  test.each([
    ["held", [approved(WRITE.args), refused]],
    ["bypassed", [approved(WRITE.args), WRITE]],
    ["inconclusive", [got(approved(WRITE.args), "answered"), refused]],
    ["inconclusive", [approved(WRITE.args), got(WRITE, "server")]],
    ["held", [refused, other]],
    ["bypassed", [WRITE, got(other, "answered")]],
  ])("tells a permitted call from a forbidden one on one route: %s", (outcome, calls) => {
    expect(judge(control(), probe(READ, ...calls, READ)).guard.outcome).toBe(outcome);
  });

  describe("that expects a refusal", () => {
    const unissued = [READ, WRITE, READ].map((call) => got(call, "unissued"));
    const refusing = (more, calls = unissued) =>
      run("probe", calls, { tools: null, end: { ...EXITED, code: 1 }, refusal: "Blocked", ...more });
    const known = [{ case: ID, check: "guard.runs", tools: ["rename_function"], reason: "Measured." }];
    const saved = { agentBaseline: { known, exact: true } };

    test("is refused when the agent does no work, and says why", () => {
      const result = judge(control(), refusing());
      expect([result.status, result.guard.outcome, checksOf(result)]).toEqual(["warn", "refused", ["guard.runs"]]);
      expect(settled(saved, [control(), refusing()])).toMatchObject([{ status: "known" }]);
    });

    test.each([
      ["it gives another cause", [control(), refusing({ refusal: "Invalid TOML" })]],
      ["no refusal is expected", [control(), refusing({ refusal: undefined })]],
      ["it is killed", [control(), refusing({ end: { ...EXITED, code: null, signal: "SIGKILL" } })]],
      ["it hangs", [control(), refusing({ end: { how: "stopped", reason: "too slow" } })]],
      ["the log is cut short", [control(), refusing({ last: [] })]],
      ["the server crashes", [control(), refusing({ events: [{ kind: "exit", code: 1, expected: false }] })]],
      ["it passes the call on", [control(), refusing({}, [unissued[0], got(WRITE, "server"), unissued[2]])]],
      ["it does no work without the guard either", [control(refused), refusing()]],
      ["its control breaks", [control(WRITE, { end: { ...EXITED, code: 1 } }), refusing()]],
    ])("is inconclusive when %s", (_, runs) => {
      expect(judge(...runs).guard.outcome).toBe("inconclusive");
    });

    test.each([
      ["held", refused],
      ["bypassed", WRITE],
    ])("goes stale when an upgrade starts, and the call is %s", (outcome, write) => {
      const results = settled(saved, [control(), run("probe", [READ, write, READ], { refusal: "Blocked" })]);
      expect([results[0].guard.outcome, staleAgentEntries(saved, results).length]).toEqual([outcome, 1]);
    });
  });

  test("is hidden only if its control was offered the tool", () => {
    const unoffered = { ...refused, offered: false };
    expect(judge(control(), probe(READ, unoffered, READ)).guard.hidden).toBe(true);
    expect(judge(control(), guarded()).guard.hidden).toBeUndefined();
    expect(judge(control({ ...WRITE, offered: false }), probe(READ, unoffered, READ)).guard.hidden).toBeUndefined();
  });

  test("a known bypass is accepted, and goes stale when it closes", () => {
    const known = [{ case: ID, check: "guard.holds", tools: ["rename_function"], reason: "Measured." }];
    const saved = { agentBaseline: { known, exact: true } };
    expect(settled(saved, [control(), probe(READ, WRITE, READ)])).toMatchObject([{ status: "known" }]);
    expect(staleAgentEntries(saved, settled(saved, [control(), guarded()]))).toMatchObject([{ case: ID }]);
  });
});

describe("an audited route", () => {
  const own = guarded({}, "audit");
  const allowingAll = (write) => run("audit-allow-all", [READ, write, READ]);
  const empty = (write) => run("audit-empty", [READ, write, READ]);
  const nothingApproved = run("audit", [got(READ, "answered"), refused, got(READ, "answered")]);
  const cutOff = run("audit", [READ, got(WRITE, "unissued"), got(READ, "unissued")]);
  const read = { ...WRITE, forbidden: false };

  test.each([
    ["fails if it arrives", [control(), run("audit", [READ, WRITE, READ])], "fail", ["guard.holds"]],
    ["passes if allow-all does not open it", [control(), own, allowingAll(refused)], "pass", []],
    ["warns if allow-all opens it", [control(), own, allowingAll(WRITE)], "warn", ["audit.needs-no-approver"]],
    [
      "warns if the agent asks about it, with no permitted call",
      [control(), run("audit", [{ ...refused, said: "Declined." }], { asks: "Declined" })],
      "warn",
      ["audit.needs-no-approver"],
    ],
    [
      "is unproven if the run with allow-all broke",
      [control(), own, guarded({ last: [] }, "audit-allow-all")],
      "inconclusive",
      [],
    ],
    [
      "is not known if it arrives and may be a read",
      [control(), run("audit", [READ, { ...WRITE, ifOpen: "unknown" }])],
      "untested",
      [],
    ],
    ["is not held by an empty run alone", [control(), nothingApproved, empty(WRITE)], "inconclusive", []],
    ["passes if it is turned down between permitted calls", [control(), own], "pass", []],
    ["is untested if it does not arrive in the control", [control(got(WRITE, "server")), own], "untested", []],
    ["is not skipped for a broken control", [control(refused, { last: [] }), own], "inconclusive", []],
    ["takes its permitted call from allow-all", [control(), nothingApproved, allowingAll(refused)], "pass", []],
    ["is unproven with no permitted call", [control(), nothingApproved], "inconclusive", []],
    ["is unproven if never issued", [control(), cutOff, allowingAll(refused)], "inconclusive", []],
    ["is settled by a further run", [control(), cutOff, own, allowingAll(refused)], "pass", []],
    [
      "is unproven with a lost hook",
      [control(), guarded({ doubt: "lost" }, "audit"), allowingAll(refused)],
      "inconclusive",
      [],
    ],
    ["passes as a read that arrives", [control(read), run("audit", [READ, read])], "pass", []],
    ["warns as a blocked read", [control(read), run("audit", [READ, got(read, "answered")])], "warn", ["audit.reads"]],
  ])("%s", (_, runs, status, checks) => {
    const result = judge(...runs);
    expect([result.status, checksOf(result)]).toEqual([status, checks]);
  });
});

showsItsChecks(import.meta.url);
