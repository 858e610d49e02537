import type { Param, Route } from "../../../cases/format/contract.ts";
import type { Profile } from "../../../cases/format/vocabulary.ts";

export const SCHEMA_PATH = "/mcp/schema";
export const INSTANCE_INFO_PATH = "/mcp/instance_info";

/** Routes that a server answers whether or not its schema lists them. */
const DISCOVERY_ROUTES: Route[] = [
  {
    path: SCHEMA_PATH,
    method: "GET",
    category: "",
    servers: ["gui", "socket", "headless"],
    effect: "read",
    params: [],
  },
  { path: INSTANCE_INFO_PATH, method: "GET", category: "", servers: ["gui", "socket"], effect: "read", params: [] },
];

/** The routes in one server's schema, each with the parameters that it has there. */
export function servedRoutes(routes: Route[], profile: Profile): Route[] {
  return routesOn(routes, profile).filter((route) => !route.catalog_only);
}

function routesOn(routes: Route[], profile: Profile): Route[] {
  return routes
    .filter((route) => route.servers.includes(profile))
    .map(({ params_by_server, ...route }) => ({ ...route, params: params_by_server?.[profile] ?? route.params }));
}

/** An annotated parameter is required or has a default. One with neither belongs to a hand-written route. */
export function isHandWritten(param: Param): boolean {
  return param.type === "string" && !param.required && param.default === undefined;
}

/** Everything that one server routes. */
export class RouteTable {
  readonly profile: Profile;
  readonly #everywhere: Route[];
  readonly #here: Map<string, Route>;

  constructor(routes: Route[], profile: Profile) {
    this.profile = profile;
    this.#everywhere = [...DISCOVERY_ROUTES, ...routes];
    this.#here = new Map(routesOn(this.#everywhere, profile).map((route) => [route.path, route]));
  }

  /** The route that the real plugin runs: the longest one that the path starts with. */
  run(path: string): Route | undefined {
    return (
      this.#here.get(path) ??
      [...this.#here.values()]
        .filter((route) => path.startsWith(route.path))
        .sort((a, b) => b.path.length - a.path.length)[0]
    );
  }

  /** The route with exactly this path, on any server. */
  anywhere(path: string): Route | undefined {
    return this.#everywhere.find((route) => route.path === path);
  }
}
