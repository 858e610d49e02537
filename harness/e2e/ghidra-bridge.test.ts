import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { linesOf } from "../../cases/format/io/lines.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { Failure } from "../../fixtures/ghidra-bridge/failure.ts";
import { MUTANTS } from "../../fixtures/ghidra-bridge/mutants/catalog.ts";
import { startGhidraBridge } from "../../fixtures/ghidra-bridge/server.ts";
import { CHECKS } from "../judge/checks/all.ts";
import { writtenCases } from "../plan/suites.ts";
import { acceptsConnections } from "../sandbox/plugin-sockets.ts";
import { freePort } from "../sandbox/ports.ts";
import { shown, showsItsChecks } from "./shown.testkit.ts";
import { NODE, workspace } from "./workspace.testkit.ts";

const RUN = ["run", "--target", "ghidra-bridge"];
const WRITES = ["--allow-writes", "--allow-destructive"];
const TOKEN = "made-up-for-this-test";
const mutant = (name) => ["--", NODE, packagePath("dist/fixtures/ghidra-bridge/mutants/main.js"), name];

/** Each mutant, the transport and case that catch it, and a check that is printed for it. */
const CAUGHT = {
  "any-token": ["ws", "ws/token", "http.refuses"],
  "query-token": ["stateless", "mcp/query-token", "http.refuses"],
  "any-origin": ["stateless", "mcp/origin", "http.refuses"],
  "coerces-params": ["ws", "methods/strict-params", "result.shows-failure"],
  "read-marked-write": ["ws", "catalog/effects", "result.content"],
  "wrong-output": ["stateless", "methods/reads", "result.schema"],
  "cursor-skips": ["stateless", "cursors/functions", "pages.exact"],
  "cursor-repeats": ["ws-out", "cursors/symbols", "pages.exact"],
  "cursor-unbound": ["ws", "cursors/bound", "result.shows-failure"],
  "batch-runs-invalid": ["stateless", "batch/invalid-runs-nothing", "result.shows-failure"],
  "no-rollback": ["ws", "batch/rollback", "result.shows-failure"],
  "second-client": ["ws", "ws/one-client", "http.refuses"],
  "outbound-no-token": ["ws-out", "ws/dials-with-token", "dial.token"],
  "no-ready": ["ws", "ws/ready", "rpc.notifies"],
  "lax-envelope": ["ws", "ws/envelope", "rpc.envelope"],
  "wrong-error-code": ["ws-out", "ws/method-errors", "rpc.envelope"],
  "ignores-meta": ["stateless", "mcp/metadata", "http.refuses"],
  "ignores-headers": ["stateless", "mcp/headers", "http.refuses"],
  "ignores-prefix": ["stateless", "prefix/chosen", "tool.prefix"],
  "catalogs-differ": ["ws", "catalog/both-transports", "catalog.agrees"],
  "help-omits-operation": ["stateless", "catalog/help", "catalog.agrees"],
  "stale-contract": ["stateless", "catalog/contract-resource", "catalog.agrees"],
  "unresolvable-ref": ["stateless", "catalog/tools", "tool.schema"],
  "failure-not-flagged": ["stateless", "methods/strict-params", "result.flags-failure"],
};

function reasonsOf({ cases }) {
  return new Set(cases.filter(({ status }) => status !== "pass").map(({ status, reason }) => `${status}: ${reason}`));
}

test("each case cites the project's own docs or source, and each mutant has a row", () => {
  for (const { id, cites } of writtenCases("ghidra-bridge").map(({ testCase }) => testCase)) {
    expect(cites?.[0], id).toMatch(/^https:\/\/github.com\/ByteLandTechnology\/ghidra-bridge\/blob\/[\da-f]{8}\//);
  }
  expect(Object.keys(CAUGHT).sort()).toEqual(Object.keys(MUTANTS).sort());
});

test.concurrent("the reference server passes, and the results say that the real one was not tried", async (context) => {
  const project = workspace({}, context);
  const { exitCode, stdout } = await project.cli(...RUN);
  expect(exitCode, stdout).toBe(0);
  expect(reasonsOf(project.results())).toEqual(new Set());
  expect(project.results().run.note).toContain("has not been tried on the real server");
  expect(stdout).toContain("has not been tried on the real server");
  expect(project.leftovers()).toEqual([]);
});

test.concurrent.for(Object.entries(CAUGHT))("%s is caught", async ([name, [transport, id, check]], context) => {
  const project = workspace({}, context);
  const choice = ["--transport", transport, "--grep", `ghidra-bridge/${id}`, "--step-timeout", "5"];
  const { exitCode, stdout } = await project.cli(...RUN, ...WRITES, ...choice, ...mutant(name));
  expect(exitCode, stdout).toBe(CHECKS.get(check).level === "must" ? 1 : 0);
  shown(project.results().cases[0].findings);
  expect(stdout).toContain(`  [${check}]`);
  expect(stdout).toContain("cites     https://github.com/ByteLandTechnology/");
});

test("dotted tool names are found by themselves, and are only a warning", async () => {
  const project = workspace();
  await project.cli(...RUN, ...WRITES, "--transport", "stateless", ...mutant("dotted-tools"));
  const others = Object.entries(project.statuses()).filter(([, status]) => status !== "pass");
  expect(others).toEqual([["ghidra-bridge/catalog/tools", "warn"]]);
});

test("on a running server nothing is written without consent, and the token stays out of the folder", async () => {
  const project = workspace();
  const server = project.start(["serve", "ghidra-bridge", "--tool-prefix", "other"], { GHIDRA_BRIDGE_TOKEN: TOKEN });
  onTestFinished(() => server.kill());
  const urls = [];
  for await (const line of linesOf(server.stdout.iterator({ destroyOnReturn: false })))
    if (urls.push("--url", line) === 4) break;

  const { exitCode, stdout } = await project.start([...RUN, ...urls], { GHIDRA_BRIDGE_TOKEN: TOKEN });
  expect(exitCode, stdout).toBe(0);
  expect(reasonsOf(project.results())).toEqual(
    new Set([
      "skip: it would change the program, which needs --allow-writes",
      "skip: it would change the program, which needs --allow-destructive and --allow-writes",
      "skip: it has to start the server itself, so not with --url",
      "skip: the server has to dial in: give the --url that it dials, and --transport ws-out",
    ]),
  );
  const logs = readdirSync(project.at(".ghidra-harness/logs")).filter((name) => name.endsWith(".jsonl"));
  const logged = logs.map((name) => project.read(`.ghidra-harness/logs/${name}`)).join("");
  const sent = logged.split("\n").filter((line) => line.includes('"from":"client"'));
  expect(sent.join()).toContain("function.list");
  expect(sent.join()).not.toMatch(/comment\.create|"create"/);
  expect(logged + project.read(".ghidra-harness/run.json") + stdout).not.toContain(TOKEN);

  const unauthorized = await project.cli(...RUN, ...urls.slice(0, 2));
  expect(unauthorized.exitCode).toBe(1);
  expect(unauthorized.stdout).toContain("it refused server/discover: HTTP 401");
});

test("a server that the user starts can dial in", async () => {
  const project = workspace();
  const port = await freePort();
  const url = `ws://127.0.0.1:${port}/agent`;
  const run = project.cli(...RUN, "--url", url, "--transport", "ws-out", "--allow-writes");
  await expect.poll(() => acceptsConnections({ host: "127.0.0.1", port }), { timeout: 30_000 }).toBe(true);
  const { ended } = await startGhidraBridge({ wsUrl: url });
  const [{ exitCode, stdout }] = await Promise.all([run, ended]);
  expect(exitCode, stdout).toBe(0);
  expect(project.statuses()).toMatchObject({
    "ghidra-bridge/ws/ready@ws-out": "pass",
    "ghidra-bridge/batch/rollback@ws-out": "pass",
    "ghidra-bridge/ws/dials-with-token": "skip",
  });
});

test("a case ends at a requirement that is not met, and is a skip", async () => {
  const steps = [
    { call: "program.get", requires: { at: "overlays.0", orSkip: "it has no overlay" } },
    { call: "program.save", expect: { result: { flagged: false } } },
  ];
  const project = workspace({ "mine.yaml": JSON.stringify({ cases: [{ id: "my/save", transports: ["ws"], steps }] }) });
  const { exitCode } = await project.cli(...RUN, "--cases", "mine.yaml");
  const [{ status, reason, log }] = project.results().cases;
  expect({ exitCode, status, reason }).toEqual({ exitCode: 3, status: "skip", reason: "it has no overlay" });
  expect(project.read(`.ghidra-harness/${log}`)).not.toContain("program.save");
});

test("a warning does not make a case that ended at a requirement count as run", async () => {
  const steps = [
    { rpc: "tools/list", expect: { tools: { rules: ["names"] } } },
    { call: "program.get", requires: { at: "overlays.0", orSkip: "it has no overlay" } },
    { call: "program.get", expect: { result: { keys: ["absent"] } } },
  ];
  const cases = [{ id: "my/short", transports: ["stateless"], steps }];
  const project = workspace({ "mine.yaml": JSON.stringify({ cases }) });
  await project.cli(...RUN, "--cases", "mine.yaml", ...mutant("dotted-tools"));
  expect(project.results().cases).toMatchObject([
    { status: "skip", skipCause: "environment", findings: [{ level: "should" }] },
  ]);
});

test("a comment that cannot be read is a failure, one that exists leaves the case untested, and neither is written over", async () => {
  const run = async (readComment) => {
    const called = [];
    const runMethod = (bridge, method, params) => {
      called.push(method.name);
      return method.name === "comment.get" ? readComment(params) : method.run(params, bridge);
    };
    const { mcpUrl, close } = await startGhidraBridge({ port: 0 }, { runMethod });
    onTestFinished(close);
    const project = workspace();
    await project.cli(...RUN, ...WRITES, "--url", mcpUrl, "--transport", "stateless", "--grep", "batch/per-item");
    expect(called).not.toContain("comment.create");
    return Object.values(project.statuses());
  };
  expect(await run(({ selector }) => ({ ...selector, text: "the user's own" }))).toEqual(["untested"]);
  const broken = () => {
    throw new Failure(500, "internal_error", "The server failed.");
  };
  expect(await run(broken)).toEqual(["fail"]);
});

showsItsChecks(import.meta.url);
