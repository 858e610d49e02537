// Multiplies cases by profile, transport and agent, and binds their roles.

import type { Backend, Case } from "../../cases/format/case.ts";
import { backendRoutes, backendsOf, firstBackend } from "../../cases/format/case-parts.ts";
import { type Operation, servedRoutes } from "../../cases/format/contract.ts";
import type { Step } from "../../cases/format/step.ts";
import { MCP_TRANSPORTS, type Profile, type Transport } from "../../cases/format/vocabulary.ts";
import { agentVariants } from "./agent-cases.ts";
import { bindRoles } from "./roles.ts";
import type { Selection, Subject, Variant } from "./subject.ts";

/** A case as its suite has it, before it is placed. */
export type Written = Pick<Variant, "testCase" | "writtenFor">;

export function variantsOf(
  casesOn: (profile: Profile | undefined) => Written[],
  profiles: (Profile | undefined)[],
  { transports: chosen, agents = [] }: Selection,
  subject: Subject,
): Variant[] {
  const { target, backend: rules, routes } = subject;
  return profiles.flatMap((profile, position) =>
    casesOn(profile).flatMap(({ testCase: written, ...origin }) => {
      // A case that names its own profile runs once, under its plain id.
      const isFixed = firstBackend(written).server !== undefined;
      if (isFixed && position > 0) return [];
      const backends = Object.fromEntries(
        backendsOf(written).map(([name, { server = profile, ...setup }]) => [
          name,
          { ...setup, ...(profile && { server }) },
        ]),
      );
      const { alsoOnSocket: _, ...unplaced } = written;
      const id = isFixed || profile === rules.variants[0] ? written.id : `${written.id}@${profile}`;
      const located = forBackend({ ...unplaced, backends, id }, subject);
      const { testCase: cast, ...bound } = bindRoles(located, () => playable(located, routes), target);
      const testCase = origin.writtenFor ? withRepliesInShape(cast, subject) : cast;
      const variants = testCase.steps[0]?.script
        ? agentVariants(testCase, { agents, transports: chosen }, target)
        : onTransports(testCase, chosen);
      return variants.map((variant) => ({ ...variant, ...origin, ...bound }));
    }),
  );
}

export function onSocket({ testCase, ...rest }: Written, server: Profile | undefined): Written[] {
  const { id, alsoOnSocket, needs = [] } = testCase;
  if (!server || !alsoOnSocket || firstBackend(testCase).server) return [];
  const backends = Object.fromEntries(
    backendsOf(testCase).map(([name, setup], index): [string, Backend] => [
      name,
      index === 0 ? { ...setup, server } : setup,
    ]),
  );
  return [{ ...rest, testCase: { ...testCase, id: `${id}@socket`, needs: [...needs, "sockets"], backends } }];
}

function forBackend(testCase: Case, { backend: { speaksHttp }, contract }: Subject): Case {
  const steps = testCase.steps.map(
    ({ tentative, ...step }): Step => (tentative && contract.openApi ? { ...step, level: "should" } : step),
  );
  // A short schema only makes a start cheap, so a case that needs no more of a plugin runs without one.
  const needsNone =
    !speaksHttp &&
    backendsOf(testCase).every(([, { server: _, only: _only, ...rest }]) => Object.keys(rest).length === 0);
  return { ...testCase, steps, ...(needsNone && { backends: { main: {} } }) };
}

function withRepliesInShape(testCase: Case, { backend: { inOwnShape }, contract }: Subject): Case {
  if (!inOwnShape) return testCase;
  const steps = testCase.steps.map(({ replies, ...step }) => {
    const example = contract.recordings.find(({ path }) => path === (step.route ?? step.call));
    return { ...step, ...(replies && { replies: replies.map((reply) => inOwnShape(reply, example)) }) };
  });
  return { ...testCase, steps };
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
