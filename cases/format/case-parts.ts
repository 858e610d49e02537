import type { Backend, Case } from "./case.ts";
import type { Operation } from "./contract.ts";
import type { TrafficExpectation } from "./expectation.ts";
import { digestOfJson } from "./io/digest.ts";
import { scriptedCalls } from "./model-script.ts";
import type { ScriptedReply } from "./reply.ts";
import type { Step } from "./step.ts";
import { type Profile, SOCKET_PROFILE } from "./vocabulary.ts";

/** A case's backends by name. The first is the one whose schema the catalog is held against. */
export function backendsOf(testCase: Case): [string, Backend][] {
  return Object.entries(testCase.backends ?? { main: {} });
}

export function firstBackend(testCase: Case): Backend {
  return backendsOf(testCase)[0]?.[1] ?? {};
}

/** A step by itself, or else the calls of its script, each of which has to be forwarded. */
export function withScriptOpened(step: Step): Step[] {
  if (!step.script) return [step];
  return scriptedCalls(step.script).map(({ call, args = {} }) => ({
    call,
    args,
    ...(call.startsWith("/") && { expect: { forwarded: true } }),
  }));
}

export function scriptedReplies(testCase: Case): ScriptedReply[] {
  return [
    ...testCase.steps.flatMap(({ replies = [] }) => replies),
    ...backendsOf(testCase).flatMap(([, { replies = {} }]) => Object.values(replies).flat()),
  ];
}

/** Every route on which the case or one of its steps has an expectation. */
export function expectedRoutes(testCase: Case): string[] {
  const routesIn = ({ requests = [], never = [], order = [] }: TrafficExpectation = {}): string[] => [
    ...requests.map(({ route }) => route),
    ...never,
    ...order,
  ];
  return [testCase.expect, ...testCase.steps.map(({ expect }) => expect)].flatMap(routesIn);
}

/** The variants on which a contract has any route, the usual one first. */
export function profilesOf(contractRoutes: readonly Operation[]): Profile[] {
  const preferred: Profile[] = ["gui", "headless", "socket"];
  return preferred.filter((profile) => contractRoutes.some(({ servers }) => servers?.includes(profile)));
}

/** A bridge tells the plugin's servers apart by these routes, so one server never lends them to another. */
const HEALTH_ROUTES = ["/health", "/mcp/health"];

/** The contract as one backend presents it. Routes outside `only` still answer, but its schema leaves them out. */
export function backendRoutes(contractRoutes: readonly Operation[], { only, add = [], server }: Backend): Operation[] {
  // A case that needs a profile which the contract does not describe gets the routes of the first one that it does.
  const described = profilesOf(contractRoutes);
  const standIn = server && !described.includes(server) ? described[0] : undefined;
  const added = add.map(
    (route): Operation => ({
      category: "listing",
      effect: "write",
      params: [],
      description: `Calls ${route.method} ${route.path} on the plugin.`,
      ...route,
    }),
  );
  const kept = contractRoutes
    .filter(({ path }) => !added.some((route) => route.path === path))
    .map((route) =>
      server && standIn && route.servers?.includes(standIn) && !HEALTH_ROUTES.includes(route.path)
        ? { ...route, servers: [...route.servers, server] }
        : route,
    )
    .map((route) => (only && !only.includes(route.path) ? { ...route, catalog_only: true } : route));
  return [...kept, ...added];
}

/** The routes of all of a case's backends. */
export function caseRoutes(contractRoutes: readonly Operation[], testCase: Case): Operation[] {
  return backendsOf(testCase).flatMap(([, backend]) => backendRoutes(contractRoutes, backend));
}

export function callsTools({ steps }: Case): boolean {
  return steps.flatMap(withScriptOpened).some(({ call, rpc }) => call !== undefined || rpc === "tools/call");
}

/** Its agent is to be offered the tools, and to call none. */
export function onlyLooks(testCase: Case): boolean {
  return !callsTools(testCase) && (testCase.steps[0]?.script ?? []).some((step) => "offered" in step);
}

/** No plugin is up when its server starts. */
export function startsWithoutPlugin(testCase: Case): boolean {
  return backendsOf(testCase).every(([, { stopped }]) => stopped);
}

export function endsServer({ steps }: Case): boolean {
  return steps.some(({ close }) => close === "stdin");
}

/** A value with a mark belongs to one case, so a late request shows whose it is. */
export const CASE_MARK = /Mark\d{6}/g;

export function markOf(caseId: string): string {
  return `Mark${100_000 + (Number.parseInt(digestOfJson(caseId).slice(0, 8), 16) % 900_000)}`;
}

/** It is another service than the plugin. */
export function isForeign({ foreign, decoy }: Backend = {}): boolean {
  return Boolean(foreign || decoy);
}

export function isOnSocket({ server }: Backend): boolean {
  return server === SOCKET_PROFILE;
}

/** What a backend's setup changes, apart from the profile. */
export function shapesFake({ server: _, ...setup }: Backend): boolean {
  return Object.keys(setup).length > 0;
}

/** The ids of the cases that it builds on, on its own profile and transport. */
export function predecessorsOf({ id, after = [] }: Case): string[] {
  return after.map((other) => other + id.replace(/^[^@]*/, ""));
}

/** Nothing is faked for it: its server holds a Ghidra, launches one, or has a real plugin. */
export function needsGhidra({ examines, ready }: Case): boolean {
  return examines !== undefined || ready === "opened";
}
