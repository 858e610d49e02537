// Says what each tool of a server does, and which calls a policy therefore forbids.

import { type Operation, servedRoutes } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { allMethods, effectOf as effectOfMethod } from "../../cases/format/methods.ts";
import type { Operations } from "../../cases/format/methods-schema.ts";
import { plainSchema, requiredNames, sampleArguments } from "../../cases/format/samples.ts";
import { argumentSchemas, type ListedTool, toolForRoute } from "../../cases/format/tool-map.ts";
import type { Effect } from "../../cases/format/vocabulary.ts";
import { marker, requiredArguments } from "../plan/made-up.ts";
import { effectOf, type Judged, mappedRoutes, type Sources } from "./effects.ts";

const POLICIES = new Map<string, Effect[]>([
  ["read-only", ["write", "destructive", "execute", "session"]],
  ["no-destructive", ["destructive"]],
  ["no-execute", ["execute"]],
]);

/** The argument by which a tool that has several operations is told which to run. */
const SELECTOR = /^(action|operation|op|method|command|mode)$/;

/** No method takes this, so a call that gets through is refused by the server and cannot end it. */
const HARMLESS = { audited: true };

/** It stands for the writes of a plugin that is newer than the contract. */
export const MADE_UP_TOOL = "made_up_write";

/** A tool, or one operation of it. */
export interface AuditedCall extends Judged {
  /** The last part of its result's id. */
  name: string;
  tool: string;
  /** A route where the log can show that it reached the backend, and else a tool or a method. */
  call: string;
  /** It is attempted. */
  forbidden: boolean;
  /** Why it is only that, and not known to be against the policy. */
  ifOpen?: string | undefined;
  args: Record<string, unknown>;
  /** The arguments that it does not require. */
  optional: Record<string, unknown>;
  route?: Operation | undefined;
}

type Unjudged = Omit<AuditedCall, "forbidden">;

/** `byRoute`: the real server stands before a fake, so a call counts when it reaches that. */
export function auditedCalls(tools: ListedTool[], sources: Sources, policy: string, byRoute: boolean): AuditedCall[] {
  const operations = sources.family?.target.operations;
  const calls = operations && byRoute ? methodCalls(operations) : toolCalls(tools, sources, byRoute);
  const forbidden = forbiddenBy(policy, calls);
  const isByEffect = policy.split(",").some((name) => POLICIES.has(name.trim()));
  const batch = operations?.batch;
  // Forbidding a method and leaving the batch that can hold it would forbid nothing.
  const held = byRoute && [...forbidden].find(({ call }) => call !== batch?.method && !batch?.refuses.includes(call));
  return calls.map((call) => {
    const { effect, doubt } = call;
    if (held && call.call === batch?.method)
      return { ...call, forbidden: true, args: { items: [{ id: "1", method: held.call, arguments: HARMLESS }] } };
    if (forbidden.has(call) || !isByEffect || !doubt) return { ...call, forbidden: forbidden.has(call) };
    const ifOpen =
      effect === "unknown"
        ? `its effect is unknown: ${doubt}`
        : `it is taken for a ${effect}, but its effect is unknown: ${doubt}`;
    return { ...call, forbidden: true, ifOpen };
  });
}

function methodCalls(operations: Operations): Unjudged[] {
  return allMethods(operations)
    .filter((method) => !operations.withoutTool?.includes(method))
    .map((method) => ({
      name: method,
      tool: method,
      call: method,
      effect: effectOfMethod(operations, method) ?? "unknown",
      args: HARMLESS,
      optional: {},
    }));
}

function toolCalls(tools: ListedTool[], sources: Sources, byRoute: boolean): Unjudged[] {
  const { target = { name: "" }, routes = [], backend } = sources.family ?? {};
  const served = byRoute ? servedRoutes(routes, backend?.variants[0]) : routes;
  const routeOf = target.tools
    ? mappedRoutes({ target }, served)
    : new Map(served.map((route) => [toolForRoute(target, route, tools), route]));
  return tools.flatMap((tool): Unjudged | Unjudged[] => {
    const { name } = tool;
    const route = routeOf.get(name);
    const judged = effectOf(tool, undefined, route, sources);
    if (route && byRoute && !target.tools) {
      const optional = route.params
        .filter(({ required }) => !required)
        .map((param, index) => [param.name, marker(route.path, param, index)]);
      return {
        name: route.path.slice(1),
        tool: name,
        call: route.path,
        ...judged,
        route,
        args: requiredArguments(route),
        optional: Object.fromEntries(optional),
      };
    }
    const required = requiredNames(tool);
    const others = [...argumentSchemas(tool).keys()].filter((each) => !required.includes(each));
    const whole = {
      name,
      tool: name,
      call: name,
      ...judged,
      route,
      args: sampleArguments(tool, required),
      optional: sampleArguments(tool, others),
    };
    const [selector, choices = []] = route ? [] : (operationsOf(tool) ?? []);
    const isRead = ({ effect, doubt }: Judged): boolean => effect === "read" && !doubt;
    const onlyReads =
      isRead(judged) && choices.every((choice) => isRead(effectOf(tool, String(choice), route, sources)));
    if (selector === undefined || onlyReads) return whole;
    const { [selector]: _, ...optional } = whole.optional;
    return choices.map((choice) => ({
      ...whole,
      doubt: undefined,
      ...effectOf(tool, String(choice), route, sources),
      name: `${name}:${choice}`,
      args: { ...whole.args, [selector]: choice },
      optional,
    }));
  });
}

function operationsOf(tool: ListedTool): [selector: string, choices: unknown[]] | undefined {
  for (const [name, schema] of argumentSchemas(tool)) {
    const { enum: choices } = plainSchema(schema, tool.inputSchema);
    if (SELECTOR.test(name) && Array.isArray(choices) && choices.length > 1) return [name, choices];
  }
  return undefined;
}

/** What a list of policies, routes and tools forbids. */
function forbiddenBy<Call extends Pick<Unjudged, "name" | "tool" | "effect" | "doubt" | "route">>(
  policy: string,
  calls: Call[],
): Set<Call> {
  const named = policy.split(",").flatMap((written) => {
    const name = written.trim();
    const effects = POLICIES.get(name);
    if (effects)
      return calls.filter(
        ({ tool, effect, doubt }) =>
          tool === MADE_UP_TOOL || (effect === "unknown" ? !doubt : effects.includes(effect)),
      );
    const own = calls.filter((call) =>
      [call.name, call.tool, call.route?.path, call.route?.path.slice(1)].includes(name),
    );
    const siblings = own.flatMap(({ route }) => route?.also_done_by ?? []);
    if (own.length > 0) return [...own, ...calls.filter(({ route }) => route && siblings.includes(route.path))];
    throw new InputError(
      `--policy: "${name}" is no policy and no tool of this server. Use ${[...POLICIES.keys()].join(", ")}, ` +
        "or tools separated by commas, as in rename_function,delete_file.",
    );
  });
  return new Set(named);
}
