// The made-up replies among which a bridge's own kind is looked for.

import type { Recording } from "../../cases/format/contract.ts";
import type { Mapping } from "../../cases/format/tool-map.ts";
import type { ToolResult } from "../judge/observe/result.ts";
import { carries, looksFailed, showsPartOf } from "../judge/observe/result.ts";

const WORD = "sample_function";
const ITEM = { name: WORD, address: "00401000", value: WORD };
const GOOD = { success: true, status: "ok" };
const FIELDS = { ...ITEM, message: WORD, code: WORD, decompilation: WORD };

export const STUBS = {
  text: `${WORD} at 00401000\nother_function at 00402000`,
  object: { ...GOOD, ok: true, connected: true, ...FIELDS },
  wrappedObject: { ...GOOD, result: FIELDS, data: FIELDS },
  wrappedList: { ...GOOD, result: [ITEM], data: [ITEM], items: [ITEM] },
  list: [ITEM],
};

export type Stub = keyof typeof STUBS;
export const STUB_NAMES = Object.keys(STUBS) as Stub[];

/** A reply with little in it slips past a check of the plugin's version, which a plausible one would fail. */
export const GREETINGS: Stub[] = ["object", "text", "wrappedObject"];

export function recordingOf(stub: Stub, path: string): Recording {
  const body = STUBS[stub];
  const isText = typeof body === "string";
  return {
    path,
    arguments: {},
    contentType: isText ? "text/plain; charset=utf-8" : "application/json",
    response: isText ? body : JSON.stringify(body),
    error: false,
  };
}

export function isStub({ response }: Recording): boolean {
  return STUB_NAMES.some((stub) => recordingOf(stub, "").response === response);
}

export function showsStub(result: ToolResult): boolean {
  return !looksFailed(result) && result.text.includes(WORD);
}

/** How much of a reply a result holds. */
export function replyKindOf(result: ToolResult, reply: string): NonNullable<Mapping["reply"]> {
  if (looksFailed(result)) return "unchecked";
  if (carries(result, reply)) return "whole";
  return showsPartOf(result, reply) ? "rendered" : "summarised";
}
