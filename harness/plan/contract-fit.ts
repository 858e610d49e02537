import type { Case } from "../../cases/format/case.ts";
import {
  backendRoutes,
  backendsOf,
  caseRoutes,
  expectedRoutes,
  profilesOf,
  withScriptOpened,
} from "../../cases/format/case-parts.ts";
import type { Route } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/input-error.ts";
import { builtInTargets, loadTarget } from "../../cases/format/load-target.ts";
import type { Step } from "../../cases/format/step.ts";
import type { Target } from "../../cases/format/target.ts";
import { routeOfCall } from "../../cases/format/tool-map.ts";
import type { Locate } from "../../cases/format/validate.ts";
import { servedRoutes } from "../../fake-ghidra/plugin/rules/routes.ts";
import type { Subject } from "./select.ts";
import type { Misfit } from "./skips.ts";

/** In a user's case a misspelt route would make `never` pass for ever, so it is bad input and not a skip. */
export function refuseUnknownNames(testCase: Case, { routes: contractRoutes, target }: Subject, locate: Locate): void {
  const routes = caseRoutes(contractRoutes, testCase);
  const known = new Set([...routes.map(({ path }) => path), ...(target.housekeeping ?? [])]);
  const refuseUnknown = (paths: (string | undefined)[], place: (string | number)[]): void => {
    const unknown = paths.find((path) => path !== undefined && !known.has(path));
    if (unknown === undefined) return;
    throw new InputError(`${locate(place)}: the contract has no route ${unknown}. Fix it, or bring it under "add".`);
  };

  const steps = testCase.steps.flatMap((written, index) => withScriptOpened(written).map((step) => ({ step, index })));
  for (const { step, index } of steps) {
    const place = ["steps", index];
    const route = routeOfCall(target, step, routes);
    refuseUnknown([route, step.route, ...expectedRoutes({ id: "", steps: [step] })], place);
    if (step.call && route === undefined && (step.replies || step.expect?.forwarded)) {
      throw new InputError(`${locate(place)}: the route of ${step.call} is not known. Add "route" to this step.`);
    }
    const undeclared = undeclaredArgument(step, routes);
    if (undeclared) throw new InputError(`${locate(place)}: ${undeclared}. Fix the name.`);
  }
  refuseUnknown(expectedRoutes(testCase), ["expect"]);
  refuseUnknown([testCase.agent?.killServerAt], ["agent"]);
  for (const [name, { only = [], replies = {} }] of backendsOf(testCase)) {
    refuseUnknown([...only, ...Object.keys(replies)], ["backends", name]);
  }
}

/** A feature that no target knows is a slip of the pen, and would skip its case for ever. */
export function refuseUnknownFeatures({ needs = [] }: Case, target: Target, locate: Locate): void {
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

/** Says of a case why the contract, on the case's profiles, cannot serve it. It remembers each backend's routes. */
export function contractMisfits(contractRoutes: Route[]): (testCase: Case) => Misfit | undefined {
  const schemas = new Map<string, Map<string, Route>>();
  const byPath = new Map(contractRoutes.map((route) => [route.path, route]));
  const [home = "gui"] = profilesOf(contractRoutes);
  const unserved = (path: string): Misfit => {
    const route = byPath.get(path);
    if (route?.catalog_only) {
      const reason = "the route is only in the catalog, which gives no schema for it. Record the plugin's schema again";
      return { cause: "contract", reason };
    }
    // On the contract's first profile the case would have run, so the user's choice of another one left it out.
    if (route?.servers.includes(home)) {
      return { cause: "profile", reason: `the plugin's schema has no ${path} on this profile` };
    }
    const where = route ? ` on the ${home} profile` : "";
    return { cause: "contract", reason: `the contract has no ${path}${where}. Add the route, or write your own case` };
  };

  return (testCase) => {
    const key = JSON.stringify(testCase.backends);
    const served =
      schemas.get(key) ??
      new Map(
        backendsOf(testCase)
          .flatMap(([, backend]) => servedRoutes(backendRoutes(contractRoutes, backend), backend.server ?? "gui"))
          .map((route) => [route.path, route]),
      );
    schemas.set(key, served);

    for (const step of testCase.steps.flatMap(withScriptOpened)) {
      const paths = [step.call ?? "", ...(step.expect?.tools?.include ?? [])];
      const missing = paths.find((path) => path.startsWith("/") && !served.has(path));
      if (missing !== undefined) return unserved(missing);
      const route = served.get(step.call ?? "");
      const undeclared = route && undeclaredArgument(step, [route]);
      if (!undeclared) continue;
      return undeclaredArgument(step, servedRoutes(contractRoutes, home))
        ? { cause: "contract", reason: `${undeclared}. Add the parameter, or write your own case` }
        : { cause: "profile", reason: `${undeclared}, on this profile` };
    }
    return undefined;
  };
}

function undeclaredArgument({ call, args = {}, expect }: Step, routes: Route[]): string | undefined {
  const params = expect?.forwarded ? routes.find(({ path }) => path === call)?.params : undefined;
  if (!params) return undefined;
  const names = ["dry_run", ...params.flatMap(({ name, aliases = [] }) => [name, ...aliases])];
  const undeclared = Object.keys(args).find((name) => !names.includes(name));
  return undeclared && `${call} has no parameter ${undeclared} in this contract`;
}
