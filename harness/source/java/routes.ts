// Finds the calls by which a Java plugin registers its routes, and what the handler of each reads.

import { annotatedRoutes } from "./annotations.ts";
import { Flow } from "./flow.ts";
import { type Class, type Method, type Program, takes, type Use } from "./program.ts";
import { Reading, type Reads, type Route } from "./reading.ts";
import { argumentsOf, nameOf, part, partsOfType, placeOf, type Syntax, typeOf } from "./syntax.ts";
import { textsOf, UNKNOWN, type Value } from "./values.ts";

export interface JavaRoutes {
  routes: Route[];
  /** The plugin has no route besides these. */
  isComplete: boolean;
  /** What the handlers read whose paths are computed. */
  unplaced: Reads[];
}

interface Registration {
  site: Syntax;
  paths: string[] | undefined;
  handler: Value;
}

const VERBS = ["get", "post", "put", "patch", "delete", "head", "options"];
const JDK_FILTERS = ["beforeHandler", "afterHandler"];
/** These register code that sees every request. */
const SHARED = ["before", "beforeMatched", "after", "accessManager", ...JDK_FILTERS];
const DEEPEST_WRAPPER = 3;
/** With one of these, a plugin may serve paths that no call spells out. */
const OTHER_WAYS =
  `ApiBuilder caseInsensitiveRoutes contextPath staticFiles addHandler addHttpHandler addEndpoint registerPlugin ws sse
  ServerSocketChannel NanoHTTPD HttpServlet AbstractHandler ServletContextHandler ResourceConfig Undertow Spark Vertx
  ServerBootstrap SpringApplication`.split(/\s+/);

export function javaRoutes(program: Program, identifiers: ReadonlySet<string>): JavaRoutes {
  const hasVerbs = identifiers.has("Javalin") || identifiers.has("Spark");
  const sites = ["createContext", "addServlet", ...(hasVerbs ? [...VERBS, ...SHARED] : ["put", ...JDK_FILTERS])]
    .flatMap((name) => program.usesOf(name))
    .filter((use) => mayRegister(use, program));
  const found = registrationsAt(sites, program);
  const ofKind = (...names: string[]) => found.filter(({ site }) => names.includes(nameOf(site)));
  const tables = hasVerbs ? [] : ofKind("put");
  const served = found.filter((each) => !tables.includes(each) && !SHARED.includes(nameOf(each.site)));
  const filters = program.classes.filter(({ parents }) =>
    parents.some((name) => /^(Filter|\w*Authenticator)$/.test(name)),
  );

  /** Undefined if the handler never reaches the class that was assumed. */
  const follow = ({ site, handler }: Registration, path?: string, assumes?: Class): Reads | undefined => {
    const reading = new Reading(path);
    const flow = new Flow(program, reading, {
      assumes,
      onCall(node, _receiver, [key, ...others]) {
        const isChain = nameOf(node) === "doFilter";
        const isLookUp =
          /^get(OrDefault)?$/.test(nameOf(node)) && key?.every((atom) => atom.kind === "text" && atom.isPath);
        const entries = isLookUp ? tables.filter(({ paths }) => paths?.includes(path ?? "")) : [];
        if (entries.length > 0) return [...entries.flatMap((entry) => entry.handler), ...others.flat()];
        return isChain ? UNKNOWN : undefined;
      },
    });
    const request: Value = [{ kind: "request" }];
    const enterEach = (of: Class, names: RegExp): number =>
      program
        .lineage(of)
        .flatMap(({ methods }) => methods.filter(({ name }) => names.test(name)))
        .map((method) => flow.enter(method, [request], { kind: "object", of })).length;
    for (const filter of filters) enterEach(filter, /^(doFilter|authenticate)$/);
    for (const shared of ofKind(...SHARED)) flow.invoke(shared.handler, "handle", [request], shared.site);
    if (nameOf(site) !== "addServlet") flow.invoke(handler, "handle", [request], site);
    else if (!handler.every((atom) => atom.kind === "object" && enterEach(atom.of, /^(service|do[A-Z][a-z]+)$/)))
      reading.lose(request, site);
    return !assumes || assumes.methods.some((method) => flow.entered.has(method)) ? reading.result() : undefined;
  };

  const computed = served.filter(({ paths }) => !paths);
  const registered = served.flatMap((registration) => {
    const { site, paths = [] } = registration;
    const name = nameOf(site);
    return paths.map(
      (path): Route => ({
        path: name === "addServlet" ? path.replace(/\*$/, "") : path.replace(/^\/?/, "/"),
        isPrefix: name === "createContext" || (name === "addServlet" && /\*$|^\/$/.test(path)),
        method: VERBS.includes(name) ? name.toUpperCase() : undefined,
        at: placeOf(site),
        reads: (asked) => follow(registration, asked) as Reads,
      }),
    );
  });
  // A class that hands its path to its parent's constructor, and that the plugin finds by reflection.
  const byClass = program.classes.flatMap((of) =>
    pathsGivenToParent(of, program).flatMap(({ path, at }) =>
      computed.flatMap((registration): Route | [] => {
        const reads = follow(registration, undefined, of);
        return reads ? { path, at, isPrefix: true, reads: () => reads } : [];
      }),
    ),
  );
  const annotated = annotatedRoutes(program, identifiers);
  const isComplete =
    served.length > 0 &&
    computed.length + annotated.length === 0 &&
    !OTHER_WAYS.some((name) => identifiers.has(name)) &&
    !program.usesOf("accept").some(({ node }) => node.type === "method_invocation" && argumentsOf(node).length === 0) &&
    !program.errors.some(
      ({ text, file }) => /createContext/.test(text) || sites.some(({ node }) => node.file === file),
    );
  const unplaced = computed.flatMap((registration) => follow(registration) ?? []);
  return { routes: [...registered, ...byClass, ...annotated], isComplete, unplaced };
}

/** A map's `get` and `put` have the names of Javalin's, so these count only on a server or with a path and code. */
function mayRegister({ node, within }: Use, program: Program): boolean {
  const name = nameOf(node) || (node.parts.at(-1)?.text ?? "");
  const receiver =
    (node.type === "method_reference" ? node.parts[0] : part(node, "object"))?.text.replace(/^this\b\.?/, "") ?? "";
  if (!receiver && within && program.methodsOf(within.owner, name, undefined, true).length > 0) return false;
  if (!VERBS.includes(name) && !SHARED.includes(name)) return true;

  const isServer =
    /\bJavalin\.|\.routes$/.test(receiver) ||
    (/^\w+$/.test(receiver) &&
      within !== undefined &&
      (program.fieldOf(within.owner, receiver)?.type === "Javalin" ||
        new RegExp(`\\bJavalin\\s+${receiver}\\b|\\b${receiver}\\s*=\\s*Javalin\\b`).test(within.node.text)));
  const [first, second] = argumentsOf(node);
  const isHandler =
    /^(lambda_expression|method_reference)$/.test(second?.type ?? "") || /Handler$/.test(typeOf(second));
  const isPath =
    /^"\//.test(first?.text ?? "") || (name !== "put" && /^(\w+\.)?[A-Z][A-Z\d_]+\b/.test(first?.text ?? ""));
  return isServer || isHandler || (second !== undefined && isPath);
}

/** Where a path or a handler is a parameter, the callers of that method are the ones that register. */
function registrationsAt(sites: Use[], program: Program): Registration[] {
  const enters = new Set<Method>();
  const seen = new Set<Syntax>();
  const entered = new Set<Syntax | Method>();
  const within = (method: Method, wanted: Syntax[], depth: number): Registration[] => {
    const found: Registration[] = [];
    const flow = new Flow(program, new Reading(), {
      enters,
      onCall(site, _receiver, args) {
        if (!wanted.includes(site)) return undefined;
        seen.add(site);
        const isReversed = nameOf(site) === "addServlet" || (SHARED.includes(nameOf(site)) && args.length === 1);
        const [path, handler = UNKNOWN] = isReversed ? [args[1], args[0]] : args;
        found.push({ site, paths: textsOf(path), handler });
        return UNKNOWN;
      },
    });
    flow.enter(method, []);
    for (const each of flow.entered) entered.add(each);
    if (flow.isExhausted) found.push({ site: method.node, paths: undefined, handler: UNKNOWN });
    const callers = program
      .usesOf(method.name)
      .filter(({ node }) => node.type === "method_reference" || takes(method, argumentsOf(node).length));
    const canLift = method.parameters.length > 0 && depth < DEEPEST_WRAPPER && callers.length > 0;
    const takesCode = method.parameters.some((each) => /(Function|Handler|Consumer)$/.test(typeOf(each)));
    const lacksPath = found.some(({ paths, site }) => !paths && !SHARED.includes(nameOf(site)));
    if (!canLift || !(takesCode || lacksPath)) return found;
    enters.add(method);
    const lifted = methodsHolding(callers).flatMap((caller) => within(caller, wanted, depth + 1));
    return callers.every(({ node }) => entered.has(node)) ? lifted : [...lifted, ...found];
  };
  const found = methodsHolding(sites).flatMap((method) =>
    within(
      method,
      sites.flatMap((use) => (use.within === method ? use.node : [])),
      0,
    ),
  );
  const unseen = sites.filter(({ node }) => !seen.has(node));
  return [...found, ...unseen.map(({ node }) => ({ site: node, paths: undefined, handler: UNKNOWN }))];
}

function methodsHolding(uses: Use[]): Method[] {
  return [...new Set(uses.flatMap(({ within }) => within ?? []))];
}

function pathsGivenToParent(of: Class, program: Program): { path: string; at: string }[] {
  const flow = new Flow(program, new Reading());
  return of.methods
    .flatMap(({ node }) => partsOfType(part(node, "body"), "explicit_constructor_invocation"))
    .flatMap(argumentsOf)
    .flatMap((node) =>
      (textsOf(flow.constant(node, of)) ?? []).flatMap((path) =>
        path.startsWith("/") ? { path, at: placeOf(node) } : [],
      ),
    );
}
