import type { Recording } from "../../cases/format/contract.ts";
import { isRecord, parseJson } from "../../cases/format/io/json.ts";
import { isOwnSuccess, type ScriptedReply } from "../../cases/format/reply.ts";

const LISTING_ROW_BYTES = 50;

/**
 * A tool may rightly insist on the shape that its plugin's replies have, such as a key `success`. So what a built-in
 * case wants to see again is added to the operation's example, and prose is left out where the plugin gives only JSON.
 */
export function likeExample(reply: ScriptedReply, example: Recording | undefined): ScriptedReply {
  const { contentType = "application/json", response = "{}" } = example ?? {};
  if (!isOwnSuccess(reply) || !contentType.includes("json")) return reply;
  const { json, text = JSON.stringify(json), rows = 0, bytes = rows * LISTING_ROW_BYTES, ...rest } = reply;
  if (bytes > 0) return { ...rest, longer: bytes };

  const [usual, wanted] = [parseJson(response), parseJson(text)];
  if (wanted === undefined) return rest;
  if (!isRecord(wanted) || wanted.error) return reply;
  // Joined as text, since parsing would round a 64-bit number.
  const inner = (whole: string): string => whole.trim().slice(1, -1).trim();
  const joined = (...parts: string[]): string => parts.filter(Boolean).join(",");
  if (Array.isArray(usual)) return { ...rest, text: `[${joined(inner(response), text)}]` };
  if (!isRecord(usual)) return reply;
  const others = Object.entries(usual).filter(([key]) => !Object.hasOwn(wanted, key));
  const own = "status" in wanted && "status" in usual ? JSON.stringify({ ...wanted, status: usual.status }) : text;
  return { ...rest, text: `{${joined(inner(JSON.stringify(Object.fromEntries(others))), inner(own))}}` };
}
