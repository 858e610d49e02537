import { type Contract, isOnVariant, type Operation, type Param, servedRoutes } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { sameJson } from "../../cases/format/io/json.ts";
import { PROFILES, type Profile } from "../../cases/format/vocabulary.ts";
import { quote } from "../ghidra-mcp/rules/json-text.ts";
import { replyChanges } from "./reply-shape.ts";

export interface Change {
  /** Breaking: a client that works with the first contract may not work with the second. */
  level: "breaking" | "additive";
  kind: string;
  route: string;
  message: string;
}

export interface ContractDiff {
  /** The servers that both contracts describe. Nothing is said about the others. */
  servers: Profile[];
  changes: (Change & { servers: Profile[] })[];
}

export function diffContracts(before: Contract, after: Contract): ContractDiff {
  if (before.openApi && after.openApi) {
    const [old, now] = [withMethodsInIds(before), withMethodsInIds(after)];
    const changes = [...routeChanges(old, now, undefined), ...replyChanges(old, now, undefined)];
    return { servers: [], changes: changes.map((change) => ({ ...change, servers: [] })) };
  }
  const servers = PROFILES.filter((profile) =>
    [before, after].every(({ routes }) => servedRoutes(routes, profile).length > 0),
  );
  if (servers.length === 0) {
    throw new InputError(`${before.source} and ${after.source} have no server in common. Record the same one in both.`);
  }
  const changes = new Map<string, ContractDiff["changes"][number]>();
  for (const profile of servers) {
    for (const change of [...routeChanges(before, after, profile), ...replyChanges(before, after, profile)]) {
      const key = JSON.stringify(change);
      changes.set(key, { ...change, servers: [...new Set([...(changes.get(key)?.servers ?? []), profile])] });
    }
  }
  return { servers, changes: [...changes.values()] };
}

/** An id changes when its path gains a method, and the operation does not. */
function withMethodsInIds(contract: Contract): Contract {
  const ids = new Map(contract.routes.map(({ path, template = path, method }) => [path, `${method} ${template}`]));
  const renamed = <Each extends { path: string }>(each: Each): Each => ({ ...each, path: ids.get(each.path) ?? "" });
  return { ...contract, routes: contract.routes.map(renamed), recordings: contract.recordings.map(renamed) };
}

function* routeChanges(before: Contract, after: Contract, profile: Profile | undefined): Generator<Change> {
  const served = ({ routes }: Contract) => new Map(servedRoutes(routes, profile).map((route) => [route.path, route]));
  // A catalog says that such a route exists, and too little about it to compare.
  const onlyNames = ({ routes }: Contract, path: string): boolean =>
    routes.some((route) => route.path === path && route.catalog_only && isOnVariant(route, profile));
  const [old, now] = [served(before), served(after)];
  for (const [route, earlier] of old) {
    const later = now.get(route);
    if (later) for (const change of changesWithin(earlier, later)) yield { ...change, route };
    else if (!onlyNames(after, route)) yield { level: "breaking", kind: "route-removed", route, message: "it is gone" };
  }
  for (const [route, { method }] of now) {
    if (old.has(route) || onlyNames(before, route)) continue;
    yield { level: "additive", kind: "route-added", route, message: `a new ${method} route` };
  }
}

type Difference = Omit<Change, "route">;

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
