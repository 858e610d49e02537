import { Type } from "@sinclair/typebox";
import type { ReplyEvent, Violation } from "../../cases/format/backend-events.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import type { ScriptedReply } from "../../cases/format/reply.ts";
import { closed, Values } from "../../cases/format/schema-parts.ts";
import { parseStructure } from "../json-text.ts";
import { lengthened } from "../long-reply.ts";
import type { Imported, Listing, Method, ReaProfile } from "./profile.ts";
import { violationsOf } from "./violations.ts";

const Envelope = closed({
  id: Type.Integer({ minimum: 1, maximum: 2 ** 31 - 1 }),
  token: Type.String(),
  method: Type.String({ minLength: 1 }),
  params: Values("The method's parameters."),
});

/** What REA's script says where a plugin would give this status. */
const ERROR_CODES: Record<number, string> = { 400: "invalid_request", 404: "not_found" };

/** One line from the server, as REA's script reads it. */
export interface Request {
  id: number;
  name: string;
  params: Record<string, unknown>;
  method?: Method;
  violations: Violation[];
  /** The script ends once it has answered. */
  isLast: boolean;
}

/** A line for the server, and what the log says of it: the result or the error, under the nearest HTTP status. */
interface Answer extends Pick<ReplyEvent, "source" | "status" | "text"> {
  line: string;
}

export function readRequest(line: string, profile: ReaProfile, { descriptor }: Imported): Request {
  const sent = line.length > profile.longestRequest ? undefined : parseStructure(line);
  const { id, token, method: name, params } = isRecord(sent) ? sent : ({} as Record<string, unknown>);
  const request = { name: typeof name === "string" ? name : "", params: isRecord(params) ? params : {} };
  const unreadable = (code: Violation["code"], problem: string): Request => {
    const violations = [{ code, message: `${problem} REA's script hangs up.` }];
    return { ...request, id: 1, violations, isLast: true };
  };
  if (line.length > profile.longestRequest) {
    return unreadable("malformed-request", `The request is longer than ${profile.longestRequest} characters.`);
  }
  const [flaw] = violationsOf(Envelope, sent, "The request");
  if (flaw) return unreadable(flaw.parameter === "token" ? "bad-token" : "malformed-request", flaw.message);
  if (token !== descriptor.token) return unreadable("bad-token", "The token is not the descriptor's.");

  const methods = { ...profile.greeting, ...profile.farewell, ...profile.operations };
  const method = Object.hasOwn(methods, request.name) ? methods[request.name] : undefined;
  const violations: Violation[] = method
    ? violationsOf(method.params, params, `The request for ${request.name}`)
    : [{ code: "unknown-route", message: `REA's script has no method ${request.name}.` }];
  const isLast = violations.length === 0 && Object.hasOwn(profile.farewell, request.name);
  return { ...request, id: Number(id), method, violations, isLast };
}

export function answerTo(request: Request, imported: Imported, script: ScriptedReply): Answer {
  const { status = 200, text, json, rows, longer, error } = script;
  const { id, method, params, violations } = request;
  const answer = (source: Answer["source"], status: number, said: unknown): Answer => ({
    source,
    status,
    text: JSON.stringify(said),
    line: JSON.stringify(status === 200 ? { id, ok: true, result: said } : { id, ok: false, error: said }),
  });
  if (!method || violations.length > 0) {
    const code = violations[0]?.code === "unknown-route" ? "method_unavailable" : "invalid_request";
    return answer("refusal", 400, { code, message: violations[0]?.message });
  }
  if (status >= 400) {
    const message = text || JSON.stringify(json) || "The request failed.";
    return answer("scripted", status, error ?? { code: ERROR_CODES[status] ?? "bridge_exception", message });
  }
  if (longer && method.saying) return answer("scripted", 200, method.saying(lengthened("", longer)));
  if (text !== undefined) return { source: "scripted", status: 200, text, line: text };
  if (error) return answer("scripted", 500, error);
  if (json !== undefined) return answer("scripted", 200, json);
  if (!("listing" in method))
    return answer("synthetic", 200, "about" in method ? method.about(imported) : method.result);
  if (rows !== undefined && method.row)
    return answer("scripted", 200, pageOf({ length: rows, at: method.row }, params));
  return answer("synthetic", 200, pageOf(method.listing, params));
}

function pageOf(listing: Listing, params: Request["params"]): unknown {
  const { offset, limit } = params as { offset: number; limit: number };
  const total = listing.length;
  const length = Math.max(0, Math.min(limit, total - offset));
  const items = Array.from({ length }, (_, index) => listing.at(offset + index));
  const has_more = offset + length < total;
  return { items, offset, limit, total, has_more, next_offset: has_more ? offset + length : null };
}
