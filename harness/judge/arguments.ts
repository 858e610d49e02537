import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import type { BackendRules } from "../../cases/format/backend.ts";
import type { Operation, Param } from "../../cases/format/contract.ts";
import { sameJson, stringifyExact } from "../../cases/format/io/json.ts";
import { valueAt } from "../../cases/format/placeholders.ts";
import type { Step } from "../../cases/format/step.ts";
import type { ListedTool, Pin } from "../../cases/format/tool-map.ts";
import { argumentIn, argumentSchemas, pinOfCall } from "../../cases/format/tool-map.ts";
import type { CaseContext, Request } from "./context.ts";
import { type Observation, showWhole } from "./finding.ts";

function paramsOf({ routes, servedBy, backend: { trialFlag } }: CaseContext, request: Request): Param[] {
  const isIt = ({ path }: Operation): boolean => path === request.route;
  const params = (servedBy?.get(request.backend)?.find(isIt) ?? routes.find(isIt))?.params ?? [];
  return !trialFlag || params.some(({ name }) => name === trialFlag.name) ? params : [...params, trialFlag];
}

export function declaredParam(context: CaseContext, request: Request, name: string): Param {
  const params = paramsOf(context, request);
  const declared = params.find((param) => param.name === name) ?? params.find(({ aliases }) => aliases?.includes(name));
  return declared ?? { name, type: "json", source: "body", required: false };
}

/** Each argument of the call must be in its place, and every other parameter must be as if left out. */
export function* judgeForwarding(
  context: CaseContext,
  step: Step,
  request: Request,
  cited: Pick<Observation, "tool" | "events">,
): Generator<Observation> {
  const pin = pinOfCall(context.target, step);
  const sent = new Map(
    valuesByParam(step, pin, context.backend).map(([name, value]) => [
      declaredParam(context, request, name).name,
      value,
    ]),
  );
  const advertised = argumentSchemas(pin && listedTool(context, pin.tool));
  const names = new Set([
    ...paramsOf(context, request).map(({ name }) => name),
    ...sent.keys(),
    ...Object.keys(pin?.sends ?? {}),
  ]);
  for (const name of [...names].filter((each) => !pin?.computes?.includes(each))) {
    const param = declaredParam(context, request, name);
    const given = sent.get(name);
    const usual = advertised.get(argumentIn(pin, name) ?? "")?.default;
    const [meant, ...asGood] = pin ? acceptable(param, given, usual, pin) : [given];
    const isAs = (value: unknown): boolean => context.backend.same(param, value, arrivedFor(param, request));
    if (step.exact?.some((key) => step.args?.[key] === given)) yield* judgeDigits(param, String(given), request, cited);
    else if (!asGood.some(isAs)) yield* judgeValue(context, param, meant, request, cited);
    if (param.ignored && given !== undefined) {
      yield {
        ...cited,
        check: "argument.read",
        expected: `a plugin that reads ${name}`,
        received: `it ignores ${name}`,
      };
    }
  }
}

/** As numbers, an integer that was rounded would equal the one that was sent. */
function* judgeDigits(
  param: Param,
  digits: string,
  request: Request,
  cited: Pick<Observation, "tool" | "events">,
): Generator<Observation> {
  const place = stringifyExact(request[param.source] ?? {});
  const node = findNodeAtLocation(parseTree(place) as Node, [param.name]);
  const arrived = node && place.slice(node.offset, node.offset + node.length).replaceAll('"', "");
  if (arrived === digits) return;
  const where = `${param.name} in the ${param.source}`;
  const check = arrived === undefined ? "argument.arrives" : "argument.intact";
  yield { ...cited, check, expected: `${where}: ${digits}`, received: `${where}: ${arrived ?? "nothing"}` };
}

function valuesByParam(
  { call = "", args = {} }: Step,
  pin: Pin | undefined,
  { isGeneral }: BackendRules,
): [string, unknown][] {
  return Object.entries(args).flatMap(([key, value]) => {
    const argument = call.startsWith("/") ? argumentIn(pin, key) : key;
    const params = Object.entries(pin?.arguments ?? {}).find(([name]) => name === argument)?.[1];
    // The pin leaves out an argument that the tool keeps to itself.
    const staysHere = isGeneral && pin?.arguments && argument === key;
    return [params ?? (staysHere ? [] : key)].flat().map((name): [string, unknown] => [name, value]);
  });
}

/** What may arrive for an argument. A tool may fill in the default that it advertises, or leave that one out. */
function acceptable(param: Param, given: unknown, usual: unknown, { sends = {} }: Pin): unknown[] {
  const defaults = usual === undefined || usual === null ? [] : [usual];
  const own = Object.hasOwn(sends, param.name) ? [sends[param.name]] : [];
  if (given === undefined) return own.length > 0 ? own : [given, ...defaults];
  if (given === null || given === "") return [given, ...own, ...defaults];
  const isUsual = sameJson(given, usual ?? false) && param.default === undefined;
  return isUsual ? [given, undefined] : [given];
}

function listedTool({ exchanges }: CaseContext, name: string): ListedTool | undefined {
  return [...exchanges.byLine.values()].at(-1)?.tools.find((tool) => tool.name === name);
}

/** A name with dots may lead into a JSON body. */
function arrivedFor({ name, source }: Param, request: Request): unknown {
  const place = request[source] ?? {};
  return Object.hasOwn(place, name) ? place[name] : name.includes(".") ? valueAt(place, name) : undefined;
}

export function* judgeValue(
  { backend }: Pick<CaseContext, "backend">,
  param: Param,
  sent: unknown,
  request: Request,
  cited: Pick<Observation, "tool" | "events">,
): Generator<Observation> {
  const arrived = arrivedFor(param, request);
  if (backend.same(param, sent, arrived)) return;
  const changed = sent === undefined ? "argument.invented" : "argument.intact";
  yield {
    ...cited,
    check: arrived === undefined ? "argument.arrives" : changed,
    expected: `${param.name} in the ${param.source}: ${showWhole(sent)}`,
    received: `${param.name} in the ${param.source}: ${showWhole(arrived)}`,
  };
}
