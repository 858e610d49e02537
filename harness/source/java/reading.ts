// What Java's libraries do with a request. A use that is not listed here may read any name.

import { PLACES, type Place } from "../../../cases/format/plugin-source.ts";
import { argumentsOf, nameOf, part, placeOf, type Syntax, simpleName, typeOf } from "./syntax.ts";
import { type Atom, type Fields, isOfRequest, type Raw, textsOf, UNKNOWN, type Value } from "./values.ts";

/** What a handler takes from a request. */
export interface Reads {
  names: Record<Place, string[]>;
  /** For a place from which it may read other names too, where they were lost from sight. */
  lostAt: Partial<Record<Place, string>>;
  readsPath?: boolean;
  /** It splits the body as a form, and reads it in no other way. */
  takesOnlyForm?: boolean;
  /** Where it decodes the query again. False if it certainly does not. */
  decodesTwice?: string | false | undefined;
}

export interface Route {
  path: string;
  /** It takes every path that starts with its own. Otherwise it is a template. */
  isPrefix?: boolean;
  method?: string | undefined;
  at: string;
  /** `path` is the request's, where that is always the same. */
  reads(path: string | undefined): Reads;
  /** It declares these names, and the code that calls it may read others. */
  isDeclared?: boolean;
}

const oneOf = (names: string): RegExp => new RegExp(`^(${names.trim().split(/\s+/).join("|")})$`);

// These are of the JDK's HttpExchange, of servlets and of Javalin's Context.
const BESIDE_PARAMETERS = oneOf(`getRequestMethod getMethod method getRequestHeaders getResponseHeaders getHeader header
  getResponseBody sendResponseHeaders getResponseCode close getRemoteAddr(ess)? getLocalAddress getProtocol getPrincipal
  (get)?[cC]ontentType json result html ip`);
const BODY = oneOf("getRequestBody getInputStream getReader body bodyAsBytes bodyInputStream");
const PATH_PARTS = oneOf("pathParam pathParamAsClass getPathInfo getServletPath getHttpContext");
const BY_NAME: [RegExp, Place[]][] = [
  [oneOf("queryParams? queryParamAsClass"), ["query"]],
  [oneOf("formParams? formParamAsClass"), ["body"]],
  [oneOf("getParameter getParameterValues"), ["query", "body"]],
];

const LOOKS_UP = oneOf(`get getOrDefault containsKey remove has hasNonNull path isNull getAsJson\\w+
  (get|opt)(String|Int|Long|Double|Boolean|JSONArray|JSONObject)`);
const KEEPS_TEXT = oneOf("readAllBytes readNBytes readLine trim strip toString getBytes substring");
const MEASURES = oneOf("isEmpty isBlank length size close isJsonObject isJsonNull");
const SEPARATOR = /^["'][&=]["']$/;
const MAPS = oneOf("(Linked|Concurrent)?HashMap TreeMap");
const READERS = oneOf("String InputStreamReader BufferedReader StringReader");
const PARSES_JSON = oneOf("fromJson readValue readTree parseString parseReader");
const AS_TREE = /^(\w+\.)*((Linked)?HashMap|Map|JsonObject|JsonElement|JsonNode)\.class$|^new Type\w+<Map</;

/** Collects what one run of a handler does with its request. */
export class Reading {
  readonly #path: string | undefined;
  readonly #maps: Fields[] = [];
  readonly #names = { query: new Set<string>(), body: new Set<string>() };
  readonly #lostAt: Reads["lostAt"] = {};
  readonly #bodyKinds = new Set<"form" | "json">();
  #readsPath = false;
  #isRequestLost = false;
  #decodedAgainAt: Syntax | undefined;
  #decodesOnce = false;

  /** `path` is that of the request, where it is always the same. */
  constructor(path?: string) {
    this.#path = path;
  }

  /** The value has gone where it cannot be followed. */
  lose(value: Value, at: Syntax): Value {
    for (const atom of value) {
      if (atom.kind === "fields") atom.lostAt ??= at;
      if (atom.kind === "raw") this.#lostAt[atom.place] ??= placeOf(at);
      if (atom.kind === "list") this.lose(atom.items, at);
      if (atom.kind === "object") this.lose([...(atom.holds?.values() ?? [])].flat(), at);
      if (atom.kind === "printed") this.lose([atom.of], at);
      if (atom.kind !== "request" && atom.kind !== "uri") continue;
      for (const place of atom.kind === "uri" ? (["query"] as const) : PLACES) this.#lostAt[place] ??= placeOf(at);
      this.#readsPath = true;
      this.#isRequestLost = true;
    }
    return UNKNOWN;
  }

  /** A method of something that came from the request. Undefined if it is not known what that does. */
  call(atom: Atom, name: string, args: Value[], node: Syntax): Value | undefined {
    if (atom.kind === "fields") return this.#onFields(atom, name, args, node);
    if (args.flat().some(isOfRequest) && atom.kind === "request") this.lose(args.flat(), node);
    if (atom.kind === "raw") return this.#onRaw(atom, name, node);
    if (atom.kind !== "request" && atom.kind !== "uri") return undefined;
    if (["getPath", "getRawPath", "path"].includes(name) || PATH_PARTS.test(name)) {
      this.#readsPath = true;
      return this.#path === undefined || PATH_PARTS.test(name)
        ? UNKNOWN
        : [{ kind: "text", text: this.#path, isPath: true }];
    }
    if (["getQuery", "getRawQuery", "getQueryString", "queryString"].includes(name))
      return [{ kind: "raw", place: "query", isDecoded: name === "getQuery", decodedAt: [] }];
    if (atom.kind === "uri") return name === "toString" ? [{ kind: "printed", of: atom }] : undefined;
    if (name === "getRequestURI") return [{ kind: "uri" }];
    if (name === "status") return [atom];
    if (BODY.test(name)) return [{ kind: "raw", place: "body", decodedAt: [] }];
    if (BESIDE_PARAMETERS.test(name)) return UNKNOWN;
    const [, places] = BY_NAME.find(([pattern]) => pattern.test(name)) ?? [];
    if (places?.includes("query")) this.#decodesOnce = true;
    if (places) return this.#onFields(this.#newMap(...places), "get", args, node);
    return /^body(AsClass|Validator)$/.test(name) ? this.lose([this.#newMap("body")], node) : undefined;
  }

  #onRaw(raw: Raw, name: string, node: Syntax): Value | undefined {
    const [first = ""] = argumentsOf(node).map(({ text }) => text);
    if (MEASURES.test(name) || (["indexOf", "contains"].includes(name) && SEPARATOR.test(first))) return UNKNOWN;
    if (name === "split" && SEPARATOR.test(first)) {
      if (raw.place === "body") this.#bodyKinds.add("form");
      return [raw];
    }
    return KEEPS_TEXT.test(name) ? [raw] : undefined;
  }

  #onFields(map: Fields, name: string, [first = [], ...others]: Value[], node: Syntax): Value | undefined {
    if (MEASURES.test(name)) return UNKNOWN;
    if (name === "getAsJsonObject" && first.length === 0) return [map];
    if (name === "putAll") {
      for (const atom of first) atom.kind === "fields" ? atom.copies.push(map) : this.lose([atom], node);
      return UNKNOWN;
    }
    const keys = first.filter((atom) => atom.kind === "raw");
    if ((name === "put" || name === "putIfAbsent") && keys.length > 0) {
      for (const { place } of keys) map.places.add(place);
      const values = others.flat().filter((atom) => atom.kind === "raw");
      const decodings = Math.max(0, ...values.map((raw) => (raw.isDecoded ? 1 : 0) + raw.decodedAt.length));
      if (decodings === 1 && values.some(({ place }) => place === "query")) this.#decodesOnce = true;
      return UNKNOWN;
    }
    if (name === "put") return this.lose([...first, ...others.flat()], node);
    const names = LOOKS_UP.test(name) ? textsOf(first) : undefined;
    for (const each of names ?? []) map.names.add(each);
    return names && this.lose(others.flat(), node);
  }

  /** A function or a constructor of a library. Undefined if it is not known what that does. */
  apply(node: Syntax, [first = [], ...others]: Value[]): Value | undefined {
    const isNew = node.type === "object_creation_expression";
    const name = isNew ? typeOf(node) : nameOf(node);
    const qualified = `${simpleName(part(node, "object")?.text)}.${name}`;
    const raws = first.filter((atom) => atom.kind === "raw");
    if (isNew && MAPS.test(name)) {
      const map = this.#newMap();
      this.#onFields(map, "putAll", [first], node);
      return [map];
    }
    if (/^(Collections\.unmodifiableMap|Map\.copyOf|Objects\.requireNonNull)$/.test(qualified)) return first;
    if (raws.length === 0) return undefined;
    if (isNew && READERS.test(name)) return first;
    if (qualified === "URLDecoder.decode") {
      if (raws.some(({ isDecoded }) => isDecoded)) this.#decodedAgainAt ??= node;
      return raws.map((raw) => ({ ...raw, decodedAt: [...new Set([...raw.decodedAt, node])] }));
    }
    const isTree = others.length === 0 || AS_TREE.test(argumentsOf(node)[1]?.text ?? "");
    if (!isTree || !(isNew ? name === "JSONObject" : PARSES_JSON.test(name))) return undefined;
    this.#bodyKinds.add("json");
    return [this.#newMap(...raws.map(({ place }) => place))];
  }

  #newMap(...places: Place[]): Fields {
    const map: Fields = { kind: "fields", places: new Set(places), names: new Set(), copies: [] };
    this.#maps.push(map);
    return map;
  }

  result(): Reads {
    for (const { places, ...map } of this.#maps) {
      const views = new Set<Omit<Fields, "places">>([map]);
      for (const view of views) for (const copy of view.copies) views.add(copy);
      for (const place of places) {
        for (const { names, lostAt } of views) {
          for (const name of names) this.#names[place].add(name);
          if (lostAt) this.#lostAt[place] ??= placeOf(lostAt);
        }
      }
    }
    // What was decoded twice may be only for a log, while the request goes on to its real reader.
    const isUsed = !this.#isRequestLost || this.#names.query.size > 0;
    const again = this.#decodedAgainAt;
    return {
      names: { query: [...this.#names.query].sort(), body: [...this.#names.body].sort() },
      lostAt: this.#lostAt,
      readsPath: this.#readsPath,
      takesOnlyForm: [...this.#bodyKinds].join() === "form" && !this.#lostAt.body,
      decodesTwice: !isUsed || this.#decodesOnce === Boolean(again) ? undefined : again ? placeOf(again) : false,
    };
  }
}
