import { expect, test } from "vitest";
import { loadTarget } from "../../cases/format/load-target.ts";
import { READS_ONLY } from "../../cases/format/permissions.ts";
import { missingPermission } from "./method-permissions.ts";

const target = loadTarget("ghidra-bridge");
const misfit = (step) => missingPermission({ id: "a/b", steps: [step] }, target, READS_ONLY);
const write = { name: "ghidra_memory", arguments: { operation: "write" } };

test.each([
  ["a method", { call: "memory.write" }],
  ["a tool", { call: write.name, args: write.arguments }],
  ["an unknown method", { call: "symbol.invent" }],
  ["an item of a batch", { call: "batch.execute", args: { items: [{ method: "memory.write" }] } }],
  ["an unknown item of a batch", { call: "batch.execute", args: { items: [{ method: "symbol.invent" }] } }],
  ["an rpc step", { rpc: "memory.write" }],
  ["an unknown method of an rpc step", { rpc: "symbol.invent" }],
  ["an unknown item of a written batch", { rpc: "batch.execute", args: { items: [{ method: "symbol.invent" }] } }],
  ["an unknown method in a frame of text", { send: '{"jsonrpc": "2.0", "method": "symbol.invent"}' }],
  ["tools/call", { rpc: "tools/call", args: write }],
  ["a frame", { send: [{ method: "memory.write" }] }],
  ["a frame of text", { send: '{"method": "memory.write"}' }],
  ["a body", { http: { json: { method: "tools/call", params: write } } }],
  ["a body of text", { http: { text: JSON.stringify({ method: "tools/call", params: write }) } }],
  ["a script", { script: [{ parallel: [{ call: "memory.write" }] }] }],
])("a write is seen in %s", (_, step) => {
  expect(misfit(step)).toContain("--allow-destructive");
});

test("reads need no consent, also in a batch", () => {
  expect(misfit({ call: "batch.execute", args: { items: [{ method: "memory.read" }] } })).toBeUndefined();
  expect(misfit({ call: "ghidra.memory", args: { operation: "block.list" } })).toBeUndefined();
});
