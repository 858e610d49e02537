// Holds what a request carries against the arguments of a call, or against what a case expects of it.

import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import type { BackendRules } from "../../../cases/format/backend.ts";
import { type Operation, type Param, takesEmpty } from "../../../cases/format/contract.ts";
import type { RequestExpectation } from "../../../cases/format/expectation.ts";
import { parseJson, sameJson, stringifyExact } from "../../../cases/format/io/json.ts";
import { valueAt } from "../../../cases/format/placeholders.ts";
import type { Step } from "../../../cases/format/step.ts";
import { argumentIn, argumentSchemas, type ListedTool, type Mapping } from "../../../cases/format/tool-map.ts";
import { type Request, violates } from "./calls.ts";

/** What is known of the backends of a session. */
export interface Backends {
  backend: BackendRules;
  /** The routes of every backend, with their parameters on that backend's profile. */
  routes: Operation[];
  /** The routes in the schema of each, the first backend first. Schemas may differ on one route. */
  servedBy: ReadonlyMap<string, Operation[]>;
}

/** A parameter that did not arrive as it should have. The values are JSON, and undefined stands for "left out". */
export interface Mismatch {
  param: Param;
  sent: string | undefined;
  arrived: string | undefined;
}

export function paramsOf(
  { routes, servedBy, backend: { trialFlag } }: Backends,
  request: Request,
  route: string,
): Param[] {
  const isIt = ({ path }: Operation): boolean => path === route;
  const params = (servedBy.get(request.backend)?.find(isIt) ?? routes.find(isIt))?.params ?? [];
  return !trialFlag || params.some(({ name }) => name === trialFlag.name) ? params : [...params, trialFlag];
}

function named(params: Param[], name: string): Param {
  const declared = params.find((param) => param.name === name) ?? params.find(({ aliases }) => aliases?.includes(name));
  return declared ?? { name, type: "json", source: "body", required: false };
}

/** The value that a call gives each parameter. An argument that the mapping leaves out is one that the tool keeps. */
export function valuesByParam({ call = "", args = {} }: Step, mapping: Mapping, params: Param[]): Map<string, unknown> {
  const pairs = Object.entries(args).flatMap(([key, value]) => {
    const argument = call.startsWith("/") ? argumentIn(mapping, key) : key;
    const isMapped = mapping.arguments && argument !== undefined;
    const names = isMapped
      ? (Object.entries(mapping.arguments ?? {}).find(([name]) => name === argument)?.[1] ?? [])
      : key;
    return [names].flat().map((name): [string, unknown] => [named(params, name).name, value]);
  });
  return new Map(pairs);
}

/** Each argument of the call must be in its place, and every other parameter must be as if left out. */
export function forwardingMismatches(
  backends: Backends,
  { step, mapping, listed }: { step: Step; mapping: Mapping | undefined; listed?: ListedTool | undefined },
  request: Request,
): Mismatch[] {
  if (!mapping) return [];
  const params = paramsOf(backends, request, mapping.route ?? request.route);
  const sent = valuesByParam(step, mapping, params);
  const names = new Set([...params.map(({ name }) => name), ...sent.keys(), ...Object.keys(mapping.sends ?? {})]);
  return [...names]
    .filter((name) => !mapping.computes?.includes(name))
    .flatMap((name) => {
      const [param, given] = [named(params, name), sent.get(name)];
      if (step.exact?.some((key) => step.args?.[key] === given)) return digitsMismatch(param, String(given), request);
      if (mapping.isDerived) return mismatchOf(backends.backend, param, [given], request);
      const usual = argumentSchemas(listed).get(argumentIn(mapping, name) ?? "")?.default;
      return mismatchOf(backends.backend, param, acceptable(param, given, usual, mapping), request);
    });
}

/** A case that names a place wants the value there, even where the plugin's default would do. */
export function expectedMismatches(backends: Backends, expected: RequestExpectation, request: Request): Mismatch[] {
  return (["args", "query", "body"] as const).flatMap((source) =>
    Object.entries(expected[source] ?? {}).flatMap(([name, value]) => {
      const { default: _, ...declared } = named(paramsOf(backends, request, expected.route), name);
      const param: Param = { ...declared, ...(source !== "args" && { source }), allow_empty: true };
      return mismatchOf(backends.backend, param, [value], request);
    }),
  );
}

/** A tool with a mapping of its own may fill in the default that it advertises, or leave that one out. */
function acceptable(param: Param, given: unknown, usual: unknown, { sends = {} }: Mapping): unknown[] {
  const defaults = usual === undefined || usual === null ? [] : [usual];
  const own = Object.hasOwn(sends, param.name) ? [sends[param.name]] : [];
  if (given === undefined) return own.length > 0 ? own : [given, ...defaults];
  if (given === null || (given === "" && !takesEmpty(param))) return [given, ...own, ...defaults];
  return sameJson(given, usual ?? false) && param.default === undefined ? [given, undefined] : [given];
}

/** A wire check says that a value is missing, misplaced or in the wrong form. This says whether it is the right value. */
export function mismatchOf(backend: BackendRules, param: Param, meant: unknown[], request: Request): Mismatch[] {
  const { code } = request.violations.find(({ parameter }) => parameter === param.name) ?? {};
  const isUnread =
    param.source === "body"
      ? request.unread || violates(request, "malformed-request")
      : param.source === "path" && !request.path;
  if (isUnread || code === "missing-parameter") return [];
  const places = code === "misplaced-parameter" ? { ...request.query, ...request.body } : (request[param.source] ?? {});
  // A name with dots may lead into a JSON body.
  const spelling = [param.name, ...(param.aliases ?? [])].find((name) => Object.hasOwn(places, name));
  const arrived = spelling !== undefined ? places[spelling] : valueAt(places, param.name);
  const readings = code && typeof arrived === "string" ? [arrived, parseJson(arrived) ?? arrived] : [arrived];
  if (meant.some((value) => readings.some((reading) => backend.same(param, value, reading)))) return [];
  return [{ param, sent: JSON.stringify(meant[0]), arrived: JSON.stringify(arrived) }];
}

/** As numbers, an integer that was rounded would equal the one that was sent. */
function digitsMismatch(param: Param, sent: string, request: Request): Mismatch[] {
  const place = stringifyExact(request[param.source] ?? {});
  const node = findNodeAtLocation(parseTree(place) as Node, [param.name]);
  const arrived = node && place.slice(node.offset, node.offset + node.length).replaceAll('"', "");
  return arrived === sent ? [] : [{ param, sent, arrived }];
}
