import { unescape as percentDecoded } from "node:querystring";
import type { Violation } from "../../cases/format/backend-events.ts";
import type { Credential, Operation } from "../../cases/format/contract.ts";
import { ANY_REQUEST } from "../../cases/format/contract.ts";
import { isSecretName } from "../../cases/format/io/find-secrets.ts";
import { MASK } from "../../cases/format/io/secrets.ts";
import type { ResponderOptions } from "../ghidra-mcp/responder.ts";
import { decodeQuery } from "../ghidra-mcp/rules/query.ts";
import type { Answer, Dialect, Inspection, RequestBody, RequestHead } from "../http/dialect.ts";
import { refusal } from "../http/dialect.ts";
import { readBody } from "./body.ts";
import { checkTexts, strangers } from "./params.ts";
import { Router } from "./router.ts";
import { denialOf } from "./security.ts";
import { cookiesOf, type Texts, textsOf } from "./spelling.ts";

/** How a request is read for the log when no operation describes it. */
const UNDESCRIBED: Operation = { path: ANY_REQUEST, effect: "write", params: [], open_body: true };

/** Holds requests to an OpenAPI contract, and answers them with its examples. */
export class OpenApiDialect implements Dialect {
  readonly #options: Pick<ResponderOptions, "contract" | "lenient" | "token">;
  readonly #router: Router;
  readonly #anyRequest: Operation | undefined;
  /** The names under which a query carries a key, on any route. */
  readonly #keyNames: Set<string>;

  constructor(options: Pick<ResponderOptions, "contract" | "lenient" | "token">) {
    const { routes } = options.contract;
    this.#options = options;
    this.#anyRequest = routes.find(({ path }) => path === ANY_REQUEST);
    this.#router = new Router(routes.filter((route) => route !== this.#anyRequest));
    const credentials = routes.flatMap(({ accepts }) => accepts?.security?.flat() ?? []);
    this.#keyNames = new Set(credentials.flatMap((each) => (each.in === "query" ? each.name : [])));
  }

  inspect({ method, url, headers }: RequestHead, content: RequestBody): Inspection {
    const [, path = "", search = ""] = /^(?:https?:\/\/[^/]*)?([^?#]*)\??([^#]*)/.exec(url) ?? [];
    const matches = this.#router.matches(path);
    const match = matches.find(({ route }) => route.method === method);
    const route = match?.route ?? this.#anyRequest;
    const described = match?.route ?? UNDESCRIBED;
    const { params, accepts } = described;
    const inPlace = (place: string) => params.filter(({ source }) => source === place);

    const twice = this.#options.contract.openApi?.decodesQueryTwice ? decodedTwice(search) : undefined;
    const pairs = twice?.pairs ?? [...new URLSearchParams(search)];
    const isKey = (name = ""): boolean =>
      this.#keyNames.has(name) && !inPlace("query").some((each) => each.name === name);
    const query = checkTexts(described, inPlace("query"), textsOf(pairs.filter(([name]) => !isKey(name))));
    const body = readBody(content, headers["content-type"], described);
    const seen = {
      query: query.fields,
      body: body.fields,
      ...(body.kind && { bodyKind: body.kind }),
      ...(this.#keyNames.size > 0 && { url: withoutKeys(url, isKey) }),
    };
    if (!route) {
      const others = matches.map((each) => each.route.method).join(" or ");
      const violation: Violation = others
        ? { code: "wrong-method", message: `${path} takes ${others}, not ${method}.` }
        : { code: "unknown-route", message: `The contract has no ${method} ${path}.` };
      return { ...seen, route: path, effect: "write", violations: [violation], outcome: "not-found" };
    }
    const inspection: Inspection = { ...seen, route: route.path, effect: route.effect, violations: [], outcome: route };
    if (!match) return inspection;
    const inPath = checkTexts(route, inPlace("path"), textsOf(Object.entries(match.values)));
    if (Object.keys(match.values).length > 0) inspection.path = inPath.fields;

    const sent = (place: Credential["in"]): Texts => {
      if (place === "query") return textsOf(pairs);
      if (place === "cookie") return cookiesOf(headers.cookie?.toString());
      return textsOf(Object.entries(headers).map(([name, value]) => [name, String(value ?? "")]));
    };
    const { violations } = inspection;
    violations.push(...denialOf(accepts?.security, sent, this.#options.token));
    if (body.malformed) violations.push({ code: "malformed-request", message: `The body ${body.malformed}.` });
    else {
      const others = route.open_query ? [] : strangers(route, params, "query", query.fields);
      violations.push(...others, ...(body.strangers ?? []), ...inPath.violations, ...query.violations);
      violations.push(...(body.violations ?? []));
    }
    if (accepts?.headers) {
      const given = accepts.headers.flatMap(({ name }): [string, string][] => {
        const value = headers[name.toLowerCase()];
        return value === undefined ? [] : [[name, String(value)]];
      });
      violations.push(...checkTexts(route, accepts.headers, textsOf(given), "the header ").violations);
    }
    if (accepts?.cookies)
      violations.push(...checkTexts(route, accepts.cookies, sent("cookie"), "the cookie ").violations);
    violations.push(...(twice?.violations.filter(({ parameter }) => !isKey(parameter)) ?? []));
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

function withoutKeys(url: string, isKey: (name: string) => boolean): string {
  return url.replace(/([?&])([^=&?]*)=[^&]*/g, (whole, sign, name) =>
    isKey(percentDecoded(name.replaceAll("+", " "))) ? `${sign}${name}=${MASK}` : whole,
  );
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
    const shown = isSecretName(name) ? "it was meant" : JSON.stringify(text);
    const message = `The plugin decodes its query twice, so it does not read ${name} as ${shown}.`;
    const harm =
      "The plugin garbles a query value that has %, +, & or =, unless the bridge encodes it twice or refuses it.";
    violations.push({ code: "misread-value", parameter: name, message, harm });
    return [name, text];
  });
  return { pairs, violations };
}
