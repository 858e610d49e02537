import type { Violation } from "../../cases/format/backend-events.ts";
import type { Operation } from "../../cases/format/contract.ts";
import { ANY_REQUEST, TEXT_BODY } from "../../cases/format/contract.ts";
import { isRecord, parseJson } from "../../cases/format/io/json.ts";
import { nestsTooDeep } from "../../cases/format/io/limits.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import type { ResponderOptions } from "../ghidra-mcp/responder.ts";
import { decodeQuery } from "../ghidra-mcp/rules/query.ts";
import type { Answer, Dialect, Inspection, RequestBody, RequestHead } from "../http/dialect.ts";
import { BODY_FAULTS, refusal } from "../http/dialect.ts";
import { MEDIA_TYPES } from "./document.ts";
import { Router } from "./router.ts";
import { misreading } from "./values.ts";

type Fields = Record<string, unknown>;

interface Body {
  fields: Fields;
  kind?: Operation["body"];
  /** Completes "The body …". */
  malformed?: string;
}

/** Holds requests to an OpenAPI contract, and answers them with its examples. */
export class OpenApiDialect implements Dialect {
  readonly #options: Pick<ResponderOptions, "contract" | "lenient" | "token">;
  readonly #router: Router;
  readonly #anyRequest: Operation | undefined;

  constructor(options: Pick<ResponderOptions, "contract" | "lenient" | "token">) {
    const { routes } = options.contract;
    this.#options = options;
    this.#anyRequest = routes.find(({ path }) => path === ANY_REQUEST);
    this.#router = new Router(routes.filter((route) => route !== this.#anyRequest));
  }

  inspect({ method, url, headers }: RequestHead, content: RequestBody): Inspection {
    const [, path = "", search = ""] = /^(?:https?:\/\/[^/]*)?([^?#]*)\??([^#]*)/.exec(url) ?? [];
    const matches = this.#router.matches(path);
    const match = matches.find(({ route }) => route.method === method);
    const route = match?.route ?? this.#anyRequest;
    const contentType = headers["content-type"];
    const twice = this.#options.contract.openApi?.decodesQueryTwice ? decodedTwice(search) : undefined;
    const query = fieldsOf(twice?.pairs ?? search);
    const body = decodeBody(content, contentType, match?.route);
    const seen = { query, body: body.fields, ...(body.kind && { bodyKind: body.kind }) };
    if (!route) {
      const others = matches.map((each) => each.route.method).join(" or ");
      const violation: Violation = others
        ? { code: "wrong-method", message: `${path} takes ${others}, not ${method}.` }
        : { code: "unknown-route", message: `The contract has no ${method} ${path}.` };
      return { ...seen, route: path, effect: "write", violations: [violation], outcome: "not-found" };
    }
    const inspection: Inspection = { ...seen, route: route.path, effect: route.effect, violations: [], outcome: route };
    if (!match) return inspection;
    if (Object.keys(match.values).length > 0) inspection.path = match.values;

    const { token } = this.#options;
    const { violations } = inspection;
    if (token && /^bearer +(.*)$/i.exec(headers.authorization ?? "")?.[1] !== token) {
      violations.push({ code: "bad-token", message: "The request lacks the token, and the plugin answers 401." });
    }
    if (body.malformed) violations.push({ code: "malformed-request", message: `The body ${body.malformed}.` });
    else violations.push(...checkParams(route, { ...inspection, path: match.values }, content === "unread"));
    violations.push(...(twice?.violations ?? []));
    return inspection;
  }

  routeToRun({ outcome, violations }: Inspection): Operation | undefined {
    return typeof outcome !== "string" && (this.#options.lenient || violations.length === 0) ? outcome : undefined;
  }

  turnAway({ violations }: Inspection): Answer {
    return refusal(violations);
  }

  hangsUpOn(): boolean {
    return false;
  }

  ordinaryAnswer({ path }: Operation): Answer {
    const example = this.#options.contract.recordings.find((recording) => recording.path === path);
    const { status = 200, contentType = "application/json", response = "{}" } = example ?? {};
    return { status, contentType, text: response, source: example ? "recorded" : "synthetic" };
  }
}

/** A name that comes several times has a JSON list as its value. */
function fieldsOf(form: string | [string, string][]): Record<string, string> {
  const byName = groupBy(new URLSearchParams(form), ([name]) => name);
  return Object.fromEntries(
    [...byName].map(([name, pairs]) => [
      name,
      pairs[1] ? JSON.stringify(pairs.map(([, value]) => value)) : pairs[0][1],
    ]),
  );
}

/** With no operation to say what the body is, its type and its content do. */
function decodeBody(content: RequestBody, contentType: string | undefined, route: Operation | undefined): Body {
  if (content === "unread") return { fields: {} };
  if (typeof content === "string") return { fields: {}, malformed: BODY_FAULTS[content] };
  const { text } = content;
  if (text === "") return { fields: {} };
  const json = parseJson(text);
  if (nestsTooDeep(json)) return { fields: {}, malformed: "nests too deep" };
  const kind = route?.body ?? bodyKindOf(isRecord(json), text, contentType);
  if (kind === "text") return { kind, fields: { [TEXT_BODY]: text } };
  if (kind === "json")
    return isRecord(json) ? { kind, fields: json } : { fields: {}, malformed: "is not a JSON object" };
  return isRecord(json)
    ? { fields: json, malformed: "is JSON, and the plugin reads a form" }
    : { kind, fields: fieldsOf(text) };
}

function bodyKindOf(isJson: boolean, text: string, contentType = ""): Operation["body"] {
  if (isJson) return "json";
  return contentType.startsWith(MEDIA_TYPES.form) && text.includes("=") ? "form" : "text";
}

function* checkParams(route: Operation, inspection: Inspection, isUnread: boolean): Generator<Violation> {
  const { params, path } = route;
  for (const place of ["query", "body"] as const) {
    for (const name of Object.keys(inspection[place])) {
      const declared = params.filter((param) => param.name === name);
      if (declared.some(({ source }) => source === place) || route[`open_${place}`]) continue;
      yield declared[0]
        ? {
            code: "misplaced-parameter",
            parameter: name,
            message: `${path} takes ${name} in the ${declared[0].source}, not in the ${place}.`,
          }
        : {
            code: "undeclared-parameter",
            parameter: name,
            message: `${path} has no parameter ${name} in the ${place}.`,
          };
    }
  }
  for (const param of params.filter(({ source }) => source !== "body" || !isUnread)) {
    const { name, source, required, schema } = param;
    const fields: Fields = inspection[source] ?? {};
    const value = Object.hasOwn(fields, name) ? fields[name] : undefined;
    const isEmpty = value === "" && Number(schema?.minLength) > 0;
    if (value === undefined || value === null || isEmpty) {
      const message = `${path} requires ${name}${isEmpty ? ", and takes an empty one as missing" : ""}.`;
      if (required) yield { code: "missing-parameter", parameter: name, message };
      continue;
    }
    const asText = source !== "body" || route.body !== "json";
    const flaw = !(asText && value === "" && !required) && misreading(param, value, asText);
    if (flaw) yield { code: "misread-value", parameter: name, message: `${name} of ${path} ${flaw}.` };
  }
}

/** A bridge gets a value through such a plugin by encoding it twice. */
function decodedTwice(search: string): { pairs: [string, string][]; violations: Violation[] } {
  const { fields, seen } = decodeQuery(search, "gui");
  const violations: Violation[] = [];
  const pairs = fields.map(({ name, value, damage }): [string, string] => {
    const text = String(value);
    if (!damage || !/[%+&=]/.test(text)) return [name, text];
    // `a%2Bb` is also how a form encoder writes "a b" twice. Only the judge knows which was meant.
    const spaced = text.replaceAll("+", " ");
    if (seen.get(name) === spaced) return [name, spaced];
    const message = `The plugin decodes its query twice, so it does not read ${name} as ${JSON.stringify(text)}.`;
    const harm =
      "The plugin garbles a query value that has %, +, & or =, unless the bridge encodes it twice or refuses it.";
    violations.push({ code: "misread-value", parameter: name, message, harm });
    return [name, text];
  });
  return { pairs, violations };
}
