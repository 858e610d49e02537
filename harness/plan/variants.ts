// Multiplies cases by profile, transport and agent, and binds their roles.

import { AGENT_TRANSPORTS, AGENTS } from "../../cases/format/agent-setup.ts";
import type { Backend, Case } from "../../cases/format/case.ts";
import { backendRoutes, backendsOf, firstBackend } from "../../cases/format/case-parts.ts";
import { type Operation, servedRoutes } from "../../cases/format/contract.ts";
import type { Step } from "../../cases/format/step.ts";
import type { Target } from "../../cases/format/target.ts";
import { MCP_TRANSPORTS, type Profile, type Transport } from "../../cases/format/vocabulary.ts";
import { adapted } from "./adapt.ts";
import { pastCache } from "./past-cache.ts";
import { withConnectCalls, withoutEarlyTools } from "./plugin-down.ts";
import { bindRoles } from "./roles.ts";
import type { Selection, Subject, Variant } from "./subject.ts";

/** A case as its suite has it, before it is placed. */
export type Written = Pick<Variant, "testCase" | "writtenFor">;

export function variantsOf(
  casesOn: (profile: Profile | undefined) => Written[],
  profiles: (Profile | undefined)[],
  selection: Selection,
  subject: Subject,
): Variant[] {
  const { target, backend: rules, routes } = subject;
  return profiles.flatMap((profile, position) =>
    casesOn(profile).flatMap(({ testCase: written, ...origin }) => {
      // A case that names its own profile runs once, under its plain id.
      const isFixed = firstBackend(written).server !== undefined;
      if (isFixed && position > 0) return [];
      const onProfile = ({ server = profile, ...setup }: Backend) => ({ ...setup, ...(profile && { server }) });
      const backends = Object.fromEntries(backendsOf(written).map(([name, setup]) => [name, onProfile(setup)]));
      const { alsoOnSocket: _, ...unplaced } = written;
      const id = isFixed || profile === rules.variants[0] ? written.id : `${written.id}@${profile}`;
      const located = forBackend({ ...unplaced, backends, id }, subject);
      const { testCase: cast, ...bound } = bindRoles(located, () => playable(located, routes), target);
      const testCase = origin.writtenFor
        ? pastCache(
            adapted(withoutEarlyTools(cast, subject), origin.writtenFor, subject),
            () => playable(located, routes),
            target,
          )
        : cast;
      const variants = testCase.steps[0]?.script
        ? agentVariants(testCase, selection, target)
        : onTransports(testCase, selection.transports);
      return variants.map((variant) => ({ ...variant, ...origin, ...bound }));
    }),
  );
}

export function onSocket({ testCase, ...rest }: Written, server: Profile | undefined): Written[] {
  const { id, alsoOnSocket, needs = [] } = testCase;
  if (!server || !alsoOnSocket || firstBackend(testCase).server) return [];
  const [[name, first] = ["main", {}]] = backendsOf(testCase);
  const backends = { ...testCase.backends, [name]: { ...first, server } };
  return [{ ...rest, testCase: { ...testCase, id: `${id}@socket`, needs: [...needs, "sockets"], backends } }];
}

function forBackend(testCase: Case, subject: Subject): Case {
  const { backend, contract } = subject;
  const steps = withConnectCalls(testCase.steps, subject).map(
    ({ tentative, ...step }): Step => (tentative && contract.openApi ? { ...step, level: "should" } : step),
  );
  // A short schema only makes a start cheap, so a case that needs no more of a plugin runs without one.
  const needsNone =
    !backend.abilities(contract).includes("setup") &&
    backendsOf(testCase).every(([, { server: _, only: _only, ...rest }]) => Object.keys(rest).length === 0);
  return { ...testCase, steps, ...(needsNone && { backends: { main: {} } }) };
}

/** Hundreds of cases have the same few backends. */
const playableByContract = new WeakMap<Operation[], Map<string, Operation[]>>();

/** The operations of the case's first backend, before its `only` has shortened them. */
function playable(testCase: Case, routes: Operation[]): Operation[] {
  const { server, add } = firstBackend(testCase);
  const known = playableByContract.get(routes) ?? new Map<string, Operation[]>();
  const key = JSON.stringify([server, add]);
  const served = known.get(key) ?? servedRoutes(backendRoutes(routes, { server, add }), server);
  playableByContract.set(routes, known.set(key, served));
  return served;
}

function onTransports(testCase: Case, chosen: Transport[]): Variant[] {
  const allowed: readonly Transport[] = testCase.transports ?? MCP_TRANSPORTS;
  const home = allowed[0] ?? "stdio";
  const byDefault = testCase.everyTransport ? allowed : [home];
  const taken = chosen.length > 0 ? allowed.filter((transport) => chosen.includes(transport)) : byDefault;
  return taken.map((transport) => ({
    transport,
    testCase: { ...testCase, id: transport === home ? testCase.id : `${testCase.id}@${transport}` },
  }));
}

/** Has a server load every tool at its start, since many agents never list them a second time. */
export function eagerFeature({ features }: Target): string[] {
  return features?.["eager-groups"] ? ["eager-groups"] : [];
}

/** A scripted case for each agent and transport, as `SUITE/AGENT/TRANSPORT/NAME`. With none chosen, for all. */
function agentVariants(written: Case, { agents, transports }: Selection, target: Target): Variant[] {
  const isAmong = (item: string, items: readonly string[] = []) => items.length === 0 || items.includes(item);
  const [suite, ...name] = written.id.split("/");
  const { needs = [], ready = "loaded" } = written;
  const eager = ready === "loaded" ? eagerFeature(target) : [];
  const setup = eager.length > 0 ? { ...written, needs: [...eager, ...needs] } : written;
  const ways = AGENT_TRANSPORTS.filter((each) => isAmong(each, transports) && isAmong(each, written.transports));
  return AGENTS.filter((agent) => isAmong(agent, agents) && agent === (written.agent?.name ?? agent)).flatMap((agent) =>
    ways.map((transport) => {
      const id = [suite, agent, transport, ...name].join("/");
      return { transport, testCase: { ...setup, id, agent: { ...written.agent, name: agent } } };
    }),
  );
}
