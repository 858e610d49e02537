import type { BackendRules } from "../../cases/format/backend.ts";
import type { Case } from "../../cases/format/case.ts";
import { backendsOf, caseRoutes, expectedRoutes, withScriptOpened } from "../../cases/format/case-parts.ts";
import type { Operation } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import type { Locate } from "../../cases/format/io/validate.ts";
import type { LoadedCase } from "../../cases/format/load-cases.ts";
import { builtInTargets, loadTarget } from "../../cases/format/load-target.ts";
import type { Step } from "../../cases/format/step.ts";
import type { Target } from "../../cases/format/target.ts";
import { routeOfCall } from "../../cases/format/tool-map.ts";
import { rolesOf, rolesUsed } from "./roles.ts";
import type { Subject } from "./subject.ts";

export function refuseMistakes(loaded: LoadedCase[], subject: Subject): void {
  const earlier = new Map<string, LoadedCase>();
  for (const { value, locate } of loaded) {
    const taken = earlier.get(value.id)?.locate(["id"]);
    if (taken) throw new InputError(`${locate(["id"])}: the id ${value.id} is taken at ${taken}. Rename one.`);
    const unknown = value.after?.find((id) => !earlier.has(id));
    if (unknown)
      throw new InputError(
        `${locate(["after"])}: no earlier case has the id ${unknown}. Fix it, or move this case down.`,
      );
    earlier.set(value.id, { value, locate });
    refuseUnknownRoles(value, locate);
    refuseUnknownNames(value, subject, locate);
    refuseUnknownFeatures(value, subject.target, locate);
  }
}

/** In a user's case a misspelt route would make `never` pass for ever, so it is bad input and not a skip. */
export function refuseUnknownNames(
  testCase: Case,
  { routes: contractRoutes, target, backend }: Subject,
  locate: Locate,
): void {
  const routes = caseRoutes(contractRoutes, testCase);
  const known = new Set([...routes.map(({ path }) => path), ...(target.housekeeping ?? [])]);
  const refuseUnknown = (paths: (string | undefined)[], place: (string | number)[]): void => {
    const unknown = paths.find((path) => path !== undefined && !path.startsWith("$") && !known.has(path));
    if (unknown === undefined) return;
    throw new InputError(`${locate(place)}: the contract has no route ${unknown}. Fix it, or bring it under "add".`);
  };

  const steps = testCase.steps.flatMap((written, index) => withScriptOpened(written).map((step) => ({ step, index })));
  for (const { step, index } of steps) {
    const place = ["steps", index];
    const route = routeOfCall(target, step, routes);
    refuseUnknown([route, step.route, ...expectedRoutes({ id: "", steps: [step] })], place);
    if (step.call && !step.call.startsWith("$") && route === undefined && (step.replies || step.expect?.forwarded)) {
      throw new InputError(`${locate(place)}: the route of ${step.call} is not known. Add "route" to this step.`);
    }
    const undeclared = undeclaredArgument(step, routes, backend);
    if (undeclared) throw new InputError(`${locate(place)}: ${undeclared}. Fix the name.`);
  }
  refuseUnknown(expectedRoutes(testCase), ["expect"]);
  refuseUnknown([testCase.agent?.killServerAt], ["agent"]);
  for (const [name, { only = [], replies = {} }] of backendsOf(testCase)) {
    refuseUnknown([...only, ...Object.keys(replies)], ["backends", name]);
  }
}

/** A feature that no target knows is a slip of the pen, and would skip its case for ever. */
function refuseUnknownFeatures({ needs = [] }: Case, target: Target, locate: Locate): void {
  const namedBy = ({ features = {}, lacks = [] }: Target): string[] => [...Object.keys(features), ...lacks];
  for (const [index, name] of needs.entries()) {
    if (namedBy(target).includes(name)) continue;
    const known = new Set([target, ...builtInTargets().map(loadTarget)].flatMap(namedBy));
    if (known.has(name)) continue;
    throw new InputError(
      `${locate(["needs", index])}: no target knows the feature ${name}. Use one of: ${[...known].join(", ")}. ` +
        'A feature of your own goes into the target, under "features" or under "lacks".',
    );
  }
}

export function undeclaredArgument(
  { call, args = {}, expect }: Step,
  routes: Operation[],
  { trialFlag }: BackendRules,
): string | undefined {
  const params = expect?.forwarded ? routes.find(({ path }) => path === call)?.params : undefined;
  if (!params) return undefined;
  const names = [trialFlag?.name, ...params.flatMap(({ name, aliases = [] }) => [name, ...aliases])];
  const undeclared = Object.keys(args).find((name) => !names.includes(name));
  return undeclared && `${call} has no parameter ${undeclared} in this contract`;
}

function refuseUnknownRoles(testCase: Case, locate: Locate): void {
  const roles = rolesOf(testCase);
  for (const [name, params] of rolesUsed(testCase)) {
    if (!Object.hasOwn(roles, name)) {
      const known = Object.keys(roles).join(", ");
      throw new InputError(
        `${locate([])}: there is no role $${name}. Declare it under "roles", or use one of: ${known}.`,
      );
    }
    const unknown = [...params].find((param) => !Object.hasOwn(roles[name]?.params ?? {}, param));
    if (unknown) throw new InputError(`${locate([])}: the role $${name} has no parameter $${unknown}. Declare it.`);
  }
}
