import type { AgentName } from "../../cases/format/agent-setup.ts";
import type { Case } from "../../cases/format/case.ts";
import { backendsOf, firstBackend } from "../../cases/format/case-parts.ts";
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
import { agentVariants } from "./agent-cases.ts";
import { refuseUnknownNames } from "./contract-fit.ts";
import { corpusCases } from "./corpus-cases.ts";
import { probeVariants, type Row } from "./probes.ts";
import { SUITES, writtenCases } from "./suites.ts";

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
  const variants = [
    ...builtInVariants(selection, subject),
    ...userVariants(selection, subject),
    ...probeVariants(selection, subject),
  ];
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
  const variants = [
    ...builtInVariants(everything, subject),
    ...userVariants(everything, subject),
    ...probeVariants(everything, subject),
  ];
  return new Set(variants.map(({ testCase }) => testCase.id));
}

function builtInVariants(selection: Selection, { routes, target }: Subject): Variant[] {
  const { suites, casePaths, profiles, agents = [] } = selection;
  const unknown = [...suites, ...(target.suites ?? [])].find((name) => !Object.hasOwn(SUITES, name));
  if (unknown !== undefined) {
    throw new InputError(`--suite ${unknown}: no such suite. Use one of: ${Object.keys(SUITES).join(", ")}.`);
  }
  const usesDefaults = suites.length === 0 && casePaths.length === 0;
  return Object.entries(SUITES)
    .filter(([name, { byDefault }]) =>
      usesDefaults
        ? (name === "agents" && agents.length > 0) || (target.suites?.includes(name) ?? byDefault)
        : suites.includes(name),
    )
    .flatMap(([name, suite]) => {
      const written = writtenCases(name);
      const casesOn = (profile: Profile): Case[] => [...written, ...(suite.generate?.(routes, profile, target) ?? [])];
      if (!hasPlugin(target)) return variantsOf(casesOn, undefined, selection, target);
      return variantsOf(casesOn, profiles.length > 0 ? profiles : suite.profiles, selection, target);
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
  }
  const cases = loaded.map(({ value }) => value);
  const casesOn = (profile: Profile): Case[] => [...cases, ...corpusCases(corpus, profile, selection, subject)];
  return variantsOf(casesOn, profiles.length > 0 ? profiles : undefined, selection, subject.target);
}

function variantsOf(
  casesOn: (profile: Profile) => Case[],
  profiles: Profile[] = ["gui"],
  { transports: chosen, agents = [] }: Selection,
  target: Target,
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
