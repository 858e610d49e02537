// Turns a case that names roles into an ordinary one, so that neither the runner nor the judge knows of roles.

import type { BaselineEntry } from "../../cases/format/baseline.ts";
import type { Case } from "../../cases/format/case.ts";
import { backendsOf, markOf, scriptedReplies } from "../../cases/format/case-parts.ts";
import type { Operation, Param } from "../../cases/format/contract.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { readOwnYaml } from "../../cases/format/io/own-yaml.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { isOwnSuccess } from "../../cases/format/reply.ts";
import { type ParamRole, type Role, RolesSchema } from "../../cases/format/role.ts";
import type { Step } from "../../cases/format/step.ts";
import type { Target } from "../../cases/format/target.ts";
import { argumentForParam, argumentIn, conventionalName, mappingFor } from "../../cases/format/tool-map.ts";
import { FREE_TEXT, requiredArguments, takesAnyValue, takesMadeUpArguments } from "./made-up.ts";
import type { Variant } from "./subject.ts";

/** An operation in a role, with the names of its parameters for each of the role's that the case uses. */
interface Binding {
  route: Operation;
  params: Map<string, string[]>;
  /** Values for the parameters that a call needs. */
  least: Record<string, unknown>;
}

/** The keys of a case under which a route, or a list of routes, can stand. */
const ROUTE_KEYS = ["call", "route", "never", "order", "only", "include", "exclude", "killServerAt"];
/** What stands under these keys is the user's data. */
const DATA_KEYS = ["args", "query", "body", "json", "result", "reply", "send", "roles"];

/** An argument of such a name takes one of a few words, even if its schema does not say which. */
const CHOICE = /^(types?|kinds?|mode|format|action|direction)$/;

let builtIn: Record<string, Role> | undefined;

export function rolesOf(testCase: Pick<Case, "roles">): Record<string, Role> {
  builtIn ??= readOwnYaml(packagePath("cases", "roles.yaml"), RolesSchema).value;
  return { ...builtIn, ...testCase.roles };
}

/** Each role that a case names, with the parameters of it that the case uses. */
export function rolesUsed(testCase: unknown): Map<string, Set<string>> {
  const used = new Map<string, Set<string>>();
  // Most cases are generated, and name none.
  if (!JSON.stringify(testCase).includes('"$')) return used;
  rewritten(testCase, (name, keys) => {
    used.set(name, new Set([...(used.get(name) ?? []), ...keys.flatMap((key) => roleName(key) ?? [])]));
    return undefined;
  });
  return used;
}

/** The case on the operations in `routes` that have a tool. If a role has no player, it says what the server lacks. */
export function bindRoles(
  testCase: Case,
  routes: () => readonly Operation[],
  target: Target,
): Pick<Variant, "testCase" | "lacks" | "takesAnySchema" | "players"> {
  const used = rolesUsed(testCase);
  if (used.size === 0) return { testCase };
  const roles = rolesOf(testCase);
  const offered = allOffered(routes(), target);
  const rendersReplies = (route: string | undefined): boolean =>
    (mappingFor(target, route ?? "")?.reply ?? "whole") !== "whole";
  const needsWhole = scriptedReplies(testCase).some(isOwnSuccess);

  const bindings = new Map<string, Binding[]>();
  const taken = new Set<Operation>();
  // A target's choices go first, so that no other role takes them.
  const names = [...used.keys()].sort((a, b) => Number(!target.roles?.[a]) - Number(!target.roles?.[b]));
  for (const name of names) {
    const role = roles[name] ?? {};
    const free = role.each ? offered : offered.filter((route) => !taken.has(route));
    const players = playersOf(role, [...(used.get(name) ?? [])], free, { target, choice: target.roles?.[name] });
    if (needsWhole) players.sort((a, b) => Number(rendersReplies(a.route.path)) - Number(rendersReplies(b.route.path)));
    const cast = (role.each ? players : players.slice(0, 1)).map((player) => ({
      ...player,
      least: leastArguments(player.route, target),
    }));
    bindings.set(name, testCase.watch === undefined ? cast : cast.map((each) => withMark(each, testCase.id, target)));
    if (players[0]) taken.add(players[0].route);
  }

  const playersIn = ({ call = "" }: Step): Binding[] | undefined => bindings.get(roleName(call) ?? "");
  // A tool that renders a reply need not show what a step has put into it.
  const needsWholeReply = (step: Step): boolean =>
    rendersReplies(playersIn(step)?.[0]?.route.path) && (step.replies ?? []).some(isOwnSuccess);
  const { roles: _, steps: written, ...setup } = testCase;
  const kept = written.filter((step) => !step.ifOffered || (playersIn(step)?.length !== 0 && !needsWholeReply(step)));
  const needed = rolesUsed({ ...setup, steps: kept.length > 0 ? kept : written });
  const lacking = [...needed.keys()].find((name) => bindings.get(name)?.length === 0);
  if (lacking) {
    const fitting = used.get(lacking)?.size ? " that fits this case" : "";
    return { testCase, lacks: `the server has no ${roles[lacking]?.description ?? `$${lacking}`}${fitting}` };
  }

  const presets = backendsOf(testCase).flatMap(([, { replies = {} }]) => Object.entries(replies));
  if (kept.length === 0 || [...kept, ...presets.map(([call, replies]) => ({ call, replies }))].some(needsWholeReply)) {
    return { testCase, lacks: "the server renders the plugin's replies, and this case needs one that hands them on" };
  }

  const first = (name: string): Binding | undefined => bindings.get(name)?.[0];
  const steps = kept.flatMap(({ ifOffered: _ifOffered, ...step }) =>
    (playersIn(step) ?? [undefined]).map((player) =>
      rewritten(step, (name) => (step.call === `$${name}` ? player : first(name))),
    ),
  );
  const bound = { ...rewritten(setup, first), steps };
  // An empty `only` stands for just what the roles need.
  const played = [...bindings.values()].flat().map(({ route }) => route.path);
  const backends = Object.entries(bound.backends ?? {}).map(([name, backend]) => [
    name,
    backend.only?.length === 0 ? { ...backend, only: [...new Set(played)] } : backend,
  ]);
  const takesAnySchema = backendsOf(bound).every(([, { only, add }]) => only?.length === 0 && !add);
  return {
    testCase: { ...bound, ...(bound.backends && { backends: Object.fromEntries(backends) }) },
    takesAnySchema,
    players: Object.fromEntries([...bindings].map(([name, cast]) => [name, cast.map(({ route }) => route.path)])),
  };
}

/**
 * An agent's baseline has to fit any server, so for a case by role it names roles. This puts in their place the names
 * that findings give their players. An entry is left out if its roles have none, as when its case is not in the run.
 */
export function withPlayers(entries: BaselineEntry[], variants: Variant[]): BaselineEntry[] {
  const byCase = new Map(variants.map(({ testCase, players }) => [testCase.id, players]));
  return entries.flatMap((entry) => {
    const tools = entry.tools?.map((tool) => {
      const role = roleName(tool);
      return role ? (byCase.get(entry.case)?.[role] ?? []).map(conventionalName) : [tool];
    });
    return tools?.some(({ length }) => length === 0) ? [] : { ...entry, ...(tools && { tools: tools.flat() }) };
  });
}

/** Puts the case's mark into the texts that are made up for it. */
function withMark(binding: Binding, id: string, target: Target): Binding {
  const { route, least } = binding;
  const isFree = (name: string): boolean =>
    FREE_TEXT.test(argumentForParam(target, route.path, name) ?? "") &&
    route.params.some((param) => param.name === name && takesAnyValue(param));
  const marked = Object.entries(least).map(([name, value]) => {
    if (typeof value !== "string") return [name, value];
    if (/^Mark\d+/.test(value)) return [name, value.replace(/^Mark\d+/, markOf(id))];
    return [name, isFree(name) ? `${value}_${markOf(id)}` : value];
  });
  return { ...binding, least: Object.fromEntries(marked) };
}

const offers = new WeakMap<readonly Operation[], { target: Target; offered: Operation[] }>();

function allOffered(routes: readonly Operation[], target: Target): Operation[] {
  const known = offers.get(routes);
  if (known?.target === target) return known.offered;
  const offered = routes.flatMap((route) => asOffered(route, target));
  offers.set(routes, { target, offered });
  return offered;
}

/** An operation as its tool offers it. A tool whose arguments exclude each other plays no role. */
export function asOffered(route: Operation, target: Target): Operation[] {
  const mapping = target.tools && mappingFor(target, route.path);
  if (!mapping?.examples && !takesMadeUpArguments(route)) return [];
  if (!target.tools) return [route];
  if (!mapping?.examples) return mapping ? [route] : [];
  const { examples, computes = [], also = [], arguments: renames = {} } = mapping;
  const takesAllAtOnce = examples.some((args) => Object.keys(renames).every((name) => Object.hasOwn(args, name)));
  if (!takesAllAtOnce || also.includes(route.path)) return [];
  const params = route.params.flatMap((param) => {
    const argument = argumentIn(mapping, param.name);
    if (argument === undefined || computes.includes(param.name)) return [];
    const mayBeClosed = param.source === "path" || CHOICE.test(argument);
    const isClosed = mayBeClosed && !FREE_TEXT.test(argument) && param.param_type !== "address" && !param.schema?.enum;
    return {
      ...param,
      // A flag or a list may travel as text.
      type:
        (param.type !== "any" && typeOfExample(examples.find((args) => Object.hasOwn(args, argument))?.[argument])) ||
        param.type,
      required: Object.hasOwn(examples[0] ?? {}, argument),
      ...(isClosed && { schema: { enum: [] } }),
    };
  });
  return [{ ...route, params }];
}

function typeOfExample(value: unknown): string | undefined {
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : value === undefined ? undefined : typeof value;
}

export function leastArguments(route: Operation, target: Target): Record<string, unknown> {
  const mapping = mappingFor(target, route.path);
  const [least] = mapping?.examples ?? [];
  if (!least) return requiredArguments(route);
  const required = route.params.filter((param) => param.required);
  return Object.fromEntries(required.map(({ name }) => [name, least[argumentIn(mapping, name) ?? ""]]));
}

/** The least call of each operation that surely changes the program, the simplest first. */
export function plainWrites(routes: readonly Operation[], target: Target): (Step & { call: string })[] {
  const offered = allOffered(routes, target).filter(({ method }) => method !== "GET");
  const players = playersOf({ effect: ["write"] }, [], offered, { target, choice: target.roles?.write });
  return players.map(({ route }) => ({ call: route.path, args: leastArguments(route, target) }));
}

/** The target's choice if the server has it, and then the others that fit: the simplest first, and else by id. */
function playersOf(
  role: Role,
  used: string[],
  routes: readonly Operation[],
  { target, choice }: { target: Target; choice: NonNullable<Target["roles"]>[string] | undefined },
): Omit<Binding, "least">[] {
  const { route: preferred = [], params: chosenParams = {} } =
    typeof choice === "object" && "route" in choice ? choice : { route: choice };
  const chosen = [preferred].flat().find((id) => routes.some(({ path }) => path === id));
  const { housekeeping = [], staticTools = [] } = target;
  const isPlain = ({ path, effect_unsure }: Operation): boolean =>
    !effect_unsure && !housekeeping.includes(path) && !staticTools.includes(path.slice(1));
  const fits = (route: Operation): boolean =>
    !role.chosen &&
    isPlain(route) &&
    (role.effect?.includes(route.effect) ?? true) &&
    route.method === (role.method ?? route.method);
  const rank = ({ path, params, method, effect }: Operation): number =>
    path === chosen
      ? -1
      : params.filter(({ required }) => required).length + (method === "GET" && effect !== "read" ? 100 : 0);

  return routes
    .filter((route) => route.path === chosen || fits(route))
    .map((route) => ({ route, rank: rank(route) }))
    .sort((a, b) => a.rank - b.rank || (a.route.path < b.route.path ? -1 : 1))
    .flatMap(({ route }) => {
      const params = new Map<string, string[]>();
      for (const name of used) {
        const wanted = role.params?.[name] ?? {};
        const named = route.path === chosen ? chosenParams[name] : undefined;
        const matching = route.params
          .filter((param) => (named ? param.name === named : paramFits(param, wanted)))
          .map((param) => param.name)
          .filter(
            (param) => argumentForParam(target, route.path, param) && ![...params.values()].flat().includes(param),
          );
        if (matching.length === 0) return [];
        params.set(name, wanted.each ? matching : matching.slice(0, 1));
      }
      return { route, params };
    });
}

function paramFits(
  param: Param,
  { type = ["string"], in: places, required, holds = ["anything"] }: ParamRole,
): boolean {
  const isAddress = param.param_type === "address";
  const isFree = takesAnyValue(param);
  return (
    type.includes(param.type) &&
    (places?.includes(param.source) ?? true) &&
    param.required === (required ?? param.required) &&
    holds.some((kind) => ({ anything: isFree, address: isAddress, "address-or-name": param.accepts_name })[kind])
  );
}

function roleName(text: unknown): string | undefined {
  return typeof text === "string" ? /^\$([a-z][\w-]*)$/.exec(text)?.[1] : undefined;
}

/** A copy with routes in the place of roles. `bind` is told each role, and the keys of the `args` that go with it. */
function rewritten<Value>(value: Value, bind: (role: string, keys: string[]) => Binding | undefined): Value;
function rewritten(value: unknown, bind: (role: string, keys: string[]) => Binding | undefined): unknown {
  if (Array.isArray(value)) return value.map((item) => rewritten(item, bind));
  if (!isRecord(value)) return value;
  const routeFor = (text: unknown): unknown => {
    const name = roleName(text);
    return (name && bind(name, [])?.route.path) || text;
  };
  const copy = Object.fromEntries(
    Object.entries(value).map(([key, child]) => {
      if (ROUTE_KEYS.includes(key)) return [key, Array.isArray(child) ? child.map(routeFor) : routeFor(child)];
      return [routeFor(key), DATA_KEYS.includes(key) ? child : rewritten(child, bind)];
    }),
  );
  const name = roleName(value.call ?? value.route);
  const args = isRecord(value.args) ? value.args : {};
  const binding = name && bind(name, Object.keys(args));
  if (!binding || !(value.call ?? value.args)) return copy;
  const given = Object.entries(args).flatMap(([key, item]) =>
    (binding.params.get(roleName(key) ?? "") ?? [key]).map((param) => [param, item]),
  );
  const omitted = binding.params.get(roleName(value.omit) ?? "") ?? [];
  const madeUp = Object.entries(value.call ? binding.least : {}).filter(([param]) => !omitted.includes(param));
  const { omit: _, ...rest } = copy;
  return { ...rest, args: Object.fromEntries([...madeUp, ...given]) };
}
