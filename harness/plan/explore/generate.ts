// The `explore` suite. Its cases are ordinary ones, and all that they expect follows from the calls that they make.

import * as fc from "fast-check";
import type { Ability } from "../../../cases/format/backend.ts";
import type { Backend } from "../../../cases/format/case.ts";
import { markOf } from "../../../cases/format/case-parts.ts";
import type { Operation } from "../../../cases/format/contract.ts";
import { digestOfJson } from "../../../cases/format/io/digest.ts";
import type { ScriptedReply } from "../../../cases/format/reply.ts";
import type { Target } from "../../../cases/format/target.ts";
import { argumentForParam, mappingFor, writtenMappings } from "../../../cases/format/tool-map.ts";
import type { Profile } from "../../../cases/format/vocabulary.ts";
import { hasOwnRules, type Offer } from "../each-tool.ts";
import { marker } from "../made-up.ts";
import { needsOfReply } from "../needs.ts";
import { asOffered, leastArguments } from "../roles.ts";
import { castOf, instanceOf, instanceScenarios, isChosenByName } from "./instances.ts";
import type { Action, Call, Scenario } from "./scenario.ts";
import { PROGRAMS, replies, replyText, valuesOf } from "./values.ts";

/** What there is to explore. */
export interface Space extends Offer {
  abilities: readonly Ability[];
  profile: Profile | undefined;
  /** Its contract says that it decodes a query twice. */
  garblesQuery?: boolean | undefined;
  /** The variant that listens on a socket and its routes, where the run can choose that way out. */
  socket: Profile | undefined;
  socketRoutes: readonly Operation[];
  /** Scenarios for which this is false need not be made. */
  mayBeAsked?(id: string): boolean;
}

const SEQUENCES = 10;
const ACTIONS = 14;
const INSTANCE_WRITES = 4;
const LATE_SECONDS = 10.3;
const LARGE_REPLY_BYTES = 120_000;
const SECRETS = ["auth-token"];
const FAULTS: ScriptedReply[] = [
  ...[500, 502, 503, 504, 507].map((status) => ({ status, text: "broken" })),
  { status: 503, text: "busy", headers: { "Retry-After": "1" } },
  ...(["drop-after-read", "short-body", "bad-http"] as const).map((fault) => ({ fault })),
];

/** The seed of the default run is 0. Any other shows in the ids. */
export function scenariosOf(space: Space, seed: number): Scenario[] {
  const suffix = seed === 0 ? "" : `@seed-${seed}`;
  const routes = callable(space.routes, space.target);
  const onSocket = new Map(callable(space.socketRoutes, space.target).map((route) => [route.path, route]));
  const { mayBeAsked = () => true } = space;
  const values = routes.flatMap((route) => {
    const id = `explore/values${route.path}${suffix}`;
    if (!mayBeAsked(id)) return [];
    // The routing suite has taken each route over TCP.
    const other = numberOf(id) % 4 > 0 ? onSocket.get(route.path) : undefined;
    return valueScenario(id, other ?? route, other ? { ...space, profile: space.socket } : space);
  });
  if (routes.length === 0) return [];
  const stage = stageOf(space, routes, onSocket, `explore/sequence${suffix}`);
  const sequences = Array.from({ length: SEQUENCES }, (_, index) => {
    const id = `explore/sequence/${String(index + 1).padStart(2, "0")}${suffix}`;
    return mayBeAsked(id) ? sequence(id, stage, index % 2 === 1) : [];
  }).flat();
  return [...values, ...sequences, ...amongInstances(space, routes, [...onSocket.values()], suffix)];
}

function amongInstances(space: Space, onPorts: Operation[], onSocket: Operation[], suffix: string): Scenario[] {
  const { target, socket, abilities } = space;
  // Only the fake of ghidra-mcp's plugin says which project it has.
  const byName = isChosenByName(target);
  if (!target.instances || !abilities.includes("restart") || (byName && !target.features?.instances)) return [];
  const mappings = writtenMappings(target);
  const calls = (byName ? onSocket : target.tools ? space.routes : onPorts)
    .filter(({ path }) => !target.housekeeping?.includes(path) && !target.staticTools?.includes(path.slice(1)))
    .flatMap((route) => {
      const own = target.tools ? mappings.filter((mapping) => mapping.route === route.path) : [undefined];
      return own.flatMap((mapping) => {
        const [example] = mapping?.examples ?? [];
        const [offered] = callable([route], target);
        const args =
          example ?? (offered && mapping === mappingFor(target, route.path) && leastArguments(offered, target));
        if (!args) return [];
        const also = mapping?.also?.filter((path) => !target.housekeeping?.includes(path));
        const call: Call = { route: route.path, args, required: Object.keys(args), also, anyResult: true };
        const { effect, effect_unsure, method, params } = route;
        const isPlain = !also?.length && mapping?.reply !== "unchecked" && params.every(({ type }) => type !== "any");
        const isWrite = effect === "write" && !effect_unsure && method !== "GET";
        return {
          call: { ...call, tool: mapping?.tool, byName: example !== undefined },
          rank: isPlain ? Number(!isWrite) : 2,
        };
      });
    });
  const best = Math.min(...calls.map(({ rank }) => rank));
  const writes = calls.flatMap(({ call, rank }) => (rank === best ? call : [])).slice(0, INSTANCE_WRITES);
  const cast = castOf(target, byName ? { server: socket, only: writes.map(({ route }) => route) } : undefined);
  const idOf = (name: string): string => `explore/instances/${name}${suffix}`;
  return instanceScenarios(target, cast, {
    calls: calls.map(({ call }) => call),
    writes,
    draw: (arbitrary, name) => draw(arbitrary, idOf(name)),
  }).map((scenario) => ({ ...scenario, setup: { ...scenario.setup, id: idOf(scenario.setup.id) } }));
}

export function seedOf(id: string): number {
  return Number(/@seed-(\d+)/.exec(id)?.[1] ?? 0);
}

function callable(routes: readonly Operation[], target: Target): Operation[] {
  return routes
    .filter(({ path, catalog_only }) => !catalog_only && !target.housekeeping?.includes(path))
    .flatMap((route) => asOffered(route, target))
    .filter(({ path, params }) =>
      params.every(({ name, required }) => !required || argumentForParam(target, path, name)),
    )
    .map((route) => ({
      ...route,
      params: route.params.filter(({ name }) => argumentForParam(target, route.path, name)),
    }));
}

/** Each draw has a seed of its own, so a new route changes no other route's case. */
function draw<Value>(arbitrary: fc.Arbitrary<Value>, ...key: unknown[]): Value {
  return fc.sample(arbitrary, { seed: numberOf(key), numRuns: 1, unbiased: true })[0] as Value;
}

function numberOf(key: unknown): number {
  return Number.parseInt(digestOfJson(key).slice(0, 7), 16);
}

type Size = "least" | "some" | "all" | "large";

function callTo(route: Operation, space: Space, id: string, serial: number, size: Size): Call {
  const { target, backend, profile, garblesQuery = backend.garblesQueryOn?.some((each) => each === profile) } = space;
  const mark = `${markOf(id)}n${serial}`;
  const cautious = isCautious(route, space);
  const { trialFlag, programParam } = backend;
  const style = { mark, large: size === "large", cautious, readsAnyQuery: !garblesQuery, programParam };
  const least = leastArguments(route, target);
  const offersTrial = trialFlag && route.honours_dry_run && route.method === "POST" && target.features?.["dry-run"];
  const params = [...route.params, ...(offersTrial && size === "large" ? [trialFlag] : [])];
  const model = params.flatMap((param, index) => {
    const known =
      least[param.name] ??
      (cautious || (route.accepts && param.schema?.pattern) ? undefined : marker(route.path, param, index));
    const values = valuesOf(param, style) ?? (known === undefined ? undefined : fc.constant(known));
    if (!values || ((size === "least" || param.ignored) && !param.required)) return [];
    return [[param.name, size === "some" && !param.required ? fc.option(values, { freq: 2 }) : values] as const];
  });
  const { resultWith } = backend;
  const own = resultWith ? replyText(mark).map((text) => ({ json: resultWith(route.path, text) })) : replies(mark);
  const [drawn, reply] = draw(fc.tuple(fc.record(Object.fromEntries(model)), own), id, serial);
  return {
    route: route.path,
    args: Object.fromEntries(Object.entries(drawn).filter(([, value]) => value !== null)),
    required: Object.keys(least),
    // Such a tool may work on the reply, and so need the real one's shape.
    ...(cautious ? { orRefused: true } : { reply }),
  };
}

/** Edge values; then the same call twice, which a cache would swallow; and one that a leftover argument would join. */
function valueScenario(id: string, route: Operation, space: Space): Scenario {
  const { target, backend, profile } = space;
  const call = (serial: number, size: Size): Call => callTo(route, space, id, serial, size);
  const isRead = route.effect === "read";
  const first = call(1, "large");
  const isLong = numberOf(id) % 16 === 1 || /decompile|script|disassemble|bulk/.test(route.path);
  if (
    first.reply &&
    isLong &&
    space.abilities.includes("any-result") &&
    !target.staticTools?.includes(route.path.slice(1))
  ) {
    first.reply = { bytes: LARGE_REPLY_BYTES + (numberOf(id) % 1000) };
  }
  const again = (earlier: Call, serial: number, args = {}): Call => ({
    ...earlier,
    args: { ...earlier.args, ...args },
    reply: call(serial, "least").reply,
  });
  const least = call(2, "least");
  const { programParam = "" } = backend;
  const program = programParam in first.args && PROGRAMS.find((name) => name !== first.args[programParam]);
  const calls = [
    ...controlCalls(route, space),
    first,
    ...(isRead && program ? [again(first, 3, { [programParam]: program })] : []),
    least,
    again(least, 4),
  ];
  const title = "Each call sends its own arguments once, and returns its own reply";
  const way: Omit<Scenario["setup"], "id"> =
    space.socket && profile === space.socket
      ? { needs: ["sockets"], wants: [...SECRETS, "debug-log"], backends: { main: { server: profile } } }
      : { backends: { main: {} } };
  return {
    setup: { id, title, shared: true, ...way },
    actions: calls.map((each) => ({ kind: "call", call: each })),
  };
}

/** The instances that a seed's sequences play on. They share them, and so one server. */
interface Stage extends Pick<Scenario, "instances"> {
  space: Space;
  setup: Omit<Scenario["setup"], "id">;
  routesOf: Record<string, Operation[]>;
}

function stageOf(space: Space, routes: Operation[], onSocket: Map<string, Operation>, key: string): Stage {
  const { target, profile, socket } = space;
  const title = "In a run of calls, overlaps, faults, restarts and switches, each call reaches its own instance once";
  const setup = { title, shared: true, watch: LATE_SECONDS, wants: SECRETS };
  // Servers often send an untyped value in a form that is refused, which would hide what a sequence looks for.
  const plain = routes.filter(
    ({ path, params }) => !target.staticTools?.includes(path.slice(1)) && params.every(({ type }) => type !== "any"),
  );
  const everywhere = plain.filter(({ path }) => onSocket.has(path));
  const some = (among: Operation[], length: number): Operation[] => {
    const most = Math.min(length, among.length);
    return draw(fc.shuffledSubarray(among, { minLength: most, maxLength: most }), key);
  };
  if (
    everywhere.length < 2 ||
    !isChosenByName(target) ||
    !target.features?.instances ||
    !target.features["schema-tools"]
  ) {
    const chosen = some(plain.length > 0 ? plain : routes, 16);
    const main = { only: chosen.map(({ path }) => path) };
    return { space, setup: { ...setup, backends: { main } }, routesOf: { main: chosen } };
  }

  const pool = some(everywhere, 15);
  // The first two have the same tools, and the name of one holds that of the other. The third lacks a tool of theirs.
  const projects = { game: socket, "game-backup": socket, firmware: profile } as const;
  const backends: Stage["setup"]["backends"] = {};
  const instances: Stage["instances"] = {};
  const routesOf: Stage["routesOf"] = {};
  for (const [index, [project, server]] of Object.entries(projects).entries()) {
    const own = index < 2 ? pool.slice(1) : pool.slice(0, -1);
    // All have one tool whose argument travels in another place.
    const source = index === 1 ? "query" : "body";
    const note = { path: "/note", method: "POST", params: [{ name: "label", type: "string", source, required: true }] };
    backends[project] = { server, project, only: own.map(({ path }) => path), add: [note] } as Backend;
    const served = [...own, { ...note, effect: "write" } as Operation];
    instances[project] = { ...instanceOf(target, { project }), routes: served.map(({ path }) => path) };
    routesOf[project] = served;
  }
  const needs = ["sockets", "instances"];
  return { space, setup: { ...setup, needs, ready: "initialized", backends }, instances, routesOf };
}

function sequence(id: string, { space, setup, instances, routesOf }: Stage, restarts: boolean): Scenario {
  const names = Object.keys(routesOf);
  const kinds = [
    ...["call", "call", "repeat", "repeat", "overlap", "fault"],
    ...(restarts && space.abilities.includes("restart") ? ["restart"] : []),
    ...(instances ? ["switch", "switch-during"] : []),
  ];
  const faults = FAULTS.filter((fault) => needsOfReply(fault).every((need) => space.abilities.includes(need)));
  const choice = fc.record({ kind: fc.constantFrom(...kinds), a: fc.nat(), b: fc.nat() });
  const at = <Item>(list: readonly Item[], index: number): Item => list[index % list.length] as Item;
  let current = at(names, numberOf(id));
  const made: Call[] = [];
  let serial = 0;
  const newCall = (route: Operation, size: Size = "some"): Call => {
    const call = callTo(route, space, id, ++serial, size);
    made.push(call);
    return call;
  };

  const actions = draw(fc.array(choice, { minLength: ACTIONS, maxLength: ACTIONS }), id).flatMap(
    ({ kind, a, b }): Action[] => {
      const routes = routesOf[current] ?? [];
      const route = at(routes, a);
      const writes = routes.filter(
        ({ effect, effect_unsure, method }) => effect !== "read" && !effect_unsure && method !== "GET",
      );
      if (kind === "restart") return [{ kind }];
      if (kind === "fault" && writes.length > 0)
        return [{ kind, call: { ...newCall(at(writes, a)), reply: at(faults, b) } }];
      if (kind === "repeat" && made.length > 0) {
        const earlier = at(made, a);
        const shapedFor = (space.backend.resultWith && routes.find(({ path }) => path === earlier.route)) || route;
        return [{ kind: "call", call: { ...earlier, reply: callTo(shapedFor, space, id, ++serial, "least").reply } }];
      }
      if (kind === "overlap") {
        // Calls to one route are told apart by their marks.
        const calls = [route, at(routes, b), route].map((each) => newCall(each, "all"));
        const isMarked = ({ args }: Call): boolean => JSON.stringify(args).includes(markOf(id));
        const isFirst = (call: Call): boolean => calls.find((other) => other.route === call.route) === call;
        return [{ kind, calls: calls.filter((call) => isFirst(call) || isMarked(call)) }];
      }
      if (!kind.startsWith("switch")) return [{ kind: "call", call: newCall(route) }];
      const during = kind === "switch-during" ? newCall(route) : undefined;
      const others = names.filter((name) => name !== current);
      current = at(others, b);
      // The tool that all instances have shows at once whether the server has taken up the new schema.
      const shared = newCall((routesOf[current] ?? []).at(-1) as Operation);
      return [
        { kind: "switch", to: current, during },
        { kind: "call", call: shared },
      ];
    },
  );
  const opening: Action[] = instances ? [{ kind: "switch", to: at(names, numberOf(id)) }] : [];
  const control = controlCalls(routesOf.main?.[0], space).map((call): Action => ({ kind: "call", call }));
  // A server that does not recover is to fail this sequence, and not the next.
  const isDisrupted = ["fault", "restart"].includes(actions.at(-1)?.kind ?? "");
  const closing: Action[] = isDisrupted ? [{ kind: "call", call: newCall(at(routesOf[current] ?? [], 0)) }] : [];
  return { setup: { id, ...setup }, instances, actions: [...opening, ...control, ...actions, ...closing] };
}

function isCautious({ path }: Operation, space: Space): boolean {
  return hasOwnRules(mappingFor(space.target, path), space);
}

/** It shows that calls arrive, so that a refusal of edge values means no more than that. */
function controlCalls(route: Operation | undefined, space: Space): Call[] {
  if (!route || !isCautious(route, space)) return [];
  const args = leastArguments(route, space.target);
  return [{ route: route.path, args, required: Object.keys(args) }];
}
