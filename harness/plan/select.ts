import type { AgentName } from "../../cases/format/agent-setup.ts";
import type { Case } from "../../cases/format/case.ts";
import { backendsOf, firstBackend, profilesOf } from "../../cases/format/case-parts.ts";
import type { Route } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/input-error.ts";
import { loadUserCases } from "../../cases/format/load-cases.ts";
import type { Live } from "../../cases/format/manifest.ts";
import { hasPlugin, type Target } from "../../cases/format/target.ts";
import {
  MCP_TRANSPORTS,
  PROFILES,
  type Profile,
  type Tier,
  TRANSPORTS,
  type Transport,
} from "../../cases/format/vocabulary.ts";
import type { Contract } from "../../fake-ghidra/contract/contract.ts";
import type { Permissions } from "../../fake-ghidra/live/permission.ts";
import { anyCaseOf, suiteOf } from "../../reports/results.ts";
import { agentVariants } from "./agent-cases.ts";
import { refuseUnknownFeatures, refuseUnknownNames } from "./contract-fit.ts";
import { corpusCases } from "./corpus-cases.ts";
import { probeVariants, type Row } from "./probes.ts";
import { everyToolReachedCase } from "./routing.ts";
import { targetMisfit, UNPINNED } from "./skips.ts";
import { defaultSuites, SUITES, writtenCases } from "./suites.ts";

/** What the user asked for. An empty list means the default. */
export interface Selection {
  suites: string[];
  casePaths: string[];
  transports: Transport[];
  profiles: Profile[];
  agents?: AgentName[];
  /** A case is kept if its id holds any of these. */
  grep?: string[];
  /** For ghidra-mcp's own cases. */
  tiers?: Tier[] | undefined;
  permissions?: Permissions;
}

export interface Subject {
  target: Target;
  routes: Route[];
  contract?: Contract;
  live?: Live | undefined;
  /** What the cases may do to a server that holds a program of its own. */
  permissions?: Permissions;
}

/** A case on one transport, with the profile of each backend settled and an id that says both. */
export interface Variant {
  testCase: Case;
  transport: Transport;
  row?: Row;
}

export function selectCases(selection: Selection, subject: Subject): Variant[] {
  refuseUndescribedProfile(selection, subject);
  const variants = allVariants(selection, subject);
  const ids = new Set<string>();
  for (const { testCase } of variants) {
    if (ids.has(testCase.id)) throw new InputError(`Two cases have the id ${testCase.id}. Rename yours.`);
    ids.add(testCase.id);
  }
  const { grep = [] } = selection;
  return variants.filter(({ testCase }) => grep.length === 0 || grep.some((text) => testCase.id.includes(text)));
}

/** Every id that some choice of suite, transport and profile would give. */
export function everyCaseId(casePaths: string[], subject: Subject): Set<string> {
  const everything = { suites: Object.keys(SUITES), casePaths, transports: [...TRANSPORTS], profiles: [...PROFILES] };
  const ids = allVariants(everything, subject).map(({ testCase }) => testCase.id);
  return new Set([...ids, ...everything.suites.map(anyCaseOf)]);
}

function refuseUndescribedProfile({ profiles }: Selection, { routes, target }: Subject): void {
  const described = profilesOf(routes);
  const other = hasPlugin(target) && profiles.find((profile) => !described.includes(profile));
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

/** The routing suite claims every tool. So does a skip for want of a pin, which says that no tool has the route. */
function everyToolVariants(builtIn: Variant[], own: Variant[], selection: Selection, subject: Subject): Variant[] {
  const { target } = subject;
  const claim = builtIn.find(
    (variant) => suiteOf(variant.testCase.id) === "routing" || targetMisfit(variant, target) === UNPINNED,
  );
  if (!claim || !hasPlugin(target)) return [];
  const offered = defaultSuites(target)
    .flatMap(writtenCases)
    .filter(({ needs = [] }) => needs.every((name) => Object.hasOwn(target.features ?? {}, name)));
  const callers = [...offered, ...own.map(({ testCase }) => testCase).filter(({ skip }) => !skip)];
  const server = selection.profiles[0] ?? profilesOf(subject.routes)[0] ?? "gui";
  const testCase = { ...everyToolReachedCase(target, subject.routes, callers), backends: { main: { server } } };
  return variantsOf(() => [testCase], [server], selection, subject);
}

function builtInVariants(selection: Selection, subject: Subject): Variant[] {
  const { routes, target } = subject;
  const { suites, casePaths, profiles, agents = [] } = selection;
  const unknown = [...suites, ...(target.suites ?? [])].find((name) => !Object.hasOwn(SUITES, name));
  if (unknown !== undefined) {
    throw new InputError(`--suite ${unknown}: no such suite. Use one of: ${Object.keys(SUITES).join(", ")}.`);
  }
  const usesDefaults = suites.length === 0 && casePaths.length === 0;
  return Object.entries(SUITES)
    .filter(([name]) =>
      usesDefaults
        ? (name === "agents" && agents.length > 0) || defaultSuites(target).includes(name)
        : suites.includes(name),
    )
    .flatMap(([name, suite]) => {
      const written = writtenCases(name);
      const casesOn = (profile: Profile): Case[] => [...written, ...(suite.generate?.(routes, profile, target) ?? [])];
      if (!hasPlugin(target)) return variantsOf(casesOn, ["gui"], selection, subject);
      return variantsOf(
        casesOn,
        profiles.length > 0 ? profiles : defaultProfiles(subject, suite.profiles),
        selection,
        subject,
      );
    });
}

function userVariants(selection: Selection, subject: Subject): Variant[] {
  const { casePaths, profiles } = selection;
  const { cases: loaded, corpus } = loadUserCases(casePaths);
  const places = new Map<string, string>();
  for (const { value, locate } of loaded) {
    const earlier = places.get(value.id);
    if (earlier) throw new InputError(`${locate(["id"])}: the id ${value.id} is taken at ${earlier}. Rename one.`);
    places.set(value.id, locate(["id"]));
    refuseUnknownNames(value, subject, locate);
    refuseUnknownFeatures(value, subject.target, locate);
  }
  const cases = loaded.map(({ value }) => value);
  const casesOn = (profile: Profile): Case[] => [...cases, ...corpusCases(corpus, profile, selection, subject)];
  return variantsOf(casesOn, profiles.length > 0 ? profiles : defaultProfiles(subject), selection, subject);
}

/** Those of the usual profiles that the contract describes, or else the first that it does describe. */
function defaultProfiles({ routes }: Subject, usual: Profile[] = ["gui"]): Profile[] {
  const described = profilesOf(routes);
  const kept = usual.filter((profile) => described.includes(profile));
  return kept.length > 0 ? kept : [described[0] ?? "gui"];
}

function variantsOf(
  casesOn: (profile: Profile) => Case[],
  profiles: Profile[],
  { transports: chosen, agents = [] }: Selection,
  { target }: Subject,
): Variant[] {
  return [...new Set(profiles)].flatMap((profile, position) =>
    casesOn(profile).flatMap((written) => {
      // A case that names its own profile runs once, under its plain id.
      const isPinned = firstBackend(written).server !== undefined;
      if (isPinned && position > 0) return [];
      const backends = Object.fromEntries(
        backendsOf(written).map(([name, backend]) => [name, { ...backend, server: backend.server ?? profile }]),
      );
      const onProfile = isPinned || profile === "gui" ? written.id : `${written.id}@${profile}`;
      if (written.steps[0]?.script) {
        return agentVariants({ ...written, backends, id: onProfile }, { agents, transports: chosen }, target);
      }
      const allowed: readonly Transport[] = written.transports ?? MCP_TRANSPORTS;
      const home = allowed[0] ?? "stdio";
      const byDefault = written.everyTransport ? allowed : [home];
      const transports = chosen.length > 0 ? allowed.filter((transport) => chosen.includes(transport)) : byDefault;
      return transports.map((transport) => {
        const id = transport === home ? onProfile : `${onProfile}@${transport}`;
        return { transport, testCase: { ...written, backends, id } };
      });
    }),
  );
}
