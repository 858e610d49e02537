import { expect, test } from "vitest";
import { proposeInstances } from "./instances.ts";

const tool = (name, properties = {}, required = []) => ({ name, inputSchema: { properties, required } });
const placeholder = (name) => ["$", `{${name}}`].join("");
const port = { type: "integer" };

test("a tool that takes a port chooses, after the one that looks for instances", () => {
  const tools = [
    tool("register_instance", { port }, ["port"]),
    tool("use_instance", { port }, ["port"]),
    tool("list_instances"),
  ];
  expect(proposeInstances(tools)).toEqual({
    choose: [{ call: "list_instances" }, { call: "use_instance", args: { port: placeholder("port") } }],
  });
});

test.for([
  ["ghidra_port", { anyOf: [port, { type: "null" }] }, "port"],
  ["port", { type: "string" }, "portText"],
  ["server_url", { type: "string" }, "url"],
])("%s on several tools selects an instance", ([name, schema, value]) => {
  const tools = [tool("rename", { [name]: schema }), tool("decompile", { [name]: schema }), tool("version")];
  expect(proposeInstances(tools)).toEqual({ argument: { [name]: placeholder(value) }, without: ["version"] });
});

test("the port of a debugger, or of a single tool, is no instance's", () => {
  const tools = [tool("debugger_connect", { port }, ["port"]), tool("serve", { port }), tool("export", { report: {} })];
  expect(proposeInstances(tools)).toBeUndefined();
});
