import {
  type Contract,
  type Operation,
  type Param,
  routesOn,
  type ServerRules,
} from "../../../cases/format/contract.ts";
import { PROFILES, type Profile } from "../../../cases/format/vocabulary.ts";
import { rulesOn } from "./servers.ts";

type Routing = Pick<Contract, "routes" | "serverRules">;

export const SCHEMA_PATH = "/mcp/schema";
export const INSTANCE_INFO_PATH = "/mcp/instance_info";

/** Routes that a server answers whether or not its schema lists them. */
function discoveryRoutes(contract: Routing): Operation[] {
  const read = { method: "GET", category: "", effect: "read" } as const;
  const servers = PROFILES.filter((profile) => rulesOn(contract, profile).hasInstanceInfo);
  return [
    { ...read, path: SCHEMA_PATH, servers: [...PROFILES], params: [] },
    { ...read, path: INSTANCE_INFO_PATH, servers, params: [] },
  ];
}

/** An annotated parameter is required or has a default. One with neither belongs to a hand-written route. */
export function isHandWritten(param: Param): boolean {
  return param.type === "string" && !param.required && param.default === undefined;
}

/** Everything that one server routes. */
export class RouteTable {
  readonly profile: Profile;
  readonly rules: ServerRules;
  /** The recorded server whose way of decoding a query it has. */
  readonly decodesAs: Profile;
  readonly #everywhere: Operation[];
  readonly #here: Map<string, Operation>;

  constructor(contract: Routing, profile: Profile) {
    this.profile = profile;
    this.rules = rulesOn(contract, profile);
    const { decodesQueryTwice, isShared } = this.rules;
    this.decodesAs = decodesQueryTwice ? "gui" : isShared || profile === "socket" ? "socket" : "headless";
    this.#everywhere = [...discoveryRoutes(contract), ...contract.routes];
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
