// What the plugin's schema does not say of a route, and the embedded contract knows.

import type { Operation, Param } from "../../cases/format/contract.ts";
import { strictest } from "../../cases/format/permissions.ts";
import type { Effect } from "../../cases/format/vocabulary.ts";

type Unlabelled = Omit<Operation, "effect"> & { effect?: Effect };

export function knownRoute(known: readonly Operation[], { method, path }: Pick<Operation, "method" | "path">) {
  return known.find((route) => route.path === path && route.method === method);
}

/** The routes with the labels of their `known` namesakes. Their own stay, but of the effects the strictest wins. */
export function withLabels(routes: Unlabelled[], known: readonly Operation[]): Operation[] {
  // The release refuses a dry run that it cannot roll back, and shows its aliases itself.
  const isRelease = routes.some(isOfRelease);
  return routes.map((written) => {
    const namesake = knownRoute(known, written);
    const { ends, honours_dry_run, also_done_by, within_program } = namesake ?? {};
    const effect = strictest(written.effect, declaredEffect(written), namesake?.effect);
    // What was said of a read's dry run says nothing of the write that it has turned out to be.
    const { honours_dry_run: _, ...withoutDryRun } = written;
    const route = written.effect === "read" && effect !== "read" ? withoutDryRun : written;
    const takesProgram = route.params.some(({ name, source }) => name === "program" && source === "query");
    return {
      ...(ends && { ends }),
      ...(also_done_by && { also_done_by }),
      ...(within_program && takesProgram && { within_program }),
      ...((honours_dry_run || (honours_dry_run === false && !isRelease)) && { honours_dry_run }),
      ...route,
      effect,
      params: route.params.map((param) => labelledParam(param, namesake, isRelease)),
    };
  });
}

/** A route as a recording stores it. A copy of a label would outlive its correction, so only the effect stays. */
export function withoutLabels({ ends, honours_dry_run, also_done_by, within_program, ...route }: Operation): Operation {
  const params = route.params.map(({ aliases, accepts_name, omittable, ...declared }) => ({
    ...declared,
    ...(aliases && isOfRelease(route) && { aliases }),
  }));
  return { ...route, params };
}

/** The schema of the released 7.0.0 says of each route whether it only reads. That of the pre-release does not. */
export function isOfRelease({ read_only }: Pick<Operation, "read_only">): boolean {
  return read_only !== undefined;
}

function declaredEffect({ read_only, destructive }: Unlabelled): Effect | undefined {
  if (destructive) return "destructive";
  return read_only === undefined ? undefined : read_only ? "read" : "write";
}

function labelledParam(param: Param, known: Operation | undefined, showsAliases: boolean): Param {
  const { aliases, accepts_name, omittable } = known?.params.find(({ name }) => name === param.name) ?? {};
  return {
    ...(aliases && !showsAliases && { aliases }),
    ...(accepts_name && { accepts_name }),
    ...(omittable && param.required && { omittable }),
    ...param,
  };
}
