import type { AgentName } from "../../cases/format/agent-setup.ts";
import type { BackendRules } from "../../cases/format/backend.ts";
import type { Case } from "../../cases/format/case.ts";
import { profilesOf } from "../../cases/format/case-parts.ts";
import { type Contract, type Operation, routesOn } from "../../cases/format/contract.ts";
import type { CorpusCase, CorpusRun } from "../../cases/format/corpus.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { sameJson } from "../../cases/format/io/json.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { loadCases, loadUserCases } from "../../cases/format/load-cases.ts";
import type { Live } from "../../cases/format/manifest.ts";
import type { Permissions } from "../../cases/format/permissions.ts";
import { type BackendKind, backendOf, type Target } from "../../cases/format/target.ts";
import { PROFILES, type Profile, type Tier, TRANSPORTS, type Transport } from "../../cases/format/vocabulary.ts";
import { anyCaseOf, PROGRAM_UNCHANGED, suiteOf } from "../../reports/results.ts";
import { scenariosOf, seedOf } from "./explore/generate.ts";
import type { Scenario } from "./explore/scenario.ts";
import { forLivePlugin, type LiveProgram } from "./live.ts";
import { refuseUnknownFeatures, refuseUnknownNames, refuseUnknownRoles } from "./names.ts";
import { probeVariants, type Row } from "./probes.ts";
import { everyToolReachedCase } from "./routing.ts";
import { reasonInTarget, UNPINNED } from "./skips.ts";
import { defaultSuites, GENERAL_SUITES, ownSuiteFolders, type Search, suiteNames, writtenCases } from "./suites.ts";
import { onSocket, variantsOf, type Written } from "./variants.ts";

/** What the user asked for. An empty list means the default. */
export interface Selection {
  suites: string[];
  casePaths: string[];
  transports: Transport[];
  profiles: Profile[];
  agents?: AgentName[];
  /** A case is kept if its id holds any of these. */
  grep?: string[];
  /** Only the cases with just these ids. */
  ids?: string[] | undefined;
  /** Leave out the waits and the search. */
  quick?: boolean | undefined;
  /** The seeds with which to explore. Default: the default run's. */
  seeds?: number[] | undefined;
  /** The run cannot choose how the server reaches the plugin: one of the two is already running. */
  hasOneWayOut?: boolean;
  /** For ghidra-mcp's own cases. */
  tiers?: Tier[] | undefined;
  permissions?: Permissions;
}

export interface Subject {
  target: Target;
  backend: BackendRules;
  contract: Contract;
  routes: Operation[];
  live?: Live | undefined;
  program?: LiveProgram;
  /** What the cases may do to a server that holds a program of its own. */
  permissions?: Permissions;
  /** Translates the cases that a backend's makers have written. */
  fromCorpus(corpus: CorpusCase[], run: CorpusRun): Case[];
}

/** A case on one transport, with the profile of each backend settled and an id that says both. */
export interface Variant {
  testCase: Case;
  transport: Transport;
  row?: Row;
  /** The backend of the family that it belongs to, or `any` for one that is written by role. Absent for a user's. */
  writtenFor?: BackendKind | "any";
  /** Set if nothing plays one of its roles. */
  lacks?: string;
  /** Set if the live program has nothing to call it with. */
  notInProgram?: string;
  /** On a live plugin, the routes that the user has named. A case of their own names all that it calls. */
  named?: string[] | "all";
  /** Its `only` just keeps a start cheap, so it can share a server with a longer schema. */
  takesAnySchema?: boolean;
}

export function selectCases(selection: Selection, subject: Subject): Variant[] {
  refuseUndescribedProfile(selection, subject);
  const variants = allVariants(selection, subject);
  const ids = new Set<string>();
  for (const { testCase } of variants) {
    if (ids.has(testCase.id)) throw new InputError(`Two cases have the id ${testCase.id}. Rename yours.`);
    ids.add(testCase.id);
  }
  const { grep = [], ids: wanted, quick } = selection;
  const isAsked = (id: string): boolean =>
    (grep.length === 0 || grep.some((text) => id.includes(text))) && (wanted?.includes(id) ?? true);
  // A case cannot run without those that it builds on.
  const needed = new Set(
    variants.flatMap(({ testCase: { id, after = [] } }) =>
      isAsked(id) ? after.map((other) => other + id.replace(/^[^@]*/, "")) : [],
    ),
  );
  const asked = variants.filter(({ testCase: { id } }) => isAsked(id) || needed.has(id));
  const chosen = subject.live ? forLivePlugin(asked, grep, subject) : asked;
  if (!quick) return chosen;
  const stepsById = new Map(chosen.map(({ testCase }) => [testCase.id, testCase.steps]));
  const isRepeat = ({ id, steps }: Case): boolean =>
    id.endsWith("@headless") && sameJson(steps, stepsById.get(id.slice(0, id.lastIndexOf("@"))));
  return chosen
    .filter(({ testCase }) => !testCase.slow && !testCase.costly && !isRepeat(testCase))
    .map(({ testCase: { watch: _, ...testCase }, ...variant }) => ({ ...variant, testCase }));
}

/** The scenario from which a case of the `explore` suite was made. */
export function scenarioOf(id: string, selection: Selection, subject: Subject): Scenario | undefined {
  const { routes, target } = subject;
  const profile = profileOf(id, selection, subject);
  const ground = { ...searchOn(profile, selection, subject), target, routes: routesOn(routes, profile) };
  const plain = id.replace(/@(?!seed-)[\w-]+/g, "");
  return scenariosOf(ground, seedOf(id)).find(({ setup }) => setup.id === plain);
}

/** Cases on the transport and the profile that the case with this id has. */
export function placed(cases: Case[], id: string, selection: Selection, subject: Subject): Variant[] {
  const transports = TRANSPORTS.filter((transport) => id.split("@").includes(transport));
  const casesOn = (): Written[] => cases.map((testCase) => ({ testCase }));
  return variantsOf(casesOn, [profileOf(id, selection, subject)], { ...selection, transports }, subject);
}

function profileOf(id: string, selection: Selection, subject: Subject): Profile | undefined {
  return (
    PROFILES.find((profile) => id.split("@").includes(profile)) ??
    profilesFor({ ...selection, profiles: [] }, subject)[0]
  );
}

/** Every id that some choice of suite, transport and profile would give, with the seeds of the ids that are `named`. */
export function everyCaseId(casePaths: string[], subject: Subject, named: string[] = []): Set<string> {
  const everything = {
    suites: suiteNames(subject.target),
    casePaths,
    transports: [...TRANSPORTS],
    profiles: [...PROFILES],
    // To generate takes a moment.
    seeds: [...new Set(named.filter((id) => suiteOf(id) === "explore").map(seedOf))],
  };
  const ids = allVariants(everything, subject).map(({ testCase }) => testCase.id);
  return new Set([...ids, ...everything.suites.map(anyCaseOf), PROGRAM_UNCHANGED]);
}

function refuseUndescribedProfile({ profiles }: Selection, { routes, backend }: Subject): void {
  const described = profilesOf(routes);
  const other = backend.variants.length > 0 && profiles.find((profile) => !described.includes(profile));
  if (!other) return;
  throw new InputError(`--server ${other}: the contract has no route on it. Use one of: ${described.join(", ")}.`);
}

function allVariants(selection: Selection, subject: Subject): Variant[] {
  const builtIn = builtInVariants(selection, subject);
  const own = userVariants(selection, subject);
  return [
    ...builtIn,
    ...everyToolVariants(builtIn, own, selection, subject),
    ...own,
    ...probeVariants(selection, subject),
  ];
}

/** The routing suite claims every tool. So does a skip which says that no tool has a route or plays a role. */
function everyToolVariants(builtIn: Variant[], own: Variant[], selection: Selection, subject: Subject): Variant[] {
  const { target, backend, routes } = subject;
  const isClaimed = builtIn.some(
    (variant) =>
      suiteOf(variant.testCase.id) === "routing" ||
      (target.tools && variant.lacks) ||
      reasonInTarget(variant, target) === UNPINNED,
  );
  if (!isClaimed || !backend.speaksHttp) return [];
  const offered = defaultSuites(target)
    .flatMap(writtenCases)
    .filter(({ writtenFor = backendOf(target) }) => writtenFor === backendOf(target))
    .map(({ testCase }) => testCase)
    .filter(({ needs = [] }) => needs.every((name) => Object.hasOwn(target.features ?? {}, name)));
  const willRun = (variant: Variant): boolean =>
    !(variant.testCase.skip ?? variant.lacks ?? reasonInTarget(variant, target));
  const callers = [...offered, ...own.filter(willRun).map(({ testCase }) => testCase)];
  const [server] = profilesFor(selection, subject);
  const testCase = { ...everyToolReachedCase(target, routes, callers), backends: { main: { server } } };
  return variantsOf(() => [{ testCase }], [server], selection, subject);
}

function builtInVariants(selection: Selection, subject: Subject): Variant[] {
  const { routes, target } = subject;
  const { suites, casePaths, agents = [] } = selection;
  const names = suiteNames(target);
  const unknown = [...suites, ...defaultSuites(target)].find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new InputError(`--suite ${unknown}: no such suite. Use one of: ${names.join(", ")}.`);
  const implied = [
    ...(agents.length > 0 ? ["agents"] : []),
    ...(subject.program && subject.live?.writes ? ["round-trip"] : []),
  ];
  const usesDefaults = suites.length === 0 && casePaths.length === 0;
  const wanted = usesDefaults ? [...defaultSuites(target), ...implied] : suites;
  return names
    .filter((name) => wanted.includes(name))
    .flatMap((name) => {
      const { generate, sweeps } = GENERAL_SUITES[name] ?? {};
      const own = ownSuiteFolders(target).flatMap(({ suite, path }) => (suite === name ? loadCases(path) : []));
      const ofUser = own
        .filter(({ locate }) => !locate([]).startsWith(packagePath("cases/")))
        .map(({ value }) => value);
      const written = [
        ...writtenCases(name)
          .filter(({ writtenFor }) => !(writtenFor && subject.backend.isGeneral && name in GENERAL_SUITES))
          .map(({ testCase, writtenFor }): Written => ({ testCase, writtenFor: writtenFor ?? "any" })),
        ...checked(own, subject).map(asWrittenBy(ofUser)),
      ];
      const casesOn = (profile: Profile | undefined): Written[] => [
        ...written,
        ...(choosesSocket(selection, subject) ? written.flatMap(onSocket) : []),
        ...(
          generate?.(
            routesOn(routes, profile ?? profilesOf(routes)[0]),
            target,
            searchOn(profile, selection, subject),
          ) ?? []
        ).map((testCase): Written => ({ testCase, writtenFor: "any" })),
      ];
      return variantsOf(casesOn, profilesFor(selection, subject, sweeps), selection, subject);
    });
}

function choosesSocket({ profiles, hasOneWayOut }: Selection, { backend, target }: Subject): boolean {
  return (
    profiles.length === 0 &&
    !hasOneWayOut &&
    backend.variants.includes("socket") &&
    "sockets" in (target.features ?? {})
  );
}

function searchOn(profile: Profile | undefined, selection: Selection, subject: Subject): Search {
  const { quick, seeds = [0] } = selection;
  const { backend, routes } = subject;
  const socketRoutes = choosesSocket(selection, subject) ? routesOn(routes, "socket") : undefined;
  return { backend, profile, socketRoutes, seeds: quick || !backend.speaksHttp ? [] : seeds };
}

/** Refuses the mistakes that would make a user's case pass, or be skipped, for ever. */
function checked(loaded: ReturnType<typeof loadCases>, subject: Subject): Case[] {
  const places = new Map<string, string>();
  for (const { value, locate } of loaded) {
    const earlier = places.get(value.id);
    if (earlier) throw new InputError(`${locate(["id"])}: the id ${value.id} is taken at ${earlier}. Rename one.`);
    places.set(value.id, locate(["id"]));
    refuseUnknownRoles(value, locate);
    refuseUnknownNames(value, subject, locate);
    refuseUnknownFeatures(value, subject.target, locate);
  }
  return loaded.map(({ value }) => value);
}

function userVariants(selection: Selection, subject: Subject): Variant[] {
  const { casePaths, tiers, permissions } = selection;
  const { cases: loaded, corpus } = loadUserCases(casePaths);
  const cases = checked(loaded, subject);
  const casesOn = (profile: Profile | undefined): Written[] =>
    [...cases, ...subject.fromCorpus(corpus, { ...subject, profile, tiers, permissions })]
      .map(asWrittenBy(cases))
      .flatMap((written) => [written, ...(choosesSocket(selection, subject) ? onSocket(written) : [])]);
  return variantsOf(casesOn, profilesFor(selection, subject), selection, subject);
}

/** A corpus and a built-in target's folders are not the user's own, and so name no route. */
function asWrittenBy(user: Case[]): (testCase: Case) => Written {
  return (testCase) => ({ testCase, ...(user.includes(testCase) && { named: "all" as const }) });
}

/** The variants of the backend to run on: the user's, or those of the usual ones that the contract describes. */
function profilesFor({ profiles }: Selection, { backend, routes }: Subject, sweeps = false): (Profile | undefined)[] {
  if (backend.variants.length === 0) return [undefined];
  if (profiles.length > 0) return [...new Set(profiles)];
  const described = profilesOf(routes);
  const usual = (sweeps ? backend.sweptVariants : backend.variants.slice(0, 1)).filter((each) =>
    described.includes(each),
  );
  return usual.length > 0 ? usual : [described[0] ?? backend.variants[0]];
}
