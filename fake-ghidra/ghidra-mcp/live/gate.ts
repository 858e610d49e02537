// Decides whether a request may reach a live plugin. Only a plain read passes without a grant.

import type { Contract, Operation } from "../../../cases/format/contract.ts";
import { flagNeededFor, type Grant, type Permissions } from "../../../cases/format/permissions.ts";
import type { Profile } from "../../../cases/format/vocabulary.ts";
import type { Inspection, RequestHead } from "../../http/dialect.ts";
import { quote } from "../../json-text.ts";
import { OpenApiDialect } from "../../openapi/dialect.ts";
import { DRY_RUN, rollsBack } from "../rules/arguments.ts";
import { inspect } from "../rules/inspect.ts";
import { RouteTable } from "../rules/routes.ts";

/** Tells a dry run from a real write, also on a plugin that OpenAPI describes. */
export const TRIAL_PARAM = DRY_RUN.name;

export interface GateOptions {
  /** Absent for a plugin that OpenAPI describes. */
  profile: Profile | undefined;
  routes: Operation[];
  serverRules?: Contract["serverRules"];
  permissions: Permissions;
  grants?: readonly Grant[];
  /** Asks the plugin why the fixture is not, at this moment, its one open program. */
  whyNotFixture?: (() => Promise<string | undefined>) | undefined;
}

/** Why a request is stopped, or else how to name it if it is no plain read. */
type Decision = { stopped: string } | { change?: string };

export function gateOf(options: GateOptions): (head: RequestHead, body: string) => Promise<Decision> {
  const { profile, routes, permissions, grants = [], whyNotFixture } = options;
  const table = profile && new RouteTable(options, profile);
  const general = new OpenApiDialect({ contract: { source: "", routes: table ? [] : routes, recordings: [] } });

  return async (head, text) => {
    const [path = ""] = head.url.split("?");
    const seen = table ? inspect(head, { text }, table) : general.inspect(head, { text });
    const route = seen.outcome;
    // ghidra-mcp runs any route that a path starts with, under any method, so only an exact match is known.
    if (typeof route === "string" || route.method !== head.method || (table && route.path !== path)) {
      return { stopped: `${head.method} ${path} is not a route of the live plugin` };
    }
    const isTrial = argumentIn(seen, route, TRIAL_PARAM).toLowerCase() === "true";
    if (route.effect === "read" && !(isTrial && table && rollsBack(route))) return {};

    const program = argumentIn(seen, route, "program");
    const own = grants.filter((grant) => grant.route === route.path);
    const ofKind = own.filter(({ isTrial: asked }) => asked === isTrial);
    const onProgram = ofKind.filter(({ programs }) => programs?.includes(program) ?? true);
    const flags = onProgram.map(({ effect }) => flagNeededFor(effect, permissions));
    const allowed = onProgram.filter((_, index) => flags[index] === undefined);
    const whyStopped = async (): Promise<string | undefined> => {
      if (own.length === 0) return "no case asks for it. A case of your own can name it as its route";
      if (ofKind.length === 0) return `the cases ask ${isTrial ? "for no" : "only for a"} dry run of it`;
      if (onProgram.length === 0) return `no case asks for it on ${program ? quote(program) : "the current program"}`;
      if (allowed.length === 0) return `it needs ${flags[0]}`;
      if (allowed.some(({ onlyFixture }) => !onlyFixture)) return undefined;
      return whyNotFixture ? whyNotFixture() : "the plugin cannot show which program is open";
    };
    const reason = await whyStopped();
    if (reason === undefined) return { change: `${route.path}${isTrial ? " (a dry run)" : ""}` };
    return { stopped: `${path} was stopped before the live plugin, because ${reason}` };
  };
}

/** The value that the plugin will use, after its own decoding. It ignores one that travels elsewhere. */
function argumentIn({ query, body }: Inspection, { params }: Operation, name: string): string {
  const isInBody = params.some((param) => param.name === name && param.source === "body");
  return String((isInBody ? body : query)[name] ?? "");
}
