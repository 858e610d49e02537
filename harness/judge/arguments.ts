import type { Param } from "../../cases/format/contract.ts";
import type { Step } from "../../cases/format/step.ts";
import { sameToPlugin } from "../../fake-ghidra/plugin/rules/equivalence.ts";
import { type Sighting, show, showWhole } from "./finding.ts";
import type { Request, Scene } from "./scene.ts";

/** The plugin reads this from the query of any write, though no schema lists it. */
const DRY_RUN: Param = { name: "dry_run", type: "boolean", source: "query", required: false, default: "false" };

function paramsOf({ routes }: Scene, path: string): Param[] {
  const params = routes.find((route) => route.path === path)?.params ?? [];
  return params.some(({ name }) => name === DRY_RUN.name) ? params : [...params, DRY_RUN];
}

export function declaredParam(scene: Scene, path: string, name: string): Param {
  const params = paramsOf(scene, path);
  const declared = params.find((param) => param.name === name) ?? params.find(({ aliases }) => aliases?.includes(name));
  return declared ?? { name, type: "any", source: "body", required: false };
}

/** Each argument of the call must be in its place, and every other parameter must be as if left out. */
export function* judgeForwarding(
  scene: Scene,
  { call = "", args = {} }: Step,
  request: Request,
  context: Pick<Sighting, "tool" | "events">,
): Generator<Sighting> {
  const renames = new Map(Object.entries(scene.target.tools?.[call]?.arguments ?? {}));
  const sent = new Map(
    Object.entries(args).map(([name, value]) => [
      declaredParam(scene, request.route, renames.get(name) ?? name).name,
      value,
    ]),
  );
  const names = new Set([...paramsOf(scene, request.route).map(({ name }) => name), ...sent.keys()]);
  for (const name of names) {
    yield* judgeValue(declaredParam(scene, request.route, name), sent.get(name), request, context);
  }
}

export function* judgeValue(
  param: Param,
  sent: unknown,
  request: Request,
  context: Pick<Sighting, "tool" | "events">,
): Generator<Sighting> {
  const place = request[param.source];
  const arrived = Object.hasOwn(place, param.name) ? place[param.name] : undefined;
  if (sameToPlugin(param, sent, arrived)) return;
  const changed = sent === undefined ? "argument.invented" : "argument.intact";
  yield {
    ...context,
    check: arrived === undefined ? "argument.arrives" : changed,
    expected: `${param.name} in the ${param.source}: ${show(sent)}`,
    received: `${param.name} in the ${param.source}: ${showWhole(arrived)}`,
  };
}
