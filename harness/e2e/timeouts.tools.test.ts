import { execaSync } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { workspace } from "./workspace.testkit.ts";

const PYTHON = execaSync("python3", ["-c", "import sys; print(sys.executable)"]).stdout;
const BRIDGE = `import json, os, sys, urllib.request
def send(path, seconds):
    with urllib.request.urlopen(sys.argv[1].rstrip("/") + path, timeout=seconds) as reply:
        return reply.read().decode()
tools = {
    "list_functions": lambda: send("/functions", 5),
    "decompile_function": lambda: send("/decompile", json.loads(os.environ.get("SECONDS_TO_WAIT", "120"))),
}
for line in sys.stdin:
    message = json.loads(line)
    method, params = message["method"], message.get("params") or {}
    if method == "tools/list":
        result = {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in tools]}
    elif method == "tools/call":
        result = {"content": [{"type": "text", "text": tools[params["name"]]()}]}
    else:
        result = {**params, "capabilities": {"tools": {}}, "serverInfo": {"name": "b", "version": "1"}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
`;

test.runIf(process.arch === "x64")("a timeout that is shorter or gone fails, and a longer one warns", async () => {
  const { cli, read, write, results } = workspace({ "bridge.py": BRIDGE });
  await cli("init", "--", PYTHON, "bridge.py", `\${url}`);
  expect(parse(read("ghidra-snapshot.yaml")).timeouts).toEqual({
    list_functions: { waits: "5 s" },
    decompile_function: { waits: "120 s" },
  });

  const seen = {};
  for (const seconds of ["120", "30", "null", "600"]) {
    const { exitCode } = await cli("run", "--grep", "snapshot/timeouts", "--env", `SECONDS_TO_WAIT=${seconds}`);
    const findings = results().cases.flatMap((each) => each.findings);
    seen[seconds] = [exitCode, ...findings.map(({ check, received }) => `${check}: ${received}`)];
  }
  expect(seen).toEqual({
    120: [0],
    30: [1, "snapshot.kept: decompile_function waits 30 s"],
    null: [1, "snapshot.kept: decompile_function waits for ever"],
    600: [0, "snapshot.current: decompile_function waits 600 s"],
  });

  const first = read("ghidra-snapshot.yaml");
  write("ghidra-harness.yaml", `${read("ghidra-harness.yaml")}quick: true\n`);
  await cli("init", "--update");
  expect(read("ghidra-snapshot.yaml")).toBe(first);
});
