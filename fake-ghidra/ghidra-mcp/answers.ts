import type { ServerRules } from "../../cases/format/contract.ts";
import type { Profile } from "../../cases/format/vocabulary.ts";
import type { Answer, Rejection } from "../http/dialect.ts";
import { turnAway } from "../http/dialect.ts";

const REJECTIONS: Record<Rejection, { status: number; error: string; html?: string }> = {
  "bad-request": { status: 400, error: "Bad request", html: "<h1>400 Bad Request</h1>URISyntaxException thrown" },
  "not-found": { status: 404, error: "Not found", html: "<h1>404 Not Found</h1>No context found for request" },
  unauthorized: { status: 401, error: "Unauthorized" },
  forbidden: { status: 403, error: "Request refused: the Origin or Host is not loopback" },
  "too-large": { status: 413, error: "Request body too large" },
};

/** The plugin answers 200 whenever a tool ran, even if it failed. */
export function toolAnswer({ contentType }: ServerRules, source: Answer["source"], text: string): Answer {
  return { status: 200, contentType, source, text };
}

/** The real plugin's answer to a request for which it runs no tool. */
export function rejection(reason: Rejection, profile: Profile): Answer {
  const { status, error, html } = REJECTIONS[reason];
  if (html && profile !== "socket") return turnAway(status, "text/html", html);
  return turnAway(status, "application/json", `{"error": "${error}"}`);
}
