// `ghidra-mcp-harness`. It loads neither vitest nor msw.

export type { ModelScript } from "../../cases/format/model-script.ts";
export type { ScriptedReply } from "../../cases/format/reply.ts";
export { type CallLog, readCallLog } from "./call-log.ts";
export { startFakeGhidra } from "./fake-ghidra.ts";
export type { FakeGhidra, FakeGhidraOptions } from "./plugin-setup.ts";
export { type ScriptedModel, type ScriptedModelOptions, startScriptedModel } from "./scripted-model.ts";
