// What the plugin's schema does not say of a route, and the embedded contract knows.

import type { Operation, Param } from "../../cases/format/contract.ts";
import { strictest } from "../../cases/format/permissions.ts";
import type { Effect } from "../../cases/format/vocabulary.ts";

type Unlabelled = Omit<Operation, "effect"> & { effect?: Effect };

export function knownRoute(known: readonly Operation[], { method, path }: Pick<Operation, "method" | "path">) {
  return known.find((route) => route.path === path && route.method === method);
}

/** A route with the labels of its `known` namesake. Its own labels stay, but of the effects the strictest wins. */
export function labelled(route: Unlabelled, known: Operation | undefined): Operation {
  const { ends, honours_dry_run } = known ?? {};
  return {
    ...route,
    effect: strictest(route.effect, declaredEffect(route), known?.effect),
    ...(ends && !route.ends && { ends }),
    ...(honours_dry_run !== undefined && route.honours_dry_run === undefined && { honours_dry_run }),
    params: route.params.map((param) => labelledParam(param, known)),
  };
}

function declaredEffect({ read_only, destructive }: Unlabelled): Effect | undefined {
  if (destructive) return "destructive";
  return read_only === undefined ? undefined : read_only ? "read" : "write";
}

function labelledParam(param: Param, known: Operation | undefined): Param {
  const { aliases, accepts_name, omittable } = known?.params.find(({ name }) => name === param.name) ?? {};
  return {
    ...(aliases && { aliases }),
    ...(accepts_name && { accepts_name }),
    ...(omittable && param.required && { omittable }),
    ...param,
  };
}
