import { expect, test } from "vitest";
import { withoutEarlyTools } from "./plugin-down.ts";

const listing = { rpc: "tools/list", expect: { tools: { include: ["read"] } } };
const testCase = { backends: { main: { stopped: true } }, steps: [listing, { start: "main" }, { call: "read" }] };
const tools = {
  read: { route: "/read", examples: [{}] },
  connect_instance: { examples: [{ project: "sample" }] },
  disconnect: { examples: [{}] },
  connect_nodes: { route: "/edge", examples: [{}] },
};
const stepsFor = (target) => withoutEarlyTools(testCase, { target, contract: { learned: true } }).steps;

test("a bridge that may take its tools from the plugin is told to connect once that is up", () => {
  expect(stepsFor({ tools, housekeeping: ["/schema"] })).toEqual([
    { start: "main" },
    { call: "connect_instance", args: { project: "sample" } },
    { call: "read" },
  ]);
});

test("a bridge that asks the plugin for nothing has its tools from the start", () => {
  expect(stepsFor({ tools })).toEqual(testCase.steps);
});
