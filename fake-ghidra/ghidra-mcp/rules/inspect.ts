import type { RequestEvent, Violation } from "../../../cases/format/backend-events.ts";
import { isOnVariant, type Operation } from "../../../cases/format/contract.ts";
import { MIB } from "../../../cases/format/io/limits.ts";
import { type AccessHeaders, checkAccess } from "./access.ts";
import { checkArguments, underDeclaredNames } from "./arguments.ts";
import { type DecodedBody, decodeFlatBody, decodeJsonBody, emptyBody } from "./body.ts";
import { quote } from "./json-text.ts";
import { decodeQuery, percentDecode } from "./query.ts";
import { isHandWritten, type RouteTable } from "./routes.ts";

export const MAX_BODY_BYTES = 64 * MIB;

export interface RequestHead {
  method: string;
  url: string;
  headers: AccessHeaders & { "content-type"?: string; "transfer-encoding"?: string };
}

/** A body's text, or why there is none. */
export type RequestBody = { text: string } | "unread" | "too-large" | "not-utf8" | "cut-short";

/** The ways in which the real plugin turns a request away. It runs a tool for everything else. */
export type Rejection = "bad-request" | "not-found" | "unauthorized" | "forbidden" | "too-large";

export interface Inspection extends Pick<RequestEvent, "route" | "effect" | "path" | "query" | "body" | "violations"> {
  /** The route that the real plugin would run, or why it would run none. */
  outcome: Operation | Rejection;
}

const ORIGIN_OR_FRAGMENT = /^http:\/\/[^/?]*|#.*/gi;
/** What java.net.URI refuses. Node hands over each byte as one character. */
const ILLEGAL_TARGET = /[^!-~\xa1-\xff]|["<>\\^`{|}]|%(?![0-9a-f]{2})/i;

const BODY_FAULTS = {
  "too-large": `is over the plugin's limit of ${MAX_BODY_BYTES / MIB} MiB`,
  "not-utf8": "is not UTF-8, so the plugin replaces some of its characters",
  "cut-short": "ended before its declared length",
};

/** Reads a request as the real plugin would, and lists what is wrong with it. */
export function inspect(head: RequestHead, content: RequestBody, table: RouteTable, token?: string): Inspection {
  const target = head.url.replace(ORIGIN_OR_FRAGMENT, "");
  const cut = target.indexOf("?");
  const path = percentDecode(cut < 0 ? target : target.slice(0, cut));
  if (ILLEGAL_TARGET.test(target)) {
    return unreadable(path, `The target ${quote(head.url)} is not a legal URI, and the plugin runs nothing.`);
  }

  const route = table.run(path);
  const query = decodeQuery(cut < 0 ? "" : target.slice(cut + 1), table.profile);
  const body = decodeBody(head, content, route, table);
  const readsBody = !route || (route.method === "POST" && head.method === "POST");
  const inspection: Inspection = {
    route: route?.path ?? path,
    effect: (route ?? table.anywhere(path))?.effect ?? "write",
    query: underDeclaredNames(query.seen, route, "query"),
    body: readsBody ? loggedBody(body, route) : {},
    violations: route?.path === path ? [] : [routingViolation(path, route, table)],
    outcome: route ?? "not-found",
  };
  if (!route) return inspection;

  const { violations } = inspection;
  const denial = checkAccess(path, head.headers, table.profile, token);
  if (denial) {
    violations.push(denial);
    inspection.outcome = denial.code === "bad-token" ? "unauthorized" : "forbidden";
  } else if (content === "too-large" && table.profile !== "headless") inspection.outcome = "too-large";
  if (violations.length > 0) return inspection;

  if (head.method !== route.method) {
    const outcome = route.method === "POST" ? "runs it without reading the body" : "runs it all the same";
    violations.push({
      code: "wrong-method",
      message: `${path} takes ${route.method}, not ${head.method}; the plugin ${outcome}.`,
    });
    return inspection;
  }
  if (body.malformed) violations.push({ code: "malformed-request", message: `The body ${body.malformed}.` });
  violations.push(
    ...checkArguments(route, query.fields, body.malformed || content === "unread" ? undefined : body.fields),
  );
  return inspection;
}

/** A request that never gets as far as routing. */
export function unreadable(path: string, message: string): Inspection {
  const violations: Violation[] = [{ code: "malformed-request", message }];
  return { route: path, effect: "write", query: {}, body: {}, violations, outcome: "bad-request" };
}

function decodeBody(
  { headers }: RequestHead,
  content: RequestBody,
  route: Operation | undefined,
  table: RouteTable,
): DecodedBody {
  if (typeof content === "string") return emptyBody(content === "unread" ? undefined : BODY_FAULTS[content]);
  if (content.text === "") return emptyBody();
  if (
    table.profile === "headless" &&
    route?.params.length &&
    route.params.every(isHandWritten) &&
    !isOnVariant(route, "socket")
  ) {
    return decodeFlatBody(content.text, headers["content-type"] ?? "");
  }
  const body = decodeJsonBody(content.text);
  const lost = table.profile === "socket" && headers["transfer-encoding"] !== undefined && body.fields.length > 0;
  return lost ? emptyBody("is chunked, which the socket server reads as empty") : body;
}

function routingViolation(path: string, route: Operation | undefined, table: RouteTable): Violation {
  const outcome = route ? `runs ${route.path}, which it starts with` : "answers 404";
  return table.anywhere(path)
    ? { code: "wrong-profile", message: `The ${table.profile} server has no ${path}, and ${outcome}.` }
    : { code: "unknown-route", message: `No route is called ${quote(path)}, and the plugin ${outcome}.` };
}

function loggedBody({ seen, json }: DecodedBody, route: Operation | undefined): Record<string, unknown> {
  const named = underDeclaredNames(seen, route, "body");
  return json && Object.keys(json).every((name) => name in named) ? json : named;
}
