import { relative } from "node:path";
import { EXAMINED_SUITES } from "../../cases/format/answers.ts";
import type { Case } from "../../cases/format/case.ts";
import { isOnSocket, predecessorsOf, profilesOf, withScriptOpened } from "../../cases/format/case-parts.ts";
import { routesOn, servedRoutes } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { sameJson } from "../../cases/format/io/json.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { type LoadedCase, loadCases, loadUserCases } from "../../cases/format/load-cases.ts";
import { SNAPSHOT_SUITE } from "../../cases/format/snapshot.ts";
import { backendOf, hasBackend } from "../../cases/format/target.ts";
import { PROFILES, type Profile, TRANSPORTS } from "../../cases/format/vocabulary.ts";
import { anyCaseOf, EVERY_TOOL, PROGRAM_UNCHANGED, suiteOf } from "../../reports/results.ts";
import { scenariosOf, seedOf } from "./explore/generate.ts";
import type { Scenario } from "./explore/scenario.ts";
import { forLivePlugin } from "./live.ts";
import { refuseMistakes } from "./names.ts";
import { probeVariants } from "./probes.ts";
import { inNewerRevision, namesRevision } from "./revisions.ts";
import { reasonInMappings, reasonInTarget } from "./skips.ts";
import type { Selection, Subject, Variant } from "./subject.ts";
import { defaultSuites, GENERAL_SUITES, ownSuiteFolders, type Search, suiteNames, writtenCases } from "./suites.ts";
import { onSocket, variantsOf, type Written } from "./variants.ts";

export function selectCases(selection: Selection, subject: Subject): Variant[] {
  refuseUndescribedProfile(selection, subject);
  const { grep = [], ids: wanted, quick } = selection;
  const usual = allVariants(selection, subject);
  // Unless they are asked for by name, a run adds these once the server has offered that revision.
  const variants = [...grep, ...(wanted ?? [])].some(namesRevision) ? [...usual, ...inNewerRevision(usual)] : usual;
  const ids = new Set<string>();
  for (const { testCase } of variants) {
    if (ids.has(testCase.id)) throw new InputError(`Two cases have the id ${testCase.id}. Rename yours.`);
    ids.add(testCase.id);
  }
  const isAsked = (id: string): boolean =>
    (grep.length === 0 || grep.some((text) => id.includes(text))) && (wanted?.includes(id) ?? true);
  // A case cannot run without those that it builds on.
  const needed = new Set<string>();
  for (const { testCase } of variants.toReversed()) {
    if (isAsked(testCase.id) || needed.has(testCase.id)) for (const id of predecessorsOf(testCase)) needed.add(id);
  }
  const asked = variants.flatMap((variant) => {
    const { testCase } = variant;
    if (testCase.examines) return narrowed(variant, selection, variants);
    return isAsked(testCase.id) || needed.has(testCase.id) ? variant : [];
  });
  const chosen = subject.live ? forLivePlugin(asked, grep, subject) : asked;
  if (!quick) return chosen;
  const stepsById = new Map(chosen.map(({ testCase }) => [testCase.id, testCase.steps]));
  const isRepeat = ({ id, steps }: Case): boolean =>
    subject.backend.sweptVariants.some(
      (profile) => id.endsWith(`@${profile}`) && sameJson(steps, stepsById.get(id.slice(0, -profile.length - 1))),
    );
  return chosen
    .filter(({ testCase }) => !testCase.slow && !testCase.costly && !isRepeat(testCase))
    .map(({ testCase: { watch: _, ...testCase }, ...variant }) => ({ ...variant, testCase }));
}

/** Its cases are not known yet. It takes the texts that may be meant for them: those with its name, or with no other case. */
function narrowed({ testCase, ...variant }: Variant, { grep = [], ids }: Selection, all: Variant[]): Variant[] {
  const isOfSuite = (text: string): boolean =>
    text.startsWith("@") || `${text}/`.startsWith(`${suiteOf(testCase.id)}/`);
  const isOfOther = (text: string): boolean =>
    EXAMINED_SUITES.includes(suiteOf(text)) ||
    all.some((each) => !each.testCase.examines && each.testCase.id.includes(text));
  // A text that names a profile or a transport is not meant for the suite on another.
  const isOfPlace = (text: string): boolean =>
    namesRevision(text) === namesRevision(testCase.id) && testCase.id.includes(text.replace(/^[^@]*/, ""));
  const examines = {
    ...(grep.length > 0 && {
      grep: grep.filter((text) => isOfPlace(text) && (isOfSuite(text) || !isOfOther(text))),
    }),
    ...(ids && { ids: ids.filter((id) => isOfPlace(id) && isOfSuite(id)) }),
  };
  return Object.values(examines).some(({ length }) => length === 0)
    ? []
    : [{ ...variant, testCase: { ...testCase, examines } }];
}

/** Whether a selected case has this text in its id, or may come to. */
export function isSelected(text: string, variants: Variant[], isWhole = false): boolean {
  return variants.some(({ testCase: { id, examines: { grep = [], ids = [] } = {} } }) =>
    isWhole ? id === text || ids.includes(text) : id.includes(text) || grep.includes(text),
  );
}

/** The scenario from which a case of the `explore` suite was made. */
export function scenarioOf(id: string, selection: Selection, subject: Subject): Scenario | undefined {
  const plain = id.replace(/@(?!seed-)[\w-]+/g, "");
  const search = searchOn(profileOf(id, selection, subject), selection, subject);
  return scenariosOf({ ...search, mayBeAsked: (other) => other === plain }, seedOf(id)).find(
    ({ setup }) => setup.id === plain,
  );
}

/** Cases on the transport and the profile that the case with this id has. */
export function placed(cases: Case[], id: string, selection: Selection, subject: Subject): Variant[] {
  const transports = TRANSPORTS.filter((transport) => id.split("@").includes(transport));
  const casesOn = (): Written[] => cases.map((testCase) => ({ testCase }));
  return variantsOf(casesOn, [profileOf(id, selection, subject)], { ...selection, transports }, subject);
}

function profileOf(id: string, selection: Selection, subject: Subject): Profile | undefined {
  const named = PROFILES.find((profile) => id.split("@").includes(profile));
  return named ?? profilesFor({ ...selection, profiles: [] }, subject)[0];
}

/** Those of the ids that no choice of suite, transport and profile would give. */
export function unknownIds(named: string[], casePaths: string[], subject: Subject): string[] {
  const everything = {
    ids: named.filter((id) => id !== EVERY_TOOL),
    suites: suiteNames(subject.target),
    casePaths,
    transports: [...TRANSPORTS],
    profiles: [...PROFILES],
    // To generate takes a moment.
    seeds: [...new Set(named.filter((id) => suiteOf(id) === "explore").map(seedOf))],
  };
  // Instances on sockets are there only where no profile is chosen.
  const onSockets = named.some((id) => id.startsWith("explore/instances/"))
    ? builtInVariants({ ...everything, suites: ["explore"], profiles: [] }, subject)
    : [];
  const usual = allVariants(everything, subject);
  const ids = [...usual, ...inNewerRevision(usual), ...onSockets].map(({ testCase }) => testCase.id);
  // Only a run can tell which of these there are.
  const examined = named.filter((id) => EXAMINED_SUITES.includes(suiteOf(id)));
  const known = new Set([...ids, ...examined, ...everything.suites.map(anyCaseOf), PROGRAM_UNCHANGED, EVERY_TOOL]);
  return named.filter((id) => !known.has(id));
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
  const everyTool = everyToolVariants(builtIn, own, selection, subject);
  return [...builtIn, ...everyTool, ...own, ...probeVariants(selection, subject)];
}

/**
 * A case that asks whether every listed tool is mapped, or called by name. It goes with the routing suite, and with any
 * case that is skipped because the target's mappings leave something out.
 */
function everyToolVariants(builtIn: Variant[], own: Variant[], selection: Selection, subject: Subject): Variant[] {
  const { target, routes } = subject;
  const { bootstrap = [], connect = [], load = [], staticTools = [], features = {} } = target;
  const isClaimed = builtIn.some(
    ({ testCase, lacks }) =>
      suiteOf(testCase.id) === "routing" || (target.tools && (lacks ?? reasonInMappings(testCase, target))),
  );
  if (!isClaimed || !hasBackend(target)) return [];
  const offered = defaultSuites(target)
    .flatMap(writtenCases)
    .filter(
      ({ testCase: { needs = [] }, writtenFor = backendOf(target) }) =>
        writtenFor === backendOf(target) && needs.every((name) => Object.hasOwn(features, name)),
    );
  const willRun = own.filter((variant) => !(variant.testCase.skip ?? variant.lacks ?? reasonInTarget(variant, target)));
  const steps = [...offered, ...willRun].flatMap(({ testCase }) => testCase.steps.flatMap(withScriptOpened));
  const named = [...connect, ...load, ...steps].flatMap(({ call }) =>
    call === undefined || /^[/$]/.test(call) ? [] : call,
  );
  const withoutRoute = staticTools.filter((name) => !routes.some(({ path }) => path === `/${name}`));
  const [server] = profilesFor(selection, subject);
  const calledByName = [...new Set([...bootstrap, ...named, ...withoutRoute])].sort();
  const testCase: Case = {
    id: EVERY_TOOL,
    title: "Each listed tool is called with success",
    shared: true,
    backends: { main: { server } },
    steps: [{ rpc: "tools/list", expect: { tools: { calledByName } } }],
  };
  return variantsOf(() => [{ testCase }], [server], selection, subject);
}

/**
 * Whether a built-in case can come to have an id that is asked for. To generate and place all the others would take most
 * of a rerun's start. An id only grows at its end, by parts that have an @ and no slash.
 */
function sieveOf({ grep = [], ids = [] }: Selection): (id: string) => boolean {
  const stems = [...new Set([...grep, ...ids].map((text) => text.replace(/@.*/s, "")))];
  // That case is made from all the others.
  const canTell = stems.length > 0 && stems.every((stem) => stem.includes("/") && !EVERY_TOOL.includes(stem));
  return (id) => !canTell || stems.some((stem) => id.includes(stem));
}

function builtInVariants(selection: Selection, subject: Subject): Variant[] {
  const { target } = subject;
  const { suites, casePaths, agents = [] } = selection;
  const names = suiteNames(target);
  const unknown = [...suites, ...defaultSuites(target)].find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new InputError(`--suite ${unknown}: no such suite. Use one of: ${names.join(", ")}.`);
  const implied = [
    ...(agents.length > 0 ? ["agents"] : []),
    ...(subject.snapshot ? [SNAPSHOT_SUITE] : []),
    ...(selection.hasGhidra || subject.program?.fixture ? ["answers"] : []),
    ...(subject.program && subject.live?.writes ? ["round-trip"] : []),
  ];
  const usesDefaults = suites.length === 0 && casePaths.length === 0;
  const wanted = usesDefaults ? [...defaultSuites(target), ...implied] : suites;
  const mayBeAsked = sieveOf(selection);
  return names
    .filter((name) => wanted.includes(name))
    .flatMap((name) => {
      const { generate, sweeps } = GENERAL_SUITES[name] ?? {};
      const own = ownSuiteFolders(target).flatMap(({ suite, path }) => (suite === name ? loadCases(path) : []));
      // A family's share of a general suite assumes its own plugin, and an HTTP plugin may be any.
      const isForeign = (writtenFor?: string): boolean =>
        writtenFor !== undefined &&
        name in GENERAL_SUITES &&
        (subject.contract.openApi !== undefined || (hasBackend(target) && writtenFor !== backendOf(target)));
      const written = [
        ...writtenCases(name).flatMap(({ testCase, writtenFor }): Written | [] =>
          isForeign(writtenFor) ? [] : { testCase, writtenFor: writtenFor ?? "any" },
        ),
        ...checked(own, subject, (place) => !place.startsWith(packagePath("cases/"))).map((testCase) => ({ testCase })),
      ];
      const builtOn = new Set(written.flatMap(({ testCase }) => testCase.after ?? []));
      // An agent's name goes into the middle of an id, and the answers suite makes its cases later.
      const mayBeNeeded = ({ testCase: { id, steps, examines } }: Written): boolean =>
        mayBeAsked(id) || builtOn.has(id.replace(/@.*/, "")) || Boolean(examines ?? steps[0]?.script);
      const casesOn = (profile: Profile | undefined): Written[] =>
        [
          ...written,
          ...written.flatMap((each) => onSocket(each, socketFor(selection, subject))),
          ...(generate?.({ ...searchOn(profile, selection, subject), mayBeAsked }) ?? []).map(
            (testCase): Written => ({ testCase, writtenFor: "any" }),
          ),
        ].filter(mayBeNeeded);
      return variantsOf(casesOn, profilesFor(selection, subject, sweeps), selection, subject);
    });
}

/** The backend's variant that listens on a socket, where the run can choose that way out. */
function socketFor({ profiles, hasOneWayOut }: Selection, { backend, target }: Subject): Profile | undefined {
  const canChoose = profiles.length === 0 && !hasOneWayOut && "sockets" in (target.features ?? {});
  return canChoose ? backend.variants.find((server) => isOnSocket({ server })) : undefined;
}

function searchOn(profile: Profile | undefined, selection: Selection, subject: Subject): Search {
  const { quick, seeds = [0] } = selection;
  const { target, backend, contract } = subject;
  const socket = socketFor(selection, subject);
  const socketRoutes = socket ? routesOn(subject.routes, socket) : [];
  // Only a backend with a schema of its own can leave out a route that ought to have a tool.
  const routes = (backend.hasOwnSchema ? routesOn : servedRoutes)(
    subject.routes,
    profile ?? profilesOf(subject.routes)[0],
  );
  const garblesQuery = contract.openApi?.decodesQueryTwice;
  const abilities = backend.abilities(contract);
  const explored = quick || !abilities.includes("operations") ? [] : seeds;
  return {
    target,
    backend,
    abilities,
    routes,
    profile,
    socket,
    socketRoutes,
    garblesQuery,
    seeds: explored,
    contract,
    snapshot: subject.snapshot,
  };
}

/** Refuses the mistakes that would make a case pass, or be skipped, for ever. A user's case learns where it is written. */
function checked(loaded: LoadedCase[], subject: Subject, isUsers = (_place: string) => true): Case[] {
  refuseMistakes(loaded, subject);
  return loaded.map(({ value, locate }) => {
    const placeOf = (...path: (string | number)[]) => ({ definedAt: relative(".", locate(path)) });
    const steps = value.steps.map((step, index) => ({ ...step, ...placeOf("steps", index, "expect") }));
    return isUsers(locate([])) ? { ...value, ...placeOf(value.expect ? "expect" : "id"), steps } : value;
  });
}

function userVariants(selection: Selection, subject: Subject): Variant[] {
  const { casePaths, tiers, permissions } = selection;
  const { cases: loaded, corpus } = loadUserCases(casePaths);
  const cases = checked(loaded, subject);
  const casesOn = (profile: Profile | undefined): Written[] =>
    [...cases, ...subject.fromCorpus(corpus, { ...subject, profile, tiers, permissions })].flatMap((testCase) => [
      { testCase },
      ...onSocket({ testCase }, socketFor(selection, subject)),
    ]);
  return variantsOf(casesOn, profilesFor(selection, subject), selection, subject);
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

/**
 * The cases that a run's suites and case files have by default, and the run does not. Cases are compared whole: one
 * that `--tier` turned into a skip is left out, and so is a built-in one whose id a user's case has taken.
 */
export function filteredOut(selection: Selection, subject: Subject, chosen: readonly Variant[]): string[] {
  const unfiltered = { grep: [], transports: [], profiles: [], agents: [], tiers: undefined, ids: undefined };
  const wide: Selection = { ...selection, ...unfiltered };
  const touched = new Set([...selectCases(wide, subject), ...chosen].map(({ testCase }) => suiteOf(testCase.id)));
  const suites = suiteNames(subject.target).filter((name) => touched.has(name));
  const whole = [
    ...(suites.length > 0 ? selectCases({ ...wide, suites, casePaths: [] }, subject) : []),
    ...(wide.casePaths.length > 0 ? selectCases({ ...wide, suites: [] }, subject) : []),
  ];
  const present = new Set(chosen.map(identity));
  const absent = whole.filter((variant) => !variant.testCase.skip && !present.has(identity(variant)));
  return [...new Set(absent.map(({ testCase }) => testCase.id))];
}

/** The tools that other cases call depend on which cases are loaded, and do not make it another case. */
function identity(variant: Variant): string {
  return JSON.stringify(variant, (key, value) => (key === "calledByName" ? undefined : value));
}
