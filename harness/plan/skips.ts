import { ABILITIES, type BackendRules } from "../../cases/format/backend.ts";
import type { Case } from "../../cases/format/case.ts";
import {
  backendRoutes,
  backendsOf,
  firstBackend,
  isOnSocket,
  needsGhidra,
  profilesOf,
  startsWithoutPlugin,
  withScriptOpened,
} from "../../cases/format/case-parts.ts";
import { isOnVariant, type Operation, servedRoutes } from "../../cases/format/contract.ts";
import type { Skip } from "../../cases/format/manifest.ts";
import { READS_ONLY } from "../../cases/format/permissions.ts";
import { witnessOf } from "../../cases/format/probe.ts";
import { IGNORED_CASES } from "../../cases/format/snapshot.ts";
import { backendOf, hasBackend, type Target } from "../../cases/format/target.ts";
import { argumentForParam, argumentIn, mappingFor, mappingOfCall } from "../../cases/format/tool-map.ts";
import type { Transport } from "../../cases/format/vocabulary.ts";
import { suiteOf } from "../../reports/results.ts";
import { reasonInLiveMode } from "./live.ts";
import { missingPermission, reasonInMethods } from "./method-permissions.ts";
import { undeclaredArgument } from "./names.ts";
import { assumptionsOf, needsOf } from "./needs.ts";
import type { Subject, Variant } from "./subject.ts";

/** The feature of a server that asks its clients for a token. */
const BEARER_TOKEN = "bearer-token";

/** Why a case cannot run. */
type Reason = Omit<Skip, "id">;

/** What the machine and the way of running allow. */
export interface Capabilities {
  isolated: boolean;
  /** The server was already running, so nothing about its start can be chosen. */
  attached: boolean;
  /** For such a server: the transports that its URLs serve, and whether the user gave no token for it. */
  reachable?: string[];
  lacksToken?: boolean;
  /** The placeholders that the user's command and variables hold. */
  placeholders?: string[];
  /** The server is one of the harness's own. */
  isBuiltIn?: boolean;
  /** The run has a command that starts a real plugin. */
  hasPlugin?: boolean;
  ipv6: boolean;
  /** The sandbox has a private /run/user/UID. */
  runUserFolder: boolean;
  hasRemoteAddress?: boolean;
}

/** Says of a case why it cannot run, if it cannot. */
export function skipReasons(subject: Subject, around: Capabilities): (variant: Variant) => Reason | undefined {
  const { target, permissions = READS_ONLY } = subject;
  const reasonInContract = reasonsInContract(subject);
  const because = (cause: Skip["cause"], reason: string | undefined): Reason | undefined =>
    reason === undefined ? undefined : { cause, reason };
  // Nothing of the user's is judged on a built-in server, so there a gap of the machine is only a skip.
  const ofMachine = around.isBuiltIn ? "environment" : "machine";
  return (variant) => {
    const { testCase, row, lacks } = variant;
    const steps = [...testCase.steps, ...(row ? [witnessOf(row.probe)] : [])];
    const reasonInLive = reasonInLiveMode(variant, subject);
    const unplayable = reasonInAbilities(variant, subject);
    // What the server does not offer comes first: only a case that applies can be untested.
    return (
      // A probe has a skip of its own only for a program that this machine lacks.
      because(row ? ofMachine : "case", testCase.skip) ??
      because("environment", reasonInGhidra(testCase, subject, around)) ??
      because("target", reasonInBackend(variant, subject)) ??
      because("harness", unmappedRequirement(variant, subject) ?? ignoredArgument(testCase)) ??
      because("target", reasonInTarget(variant, target) ?? reasonInCommand(variant, target, around)) ??
      because("contract", lacks && unsureEffects(subject)) ??
      because("target", lacks) ??
      because("target", variant.writtenFor && unplayable) ??
      because("target", reasonInMethods(testCase, target)) ??
      because(variant.notInProgram === reasonInLive ? "harness" : "environment", reasonInLive) ??
      because("harness", unplayable && `${unplayable}. Write the case without that`) ??
      reasonInContract(testCase) ??
      because("environment", reasonInWayOfRunning(testCase, subject, around)) ??
      because("environment", reasonInUrls(variant, target, around)) ??
      because("environment", missingPermission({ ...testCase, steps }, target, permissions)) ??
      because(ofMachine, reasonInMachine(testCase, around))
    );
  };
}

function reasonInGhidra(testCase: Case, { backend, live }: Subject, { hasPlugin }: Capabilities): string | undefined {
  const isLacking = needsGhidra(testCase) && backend.runsApart && !live && !hasPlugin;
  return isLacking ? "it needs a real Ghidra, which --backend or --plugin names" : undefined;
}

/** A tool that cannot be given what its route requires is never called, which no server has chosen. */
function unmappedRequirement({ testCase: { id, steps } }: Variant, { target, routes }: Subject): string | undefined {
  const path = (suiteOf(id) === "routing" && steps[0]?.call) || "";
  const mapping = mappingFor(target, path);
  const { sends = {}, computes = [] } = mapping ?? {};
  const param = (mapping && routes.find((route) => route.path === path))?.params.find(
    ({ name, required }) => required && !argumentIn(mapping, name) && !(name in sends) && !computes.includes(name),
  );
  return (
    param &&
    `the mapping of ${mapping?.tool} gives no argument for ${param.name}, which ${path} requires. Add one in the target`
  );
}

/** Nothing tells an argument that is lost from one that matters only on real data. */
function ignoredArgument({ id }: Case): string | undefined {
  return id.startsWith(IGNORED_CASES)
    ? "init found no value of the argument that has an effect, so it may be lost on the way. If it is, mend the " +
        'tool and run "ghidra-harness init --update". If it is not, accept the gap in the baseline'
    : undefined;
}

/** Roles go only to operations of known effect. With no read or no write among those, little could be tested. */
function unsureEffects({ routes, target }: Subject): string | undefined {
  const offered = routes.filter(({ path }) => !target.tools || mappingFor(target, path));
  const lacking = (["write", "read"] as const).find(
    (wanted) => !offered.some(({ effect, effect_unsure }) => effect === wanted && !effect_unsure),
  );
  const isThin = lacking && offered.some(({ effect_unsure }) => effect_unsure);
  return isThin
    ? `no operation is surely a ${lacking}. In the contract, correct each x-effect and remove x-effect-unsure`
    : undefined;
}

/** A target for any server cannot know the flags that make one listen. */
function reasonInCommand({ testCase, transport }: Variant, target: Target, around: Capabilities): string | undefined {
  const { placeholders, attached } = around;
  const told = JSON.stringify([target.flags, target.env, target.transports?.[transport]]);
  const isToldUrl = placeholders?.includes("url") || told.includes(`\${url}`);
  if (firstBackend(testCase).otherSlash && (attached || !isToldUrl)) return `the server is given no \${url}`;
  if (hasBackend(target) || attached || transport === "stdio" || !placeholders) return undefined;
  const lacking = ["port", ...(testCase.bind ? ["host"] : [])].find(
    (name) => !placeholders.includes(name) && !told.includes(`\${${name}}`),
  );
  return lacking && `the server's command has no \${${lacking}}, so it cannot be told where to listen`;
}

function reasonInBackend({ testCase, writtenFor }: Variant, { target, backend }: Subject): string | undefined {
  const needs = (what: string): string => `it needs ${what}, and the target ${target.name} has ${backend.title}`;
  const isForOne = writtenFor !== undefined && writtenFor !== "any";
  const fits = hasBackend(target) && (!isForOne || backendOf(target) === writtenFor);
  if (!fits && needsOf(testCase).includes("operations"))
    return needs(isForOne ? `the ${writtenFor} backend` : ABILITIES.operations);
  if (!backend.hasBinary && testCase.steps.some(({ inspect }) => inspect === "binary"))
    return needs("a binary to open");
  return undefined;
}

function reasonInAbilities({ testCase, writtenFor }: Variant, { backend, contract }: Subject): string | undefined {
  // The search makes its cases to fit the backend.
  const assumes = writtenFor === "any" && suiteOf(testCase.id) !== "explore";
  const abilities = backend.abilities(contract);
  const lacking = [...needsOf(testCase), ...(assumes ? assumptionsOf(testCase) : [])].find(
    (ability) => !abilities.includes(ability),
  );
  const { carrier = "http" } = contract.openApi ?? {};
  const title = carrier === "http" ? backend.title : `a plugin on the carrier ${carrier}`;
  if (lacking) return `it needs ${ABILITIES[lacking]}, which ${title} does not offer`;
  const unplayable = backend.cannotPlay?.(testCase);
  return unplayable && `it uses ${unplayable}, which the fake of ${title} does not have`;
}

export function reasonInTarget({ testCase, transport }: Variant, target: Target): string | undefined {
  const undeclared = transportsOf({ testCase, transport }).find((name) => !(target.transports ?? { stdio: {} })[name]);
  if (undeclared) return `the target declares no ${undeclared} transport`;
  const feature = testCase.needs?.find((name) => !Object.hasOwn(target.features ?? {}, name));
  if (feature !== undefined) return `the target does not declare the feature ${feature}`;
  return target.tools && reasonInMappings(testCase, target);
}

export function reasonInMappings({ steps }: Case, target: Target): string | undefined {
  for (const { call, args = {} } of steps.flatMap(withScriptOpened)) {
    if (!call?.startsWith("/")) continue;
    if (!mappingFor(target, call)) return "the target maps no tool to the route";
    const param = Object.keys(args).find((name) => argumentForParam(target, call, name) === undefined);
    if (param !== undefined) return `the target's tool for ${call} has no argument for ${param}`;
  }
  return undefined;
}

/** Why a case cannot run on a server that was already running, with the URLs and the token that the user gave. */
function reasonInUrls(variant: Variant, { bearer }: Target, around: Capabilities): string | undefined {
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

function reasonInWayOfRunning(testCase: Case, { target, backend }: Subject, around: Capabilities): string | undefined {
  if (around.attached && choosesItsStart(testCase, target, backend))
    return "it has to start the server itself, so not with --url";
  const isRuledOut = !around.isolated && (needsPrivateNetwork(testCase, target) || needsRemoteAddress(testCase));
  return isRuledOut
    ? "it needs namespaces, for a fixed address or so that the server cannot fall back to a real Ghidra"
    : undefined;
}

function reasonInMachine(testCase: Case, around: Capabilities): string | undefined {
  const backends = backendsOf(testCase).map(([, backend]) => backend);
  if (!around.hasRemoteAddress && needsRemoteAddress(testCase))
    return "it needs an address beyond loopback in the sandbox. Install the program ip";
  if (!around.ipv6 && [testCase.bind, ...backends.map(({ host }) => host)].some((host) => host?.includes(":")))
    return "this machine has no IPv6 loopback";
  return !around.runUserFolder && backends.some(({ folder }) => folder === "run-user")
    ? "there is no /run/user"
    : undefined;
}

function needsRemoteAddress(testCase: Case): boolean {
  return (
    backendsOf(testCase).some(([, { host }]) => host === "remote") || testCase.steps.some(({ http }) => http?.remote)
  );
}

function needsPrivateNetwork(testCase: Case, target: Target): boolean {
  const { bind, env = {}, steps } = testCase;
  return (
    steps.some(({ inspect }) => inspect === "listeners") ||
    bind === "0.0.0.0" ||
    bind === "::" ||
    Object.keys(env).some((name) => name in (target.env ?? {}) || /proxy/i.test(name)) ||
    steps.some(({ stop }) => stop !== undefined) ||
    startsWithoutPlugin(testCase) ||
    backendsOf(testCase).some(([, { port, folder }]) => port !== undefined || folder === "run-user")
  );
}

function choosesItsStart(testCase: Case, target: Target, rules: BackendRules): boolean {
  const { needs = [], bind, ready, steps } = testCase;
  const backends = backendsOf(testCase);
  return (
    rules.needsOwnStart ||
    steps.some(({ inspect }) => inspect) ||
    bind !== undefined ||
    testCase.agent?.killServerAt !== undefined ||
    [testCase, ...needs.map((name) => target.features?.[name])].some((layer) => layer?.env ?? layer?.flags) ||
    (ready === "initialized" && !steps.some(({ http }) => http)) ||
    backends.length > 1 ||
    backends.some(([, backend]) => isOnSocket(backend) || backend.host !== undefined || backend.replies !== undefined)
  );
}

/** Says of a case why the contract, on the case's profiles, cannot serve it. It remembers each backend's routes. */
function reasonsInContract(subject: Subject): (testCase: Case) => Reason | undefined {
  const { routes: contractRoutes, backend: rules, target } = subject;
  const schemas = new Map<string, Map<string, Operation>>();
  const byPath = new Map(contractRoutes.map((route) => [route.path, route]));
  const [home] = profilesOf(contractRoutes);
  const unserved = (path: string): Reason => {
    const route = byPath.get(path);
    if (route?.catalog_only) {
      const reason = "the route is only in the catalog, which gives no schema for it. Record the plugin's schema again";
      return { cause: "contract", reason };
    }
    // On the contract's first profile the case would have run, so the user's choice of another one left it out.
    if (route && isOnVariant(route, home)) {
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
          .flatMap(([, backend]) =>
            servedRoutes(backendRoutes(contractRoutes, backend), backend.server ?? rules.variants[0]),
          )
          .map((route) => [route.path, route]),
      );
    schemas.set(key, served);

    for (const step of testCase.steps.flatMap(withScriptOpened)) {
      const paths = [
        step.call ?? "",
        (mappingOfCall(target, step)?.isDerived ? "" : step.route) ?? "",
        ...(step.expect?.tools?.include ?? []),
      ];
      const missing = paths.find((path) => path.startsWith("/") && !served.has(path));
      if (missing !== undefined) return unserved(missing);
      const route = served.get(step.call ?? "");
      const undeclared = route && undeclaredArgument(step, [route], rules);
      if (!undeclared) continue;
      return undeclaredArgument(step, servedRoutes(contractRoutes, home), rules)
        ? { cause: "contract", reason: `${undeclared}. Add the parameter, or write your own case` }
        : { cause: "profile", reason: `${undeclared}, on this profile` };
    }
    return undefined;
  };
}
