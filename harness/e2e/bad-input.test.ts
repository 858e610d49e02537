import { expect, test } from "vitest";
import { NODE, workspace } from "./workspace.testkit.ts";

const LONELY_SERVER = `console.error("last words");
require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id } = JSON.parse(line);
  if (id) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: { tools: [{ name: "rename_function" }] } }));
});`;
const shell = (script) => ["sh", "-c", `echo last words >&2; ${script}`];
// Only for servers that never answer, where the length of the wait cannot change the verdict.
const IMPATIENT = ["--start-timeout", "2"];

test.each([
  ["exits at once", [], shell("exit 7"), /exited with status 7/],
  ["exits with success", [], shell("exit 0"), /exited with status 0/],
  ["never answers", IMPATIENT, shell("sleep 600"), /did not answer initialize within 2 s/],
  ["prints junk without end", IMPATIENT, shell("yes"), /printed text that is not JSON-RPC/],
  ["never contacts the fake", [], [NODE, "-e", LONELY_SERVER], /never connected to the fake plugin/],
  ["needs the network", [], shell("echo npm error code ENOTCACHED >&2; exit 1"), /--no-namespaces/],
])("a server that %s passes nothing, and the report says why", async (_, flags, command, cause) => {
  const project = workspace();
  const { exitCode, stdout } = await project.cli("run", "--suite", "catalog", ...flags, "--", ...command);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(cause);
  expect(stdout).toMatch(/stderr +\| last words/);
  const { summary, cases } = project.results();
  expect(summary).toMatchObject({ fail: 1, inconclusive: summary.total - 1 });
  expect(project.read(`.ghidra-harness/${cases[0].log}`)).not.toContain("tools/call");
  expect(project.leftovers()).toEqual([]);
});

test.each([
  [["--", "no-such-program"], /no-such-program: command not found/],
  [["--", "./typo.yaml"], /not executable/],
  [["--suite", "nonsense"], /no such suite. Use one of: catalog/],
  [["--jobs", "0"], /whole number/],
  [["--nonsense"], /unknown option/],
  [["--env", "NAME"], /KEY=VALUE/],
  [["--env", "GHIDRA_MCP_URL=http://127.0.0.1:8089"], /points this at its fake plugin/],
  [["--contract", "nowhere"], /nowhere/],
  [["--target", "nonsense"], /no such target/],
  [["--update-baseline"], /Add --baseline/],
  [["--baseline", "setup.yaml"], /setup.yaml:1: server.starts cannot be accepted/],
  [["--cases", "typo.yaml"], /typo.yaml:4: the contract has no route \/delete_fuction/],
  [["--url", "http://127.0.0.1:1/mcp", "--", "true"], /Give one of them/],
])("run %j is bad input", async (args, message) => {
  const project = workspace({
    "typo.yaml":
      "cases:\n  - id: a/b\n    steps: [{ call: /list_functions }]\n    expect: { never: [/delete_fuction] }",
    "setup.yaml": "known: [{ case: catalog/starts, check: server.starts, reason: flaky }]",
  });
  const { exitCode, stderr } = await project.cli("run", "--suite", "routing", ...args);
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(message);
});
