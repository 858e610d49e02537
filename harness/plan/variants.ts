// Multiplies cases by profile, transport and agent, and binds their roles.

import type { BackendRules } from "../../cases/format/backend.ts";
import type { Case } from "../../cases/format/case.ts";
import { backendRoutes, backendsOf, firstBackend } from "../../cases/format/case-parts.ts";
import { type Operation, servedRoutes } from "../../cases/format/contract.ts";
import type { Step } from "../../cases/format/step.ts";
import { MCP_TRANSPORTS, type Profile, type Transport } from "../../cases/format/vocabulary.ts";
import { agentVariants } from "./agent-cases.ts";
import { bindRoles, rolesUsed } from "./roles.ts";
import type { Selection, Subject, Variant } from "./select.ts";

/** A case as its suite has it, before it is placed. */
export type Written = Pick<Variant, "testCase" | "writtenFor" | "named">;

export function variantsOf(
  casesOn: (profile: Profile | undefined) => Written[],
  profiles: (Profile | undefined)[],
  { transports: chosen, agents = [] }: Selection,
  { target, backend: rules, routes }: Subject,
): Variant[] {
  return profiles.flatMap((profile, position) =>
    casesOn(profile).flatMap(({ testCase: written, ...origin }) => {
      // A case that names its own profile runs once, under its plain id.
      const isPinned = firstBackend(written).server !== undefined;
      if (isPinned && position > 0) return [];
      const backends = Object.fromEntries(
        backendsOf(written).map(([name, { server = profile, ...setup }]) => [
          name,
          { ...setup, ...(profile && { server }) },
        ]),
      );
      const { alsoOnSocket: _, ...unplaced } = written;
      const id = isPinned || profile === rules.variants[0] ? written.id : `${written.id}@${profile}`;
      const located = forBackend({ ...unplaced, backends, id }, rules);
      const { testCase, ...bound } =
        rolesUsed(located).size > 0 ? bindRoles(located, playable(located, routes), target) : { testCase: located };
      const variants = testCase.steps[0]?.script
        ? agentVariants(testCase, { agents, transports: chosen }, target)
        : onTransports(testCase, chosen);
      return variants.map((variant) => ({ ...variant, ...origin, ...bound }));
    }),
  );
}

export function onSocket({ testCase, ...rest }: Written): Written[] {
  const { id, alsoOnSocket, needs = [] } = testCase;
  if (!alsoOnSocket || firstBackend(testCase).server) return [];
  const backends = Object.fromEntries(
    backendsOf(testCase).map(([name, setup], index) => [
      name,
      index === 0 ? { ...setup, server: "socket" as const } : setup,
    ]),
  );
  return [{ ...rest, testCase: { ...testCase, id: `${id}@socket`, needs: [...needs, "sockets"], backends } }];
}

function forBackend(testCase: Case, { isGeneral, speaksHttp }: BackendRules): Case {
  // To follow a redirect is right wherever a plugin may send one.
  const isRedirected = ({ replies = [] }: Step): boolean =>
    replies.some(({ status = 200 }) => status >= 300 && status < 400);
  const steps = testCase.steps
    .filter((step) => !(isGeneral && step.tentative && isRedirected(step)))
    .map(({ tentative, ...step }): Step => (tentative && isGeneral ? { ...step, level: "should" } : step));
  // A short schema only makes a start cheap, so a case that needs no more of a plugin runs without one.
  const needsNone =
    !speaksHttp &&
    backendsOf(testCase).every(([, { server: _, only: _only, ...rest }]) => Object.keys(rest).length === 0);
  return { ...testCase, steps, ...(needsNone && { backends: { main: {} } }) };
}

/** The operations of the case's first backend, before its `only` has shortened them. */
function playable(testCase: Case, routes: Operation[]): Operation[] {
  const { server, add } = firstBackend(testCase);
  return servedRoutes(backendRoutes(routes, { server, add }), server);
}

function onTransports(testCase: Case, chosen: Transport[]): Variant[] {
  const allowed: readonly Transport[] = testCase.transports ?? MCP_TRANSPORTS;
  const home = allowed[0] ?? "stdio";
  const byDefault = testCase.everyTransport ? allowed : [home];
  return (chosen.length > 0 ? allowed.filter((transport) => chosen.includes(transport)) : byDefault).map(
    (transport) => ({
      transport,
      testCase: { ...testCase, id: transport === home ? testCase.id : `${testCase.id}@${transport}` },
    }),
  );
}
