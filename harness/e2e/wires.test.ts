import { describe, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { NODE, workspace } from "./workspace.testkit.ts";

const BRIDGE = [NODE, packagePath("harness/e2e/wire-bridge.testkit.js")];
const JSON_RPC = { method: "method", params: "params", id: "id", result: "result" };

describe.concurrent("a bridge whose calls name their operation in a field", () => {
  test.for([
    [["framed", "8765"], "length-be", JSON_RPC],
    [["lines", `\${socket}`, "plain"], "lines", { method: "command", result: "data" }],
    [["websocket", `\${main.port}`], "websocket", JSON_RPC],
    [["http", `\${main.port}`], undefined, { path: "/rpc", ...JSON_RPC }],
  ])("on %j is learned, passes, and fails for a repeated write", async ([args, carrier, rpc], context) => {
    const { expect } = context;
    const project = workspace({}, context);
    const { all } = await project.cli("init", "--", ...BRIDGE, ...args);
    expect(all).toContain("Learned what 4 of 4 tools send, on 4 operations");
    const contract = parse(project.read("ghidra-openapi.yaml"));
    expect([contract["x-carrier"], contract["x-rpc"]]).toEqual([carrier, rpc]);

    const clean = await project.cli("run", "--quick");
    expect(clean.exitCode, clean.all).toBe(0);
    expect(project.statuses()).toMatchObject({
      // It has bytes that are no UTF-8, which a WebSocket's text cannot hold.
      "faults/write/broken-reply": carrier === "websocket" ? "skip" : "pass",
      "faults/each-write/delete_function": "pass",
      "routing/delete_function": "pass",
    });
    await project.cli("run", "--quick", "--grep", "faults/each-write", "--", ...BRIDGE, ...args, "repeats");
    const { findings } = project.results().cases.find(({ id }) => id === "faults/each-write/delete_function");
    expect(findings.map(({ check }) => check)).toContain("request.once");
  });
});
