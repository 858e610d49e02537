import { type Operation, type Param, routesOn } from "../../../cases/format/contract.ts";
import type { Profile } from "../../../cases/format/vocabulary.ts";
import { isOfRelease } from "../labels.ts";

export const SCHEMA_PATH = "/mcp/schema";
export const INSTANCE_INFO_PATH = "/mcp/instance_info";

/** Routes that a server answers whether or not its schema lists them. */
const DISCOVERY_ROUTES: Operation[] = [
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

/** An annotated parameter is required or has a default. One with neither belongs to a hand-written route. */
export function isHandWritten(param: Param): boolean {
  return param.type === "string" && !param.required && param.default === undefined;
}

/** Everything that one server routes. */
export class RouteTable {
  readonly profile: Profile;
  /** The profile whose way of decoding a query it has. The release has mended that of the GUI. */
  readonly decodesAs: Profile;
  readonly #everywhere: Operation[];
  readonly #here: Map<string, Operation>;

  constructor(routes: Operation[], profile: Profile) {
    this.profile = profile;
    this.decodesAs = profile === "gui" && routes.some(isOfRelease) ? "headless" : profile;
    this.#everywhere = [...DISCOVERY_ROUTES, ...routes];
    this.#here = new Map(routesOn(this.#everywhere, profile).map((route) => [route.path, route]));
  }

  /** The route that the real plugin runs: the longest one that the path starts with. */
  run(path: string): Operation | undefined {
    return (
      this.#here.get(path) ??
      [...this.#here.values()]
        .filter((route) => path.startsWith(route.path))
        .sort((a, b) => b.path.length - a.path.length)[0]
    );
  }

  /** The route with exactly this path, on any server. */
  anywhere(path: string): Operation | undefined {
    return this.#everywhere.find((route) => route.path === path);
  }
}
