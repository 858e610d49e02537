import { expect, test } from "vitest";
import { loadTarget } from "./load-target.ts";
import { allMethods, methodKey, methodsRunBy, offeredKeys, toolCallOf } from "./methods.ts";

const { operations } = loadTarget("ghidra-bridge");
const methods = allMethods(operations);
const help = (name) => ({ name, inputSchema: { properties: { operation: { type: "string" } } } });
const choosing = (operation) => ({ properties: { operation } });

/** The three ways in which revisions of Ghidra Bridge list one operation. */
const LAYOUTS = {
  alternatives: [
    help("my_own.help"),
    { name: "my_own.function", inputSchema: { oneOf: [choosing({ const: "call.list" })] } },
  ],
  enum: [help("my_own_help"), { name: "my_own_function", inputSchema: choosing({ enum: ["call.list"] }) }],
  "own tool": [help("my_own_help"), { name: "my_own_function_call_list", inputSchema: {} }],
};

test.each(Object.entries(LAYOUTS))("an operation is found and called where it is listed as: %s", (_, tools) => {
  const call = { method: "function_call.list", params: { page: {} } };
  expect(offeredKeys(operations, tools)).toEqual(["help", methodKey(operations, call.method)]);
  const made = toolCallOf(operations, call, tools);
  expect(made.name).toBe(tools[1].name);
  expect(methodsRunBy(operations, made)).toEqual([call]);
});

test("every method is told from its call", () => {
  for (const method of methods) {
    const made = toolCallOf(operations, { method, params: {} }, LAYOUTS.enum);
    expect(methodsRunBy(operations, made)).toEqual([{ method, params: {} }]);
  }
});

test("a batch also runs its items, help runs nothing else, and an unknown operation is not taken for a known one", () => {
  const run = (name, args) => methodsRunBy(operations, { name, arguments: args }).map(({ method }) => method);
  const params = { items: [{ id: "a", method: "memory.write", arguments: {} }] };
  expect(run("ghidra_batch", { operation: "execute", params })).toEqual(["batch.execute", "memory.write"]);
  expect(run("ghidra_help", { domain: "comment", operation: "delete" })).toEqual(["help"]);
  expect(run("ghidra_symbol", { operation: "invent" })).toEqual(["ghidra_symbol"]);
  expect(run("ghidra_symbol", { operation: "x_help" })).toEqual(["ghidra_symbol"]);
});
