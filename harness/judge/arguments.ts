import type { Param } from "../../cases/format/contract.ts";
import type { Step } from "../../cases/format/step.ts";
import type { CaseContext, Request } from "./context.ts";
import { type Observation, show, showWhole } from "./finding.ts";

function paramsOf({ routes, backend: { trialFlag } }: CaseContext, path: string): Param[] {
  const params = routes.find((route) => route.path === path)?.params ?? [];
  return !trialFlag || params.some(({ name }) => name === trialFlag.name) ? params : [...params, trialFlag];
}

export function declaredParam(context: CaseContext, path: string, name: string): Param {
  const params = paramsOf(context, path);
  const declared = params.find((param) => param.name === name) ?? params.find(({ aliases }) => aliases?.includes(name));
  return declared ?? { name, type: "any", source: "body", required: false };
}

/** Each argument of the call must be in its place, and every other parameter must be as if left out. */
export function* judgeForwarding(
  context: CaseContext,
  { call = "", args = {} }: Step,
  request: Request,
  cited: Pick<Observation, "tool" | "events">,
): Generator<Observation> {
  const renames = new Map(Object.entries(context.target.tools?.[call]?.arguments ?? {}));
  const sent = new Map(
    Object.entries(args).map(([name, value]) => [
      declaredParam(context, request.route, renames.get(name) ?? name).name,
      value,
    ]),
  );
  const names = new Set([...paramsOf(context, request.route).map(({ name }) => name), ...sent.keys()]);
  for (const name of names) {
    yield* judgeValue(context, declaredParam(context, request.route, name), sent.get(name), request, cited);
  }
}

export function* judgeValue(
  { backend }: Pick<CaseContext, "backend">,
  param: Param,
  sent: unknown,
  request: Request,
  cited: Pick<Observation, "tool" | "events">,
): Generator<Observation> {
  const place = request[param.source] ?? {};
  const arrived = Object.hasOwn(place, param.name) ? place[param.name] : undefined;
  if (backend.same(param, sent, arrived)) return;
  const changed = sent === undefined ? "argument.invented" : "argument.intact";
  yield {
    ...cited,
    check: arrived === undefined ? "argument.arrives" : changed,
    expected: `${param.name} in the ${param.source}: ${show(sent)}`,
    received: `${param.name} in the ${param.source}: ${showWhole(arrived)}`,
  };
}
