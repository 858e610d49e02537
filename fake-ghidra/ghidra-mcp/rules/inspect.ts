import type { Violation } from "../../../cases/format/backend-events.ts";
import { isOnVariant, type Operation } from "../../../cases/format/contract.ts";
import type { Inspection, RequestBody, RequestHead } from "../../http/dialect.ts";
import { BODY_FAULTS, unreadable } from "../../http/dialect.ts";
import { quote } from "../../json-text.ts";
import { checkAccess } from "./access.ts";
import { checkArguments, underDeclaredNames } from "./arguments.ts";
import { type DecodedBody, decodeFlatBody, decodeJsonBody, emptyBody } from "./body.ts";
import { decodeQuery, percentDecode } from "./query.ts";
import { isHandWritten, type RouteTable } from "./routes.ts";

const ORIGIN_OR_FRAGMENT = /^http:\/\/[^/?]*|#.*/gi;
/** What java.net.URI refuses. Node hands over each byte as one character. */
const ILLEGAL_TARGET = /[^!-~\xa1-\xff]|["<>\\^`{|}]|%(?![0-9a-f]{2})/i;

/** Reads a request as the real plugin would, and lists what is wrong with it. */
export function inspect(head: RequestHead, content: RequestBody, table: RouteTable, token?: string): Inspection {
  const target = head.url.replace(ORIGIN_OR_FRAGMENT, "");
  const cut = target.indexOf("?");
  const path = percentDecode(cut < 0 ? target : target.slice(0, cut));
  if (ILLEGAL_TARGET.test(target)) {
    return unreadable(path, `The target ${quote(head.url)} is not a legal URI, and the plugin runs nothing.`);
  }

  const route = table.run(path);
  const query = decodeQuery(cut < 0 ? "" : target.slice(cut + 1), table.decodesAs);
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
  } else if (content === "too-large" && (table.profile !== "headless" || table.rules.isShared))
    inspection.outcome = "too-large";
  if (route.path !== path) return inspection;

  if (head.method !== route.method) {
    const outcome = route.method === "POST" ? "runs it without reading the body" : "runs it all the same";
    violations.push({
      code: "wrong-method",
      message: `${path} takes ${route.method}, not ${head.method}; the plugin ${outcome}.`,
    });
    const unknown = checkArguments(route, query.fields, undefined).filter(
      ({ code }) => code === "undeclared-parameter",
    );
    return { ...inspection, violations: [...violations, ...unknown] };
  }
  if (body.malformed) violations.push({ code: "malformed-request", message: `The body ${body.malformed}.` });
  violations.push(
    ...checkArguments(route, query.fields, body.malformed || content === "unread" ? undefined : body.fields),
  );
  return inspection;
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
    table.rules.cutsJson &&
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
