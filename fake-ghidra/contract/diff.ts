import { type Contract, type Operation, type Param, routesOn, servedRoutes } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { sameJson } from "../../cases/format/io/json.ts";
import { PROFILES, type Profile } from "../../cases/format/vocabulary.ts";
import { quote } from "../json-text.ts";
import type { Change, Difference } from "./change.ts";
import { compareReplies, type ReplyComparison } from "./reply-diff.ts";

interface ContractDiff {
  /** The servers that both contracts describe. Nothing is said about the others. */
  servers: Profile[];
  changes: (Change & { servers: Profile[] })[];
  replies: Omit<ReplyComparison, "changes">;
}

export function diffContracts(before: Contract, after: Contract): ContractDiff {
  const isOpenApi = Boolean(before.openApi && after.openApi);
  const [old, now] = isOpenApi ? [withMethodsInIds(before), withMethodsInIds(after)] : [before, after];
  const servers = PROFILES.filter(
    (profile) => !isOpenApi && [old, now].every(({ routes }) => servedRoutes(routes, profile).length > 0),
  );
  if (!isOpenApi && servers.length === 0) {
    throw new InputError(`${before.source} and ${after.source} have no server in common. Record the same one in both.`);
  }
  const changes = new Map<string, ContractDiff["changes"][number]>();
  const replies = { compared: 0, sameRequest: 0 };
  for (const profile of isOpenApi ? [undefined] : servers) {
    const comparison = compareReplies(old, now, profile);
    replies.compared += comparison.compared;
    replies.sameRequest += comparison.sameRequest;
    for (const change of [...routeChanges(old, now, profile), ...comparison.changes]) {
      const key = JSON.stringify(change);
      changes.set(key, { ...change, servers: [...(changes.get(key)?.servers ?? []), ...(profile ? [profile] : [])] });
    }
  }
  return { servers, changes: [...changes.values()], replies };
}

/** An id changes when its path gains a method, and the operation does not. */
function withMethodsInIds(contract: Contract): Contract {
  const ids = new Map(contract.routes.map(({ path, template = path, method }) => [path, `${method} ${template}`]));
  const renamed = <Each extends { path: string }>(each: Each): Each => ({ ...each, path: ids.get(each.path) ?? "" });
  return { ...contract, routes: contract.routes.map(renamed), recordings: contract.recordings.map(renamed) };
}

function* routeChanges(before: Contract, after: Contract, profile: Profile | undefined): Generator<Change> {
  const byPath = ({ routes }: Contract) => new Map(routesOn(routes, profile).map((route) => [route.path, route]));
  const [old, now] = [byPath(before), byPath(after)];
  for (const [route, earlier] of old) {
    const later = now.get(route);
    if (!later) yield { level: "breaking", kind: "route-removed", route, message: "it is gone" };
    // A catalog says that such a route exists, and too little about it to compare.
    else if (!earlier.catalog_only && !later.catalog_only) {
      for (const change of changesWithin(earlier, later)) yield { ...change, route };
    }
  }
  for (const [route, { method, catalog_only }] of now) {
    const message = `a new ${method} route${catalog_only ? ", which only the catalog has" : ""}`;
    if (!old.has(route)) yield { level: "additive", kind: "route-added", route, message };
  }
}

function* changesWithin(earlier: Operation, later: Operation): Generator<Difference> {
  // A category is the group that a client loads to get the tool.
  for (const key of ["method", "category", "effect", "body"] as const) {
    // Labels go by method and path, so a new method explains a new effect.
    if (earlier[key] === later[key] || (key === "effect" && earlier.method !== later.method)) continue;
    yield { level: "breaking", kind: `${key}-changed`, message: `its ${key} ${fromTo(earlier[key], later[key])}` };
  }
  for (const param of earlier.params) {
    const kept = later.params.find(({ name }) => name === param.name);
    if (kept) yield* paramChanges(param, kept);
    else yield { level: "breaking", kind: "parameter-removed", message: `${param.name} is gone` };
  }
  for (const { name, required } of later.params) {
    if (earlier.params.some((param) => param.name === name)) continue;
    const message = `${name} is new and ${required ? "required" : "optional"}`;
    yield { level: required ? "breaking" : "additive", kind: "parameter-added", message };
  }
}

function* paramChanges(earlier: Param, later: Param): Generator<Difference> {
  const changed = (key: keyof Param, breaks: boolean): Difference => ({
    level: breaks ? "breaking" : "additive",
    kind: `parameter-${key.replace("_", "-")}-changed`,
    message: `${key} of ${earlier.name} ${fromTo(earlier[key], later[key])}`,
  });
  for (const key of ["type", "source", "param_type"] as const)
    if (earlier[key] !== later[key]) yield changed(key, true);
  if (!sameJson(earlier.schema ?? {}, later.schema ?? {})) yield changed("schema", later.schema !== undefined);
  // Only a parameter with no default is required, so the two change together.
  if (earlier.required !== later.required) yield changed("required", later.required);
  else if (earlier.default !== later.default) yield changed("default", true);
  if (Boolean(earlier.allow_empty) !== Boolean(later.allow_empty)) yield changed("allow_empty", !later.allow_empty);
}

function fromTo(earlier: unknown, later: unknown): string {
  const show = (value: unknown): string => (value === undefined ? "unset" : quote(value));
  return `was ${show(earlier)} and is ${show(later)}`;
}
