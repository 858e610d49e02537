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
  return routes.map((route) => {
    const namesake = knownRoute(known, route);
    const { ends, honours_dry_run } = namesake ?? {};
    return {
      ...(ends && { ends }),
      ...((honours_dry_run || (honours_dry_run === false && !isRelease)) && { honours_dry_run }),
      ...route,
      effect: strictest(route.effect, declaredEffect(route), namesake?.effect),
      params: route.params.map((param) => labelledParam(param, namesake, isRelease)),
    };
  });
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
