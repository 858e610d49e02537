import type { Case } from "../../cases/format/case.ts";
import { backendsOf, withScriptOpened } from "../../cases/format/case-parts.ts";
import type { Skip } from "../../cases/format/manifest.ts";
import type { Target } from "../../cases/format/target.ts";
import { argumentForParam, pinFor } from "../../cases/format/tool-map.ts";
import type { Transport } from "../../cases/format/vocabulary.ts";
import { dialectOf } from "../dialects/dialects.ts";
import type { Variant } from "./select.ts";

/** The feature of a server that asks its clients for a token. */
const BEARER_TOKEN = "bearer-token";

/** Why a case cannot run. */
export type Misfit = Omit<Skip, "id">;

export const UNPINNED = "the target pins no tool to the route";

/** What the machine and the way of running allow. */
export interface Surroundings {
  isolated: boolean;
  /** The server was already running, so nothing about its start can be chosen. */
  attached: boolean;
  /** For such a server: the transports that its URLs serve, and whether the user gave no token for it. */
  reachable?: string[];
  lacksToken?: boolean;
  ipv6: boolean;
  /** The sandbox has a private /run/user/UID. */
  runUserFolder: boolean;
}

export function targetMisfit({ testCase, transport }: Variant, target: Target): string | undefined {
  const undeclared = transportsOf({ testCase, transport }).find((name) => !(target.transports ?? { stdio: {} })[name]);
  if (undeclared) return `the target declares no ${undeclared} transport`;
  const feature = testCase.needs?.find((name) => !Object.hasOwn(target.features ?? {}, name));
  if (feature !== undefined) return `the target does not declare the feature ${feature}`;
  if (!target.tools) return undefined;
  for (const { call, args = {} } of testCase.steps.flatMap(withScriptOpened)) {
    if (!call?.startsWith("/")) continue;
    if (!pinFor(target, call)) return UNPINNED;
    const param = Object.keys(args).find((name) => argumentForParam(target, call, name) === undefined);
    if (param !== undefined) return `the target's tool for ${call} has no argument for ${param}`;
  }
  return undefined;
}

/** Why a case cannot run on a server that was already running, with the URLs and the token that the user gave. */
export function reachMisfit(variant: Variant, { bearer }: Target, around: Surroundings): string | undefined {
  const { reachable, lacksToken } = around;
  if (!reachable) return undefined;
  const missing = transportsOf(variant).find((name) => !reachable.includes(name));
  if (missing === "ws-out") return "the server has to dial in: give the --url that it dials, and --transport ws-out";
  if (missing) return `it needs the server's ${missing === "ws" ? "ws:" : "http:"} endpoint as a --url`;
  if (lacksToken && variant.testCase.needs?.includes(BEARER_TOKEN)) return `it needs the server's token in ${bearer}`;
  return !lacksToken && variant.testCase.agent ? "agents are given no token for the server" : undefined;
}

function transportsOf({ testCase, transport }: Variant): Transport[] {
  return [transport, ...testCase.steps.flatMap(({ over }) => over ?? [])];
}

export function surroundingsMisfit(testCase: Case, target: Target, around: Surroundings): string | undefined {
  const backends = backendsOf(testCase).map(([, backend]) => backend);
  if (around.attached && choosesItsStart(testCase, target))
    return "it has to start the server itself, so not with --url";
  if (!around.isolated && needsPrivateNetwork(testCase, target)) {
    return "it needs namespaces, for a fixed address or so that the server cannot fall back to a real Ghidra";
  }
  const hosts = [testCase.bind, ...backends.map(({ host }) => host)];
  if (!around.ipv6 && hosts.some((host) => host?.includes(":"))) return "this machine has no IPv6 loopback";
  if (!around.runUserFolder && backends.some(({ folder }) => folder === "run-user")) return "there is no /run/user";
  return undefined;
}

function needsPrivateNetwork(testCase: Case, target: Target): boolean {
  const { bind, env = {}, steps } = testCase;
  return (
    bind === "0.0.0.0" ||
    bind === "::" ||
    Object.keys(env).some((name) => name in (target.env ?? {})) ||
    steps.some(({ stop }) => stop !== undefined) ||
    backendsOf(testCase).some(([, { port, folder }]) => port !== undefined || folder === "run-user")
  );
}

function choosesItsStart(testCase: Case, target: Target): boolean {
  const { needs = [], bind, ready, steps } = testCase;
  const backends = backendsOf(testCase);
  return (
    dialectOf(target).needsOwnStart ||
    steps.some(({ inspect }) => inspect) ||
    bind !== undefined ||
    testCase.agent?.killServerAt !== undefined ||
    [testCase, ...needs.map((name) => target.features?.[name])].some((layer) => layer?.env ?? layer?.flags) ||
    (ready === "initialized" && !steps.some(({ http }) => http)) ||
    backends.length > 1 ||
    backends.some(([, { server, host, replies }]) => server === "socket" || host !== undefined || replies !== undefined)
  );
}
