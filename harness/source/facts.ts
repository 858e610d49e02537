// Sets each operation of a contract beside the plugin's source. Only what is certain is called missing or unread.

import { ANY_REQUEST, type Operation, TEXT_BODY } from "../../cases/format/contract.ts";
import { isUnread, PLACES, type RouteInSource, type SourceFacts } from "../../cases/format/plugin-source.ts";
import type { Reads, Route } from "./java/reading.ts";
import { matchesTemplate } from "./literals.ts";
import type { PluginSource } from "./read.ts";

type Asked = Pick<Operation, "path" | "template" | "method" | "params" | "body">;
type Answer = Omit<RouteInSource, "route">;

/** How the operations that were asked about stand in the source, which says what the absence of one means. */
interface Habits {
  isRpc: boolean;
  /** Most are spelled out whole. */
  spellsWhole: boolean;
  /** Most are there in some form. */
  mentionsMost: boolean;
}

/** With `isRpc`, each operation is a method, whose id is its name after a slash. */
export function factsOf(source: PluginSource, contract: readonly Asked[], isRpc = false): SourceFacts {
  const operations = contract.filter(({ path }) => path !== ANY_REQUEST);
  const handlers = new Map(operations.map((each) => [each, isRpc ? [] : handlersOf(source, each)]));
  const isWhole = (each: Asked): boolean =>
    Boolean(handlers.get(each)?.some(({ route }) => isOwn(route, each)) || spelledAt(source, each, isRpc));
  const most = (holds: (each: Asked) => boolean): boolean => operations.filter(holds).length * 2 >= operations.length;
  const habits = {
    isRpc,
    spellsWhole: most(isWhole),
    mentionsMost: most((each) => isWhole(each) || source.literals.mentions(pathOf(each))),
  };
  const decodings: Reads["decodesTwice"][] = [];
  const routes = operations.map((operation): RouteInSource => {
    const own = handlers.get(operation) ?? [];
    const answer = answerFor(source, operation, own, habits);
    const followed = own.filter(({ route }) => !route.isDeclared).map(({ reads }) => reads);
    const asksQuery = answer.status !== "missing" && operation.params.some((param) => param.source === "query");
    const known = (followed.length > 0 ? followed : source.unplaced).map((reads) => reads.decodesTwice);
    // Of a plugin's several servers, one that garbles a query is enough.
    const decodesTwice = asksQuery ? known.find(Boolean) : undefined;
    if (asksQuery) decodings.push(decodesTwice || (known.includes(false) ? false : undefined));
    return { route: operation.path, ...answer, ...(decodesTwice && { decodesTwice }) };
  });
  const [twice, once] = [decodings.some(Boolean), decodings.includes(false)];
  return {
    paths: source.paths,
    files: source.files.length,
    ...(twice !== once && { decodesQueryTwice: twice }),
    routes,
  };
}

/** Whether anything ties the source to the contract. If not, it is that of another plugin. */
export function isAbout(source: PluginSource, { routes }: SourceFacts): boolean {
  const isThere = ({ route }: RouteInSource): boolean => source.literals.mentions(route.replace(/:[a-z]+$/, ""));
  return routes.some(({ status }) => status === "confirmed") || routes.filter(isThere).length * 2 >= routes.length;
}

const pathOf = ({ path, template = path }: Asked): string => template;
const trimmed = (path: string): string => path.replace(/\/$/, "");

function spelledAt({ literals }: PluginSource, operation: Asked, isRpc: boolean): string | undefined {
  return isRpc ? literals.placeOfName(operation.path.slice(1)) : literals.placeOfPath(pathOf(operation));
}

function isOwn(route: Route, operation: Asked): boolean {
  const path = pathOf(operation);
  // A value of the request's own may happen to spell a route.
  if (!route.isPrefix) return matchesTemplate(route.path, path.replace(/\{[^}]*\}/g, "\0"));
  return trimmed(route.path) === trimmed(path) || (route.path !== "/" && route.path === path.replace(/\{[^}]*\}$/, ""));
}

function takes({ method }: Route, { method: asked = method }: Asked): boolean {
  return method === undefined || method === asked || (method === "GET" && asked === "HEAD");
}

interface Handler {
  route: Route;
  reads: Reads;
}

/** The JDK's server gives a request to the longest context with which its path starts, even in the middle of a word. */
function handlersOf({ routes }: PluginSource, operation: Asked): Handler[] {
  const path = pathOf(operation);
  const start = path.replace(/\{.*/, "");
  const contexts = routes.filter((route) => route.isPrefix && path.startsWith(route.path));
  const longest = Math.max(...contexts.map((route) => route.path.length));
  const matching = routes.filter((route) => {
    if (route.isPrefix)
      return contexts.includes(route) ? route.path.length === longest : start !== path && route.path.startsWith(start);
    return matchesTemplate(route.path, path) && takes(route, operation);
  });
  const own = matching.filter((route) => isOwn(route, operation));
  return (own.length > 0 ? own : matching).map((route) => ({
    route,
    reads: route.reads(start === path ? path : undefined),
  }));
}

function answerFor(source: PluginSource, operation: Asked, handlers: Handler[], habits: Habits): Answer {
  const [first] = handlers;
  const path = pathOf(operation);
  if (!first) {
    if (habits.isRpc || !source.isComplete) return byLiterals(source, operation, habits);
    const other = source.routes.find((route) => !route.isPrefix && matchesTemplate(route.path, path));
    const why = other ? `takes no ${operation.method} at this path` : "does not register it";
    return { status: "missing", at: (other ?? source.routes[0])?.at, why };
  }
  if (isOwn(first.route, operation))
    return { status: "confirmed", by: "registration", at: first.route.at, ...namesIn(source, operation, handlers) };

  if (handlers.some(({ route }) => !route.isPrefix || !path.startsWith(route.path)))
    return { status: "unconfirmed", why: "a value in its path chooses the route" };
  return byShorterContext(source, operation, [first, ...handlers.slice(1)], habits);
}

/** The path is not registered, and reaches the handler of one with which it starts. */
function byShorterContext(
  source: PluginSource,
  operation: Asked,
  handlers: [Handler, ...Handler[]],
  habits: Habits,
): Answer {
  const [first] = handlers;
  const [{ at }, path] = [first.route, pathOf(operation)];
  const names = namesIn(source, operation, handlers);
  const readsPath = handlers.some(({ reads }) => reads.readsPath);
  if (readsPath || !source.isComplete) {
    const { status, by, ...answer } = byLiterals(source, operation, habits);
    // A handler of `/functions/` takes whatever follows as a value.
    const isBelow = readsPath && first.route.path !== "/" && path.startsWith(`${trimmed(first.route.path)}/`);
    if (status === "missing" && !isBelow) return { status, ...answer, at };
    if (!source.isComplete && !readsPath) return { status, by, ...answer };
    const found: Answer = by
      ? { status, by, at: answer.at }
      : { status: "unconfirmed", at, why: `the handler of ${first.route.path} looks at the path` };
    // A route that was not found may be the one that really takes it.
    return source.isComplete ? { ...found, ...names } : found;
  }
  const isDeaf = first.route.path === "/" && PLACES.every((place) => names[place]?.complete && !names[place].names[0]);
  const losesNames = sentBy(operation).some(([place, name]) =>
    isUnread({ route: path, status: "confirmed", ...names }, place, name),
  );
  const why = `does not register it, and gives its requests to the handler of ${first.route.path}`;
  return { status: isDeaf || losesNames ? "missing" : "unconfirmed", at, why };
}

function sentBy({ params, body }: Asked): (readonly ["query" | "body", string])[] {
  return params.flatMap(({ source, name }) =>
    source === "path" || (body === "text" && name === TEXT_BODY) ? [] : [[source, name] as const],
  );
}

function namesIn(source: PluginSource, operation: Asked, handlers: Handler[]): Omit<Answer, "status"> {
  const isDeclared = handlers.some(({ route }) => route.isDeclared);
  const absent = isDeclared ? absentNames(source, operation) : {};
  const answer: Omit<Answer, "status"> = {};
  for (const place of PLACES) {
    const names = [...new Set(handlers.flatMap(({ reads }) => reads.names[place]))];
    const lostAt = handlers.map(({ reads }) => reads.lostAt[place]).find(Boolean);
    answer[place] = { ...(!lostAt && (isDeclared ? absent[place] : { complete: true })), names };
    const isInDoubt = sentBy(operation).some((sent) => sent[0] === place && !names.includes(sent[1]));
    if (lostAt && isInDoubt) answer.why ??= `its ${place} cannot be followed past ${lostAt}`;
  }
  return {
    ...answer,
    ...(handlers.every(({ reads, route }) => reads.takesOnlyForm && !route.isDeclared) && { takesOnlyForm: true }),
  };
}

function absentNames({ literals }: PluginSource, operation: Asked): Pick<Answer, "query" | "body"> {
  const missing = sentBy(operation).filter(
    ([, name]) => !name.split(/[^\w-]+/).every((word) => literals.mentions(word)),
  );
  return Object.fromEntries(
    PLACES.flatMap((place) => {
      const absent = missing.flatMap((sent) => (sent[0] === place ? sent[1] : []));
      return absent.length > 0 ? [[place, { names: [], absent }]] : [];
    }),
  );
}

function byLiterals(source: PluginSource, operation: Asked, { isRpc, spellsWhole, mentionsMost }: Habits): Answer {
  const { literals, routes, files } = source;
  const path = pathOf(operation);
  const at = spelledAt(source, operation, isRpc);
  if (at) return { status: "confirmed", by: "literal", at, ...absentNames(source, operation) };
  const mayBuild = isRpc
    ? path
        .slice(1)
        .split(/[./]/)
        .every((each) => literals.placeOfName(each) ?? literals.mayPublish(each))
    : literals.mayCompose(path);
  if (mayBuild || (!spellsWhole && (literals.mentions(path) || !mentionsMost)))
    return { status: "unconfirmed", why: "no string spells it out, and the plugin may compute it" };
  const server = files.find(({ servesAt }) => servesAt);
  return { status: "missing", at: routes[0]?.at ?? `${server?.path}:${server?.servesAt}`, why: "has it in no string" };
}
