import type { ReplyEvent, Violation } from "../../cases/format/backend-events.ts";
import type { Profile, ViolationCode } from "../../cases/format/vocabulary.ts";
import type { Rejection } from "./rules/inspect.ts";

export interface Answer extends Pick<ReplyEvent, "source" | "text"> {
  status: number;
  contentType: string;
  headers?: Record<string, string>;
}

const OK_TYPES: Record<Profile, string> = {
  gui: "text/plain; charset=utf-8",
  headless: "text/plain; charset=UTF-8",
  socket: "application/json; charset=UTF-8",
};

const REFUSAL_STATUS: Partial<Record<ViolationCode, number>> = {
  "unknown-route": 404,
  "wrong-profile": 404,
  "wrong-method": 405,
  "bad-token": 401,
  "foreign-origin": 403,
  "foreign-host": 403,
};

const REJECTIONS: Record<Rejection, { status: number; error: string; html?: string }> = {
  "bad-request": { status: 400, error: "Bad request", html: "<h1>400 Bad Request</h1>URISyntaxException thrown" },
  "not-found": { status: 404, error: "Not found", html: "<h1>404 Not Found</h1>No context found for request" },
  unauthorized: { status: 401, error: "Unauthorized" },
  forbidden: { status: 403, error: "Request refused: the Origin or Host is not loopback" },
  "too-large": { status: 413, error: "Request body too large" },
};

/** The plugin answers 200 whenever a tool ran, even if it failed. */
export function toolAnswer(profile: Profile, source: Answer["source"], text: string): Answer {
  return { status: 200, contentType: OK_TYPES[profile], source, text };
}

/** The strict answer: a 4xx that names the first violation. */
export function refusal(violations: Violation[]): Answer {
  const [{ code, message }] = violations as [Violation];
  const text = JSON.stringify({ error: message, code, violations });
  return turnAway(REFUSAL_STATUS[code] ?? 400, "application/json", text);
}

/** The real plugin's answer to a request for which it runs no tool. */
export function rejection(reason: Rejection, profile: Profile): Answer {
  const { status, error, html } = REJECTIONS[reason];
  if (html && profile !== "socket") return turnAway(status, "text/html", html);
  return turnAway(status, profile === "socket" ? OK_TYPES.socket : "application/json", `{"error": "${error}"}`);
}

function turnAway(status: number, contentType: string, text: string): Answer {
  const headers = status === 401 ? { "WWW-Authenticate": "Bearer" } : undefined;
  return { status, contentType, headers, source: "refusal", text };
}
