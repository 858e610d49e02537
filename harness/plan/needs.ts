// What a case needs of a backend, worked out from what it does.

import type { Ability } from "../../cases/format/backend.ts";
import type { Case } from "../../cases/format/case.ts";
import {
  backendsOf,
  expectedRoutes,
  scriptedReplies,
  shapesFake,
  withScriptOpened,
} from "../../cases/format/case-parts.ts";
import type { CatalogRule } from "../../cases/format/expectation.ts";
import { isOwnSuccess, type ScriptedReply } from "../../cases/format/reply.ts";
import type { Step } from "../../cases/format/step.ts";

function those(needs: Partial<Record<Ability, unknown>>): Ability[] {
  return (Object.keys(needs) as Ability[]).filter((ability) => needs[ability]);
}

/** Without one of these, the case cannot be played at all. */
export function needsOf(testCase: Case): Ability[] {
  const backends = backendsOf(testCase);
  return [
    ...those({
      operations: needsBackend(testCase),
      second: backends.length > 1,
      setup: backends.some(([, { replies: _, ...setup }]) => shapesFake(setup)),
      restart: testCase.steps.some(({ start, stop }) => start ?? stop),
    }),
    ...scriptedReplies(testCase).flatMap(needsOfReply),
  ];
}

export function needsOfReply({ status = 200, headers, error, fault }: ScriptedReply): Ability[] {
  return those({
    redirect: status >= 300 && status < 400,
    headers,
    "error-code": error,
    ...(fault && { [fault]: true }),
  });
}

/** What a case that is written for any backend takes for granted. One for a certain backend may mean the opposite. */
export function assumptionsOf(testCase: Case): Ability[] {
  return those({
    overlap: waitsBesideHold(testCase),
    patience: testCase.steps.some(({ expect }) => expect?.waits),
    "any-result": scriptedReplies(testCase).some(isOwnSuccess),
  });
}

/** It waits for one call's result while the reply to another is held. */
function waitsBesideHold({ steps }: Case): boolean {
  const held = new Set<string>();
  return steps.some(({ call, background, replies = [], release, await: awaited }) => {
    const waits = held.size > 0 && (awaited !== undefined || (call !== undefined && background === undefined));
    for (const { hold } of replies) if (hold !== undefined) held.add(hold);
    if (release !== undefined) held.delete(release);
    return waits;
  });
}

const RULES_ON_ROUTES: readonly CatalogRule[] = ["routes", "parameters", "dry-run"];

function needsBackend(testCase: Case): boolean {
  const backends = backendsOf(testCase);
  return (
    backends.length > 1 ||
    backends.some(([, backend]) => shapesFake(backend)) ||
    expectedRoutes(testCase).length > 0 ||
    testCase.agent?.killServerAt !== undefined ||
    testCase.steps.flatMap(withScriptOpened).some(stepNeedsBackend)
  );
}

function stepNeedsBackend({ call = "", route, replies, start, stop, release, expect = {} }: Step): boolean {
  const { include = [], exclude = [], rules = [], calledByName } = expect.tools ?? {};
  const { forwarded, orRefused, waits, result } = expect;
  return (
    [route, replies, start, stop, release, forwarded, orRefused, waits, result?.intact, calledByName].some(Boolean) ||
    [call, ...include, ...exclude].some((name) => /^[/$]/.test(name)) ||
    rules.some((rule) => RULES_ON_ROUTES.includes(rule))
  );
}
